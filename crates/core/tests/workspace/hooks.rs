//! What a payload becomes.

use proptest::prelude::*;
use serde_json::{Value, json};
use slopdeck_core::{
    hook::{self, BadHook, Origin},
    limits::{CARD_BYTES, HOOK_BYTES, HOOK_ENTRIES},
    limits::{SEALED_CARD_BYTES, SESSION_CONTENT_BYTES},
    seal::Secret,
    tracker::Kind,
    wire::{Answer, Body, CardContent, Field, Opaque, Terminal},
};

use crate::desk::{PAYLOADS, payload, read, request, seeded, with};

const HOLDS: Origin<'_> = Origin { holds: true, project_dir: None, unattended: false };

fn card(payload: &Value) -> CardContent {
    read(payload).unwrap().card.unwrap().0
}

fn body(name: &str) -> Value {
    json!(card(&payload(&format!("PermissionRequest.{name}"))).body)
}

#[test]
fn an_input_with_too_many_fields_is_left_to_the_terminal() {
    for (count, has_card) in [(HOOK_ENTRIES, true), (HOOK_ENTRIES + 1, false)] {
        let input = (0..count).map(|key| (key.to_string(), json!(0))).collect();
        assert_eq!(read(&request("Odd", Value::Object(input))).unwrap().card.is_some(), has_card);
    }
}

#[test]
fn each_tool_shows_its_exact_payload() {
    assert_eq!(body("Bash"), json!({ "type": "command", "command": "npm test", "description": "Run the test suite" }));
    assert_eq!(
        body("Edit"),
        json!({ "type": "diff", "path": "/home/dev/projects/shop/src/cart.js", "diff": "-0.19\n+0.2" })
    );
    assert_eq!(body("Write")["content"], "export const discount = (price) => price * 0.9;\n");
    assert_eq!(body("NotebookEdit")["content"], "import polars as pl");
    assert_eq!(body("WebFetch")["url"], "https://docs.example.com/api/checkout");
    assert_eq!(body("ExitPlanMode")["plan"], payload("PermissionRequest.ExitPlanMode")["tool_input"]["plan"]);
    assert_eq!(
        body("AskUserQuestion.multi")["questions"],
        payload("PermissionRequest.AskUserQuestion.multi")["tool_input"]["questions"]
    );
    assert_eq!((&body("mcp")["server"], &body("mcp")["tool"]), (&json!("tracker"), &json!("create_issue")));
    assert_eq!(body("WebSearch")["input"], "{\n  \"query\": \"VAT rates 2026\"\n}");
}

#[test]
fn no_part_of_an_input_is_hidden() {
    let input = json!({ "command": "ls", "dangerouslyDisableSandbox": true, "run_in_background": false, "new": "x" });
    let shown = card(&with(request("Bash", input), "cwd", "/home/dev/projects/shop/src"));
    let fields: Vec<_> = shown.fields.iter().map(|Field { name, value }| format!("{name}={value}")).collect();
    assert_eq!(fields, ["dangerouslyDisableSandbox=true", "new=x", "directory=/home/dev/projects/shop/src"]);

    let edits = json!([{ "old_string": "a\nb", "new_string": "a\nc\n" }, { "old_string": "x", "new_string": "", "replace_all": true }]);
    let diff = "@ edit 1 of 2\n a\n-b\n+c\n+\n@ edit 2 of 2, at every match\n-x".into();
    assert_eq!(
        card(&request("MultiEdit", json!({ "file_path": "f", "edits": edits }))).body,
        Body::Diff { path: "f".into(), diff }
    );
}

#[test]
fn suggestions_are_put_exactly_or_not_at_all() {
    assert_eq!(card(&payload("PermissionRequest.Bash")).suggestions, ["Bash(npm test *) in this project, for you"]);
    let mut two = payload("PermissionRequest.Bash.two-suggestions");
    two["permission_suggestions"].as_array_mut().unwrap().insert(0, json!({ "type": "new", "destination": "session" }));
    assert_eq!(
        card(&two).suggestions,
        ["Access to /home/dev/projects/shop for this session", "Accept edits for this session"]
    );
    let always = read(&two).unwrap().card.unwrap().1.decide(&Answer::Always { suggestion: 1 }).unwrap();
    assert!(always.permission_json().unwrap().contains("setMode"));
}

#[test]
fn no_suggestion_switches_to_a_mode_that_a_deck_may_not_set() {
    for mode in ["bypassPermissions", "dontAsk", "BYPASS"] {
        let entries = json!([{ "type": "setMode", "mode": mode, "destination": "session" }]);
        let (shown, offer) =
            read(&with(payload("PermissionRequest.Edit"), "permission_suggestions", entries)).unwrap().card.unwrap();
        assert!(shown.suggestions.is_empty() && offer.decide(&Answer::Always { suggestion: 0 }).is_err());
    }
}

#[test]
fn arguments_are_named_fields_with_real_line_ends() {
    let input = json!({
        "body": "one\ntwo", "id": 12, "code": "12", "draft": false, "none": "", "labels": ["a", "b"],
        "a.b": { "steps": [{ "say": "x\ny" }] },
    });
    let fields = card(&request("mcp__tracker__file", input)).arguments.unwrap();
    assert_eq!(
        fields.iter().map(|Field { name, value }| format!("{name}={value}")).collect::<Vec<_>>(),
        [
            "body=one\ntwo",
            "id=12",
            r#"code="12""#,
            "draft=false",
            r#"none="""#,
            r#"labels=["a","b"]"#,
            "\"a.b\".steps[0].say=x\ny"
        ]
    );
}

#[test]
fn what_only_helps_to_draw_a_body_is_dropped_before_the_card_is_cut() {
    let text = "word ".repeat(10_000);
    let (plan, call) =
        (card(&request("ExitPlanMode", json!({ "plan": text }))), card(&request("New", json!({ "text": text }))));
    assert_eq!((plan.cut, plan.document, call.cut, call.arguments), (false, None, false, None));
    assert!(card(&payload("PermissionRequest.ExitPlanMode")).document.is_some());
}

#[test]
fn an_option_keeps_its_preview() {
    let questions = json!([{ "question": "Which?", "options": [{ "label": "A", "preview": "+-+\n|a|" }] }]);
    let shown = json!(card(&request("AskUserQuestion", json!({ "questions": questions }))).body);
    assert_eq!(shown["questions"][0]["options"][0]["preview"], "+-+\n|a|");
}

#[test]
fn a_card_says_who_asks_and_what_the_terminal_shows() {
    let subagent = card(&payload("PermissionRequest.Bash.subagent"));
    assert_eq!((subagent.subagent.as_deref(), subagent.terminal), (Some("general-purpose"), Terminal::Later));
    assert_eq!(card(&payload("PermissionRequest.Bash")).terminal, Terminal::Mirrors);
    assert_eq!(card(&payload("PreToolUse.Bash")).terminal, Terminal::Later);
}

#[test]
fn the_project_is_where_the_session_began_on_any_system() {
    let project = |cwd: &str, transcript: &str| {
        read(&with(with(payload("Stop"), "cwd", cwd), "transcript_path", transcript)).unwrap().content.project
    };
    assert_eq!(project("/home/dev/my.shop/src/deep", "/x/-home-dev-my-shop/s.jsonl"), "my.shop");
    assert_eq!(project(r"C:\Users\dev\🦀 shop\src", r"C:\x\C--Users-dev----shop\s.jsonl"), "🦀 shop");
    assert_eq!(project("/srv/shop-two/", "/x/-srv-shop/s.jsonl"), "shop-two");
}

#[test]
fn a_lone_surrogate_is_shown_as_a_replacement_and_handed_back_as_it_was() {
    let json = r#"{"session_id":"s","hook_event_name":"PermissionRequest","tool_name":"AskUserQuestion",
        "tool_input":{"questions":[{"question":"Crab \ud83e?","options":[{"label":"Yes"}]}]}}"#;
    let (shown, offer) = hook::read(json.as_bytes(), HOLDS).unwrap().unwrap().card.unwrap();
    assert!(Opaque::new(&shown).as_str().contains("Crab \u{fffd}"));
    let decision = offer.decide(&Answer::Choose { answers: vec![vec!["Yes".into()]] }).unwrap();
    assert!(decision.permission_json().unwrap().contains(r#""answers":{"Crab \ud83e?":"Yes"}"#));
}

#[test]
fn of_two_inputs_the_last_counts_as_in_javascript() {
    let shown = |first: &str, last: &str| {
        let json = format!(
            r#"{{"tool_input":{first},"session_id":"s","hook_event_name":"PermissionRequest","tool_name":"Odd",
            "tool_input":{last}}}"#
        );
        hook::read(json.as_bytes(), HOLDS).unwrap().unwrap().card.map(|(card, _)| json!(card.body)["input"].clone())
    };
    let (nested, indented) = (r#"{"tool_input":{}}"#, json!("{\n  \"tool_input\": {}\n}"));
    assert_eq!(shown(r#"{"a":1}"#, nested), Some(indented.clone()));
    assert_eq!(shown("null", nested), Some(indented));
    assert_eq!(shown(nested, "null"), None);
}

#[test]
fn a_request_that_is_not_understood_makes_no_card() {
    for odd in [
        request("Bash", json!("ls")),
        request("", json!({})),
        request("ExitPlanMode", json!({})),
        request("AskUserQuestion", json!({ "questions": [] })),
    ] {
        let hook = read(&odd).unwrap();
        assert_eq!((hook.report.kind, hook.card.is_none()), (Kind::Dialog, true), "{odd}");
    }
}

#[test]
fn bad_payloads_are_refused_without_being_quoted() {
    assert!(matches!(hook::read(&vec![b' '; HOOK_BYTES + 1], HOLDS), Err(BadHook::TooLarge)));
    assert_eq!(
        hook::read(br#""secret""#, HOLDS).unwrap_err().to_string(),
        "the hook payload is not a JSON object of at most 1024 fields"
    );
    assert!(hook::read(b"{\"a\":", HOLDS).unwrap_err().to_string().contains("line 1 column 5"));
}

#[test]
fn content_is_cut_only_past_the_limit() {
    let write = |bytes| card(&request("Write", json!({ "file_path": "f", "content": "x".repeat(bytes) })));
    let frame = Opaque::new(&write(0)).as_str().len() + 64;
    assert_eq!(
        [CARD_BYTES - frame, CARD_BYTES - frame + 1, CARD_BYTES * 10].map(|bytes| write(bytes).cut),
        [false, true, true]
    );
}

fn json_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((".{0,4}", inner), 0..4).prop_map(|entries| entries.into_iter().collect()),
        ]
    })
}

/// Whatever is read must be sendable: within the limits, plain or sealed.
fn check_read(bytes: &[u8]) {
    if let Ok(Some(hook)) = hook::read(bytes, HOLDS) {
        let keys = Secret::new([1; 32]).keys();
        let sealed_bytes = |content: Opaque| Opaque::new(&keys.seal_content(&content, [0; 24])).as_str().len();
        assert!(sealed_bytes(Opaque::new(&hook.content)) <= SESSION_CONTENT_BYTES);
        if let Some((card, _)) = hook.card {
            assert!(Opaque::new(&card).as_str().len() <= CARD_BYTES);
            let card = CardContent { challenge: Some("c".repeat(60)), ..card };
            assert!(sealed_bytes(Opaque::new(&card)) <= SEALED_CARD_BYTES);
        }
    }
}

/// `FUZZ_CASES=2000000 cargo test --release -p slopdeck-core mangled` makes a long run of it.
fn fuzz_cases() -> u32 {
    std::env::var("FUZZ_CASES").map_or(2000, |cases| cases.parse().unwrap())
}

static CAPTURED: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| {
    let mut paths: Vec<_> = std::fs::read_dir(PAYLOADS).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .map(|path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap().to_string().into())
        .collect()
});

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn an_unknown_tool_shows_its_whole_input(value in json_value()) {
        let input = json!({ "value": value });
        prop_assert_eq!(card(&request("New", input.clone())).body, Body::Input { input: serde_json::to_string_pretty(&input).unwrap() });
    }

    #[test]
    fn both_sides_of_a_short_edit_can_be_read_back_from_its_diff(old in "([ab+-]{0,3}\n){0,2}[ab]?", new in "([ab+-]{0,3}\n){0,2}[ab]?") {
        prop_assume!(old != new);
        let edit = request("Edit", json!({ "file_path": "f", "old_string": old, "new_string": new }));
        let Body::Diff { diff, .. } = card(&edit).body else { panic!("no diff") };
        let side = |other: char| diff.lines().filter(|line| !line.starts_with(other)).map(|line| &line[1..]).collect::<Vec<_>>().join("\n");
        prop_assert_eq!((side('+'), side('-')), (old, new));
    }

    #[test]
    fn a_card_is_whole_or_says_that_it_was_cut(
        unit in "[a\"\u{1}\né🦀]{1,3}",
        sizes in prop::array::uniform3(prop_oneof![0_usize..10, 0_usize..40_000]),
    ) {
        let [command, description, extra] = sizes.map(|size| unit.repeat(size));
        let payload = with(request("Bash", json!({ "command": command, "description": description, "extra": extra })), "cwd", extra.as_str());
        check_read(payload.to_string().as_bytes());
        let shown = card(&payload);
        let whole = shown.body == Body::Command { command, description: Some(description) } && shown.fields.iter().all(|field| field.value == extra);
        prop_assert_eq!(shown.cut, !whole);
    }
}

proptest! {
    #![proptest_config(seeded(fuzz_cases()))]

    #[test]
    fn mangled_payloads_never_panic_or_overflow(
        which in any::<prop::sample::Index>(),
        changes in prop::collection::vec((any::<prop::sample::Index>(), 0_usize..12, any::<prop::sample::Index>(), 0_u32..2000), 1..4),
    ) {
        const PIECES: [&[u8]; 14] = [
            b"", b"\\ud83e", b"\\u0000", b"\\\"", b"\\n", b"\xff", "🦀".as_bytes(), b"\",\"command\":\"", b"\",\"x\":[{}],\"", b"$(", b"/",
            b"\\\\", b"\":null,\"", b"[",
        ];
        let mut bytes = which.get(&CAPTURED).clone();
        for (at, removed, piece, dice) in changes {
            let at = at.index(bytes.len());
            let times = if dice == 0 { 30_000 } else { 1 + dice as usize % 3 };
            bytes.splice(at..(at + removed.saturating_sub(8)).min(bytes.len()), piece.get(&PIECES).repeat(times));
        }
        check_read(&bytes);
    }
}
