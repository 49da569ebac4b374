//! Grades how much harm a call could do.
//!
//! A command is parsed (`parse`), followed as a shell would run it (`walk`, `program`), and each program that it
//! reaches is looked up in tables (`rules`) and in a person's own rules (`overrules`). The worst finding is the grade.
//! On a workstation, the walk also asks a `site` what each step would destroy (`looking`).
//!
//! The walk depends on `expand` and `paths`, and those on `value`, never the other way.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

mod allowance;
mod args;
mod arguments;
mod batch;
mod code;
mod database;
mod disposable;
mod evidence;
mod expand;
mod files;
mod folder;
mod grade;
mod grader;
mod idioms;
mod inline;
mod lesson;
mod literals;
mod looking;
mod mcp;
mod overrules;
mod parse;
mod paths;
mod program;
mod rules;
mod script;
mod site;
mod sql;
mod table;
mod value;
mod variables;
mod walk;
mod wrappers;

pub use self::disposable::{is as is_disposable, is_made_by_tools, is_rewritten, is_temporary_folder};
pub use self::grade::{Risk, Tier};
pub use self::grader::{Grader, Subject, Verdict};
pub use self::lesson::quoted;
pub use self::overrules::{MalformedRule, Rule, Rules};
pub use self::site::{Sight, Site, Step, Task};
use self::table::{Index, listed};

/// Bytes of a command that the gateway grades. A longer command is high risk.
pub const GATEWAY_BYTES: usize = 4096;
/// The same on a workstation, where it is as much as a card can show.
pub const WORKSTATION_BYTES: usize = 64 * 1024;
/// The variable that turns the gate off for one run of an agent. A command that sets it is high risk.
pub const GATE_VARIABLE: &str = "SLOPDECK_GATE";

/// Grades a POSIX shell command, within the gateway's bounds.
pub fn grade(command: &str) -> Risk {
    Grader::bounded().command(command)
}

/// Grades a PowerShell command, within the gateway's bounds.
pub fn grade_powershell(command: &str) -> Risk {
    Grader::bounded().powershell(command)
}

/// Grades reading a file, or changing it if `writes`. `None` for an ordinary file.
pub fn grade_file(path: &str, writes: bool) -> Option<Risk> {
    Grader::bounded().file(path, writes)
}

/// Control characters and direction overrides make a command read differently from how it runs.
fn is_hidden(text: &str) -> bool {
    text.replace("\r\n", "\n").contains(|c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    })
}

/// One reason for a grade. Reasons are constants, so no part of a command can end up in one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Finding {
    tier: Tier,
    reason: &'static str,
    /// Whether it stands even in a command that a person's rule allows.
    is_firm: bool,
}

impl From<Finding> for Risk {
    fn from(finding: Finding) -> Self {
        Self::new(finding.tier, finding.reason)
    }
}

const fn high(reason: &'static str) -> Finding {
    Finding { tier: Tier::High, reason, is_firm: false }
}

const fn firm(reason: &'static str) -> Finding {
    Finding { tier: Tier::High, reason, is_firm: true }
}

const fn notable(reason: &'static str) -> Finding {
    Finding { tier: Tier::Notable, reason, is_firm: false }
}

/// The first of the findings in the highest tier.
fn worst(findings: impl IntoIterator<Item = Finding>) -> Option<Finding> {
    findings.into_iter().reduce(|worst, next| if next.tier > worst.tier { next } else { worst })
}

/// The words of a name such as `db:migrate`, `deploy-prod.sh` or `publishToMaven`, in lower case.
fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        if c.is_ascii_uppercase() && before.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_ascii_whitespace().filter(|word| word.len() > 1).map(String::from).collect()
}

const ROUTINE: Finding = Finding { tier: Tier::Routine, reason: "nothing stands out", is_firm: false };
const TOO_LONG: Finding = firm("too long to grade");
const TOO_INVOLVED: Finding = firm("too involved to grade");
const HIDDEN: Finding = firm("has hidden characters");
const UNPARSED: Finding = firm("could not be parsed");
const RUNS_DOWNLOAD: Finding = firm("runs downloaded code");
const RUNS_UNKNOWN: Finding = firm("runs a computed command");
