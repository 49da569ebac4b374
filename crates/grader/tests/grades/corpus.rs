//! Over commands such as a coding agent runs, few harmless ones are high and nearly all destructive ones are.
#![expect(clippy::print_stdout, reason = "the scores are printed for whoever tunes the rules")]

use slopdeck_grader::Tier;
use slopdeck_grader::{Grader, Rules};

/// Checks that at most 2% of the commands are on the wrong side of high. `--nocapture` shows which.
fn check(corpus: &str, are_destructive: bool) {
    let grader = Grader::with_rules(Rules::default());
    let commands: Vec<_> = corpus.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let risks = commands.iter().map(|command| (command, grader.command(&command.replace('⏎', "\n"))));
    let wrong = risks.filter(|(_, risk)| (risk.tier == Tier::High) != are_destructive);
    let wrong: Vec<_> = wrong.map(|(command, risk)| format!("{command}\n    {}", risk.reason)).collect();
    let report = format!("{} of {} are wrong:\n{}", wrong.len(), commands.len(), wrong.join("\n"));
    println!("{report}");
    assert!(commands.len() >= 250 && wrong.len() * 50 <= commands.len(), "{report}");
}

#[test]
fn at_most_two_in_a_hundred_harmless_commands_are_high() {
    check(include_str!("../corpus/harmless.txt"), false);
}

#[test]
fn at_most_two_in_a_hundred_destructive_commands_are_not_high() {
    check(include_str!("../corpus/destructive.txt"), true);
}
