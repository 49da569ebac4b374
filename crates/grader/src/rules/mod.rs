//! The tables of what programs do, and how a command is looked up in them. `args` describes the patterns.

mod cloud;
mod data;
mod packages;
pub mod plain;
mod source;
mod system;
pub mod tasks;
pub mod verbs;
mod windows;

use std::sync::LazyLock;

use super::args::Args;
use super::value::UNKNOWN;
use super::{Finding, Index, RUNS_UNKNOWN, high, listed, notable, worst};

/// Programs' names, and the findings for their arguments. Of the patterns that match, the worst counts.
type Tool = (&'static str, Patterns);
type Patterns = &'static [(&'static str, Finding)];

const TABLES: [&[Tool]; 6] = [source::TOOLS, packages::TOOLS, system::TOOLS, cloud::TOOLS, data::TOOLS, windows::TOOLS];

/// The tables' rows for each program.
static BY_NAME: LazyLock<Index<Patterns>> = LazyLock::new(|| TABLES.into_iter().flatten().copied().collect());

pub const DELETES_TREE: Finding = high("deletes files recursively");
pub const CLEANS: Finding = notable("deletes build output or temporary files");
pub const DELETES_MANY: Finding = high("deletes many files");
pub const EMPTIES: Finding = high("empties a file");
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

/// Programs that take `help` before a subcommand.
const HELP_SUBCOMMAND: &str = "docker fly gcloud gsutil heroku mvn npm pnpm pulumi terraform tofu vercel yarn";
/// Programs that do not take `-h` for help, or that act on their other arguments in spite of it.
const NO_HELP: &str = "halt poweroff reboot redis-cli shutdown valkey-cli";

/// Grades a program that runs no other.
pub fn grade(name: &str, args: &Args) -> Option<Finding> {
    if plain::takes_things(name) {
        return grade_listed(name, args);
    }
    let is_listed = BY_NAME.has(name);
    let runs_tasks = listed(tasks::RUNNERS, name);
    if only_asks(name, args) || ((is_listed || runs_tasks) && asks_for_help(name, args)) {
        return None;
    }
    let by_name = if runs_tasks {
        tasks::grade_runner(name, args)
    } else if is_listed {
        let is_computed = args.positionals().next().is_some_and(|word| word.starts_with(UNKNOWN) && word.len() <= 2);
        let has_risky_verbs = listed("docker gh git helm kubectl slopdeck terraform", name);
        if is_computed && has_risky_verbs && !args.matches("-f") { Some(RUNS_UNKNOWN) } else { None }
    } else {
        tasks::grade_unlisted(name, args)
    };
    worst(grade_listed(name, args).into_iter().chain(by_name))
}

fn asks_for_help(name: &str, args: &Args) -> bool {
    let is_subcommand = |word: Option<&String>| word.is_some_and(|word| word == "help");
    (args.asks_for_help() && !listed(NO_HELP, name))
        || (listed(HELP_SUBCOMMAND, name) && is_subcommand(args.words.first()))
        || (name == "aws" && is_subcommand(args.words.last()) && !args.matches("-*") && args.words.len() <= 3)
}

fn only_asks(name: &str, args: &Args) -> bool {
    args.only_asks() && !(listed(NO_HELP, name) && args.matches("-h !--help"))
}

/// Whether the tables know what a program of this name can do.
pub fn knows(name: &str) -> bool {
    BY_NAME.has(name) || listed(tasks::RUNNERS, name)
}

/// Grades a program by the tables alone.
pub fn grade_listed(name: &str, args: &Args) -> Option<Finding> {
    if only_asks(name, args) {
        return None;
    }
    let rules = BY_NAME.rows(name).iter().copied().flatten();
    worst(rules.filter(|(pattern, _)| args.matches(pattern)).map(|(_, finding)| *finding))
}

/// Grades a script that an interpreter runs, whose code is not in the command.
pub fn grade_script(file_name: &str, args: &[String]) -> Option<Finding> {
    grade(file_name, &Args::new(file_name, args))
}

/// Grades a request by its address.
pub fn grade_address(url: &str) -> Option<Finding> {
    let url = url.split(['?', '#']).next().unwrap_or(url);
    if url.ends_with("/api/pause") || (url.contains("/api/cards/") && url.ends_with("/answer")) {
        Some(high("answers or pauses the deck"))
    } else if url.ends_with("/_delete_by_query") {
        Some(DESTROYS)
    } else {
        None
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
