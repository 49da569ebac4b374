//! Whatever a settings file looks like, installing adds only our hooks and uninstalling gives its bytes back.

use proptest::{
    prelude::*,
    sample::{select, subsequence},
    test_runner::RngSeed,
};
use serde_json::{Value, json};
use slopdeck_client::hooks::{Gate, Options, relay};

use super::{
    Edit,
    edit::Traces,
    hooks::{Entry, count, is_old, is_ours, replace},
};

fn wanted(questions: bool, gate: bool) -> Vec<Entry> {
    let options = Options { questions, gate: if gate { Gate::High } else { Gate::Off }, no_titles: false };
    let program = "/home/a b/slopdeck";
    [relay(program, &options), slopdeck_client::hooks::gate(program, &options.gate)].concat()
}

/// One run of the program: only the text and the stored traces carry over.
fn run(file: Option<&str>, traces: &Traces, wanted: &[Entry]) -> (Option<String>, Traces) {
    let mut edit = Edit::open(file, serde_json::from_value(json!(traces)).unwrap()).unwrap();
    replace(&mut edit, is_ours, wanted).unwrap();
    (edit.file(), edit.traces)
}

fn value(file: Option<&str>) -> Value {
    Edit::open(file, Traces::default()).unwrap().value().clone()
}

fn space() -> impl Strategy<Value = &'static str> + Clone {
    select(&["", "", " ", "\n", "\n  ", "\n\t", "\r\n    ", " \n\n "][..])
}

/// Members between brackets, with any white space wherever JSON allows it.
fn bracketed(brackets: &'static str, members: impl Strategy<Value = Vec<String>>) -> impl Strategy<Value = String> {
    (members, prop::collection::vec(space(), 24)).prop_map(move |(members, spaces)| {
        let spaced = members.iter().zip(spaces.chunks(2)).map(|(member, pair)| [pair[0], member, pair[1]].concat());
        [&brackets[..1], &spaced.collect::<Vec<_>>().join(","), spaces[23], &brackets[1..]].concat()
    })
}

fn settings() -> impl Strategy<Value = String> {
    const GROUPS: &[&str] = &[
        r#"{"hooks":[{"type":"command","command":"say \"slopdeck hook\" }]"}]}"#,
        r#"{ "matcher": "Bash", "hooks": [ ] }"#,
        r#"{"hooks":[{"type":"http","url":"https://example.com/api/events"}]}"#,
        r#"{"hooks":[{"type":"command","command":"/bin/slopdeck","args":["off"]}]}"#,
        "null",
    ];
    const OTHERS: &[&str] = &[r#""model" : "日本語 \u00e9""#, r#""n":1.50e3"#, r#""env":{ }"#, r#""x": {"hooks": []}"#];
    let list = || bracketed("[]", prop::collection::vec(select(GROUPS).prop_map(String::from), 0..3));
    let events = subsequence(&["Stop", "PreToolUse", "SessionStart", "Permission\\u0052equest", "Stop"][..], 0..=5);
    let events = (events, prop::collection::vec(list(), 5))
        .prop_map(|(names, lists)| names.iter().zip(lists).map(|(name, list)| format!("\"{name}\": {list}")).collect());
    let members =
        (subsequence(OTHERS, 0..=4), prop::option::of(bracketed("{}", events))).prop_map(|(others, hooks)| {
            others
                .into_iter()
                .map(String::from)
                .chain(hooks.map(|hooks| format!("\"hooks\":{hooks}")))
                .collect::<Vec<_>>()
        });
    let body = prop_oneof![9 => bracketed("{}", members.prop_shuffle()), 1 => Just(String::new())];
    (select(&["", "\u{feff}"][..]), space(), body, space()).prop_map(|(mark, a, body, b)| [mark, a, &body, b].concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(8484), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_series_of_installs_is_undone_to_the_byte(
        original in prop::option::weighted(0.95, settings()),
        installs in prop::collection::vec(any::<(bool, bool)>(), 1..3),
    ) {
        let (mut file, mut traces) = (original.clone(), Traces::default());
        for (questions, gate) in installs {
            let wanted = wanted(questions, gate);
            (file, traces) = run(file.as_deref(), &traces, &wanted);
            prop_assert_eq!(count(&value(file.as_deref()), is_ours), wanted.len());
            prop_assert_eq!(run(file.as_deref(), &traces, &wanted), (file.clone(), traces.clone()));
        }
        prop_assert_eq!(run(file.as_deref(), &traces, &[]).0, original);
    }

    #[test]
    fn an_install_means_the_old_settings_plus_our_hooks(original in settings()) {
        let mut expected = value(Some(&original));
        for (event, group) in wanted(false, true) {
            let list = &mut expected["hooks"][event];
            *list = list.as_array().into_iter().flatten().cloned().chain([group]).collect();
        }
        let (file, _) = run(Some(&original), &Traces::default(), &wanted(false, true));
        prop_assert_eq!(value(file.as_deref()).to_string(), expected.to_string());
    }
}

#[test]
fn new_lines_follow_the_files_indentation_and_line_ends() {
    let original = json!({ "model": "opus", "hooks": { "Stop": [{ "hooks": [] }], "SessionEnd": [] } });
    for (unit, newline) in [("  ", "\n"), ("    ", "\r\n"), ("\t", "\n")] {
        let lay_out = |value: &Value| format!("{value:#}\n").replace("  ", unit).replace('\n', newline);
        let file = run(Some(&lay_out(&original)), &Traces::default(), &wanted(true, false)).0;
        assert_eq!(file, Some(lay_out(&value(file.as_deref()))));
    }
    let file = run(Some(&original.to_string()), &Traces::default(), &wanted(true, false)).0;
    assert_eq!(file, Some(value(file.as_deref()).to_string()));
}

#[test]
fn what_the_user_added_since_survives_an_uninstall() {
    let (file, traces) = run(None, &Traces::default(), &wanted(true, false));
    let mut edited = value(file.as_deref());
    let theirs = json!({ "type": "command", "command": "say done" });
    edited["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    edited["model"] = "opus".into();
    let (file, _) = run(Some(&format!("{edited:#}")), &traces, &[]);
    assert_eq!(value(file.as_deref()), json!({ "hooks": { "Stop": [{ "hooks": [theirs] }] }, "model": "opus" }));
}

#[test]
fn a_file_of_the_wrong_shape_is_refused_with_its_line_and_column() {
    for (file, position) in [
        ("{\n  \"a\": 1,\n}", "line 3 column 1"),
        ("{\n  // note\n}", "line 2 column 3"),
        ("[]", "line 1 column 1"),
        ("{\n \"hooks\": null }", "line 2 column 11"),
        ("{\"hooks\": {\"Stop\": {}}}", "line 1 column 20"),
    ] {
        let edit = Edit::open(Some(file), Traces::default());
        let error = edit.and_then(|mut edit| replace(&mut edit, is_ours, &wanted(true, false))).unwrap_err();
        assert!(error.to_string().ends_with(position), "{file}: {error}");
    }
}

#[test]
fn an_old_hook_needs_both_our_route_and_our_variable() {
    let hook = |url: &str, key: &str| json!({ "type": "http", "url": url, "headers": { "Authorization": key } });
    assert!(is_old(&hook("https://a.example/api/question", "Bearer $SLOPDECK_HOOK_TOKEN")));
    assert!(is_old(&hook("http://localhost:8484/api/events", "Bearer ${SLOPDECK_HOOK_TOKEN}")));
    assert!(!is_old(&hook("https://a.example/api/events", "Bearer $OTHER_TOKEN")));
    assert!(!is_old(&hook("https://a.example/audit", "Bearer $SLOPDECK_HOOK_TOKEN")));
}
