//! Grades a task, a script or a program that no table lists, by the words in its name and in its subcommands.

use super::{DEPLOYS, DESTROYS, INSTALLS, MIGRATES, PUBLISHES, SENDS};
use crate::args::Args;
use crate::{Finding, listed, name_words, notable, worst};

/// Programs whose operands name tasks that the project defines.
pub const RUNNERS: &str = "bun composer deno gradle gradlew invoke just lerna make mise mix mvn mvnw nox npm npm-run-all \
    nx pnpm poe rails rake run-p run-s sbt task tox turbo yarn";
/// Those of them that run every operand as a task. The others hand what follows a task to that task.
const RUN_ALL: &str = "gradle gradlew invoke just make mvn mvnw npm-run-all rake run-p run-s sbt task turbo";
/// Subcommands whose operands are packages, tests or things to generate.
const NOT_TASKS: &str =
    "add|cache|config|fmt|i|info|install|lint|ls|pkg|remove|require|rm|search|show|t|test|uninstall|update|view|why";

/// Options after `--` that show the rest to be meant for a test runner.
const TEST_FILTERS: &str = "-k --grep --testNamePattern";

/// Words in the name of a task, a script or an unlisted program's subcommand.
const WORDS: &[(&str, Finding)] = &[
    ("deploy redeploy undeploy rollout", DEPLOYS),
    ("publish unpublish release", PUBLISHES),
    ("migrate migration migrations rollback", MIGRATES),
    ("delete destroy drop dropall dropdb erase nuke purge resetdb teardown truncate wipe", DESTROYS),
    ("install uninstall", INSTALLS),
    ("push upload", SENDS),
    ("seed", notable("writes to a database")),
];
/// Words that only tell together, and that count before the single ones.
const PAIRS: &[(&str, &str, Finding)] = &[
    ("db database drizzle ecto prisma schema supabase", "fresh push recreate reset restore", MIGRATES),
    ("flyway liquibase", "migrate undo update", MIGRATES),
    ("fixtures schema structure", "load", MIGRATES),
    ("database db flyway redis", "clean clear empty flush replant", DESTROYS),
    ("publish", "local", INSTALLS),
];
/// Words that make such a name harmless: `test:deploy`, `migrate:status`.
const HARMLESS: &str = "analyze assemble bench build bundle check compile create current diff dry gen generate history \
    info lint list make new notes package pending plan show spec status test tests validate verify";
/// Words after which the remaining operands only name what to test or to generate.
pub const TAKES_NAMES: &str =
    "add bench check create describe gen generate get help lint list make new search show spec test";
/// What a script is asked when it is only to report.
const REPORTS: &str = "check diff help history info list plan status validate";
/// Subcommands and options with which a program that the tables do not list deletes what it manages.
const DELETING_SUBCOMMANDS: &str = "del expunge flush flushall forget obliterate prune rb reset rm terminate";
const NO_DELETING_OPTION: &str = "!--delete|--delete-all|--destroy|--drop|--prune|--purge|-purge|--truncate|--wipe";

/// Grades the tasks that one of [`RUNNERS`] is given.
pub fn grade_runner(name: &str, args: &Args) -> Option<Finding> {
    let runs_all = listed(RUN_ALL, name);
    let is_rehearsal = !args.matches("!-n|--dry-run") && (name == "make" || args.matches("publish"));
    // `npm run deploy -- --help` hands the question to the task.
    let asks = args.matches("run * ~--help") && args.operands().count() == 3;
    if is_rehearsal || asks || (args.matches(NOT_TASKS) && !runs_all) {
        return None;
    }
    let tasks: Vec<_> = args
        .positionals()
        .take_while(|word| !listed(TEST_FILTERS, word))
        .filter(|word| !word.contains(['=', '/']) && !word.starts_with('-'))
        .collect();
    let end = if runs_all { tasks.len() } else { before_names(&tasks) };
    worst(tasks.into_iter().take(end).filter(|task| runs_all || !task.contains(' ')).filter_map(grade_name))
}

/// Grades a program or a script that the tables do not list.
pub fn grade_unlisted(name: &str, args: &Args) -> Option<Finding> {
    // A script may ignore `--help` after its other arguments, so its name still counts then.
    let only_reports = matches!(args.words, [word] if listed(REPORTS, word));
    let by_name = if only_reports { None } else { grade_name(name) };
    let is_test = name_words(name).iter().any(|word| listed("bench spec test tests", word));
    if args.asks_for_help() || is_test {
        return by_name;
    }
    // After an unknown program the last three are a build profile and a folder far more often than a verb.
    let is_verb = |word: &&str| !word.contains(['.', '/', ' ', '=']) && !listed("release Release migrations", word);
    let sure: Vec<_> = args.sure_positionals().take(3).collect();
    let early: Vec<_> = args.positionals().take(2).collect();
    let sure = sure.iter().take(before_names(&sure)).copied();
    let early = early.iter().take(before_names(&early)).copied();
    let deletes = sure.clone().any(|word| listed(DELETING_SUBCOMMANDS, word))
        || !args.matches(NO_DELETING_OPTION)
        || args.matches("db|database|schema fresh|push|reset|restore");
    let by_subcommand = early.chain(sure).filter(is_verb).filter_map(grade_name);
    let by_deleting = if deletes { Some(DESTROYS) } else { None };
    worst(by_name.into_iter().chain(by_subcommand).chain(by_deleting))
}

/// How many of the words come before those that are only names, as `delete-dialog` is in `generate delete-dialog`.
fn before_names(words: &[&str]) -> usize {
    let takes_names = |word: &&str| *word == "g" || name_words(word).iter().any(|word| listed(TAKES_NAMES, word));
    words.iter().position(takes_names).map_or(words.len(), |index| index + 1)
}

/// Grades a name such as `db:migrate`, `deploy-prod.sh` or `publishToMaven`.
pub fn grade_name(name: &str) -> Option<Finding> {
    let words = name_words(name);
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    // `build-and-deploy` does both, and `build:release` is only a build.
    let is_harmless = || has(HARMLESS) && !has("and") && !(has("build bundle package") && has("deploy publish"));
    if let Some((.., finding)) = PAIRS.iter().find(|(first, second, _)| has(first) && has(second)) {
        return if is_harmless() { None } else { Some(*finding) };
    }
    let finding = worst(WORDS.iter().filter(|(list, _)| has(list)).map(|(_, finding)| *finding))?;
    if is_harmless() { None } else { Some(finding) }
}
