//! The tables of what programs do, and how a command is looked up in them. `args` describes the patterns.

mod cloud;
mod data;
mod packages;
pub mod plain;
mod source;
mod system;
mod windows;

use super::args::Args;
use super::expand::UNKNOWN;
use super::{Finding, RUNS_UNKNOWN, high, listed, notable, worst};

/// Programs' names, and the findings for their arguments. Of the patterns that match, the worst counts.
type Tool = (&'static str, &'static [(&'static str, Finding)]);

const TABLES: [&[Tool]; 6] = [source::TOOLS, packages::TOOLS, system::TOOLS, cloud::TOOLS, data::TOOLS, windows::TOOLS];

pub const DELETES_TREE: Finding = high("deletes files recursively");
const DELETES_MANY: Finding = high("deletes many files");
const DELETES_FILE: Finding = notable("deletes a file");
const DESTROYS: Finding = high("destroys data");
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
    ("destroy drop nuke purge teardown wipe", DESTROYS),
    ("install uninstall", INSTALLS),
    ("push upload", SENDS),
    ("seed", notable("writes to a database")),
];
/// Words that make such a name harmless: `test:deploy`, `migrate:status`.
const HARMLESS_WORDS: &str =
    "assemble build check create generate lint list make new notes spec status test tests validate";

/// Grades a program that runs no other.
pub fn grade(name: &str, args: &Args) -> Option<Finding> {
    if plain::takes_things(name) {
        return grade_listed(name, args);
    }
    let is_listed = tools(name).next().is_some();
    let runs_tasks = listed(TASK_RUNNERS, name);
    if is_listed && !runs_tasks && args.asks_for_help() {
        return None;
    }
    let by_name = if runs_tasks {
        let is_task = |word: &&str| !word.contains('=') && !word.contains('/');
        let runs_a_task = !args.matches(NOT_TASKS) || listed("gradle gradlew just make mvn mvnw rake sbt", name);
        let is_rehearsal = !args.matches("!-n|--dry-run") && (name == "make" || args.matches("publish"));
        worst(args.operands().filter(|_| runs_a_task && !is_rehearsal).filter(is_task).filter_map(grade_task))
    } else if is_listed {
        let is_computed = args.subcommands().next().is_some_and(|word| word.starts_with(UNKNOWN) && word.len() <= 2);
        (is_computed && listed("docker gh git helm kubectl slopdeck terraform", name) && !args.matches("-C|-f|-n|-R"))
            .then_some(RUNS_UNKNOWN)
    } else {
        worst(grade_task(name).into_iter().chain(grade_subcommands(args)))
    };
    worst(grade_listed(name, args).into_iter().chain(by_name))
}

fn tools(name: &str) -> impl Iterator<Item = &'static Tool> {
    TABLES.into_iter().flatten().filter(move |(names, _)| listed(names, name))
}

/// Grades a program by the tables alone.
pub fn grade_listed(name: &str, args: &Args) -> Option<Finding> {
    let rules = tools(name).flat_map(|(_, rules)| *rules);
    worst(rules.filter(|(pattern, _)| args.matches(pattern)).map(|(_, finding)| *finding))
}

/// Grades a script that an interpreter runs, whose code is not in the command.
pub fn grade_script(file_name: &str, args: &[String]) -> Option<Finding> {
    grade(&file_name.to_ascii_lowercase(), &Args::new(args))
}

fn grade_subcommands(args: &Args) -> Option<Finding> {
    let is_word = |word: &&str| !word.contains(['.', '/', ' ']);
    // After an unknown program these are a build profile and a folder far more often than a verb.
    let is_verb = |word: &&str| !listed("release Release migrations", word);
    worst(args.operands().take(2).filter(is_word).filter(is_verb).filter_map(grade_task))
}

/// Grades a task by its name, such as `db:migrate`, `deploy-prod.sh` or `publishToMaven`.
pub fn grade_task(name: &str) -> Option<Finding> {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        if c.is_ascii_uppercase() && before.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    let words: Vec<_> = spaced.split_ascii_whitespace().filter(|word| word.len() > 1).collect();
    let has = |list: &str| list.split_ascii_whitespace().any(|word| words.contains(&word));
    if has("db database schema") && has("fresh push reset") {
        return Some(MIGRATES);
    }
    let finding = worst(TASK_WORDS.iter().filter(|(list, _)| has(list)).map(|(_, finding)| *finding))?;
    // `build-and-deploy` does both, and `build:release` is only a build.
    let does_both = has("and") || (has("build") && has("deploy publish"));
    (does_both || !has(HARMLESS_WORDS)).then_some(finding)
}

/// Grades a request by its HTTP method.
pub fn grade_method(method: &str) -> Option<Finding> {
    match method.to_ascii_lowercase().as_str() {
        "get" | "head" | "options" => None,
        "delete" => Some(high("deletes something remote")),
        _ => Some(SENDS),
    }
}
