//! What an answer becomes.

use serde_json::{Value, json};
use slopdeck_core::wire::Answer;

use crate::desk::{payload, read, request, with};

fn decide(request: &Value, answer: &Value) -> Result<Value, String> {
    let offer = read(request).unwrap().card.unwrap().1;
    let decision =
        offer.decide(&serde_json::from_value::<Answer>(answer.clone()).unwrap()).map_err(|misfit| misfit.0)?;
    Ok(serde_json::from_str::<Value>(&decision.permission_json().unwrap()).unwrap()["hookSpecificOutput"].take())
}

#[test]
fn a_plan_is_approved_with_an_updated_input_and_sent_back_with_a_message() {
    let plan = payload("PermissionRequest.ExitPlanMode");
    assert_eq!(
        decide(&plan, &json!({ "action": "allow" })).unwrap()["decision"],
        json!({ "behavior": "allow", "updatedInput": {} })
    );
    let back = decide(&plan, &json!({ "action": "deny", "message": "\"Shorter\"" })).unwrap();
    assert_eq!(back["decision"], json!({ "behavior": "deny", "message": "\"Shorter\"" }));
}

#[test]
fn a_plan_is_approved_into_any_mode_but_bypass() {
    let plan = payload("PermissionRequest.ExitPlanMode");
    let approve = |mode: &str| json!({ "action": "approve", "mode": mode });
    for mode in ["auto", "acceptEdits", "default"] {
        let change = json!([{ "type": "setMode", "mode": mode, "destination": "session" }]);
        assert_eq!(
            decide(&plan, &approve(mode)).unwrap()["decision"],
            json!({ "behavior": "allow", "updatedInput": {}, "updatedPermissions": change })
        );
    }
    assert!(serde_json::from_value::<Answer>(approve("bypassPermissions")).is_err());
    assert!(decide(&payload("PermissionRequest.Bash"), &approve("auto")).is_err());
}

#[test]
fn an_allow_that_claude_code_would_ignore_is_not_offered() {
    let (ordinary, allow) = (payload("PermissionRequest.mcp"), json!({ "action": "allow" }));
    let strict = with(ordinary.clone(), "permission_suggestions", json!([]));
    assert!(read(&strict).unwrap().card.unwrap().0.terminal_only);
    assert!(decide(&strict, &allow).unwrap_err().contains("own dialog"));
    assert!(decide(&strict, &json!({ "action": "deny" })).is_ok());

    let mut under_an_ask_rule = ordinary.clone();
    under_an_ask_rule.as_object_mut().unwrap().remove("permission_suggestions");
    assert!(decide(&ordinary, &allow).is_ok() && decide(&under_an_ask_rule, &allow).is_ok());
}

#[test]
fn questions_take_choices_or_free_text_spelled_as_the_terminal_does() {
    let questions = payload("PermissionRequest.AskUserQuestion.multi");
    let answers = json!([["SQLite"], ["Lint", "E2E, slow"], ["my own, name"]]);
    let input =
        &decide(&questions, &json!({ "action": "choose", "answers": answers })).unwrap()["decision"]["updatedInput"];
    assert_eq!(input["questions"], questions["tool_input"]["questions"]);
    let given: Vec<_> = input["answers"].as_object().unwrap().values().collect();
    assert_eq!(given, ["SQLite", "Lint, \"E2E, slow\"", "my own, name"]);
}

#[test]
fn an_answer_that_does_not_fit_its_questions_says_why() {
    let questions = payload("PermissionRequest.AskUserQuestion.multi");
    for (answers, why) in [
        (json!([["SQLite"]]), "3 question(s), but 1"),
        (json!([["SQLite", "PostgreSQL"], ["Lint"], ["x"]]), "question 1 takes only one answer"),
        (json!([["SQLite"], [], ["x"]]), "question 2 has no answer"),
        (json!([["SQLite"], ["Lint", "Lint"], ["x"]]), "picked twice"),
        (json!([["SQLite"], ["a", "b"], ["x"]]), "one answer of free text"),
        (json!([["SQLite"], ["Lint"], [" "]]), "question 3 has no answer"),
    ] {
        assert!(
            decide(&questions, &json!({ "action": "choose", "answers": answers })).unwrap_err().contains(why),
            "{why}"
        );
    }
    assert!(decide(&questions, &json!({ "action": "allow" })).unwrap_err().contains("choose"));
}

#[test]
fn a_gated_call_offers_no_rule() {
    assert!(decide(&payload("PreToolUse.Bash"), &json!({ "action": "always", "suggestion": 0 })).is_err());
}

#[test]
fn a_cut_card_of_any_kind_is_never_allowed() {
    let long = "x".repeat(70_000);
    let wide: Value =
        (0..40).map(|number| (number.to_string(), json!(1))).chain([("command".into(), json!("ls"))]).collect();
    for cut in [
        request("Bash", json!({ "command": long })),
        request("Bash", wide),
        request("Edit", json!({ "file_path": "f", "old_string": "\n".repeat(70_000), "new_string": "" })),
        request("New", json!({ "input": long })),
        request("ExitPlanMode", json!({ "plan": long })),
        request("AskUserQuestion", json!({ "questions": [{ "question": long }] })),
    ] {
        for answer in [
            json!({ "action": "allow" }),
            json!({ "action": "always", "suggestion": 0 }),
            json!({ "action": "choose", "answers": [["x"]] }),
        ] {
            assert!(decide(&cut, &answer).unwrap_err().contains("was cut"));
        }
        assert_eq!(decide(&cut, &json!({ "action": "deny" })).unwrap()["decision"]["behavior"], "deny");
    }
}
