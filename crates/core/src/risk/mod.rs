//! Grades how much harm a call could do.
//!
//! A command is parsed (`parse`), followed as a shell would run it (`walk`, `program`), and each program that it
//! reaches is looked up in tables (`rules`). The worst finding is the grade.

mod args;
mod code;
mod expand;
mod parse;
mod paths;
mod program;
mod rules;
mod sql;
mod walk;
mod wrappers;

use crate::limits::GRADED_BYTES;
use crate::wire::{Risk, Tier};
use parse::Dialect;
use paths::Access;

/// Grades a POSIX shell command.
pub fn grade(command: &str) -> Risk {
    grade_in(Dialect::Posix, command).into()
}

/// Grades a PowerShell command.
pub fn grade_powershell(command: &str) -> Risk {
    grade_in(Dialect::PowerShell, command).into()
}

/// Grades reading a file, or changing it if `writes`. `None` for an ordinary file.
pub fn grade_file(path: &str, writes: bool) -> Option<Risk> {
    if path.len() > GRADED_BYTES {
        return Some(TOO_LONG.into());
    }
    paths::grade(path, if writes { Access::Write } else { Access::Read }).map(Risk::from)
}

fn grade_in(dialect: Dialect, command: &str) -> Finding {
    if command.len() > GRADED_BYTES {
        TOO_LONG
    } else if command.replace("\r\n", "\n").contains(is_hidden) {
        high("has hidden characters")
    } else {
        walk::grade(dialect, command)
    }
}

/// Control characters and direction overrides make a command read differently from how it runs.
fn is_hidden(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One reason for a grade. Reasons are constants, so no part of a command can end up in one.
#[derive(Clone, Copy)]
struct Finding {
    tier: Tier,
    reason: &'static str,
}

impl From<Finding> for Risk {
    fn from(finding: Finding) -> Self {
        Self { tier: finding.tier, reason: finding.reason.into() }
    }
}

const fn high(reason: &'static str) -> Finding {
    Finding { tier: Tier::High, reason }
}

const fn notable(reason: &'static str) -> Finding {
    Finding { tier: Tier::Notable, reason }
}

/// The first of the findings in the highest tier.
fn worst(findings: impl IntoIterator<Item = Finding>) -> Option<Finding> {
    findings.into_iter().reduce(|worst, next| if next.tier > worst.tier { next } else { worst })
}

/// Whether `word` is in a list of words separated by spaces, the form that the tables take.
fn listed(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|entry| entry == word)
}

const ROUTINE: Finding = Finding { tier: Tier::Routine, reason: "nothing stands out" };
const TOO_LONG: Finding = high("too long to grade");
const TOO_INVOLVED: Finding = high("too involved to grade");
const UNPARSED: Finding = high("could not be parsed");
const RUNS_DOWNLOAD: Finding = high("runs downloaded code");
const RUNS_UNKNOWN: Finding = high("runs a computed command");
