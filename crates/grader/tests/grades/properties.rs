//! What holds of the risk grader for any command.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use slopdeck_grader::Tier;
use slopdeck_grader::{grade, grade_file, grade_powershell};

const COMMANDS: &[(&str, Tier)] = &[
    ("ls -la", Tier::Routine),
    ("git commit -m 'remove deploy step'", Tier::Routine),
    ("grep -r \"rm -rf\" src", Tier::Routine),
    ("npm install", Tier::Notable),
    ("git push origin main", Tier::Notable),
    ("rm -rf src", Tier::High),
    ("git reset --hard", Tier::High),
    ("terraform destroy", Tier::High),
    ("cat ~/.ssh/id_rsa", Tier::High),
    ("slopdeck off", Tier::High),
];

/// Ways to run a script. `@` is the script as it is, and `%` the script in single quotes.
const RUNNERS: &[&str] = &[
    "( @ )",
    "{ @; } 2>&1 | tail -5",
    "x=$( @ )",
    "diff <( @ ) a",
    "if true; then @; fi",
    "for i in 1 2; do @; done",
    "case a in a) @;; esac",
    "f() { @; }",
    "cd src && @",
    "bash -c %",
    "env A=1 timeout 5 /bin/sh -ec %",
    "eval %",
    "echo % | sh",
    "find . -exec sh -c % \\;",
];

const FRAGMENTS: &[&str] = &[
    "'",
    "\"",
    "`",
    "$(",
    "${",
    "$((",
    "$'",
    "(",
    ")",
    "{",
    "}",
    "[[",
    "]]",
    "<<E",
    "\nE\n",
    "<(",
    ">",
    "|",
    "&",
    ";",
    "\\",
    "\n",
    " ",
    " ",
    "#",
    "=",
    ",",
    "*",
    "/",
    "-",
    "é",
    "🦀",
    "a",
    "$a",
    "if ",
    "then ",
    "fi",
    "case ",
    " in ",
    "for ",
    "do ",
    "done",
    "sh -c ",
    "eval ",
    "xargs ",
    "git ",
    "curl ",
    "python -c ",
    "psql ",
    "@'\n",
    "\\x",
    ".ssh",
];

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn shell_soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(FRAGMENTS), 0..24).prop_map(|fragments| fragments.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gets_a_grade_with_a_short_reason(text in prop_oneof![shell_soup(), any::<String>()]) {
        for risk in [grade(&text), grade_powershell(&text)].into_iter().chain(grade_file(&text, true)) {
            prop_assert!((1..=40).contains(&risk.reason.len()), "{risk:?}");
        }
    }

    #[test]
    fn the_worst_part_of_a_list_wins(
        parts in prop::collection::vec((select(COMMANDS), select(&["; ", " && ", " || ", " | ", " & ", "\n"][..])), 1..6),
    ) {
        let list = parts.iter().flat_map(|((command, _), joint)| [*command, *joint]).collect::<String>() + "true";
        prop_assert_eq!(Some(grade(&list).tier), parts.iter().map(|((_, tier), _)| *tier).max(), "{}", list);
    }

    #[test]
    fn a_command_keeps_its_grade_however_it_is_run(
        (command, tier) in select(COMMANDS),
        runners in prop::collection::vec(select(RUNNERS), 1..4),
    ) {
        let wrap = |script: String, runner: &&str| runner.replace('%', &quote(&script)).replace('@', &script);
        let script = runners.iter().fold(command.to_owned(), wrap);
        prop_assert_eq!(grade(&script).tier, tier, "{}", script);
    }

    #[test]
    fn quoted_text_is_only_text(before in shell_soup(), (command, _) in select(COMMANDS), after in shell_soup()) {
        let text = format!("{before}{command}{after}");
        let heredoc = format!("git commit -m \"$(cat <<'EOF'\n{text}\nEOF\n)\"");
        for script in [format!("echo {}", quote(&text)), format!("git commit -m {}", quote(&text)), heredoc] {
            prop_assert_eq!(grade(&script).tier, Tier::Routine, "{}", script);
        }
    }

    #[test]
    fn nothing_that_follows_lowers_a_grade((command, tier) in select(COMMANDS), after in shell_soup()) {
        let script = format!("{command}\n{after}");
        prop_assert!(grade(&script).tier >= tier, "{script}");
    }
}
