//! The tables of what programs do, and how a command is looked up in them. `args` describes the patterns.

mod cloud;
mod data;
mod packages;
pub mod plain;
mod source;
mod system;
pub mod verbs;
mod windows;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::args::Args;
use super::value::UNKNOWN;
use super::{Finding, RUNS_UNKNOWN, high, listed, name_words, notable, worst};

/// Programs' names, and the findings for their arguments. Of the patterns that match, the worst counts.
type Tool = (&'static str, &'static [(&'static str, Finding)]);

const TABLES: [&[Tool]; 6] = [source::TOOLS, packages::TOOLS, system::TOOLS, cloud::TOOLS, data::TOOLS, windows::TOOLS];

/// The tables' rows for each program.
static BY_NAME: LazyLock<BTreeMap<&str, Vec<&Tool>>> = LazyLock::new(|| {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for tool in TABLES.into_iter().flatten() {
        tool.0.split_ascii_whitespace().for_each(|name| by_name.entry(name).or_default().push(tool));
    }
    by_name
});

pub const DELETES_TREE: Finding = high("deletes files recursively");
pub const CLEANS: Finding = notable("deletes build output or temporary files");
pub const DELETES_MANY: Finding = high("deletes many files");
const DELETES_FILE: Finding = notable("deletes a file");
pub const DESTROYS: Finding = high("destroys data");
const ERASES_DISK: Finding = high("erases or repartitions a disk");
const DEPLOYS: Finding = high("deploys");
const PUBLISHES: Finding = high("publishes");
const MIGRATES: Finding = high("migrates a database");
const ESCALATES: Finding = high("runs with raised privileges");
const ACCESS: Finding = high("changes who has access");
const SHUTS_DOWN: Finding = high("shuts the machine down");
const INSTALLS: Finding = notable("installs or removes packages");
const SENDS: Finding = notable("sends data over the network");
const STOPS: Finding = notable("stops processes");

/// Programs whose operands name tasks that the project defines.
const TASK_RUNNERS: &str = "bun composer deno gradle gradlew invoke just lerna make mise mix mvn mvnw nox npm nx \
    pnpm poe rails rake sbt task tox turbo yarn";
/// Their subcommands whose operands are packages or tests instead.
const NOT_TASKS: &str = "add|fmt|i|info|install|lint|ls|remove|require|rm|search|show|t|test|uninstall|update|view|why";

/// Words in the name of a task, a script or an unlisted program's subcommand.
const TASK_WORDS: &[(&str, Finding)] = &[
    ("deploy redeploy undeploy rollout", DEPLOYS),
    ("publish unpublish release", PUBLISHES),
    ("migrate migration migrations rollback", MIGRATES),
    ("delete destroy drop erase nuke purge teardown truncate wipe", DESTROYS),
    ("install uninstall", INSTALLS),
    ("push upload", SENDS),
    ("seed", notable("writes to a database")),
];
/// Words that make such a name harmless: `test:deploy`, `migrate:status`.
const HARMLESS_WORDS: &str = "analyze assemble build check create current diff gen generate history info lint list make new notes pending plan \
    show spec status test tests validate verify";
/// Subcommands with which a program that the tables do not list deletes what it manages.
const DELETING_SUBCOMMANDS: &str = "del expunge flush flushall prune rb reset rm rmi terminate";
/// Programs that do not take `-h` for help, or that act on their other arguments in spite of it.
const NO_HELP: &str = "halt poweroff reboot redis-cli shutdown valkey-cli";

/// Grades a program that runs no other.
pub fn grade(name: &str, args: &Args) -> Option<Finding> {
    if plain::takes_things(name) {
        return grade_listed(name, args);
    }
    let is_listed = BY_NAME.contains_key(name);
    let runs_tasks = listed(TASK_RUNNERS, name);
    if only_asks(name, args) || ((is_listed || runs_tasks) && args.asks_for_help() && !listed(NO_HELP, name)) {
        return None;
    }
    let by_name = if runs_tasks {
        let is_task = |word: &&str| !word.contains('=') && !word.contains('/');
        let runs_a_task = !args.matches(NOT_TASKS) || listed("gradle gradlew just make mvn mvnw rake sbt", name);
        // `npm run deploy -- --help` hands the question to the task.
        let task_asks = args.matches("run * ~--help") && args.operands().count() == 3;
        let is_rehearsal = !args.matches("!-n|--dry-run") && (name == "make" || args.matches("publish"));
        worst(
            args.positionals()
                .filter(|_| runs_a_task && !is_rehearsal && !task_asks)
                .filter(is_task)
                .filter_map(grade_task),
        )
    } else if is_listed {
        let is_computed = args.positionals().next().is_some_and(|word| word.starts_with(UNKNOWN) && word.len() <= 2);
        (is_computed && listed("docker gh git helm kubectl slopdeck terraform", name) && !args.matches("-f"))
            .then_some(RUNS_UNKNOWN)
    } else {
        // A script may ignore an option that follows its other arguments, so its name still counts.
        let by_subcommand = (!args.asks_for_help()).then(|| grade_subcommands(args)).flatten();
        worst(grade_task(name).filter(|_| !args.operands().eq(["help"])).into_iter().chain(by_subcommand))
    };
    worst(grade_listed(name, args).into_iter().chain(by_name))
}

fn only_asks(name: &str, args: &Args) -> bool {
    args.only_asks() && !(listed(NO_HELP, name) && args.matches("-h !--help"))
}

/// Grades a program by the tables alone.
pub fn grade_listed(name: &str, args: &Args) -> Option<Finding> {
    let rules = BY_NAME.get(name).filter(|_| !only_asks(name, args))?.iter().flat_map(|(_, rules)| *rules);
    worst(rules.filter(|(pattern, _)| args.matches(pattern)).map(|(_, finding)| *finding))
}

/// Grades a script that an interpreter runs, whose code is not in the command.
pub fn grade_script(file_name: &str, args: &[String]) -> Option<Finding> {
    grade(file_name, &Args::new(file_name, args))
}

fn grade_subcommands(args: &Args) -> Option<Finding> {
    let is_word = |word: &&str| !word.contains(['.', '/', ' ']);
    // After an unknown program these are a build profile and a folder far more often than a verb.
    let is_verb = |word: &&str| !listed("release Release migrations", word);
    let named = args.operands().take(2).chain(args.sure_positionals().take(3)).filter(is_word).filter(is_verb);
    let deletes = args.sure_positionals().take(3).any(|word| listed(DELETING_SUBCOMMANDS, word));
    // `tool db reset` is named by its words together.
    let resets = args.matches("db|database|schema fresh|push|reset|restore")
        || !args.matches("!--delete|--destroy|--drop|--purge|--wipe");
    worst(named.filter_map(grade_task).chain((deletes || resets).then_some(DESTROYS)))
}

/// Grades a task by its name, such as `db:migrate`, `deploy-prod.sh` or `publishToMaven`.
pub fn grade_task(name: &str) -> Option<Finding> {
    let words = name_words(name);
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    if has("db database schema") && has("fresh push reset") {
        return Some(MIGRATES);
    } else if has("database db flyway redis") && has("clean clear empty flush reset") && !has("test") {
        return Some(DESTROYS);
    } else if has("publish") && has("local") {
        return Some(INSTALLS);
    }
    let finding = worst(TASK_WORDS.iter().filter(|(list, _)| has(list)).map(|(_, finding)| *finding))?;
    // `build-and-deploy` does both, and `build:release` is only a build.
    let does_both = has("and") || (has("build") && has("deploy publish"));
    (does_both || !has(HARMLESS_WORDS)).then_some(finding)
}

/// Grades a request by its address.
pub fn grade_address(url: &str) -> Option<Finding> {
    let url = url.split(['?', '#']).next().unwrap_or(url);
    if url.ends_with("/api/pause") || (url.contains("/api/cards/") && url.ends_with("/answer")) {
        Some(high("answers or pauses the deck"))
    } else {
        url.ends_with("/_delete_by_query").then_some(DESTROYS)
    }
}

/// Grades a request by its HTTP method.
pub fn grade_method(method: &str) -> Option<Finding> {
    match method.to_ascii_lowercase().as_str() {
        "get" | "head" | "options" => None,
        "delete" => Some(high("deletes something remote")),
        _ => Some(SENDS),
    }
}
