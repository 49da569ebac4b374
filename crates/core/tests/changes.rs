//! What a card shows of a change to a file, and what else it learns from the workstation.
#![allow(clippy::unwrap_used)]

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use slopdeck_core::{
    hook::{self, File, Machine, Origin, Unread},
    limits::CARD_BYTES,
    wire::{Answer, Body, CardContent, Change, Mode, Opaque},
};

const PATH: &str = "/shop/cart.js";

/// One file, at `at`, which may be a link to `real`.
struct OneFile<'a> {
    at: &'a str,
    real: &'a str,
    text: Result<&'a str, Unread>,
}

impl Machine for OneFile<'_> {
    fn read(&self, path: &str) -> Result<File, Unread> {
        let text = if path == self.at { self.text } else { Err(Unread::Missing) }?;
        Ok(File { path: self.real.into(), text: text.into() })
    }
}

fn file<'a>(at: &'a str, text: &'a str) -> OneFile<'a> {
    OneFile { at, real: at, text: Ok(text) }
}

fn request(tool: &str, input: &Value) -> Value {
    json!({
        "session_id": "s", "hook_event_name": "PermissionRequest", "tool_name": tool, "tool_input": input,
        "cwd": "/shop", "transcript_path": "/home/.claude/projects/-shop/s.jsonl",
    })
}

fn read(machine: &dyn Machine, payload: &Value) -> (CardContent, slopdeck_core::decision::Offer) {
    let origin = Origin { holds: true, ..Origin::default() };
    let held = hook::read_on(payload.to_string().as_bytes(), origin, machine).unwrap().unwrap().card.unwrap();
    assert!(Opaque::new(&held.0).as_str().len() <= CARD_BYTES);
    held
}

fn edit(machine: &OneFile<'_>, old: &str, new: &str, everywhere: bool) -> CardContent {
    let input = json!({ "file_path": machine.at, "old_string": old, "new_string": new, "replace_all": everywhere });
    read(machine, &request("Edit", &input)).0
}

fn write(machine: &OneFile<'_>, content: &str) -> CardContent {
    read(machine, &request("Write", &json!({ "file_path": machine.at, "content": content }))).0
}

fn change(card: &CardContent) -> &Change {
    card.change.as_ref().unwrap()
}

fn heading(card: &CardContent) -> (usize, usize, Option<&str>) {
    (change(card).added, change(card).removed, change(card).scope.as_deref())
}

/// The diff's lines after their numbers, with changed words in brackets.
fn drawn(card: &CardContent) -> Vec<String> {
    let Body::Diff { diff, .. } = &card.body else { panic!("no diff: {:?}", card.change) };
    let draw = |(index, line): (usize, &str)| {
        let mut line: Vec<_> = line.chars().collect();
        for (_, start, end) in change(card).words.iter().rev().filter(|(line, ..)| *line == index) {
            line.insert(end + 1, ']');
            line.insert(start + 1, '[');
        }
        let number = change(card).numbers.get(index).filter(|number| **number > 0);
        number.map(ToString::to_string).unwrap_or_default() + &String::from_iter(line)
    };
    diff.split('\n').enumerate().map(draw).collect()
}

fn numbered(count: usize) -> String {
    (1..=count).map(|line| format!("line {line};\n")).collect::<Vec<_>>().concat()
}

#[test]
fn an_edit_shows_its_whole_line_with_context_numbers_and_the_changed_word() {
    let card = edit(&file(PATH, "a\nb\nc\nd\n🦀 retries = 5;\ne\nf\ng\nh\n"), "5", "50", false);
    let wanted = ["2 b", "3 c", "4 d", "5-🦀 retries = [5];", "5+🦀 retries = [50];", "6 e", "7 f", "8 g"];
    assert_eq!(drawn(&card), wanted);
    assert_eq!((heading(&card), &change(&card).caveat), ((1, 1, None), &None));
}

#[test]
fn a_long_edit_shows_only_its_changes_with_or_without_the_file() {
    let old = numbered(310);
    let new = old.replace("line 20;", "row 20;").replace("line 300;", "row 300;");
    for machine in [file(PATH, &old), OneFile { text: Err(Unread::Elsewhere), ..file(PATH, "") }] {
        let card = edit(&machine, &old, &new, false);
        assert_eq!((heading(&card), drawn(&card).len()), ((2, 2, None), 17));
        assert_eq!(drawn(&card)[8], "@ 273 unchanged lines");
    }
}

#[test]
fn a_write_says_whether_it_makes_a_file_or_replaces_one() {
    let old = numbered(240);
    let over = write(&file(PATH, &old), &old.replace("line 240;\n", "end"));
    assert_eq!(heading(&over), (1, 1, Some("replaces 240 lines")));
    assert_eq!(drawn(&over)[3..], ["240-line 240;", "240+end", "@ no line end at the end of the file"]);
    assert_eq!(drawn(&write(&file(PATH, &old), &old)), ["@ nothing changes"]);

    let missing = OneFile { text: Err(Unread::Missing), ..file(PATH, "") };
    let new = write(&missing, "a\nb\n");
    assert_eq!((heading(&new), &change(&new).caveat), ((2, 0, Some("new file")), &None));
    assert_eq!(heading(&edit(&missing, "", "a\n", false)), (1, 0, Some("new file")));
}

#[test]
fn replace_all_says_in_how_many_places() {
    assert_eq!(heading(&edit(&file(PATH, "x x\ny\nx\n"), "x", "z", true)), (2, 2, Some("3 places")));
    assert_eq!(heading(&edit(&file(PATH, "x\n"), "x", "z", true)), (1, 1, Some("1 place")));
}

#[test]
fn several_edits_apply_in_order_and_windows_line_ends_are_not_a_change() {
    let edits = json!([{ "old_string": "a\nb", "new_string": "a\nc" }, { "old_string": "c", "new_string": "d" }]);
    let payload = request("MultiEdit", &json!({ "file_path": PATH, "edits": edits }));
    assert_eq!(drawn(&read(&file(PATH, "a\r\nb\r\n"), &payload).0), ["1 a", "2-b", "2+d"]);
}

#[test]
fn a_notebook_cell_is_compared_with_what_it_holds() {
    let notebook = json!({ "cells": [{ "id": "load", "source": ["import os\n", "import pandas"] }] }).to_string();
    let cell = |mode: &str| {
        let source = "import os\nimport polars";
        let input = json!({ "notebook_path": PATH, "cell_id": "load", "new_source": source, "edit_mode": mode });
        read(&file(PATH, &notebook), &request("NotebookEdit", &input)).0
    };
    assert_eq!(drawn(&cell("replace")), ["1 import os", "2-import [pandas]", "2+import [polars]"]);
    assert_eq!(heading(&cell("delete")), (0, 2, Some("deletes a cell")));
    assert_eq!(heading(&cell("insert")), (2, 0, Some("new cell")));
}

#[test]
fn no_line_of_a_protected_file_is_shown() {
    let text = "TOKEN=hunter2\nPORT=1\n";
    let key = format!("-----BEGIN OPENSSH PRIVATE KEY-----\n{text}");
    let named =
        ["/shop/.env", "/shop/.env.local", "/shop/prod.env", "/home/.ssh/config", "/shop/tls.key", "/secrets.yml"];
    let others = [OneFile { real: "/shop/.env", ..file(PATH, text) }, file(PATH, &key)];
    for machine in named.map(|path| file(path, text)).into_iter().chain(others) {
        for card in [edit(&machine, "PORT=1", "PORT=2", false), write(&machine, "PORT=2\n")] {
            assert!(!Opaque::new(&card).as_str().contains("hunter2"), "{}", machine.at);
            assert!(change(&card).caveat.as_ref().unwrap().contains("secrets"));
        }
    }
    assert_eq!(heading(&write(&file("/shop/.env", text), "PORT=2\n")), (1, 2, Some("replaces 2 lines")));
}

#[test]
fn a_file_that_cannot_be_compared_falls_back_to_the_call_and_says_why() {
    for (text, why) in [
        (Err(Unread::Missing), "does not exist"),
        (Err(Unread::Binary), "not text"),
        (Err(Unread::Special), "not a regular file"),
        (Err(Unread::TooLarge), "over 2 MB"),
        (Err(Unread::Failed), "could not be read"),
        (Ok("no such text"), "could not be placed"),
        (Ok("5 and 5"), "could not be placed"),
        (Ok(format!("{} 5", "x".repeat(CARD_BYTES)).as_str()), "too long"),
    ] {
        let card = edit(&OneFile { text, ..file(PATH, "") }, "5", "50", false);
        assert_eq!((drawn(&card), card.cut), (vec!["-5".into(), "+50".into()], false));
        assert!(change(&card).caveat.as_ref().unwrap().contains(why), "{why}");
    }
}

#[test]
fn the_files_size_never_cuts_a_card_that_the_call_alone_would_fit() {
    let card = write(&file(PATH, &numbered(20_000)), "short\n");
    assert_eq!((card.cut, heading(&card)), (false, (1, 20_000, Some("replaces 20000 lines"))));
    assert_eq!(card.body, Body::Write { path: PATH.into(), content: "short\n".into() });

    let beside_a_long_line = edit(&file(PATH, &format!("{}\n5\n", "x".repeat(CARD_BYTES))), "5", "6", false);
    assert_eq!(drawn(&beside_a_long_line), [format!("1 {}…", "x".repeat(160)), "2-5".into(), "2+6".into()]);

    let growing = edit(&file(PATH, &"x".repeat(1_000_000)), "x", &"y".repeat(10_000), true);
    assert_eq!((growing.cut, heading(&growing)), (false, (1, 1, Some("every match"))));
}

#[test]
fn an_edit_too_long_for_a_card_is_cut_and_still_counts_its_lines() {
    let card = edit(&OneFile { text: Err(Unread::Elsewhere), ..file(PATH, "") }, &"\n".repeat(29_999), "a\nb", false);
    assert_eq!((card.cut, heading(&card)), (true, (2, 30_000, None)));
}

#[test]
fn a_huge_write_from_a_direct_hook_is_cut_wherever_its_escapes_fall() {
    for shift in 0..12 {
        let content = "x".repeat(shift) + &"\u{1}🦀\\".repeat(50_000);
        let card = write(&OneFile { text: Err(Unread::Elsewhere), ..file(PATH, "") }, &content);
        let Body::Write { content: shown, .. } = &card.body else { panic!("no content") };
        assert!(card.cut && card.change.is_none() && shown.len() > 10_000 && content.starts_with(shown));
    }
}

#[test]
fn a_subagent_is_named_by_its_task() {
    let mut payload = request("Bash", &json!({ "command": "ls" }));
    payload["agent_id"] = "a1".into();
    let meta = "/home/.claude/projects/-shop/s/subagents/agent-a1.meta.json";
    assert_eq!(read(&file(meta, r#"{"description":"Check the tests"}"#), &payload).0.task.unwrap(), "Check the tests");
    assert_eq!(read(&file(meta, "[]"), &payload).0.task, None);
}

#[test]
fn a_plan_offers_auto_mode_unless_the_settings_turn_it_off() {
    let plan = request("ExitPlanMode", &json!({ "plan": "Do it" }));
    let off = r#"{"permissions":{"disableAutoMode":"disable"}}"#;
    assert_eq!(read(&file("/home/.claude/settings.json", "{}"), &plan).0.modes, Mode::ALL);
    for path in ["/home/.claude/settings.json", "/shop/.claude/settings.local.json"] {
        let (card, offer) = read(&file(path, off), &plan);
        assert_eq!(card.modes, [Mode::AcceptEdits, Mode::Manual]);
        assert!(offer.decide(&Answer::Approve { mode: Mode::Auto }).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(12), ..ProptestConfig::default() })]

    #[test]
    fn applying_a_cards_diff_to_the_file_gives_what_will_be_written(
        old in prop::collection::vec("(a|b|é c|é d|)\n", 0..40),
        changes in prop::collection::vec((0..40_usize, 0..3_usize, prop::collection::vec("(a|b|é e)\n", 0..3)), 0..4),
    ) {
        let mut new = old.clone();
        for (at, removed, added) in changes {
            new.splice(at.min(new.len())..(at + removed).min(new.len()), added);
        }
        let card = write(&file(PATH, &old.concat()), &new.concat());
        let Body::Diff { diff, .. } = &card.body else { panic!("no diff") };
        let lines: Vec<_> = diff.split('\n').zip(&change(&card).numbers).collect();
        let with_sign = |sign| lines.iter().filter_map(move |(line, at)| Some((format!("{}\n", line.strip_prefix(sign)?), *at - 1)));
        let mut patched = old;
        for (line, at) in with_sign('-').rev() {
            prop_assert_eq!(patched.remove(at), line);
        }
        for (line, at) in with_sign('+') {
            patched.insert(at, line);
        }
        prop_assert_eq!(&patched, &new);
        prop_assert!(with_sign(' ').all(|(line, at)| new[at] == line));
        prop_assert_eq!((change(&card).added, change(&card).removed), (with_sign('+').count(), with_sign('-').count()));
        prop_assert_eq!(drawn(&card).len(), lines.len());
    }
}
