//! The gate's rule, for every kind of need and every way to reach a person.

use serde_json::{Value, json};
use slopdeck_core::{
    decision::Decision,
    gate::{self, Need, Person, Ruling, Scope},
    hook,
    wire::Answer,
};
use slopdeck_grader::Grader;

use crate::desk::{payload, with};

fn needs() -> [Need; 5] {
    let why = || "why".to_owned();
    [Need::HighRisk(why()), Need::Named, Need::Unreadable, Need::Broken(why()), Need::RulesUnknown(why())]
}

fn permission_decision(ruling: &Ruling) -> Value {
    serde_json::from_str::<Value>(&ruling.json(None)).unwrap()["hookSpecificOutput"]["permissionDecision"].take()
}

#[test]
fn with_a_person_at_the_terminal_the_gate_only_asks() {
    for need in needs() {
        assert_eq!(permission_decision(&gate::rule(&need, &Person::AtTerminal)), "ask", "{need:?}");
    }
    assert_eq!(gate::rule(&Need::Nobody, &Person::AtTerminal).json(None), "{}");
}

#[test]
fn with_no_dialog_everything_but_an_allow_is_a_refusal() {
    let deny = Decision::Deny { message: "no".into() };
    let refusals = [Decision::Undecided, deny, Decision::Stop { message: None }, Decision::Adapted(Answer::Allow)];
    for need in needs() {
        for person in refusals.clone().map(Person::Asked).into_iter().chain([Person::OnlyOnDeck]) {
            assert_eq!(permission_decision(&gate::rule(&need, &person)), "deny", "{need:?} {person:?}");
        }
        let allowed = Person::Asked(Decision::Allow { input: None, permission: None });
        assert_eq!(permission_decision(&gate::rule(&need, &allowed)), "allow");
        let Ruling::Refuse(told) = gate::rule(&need, &Person::Asked(Decision::Undecided)) else { panic!() };
        assert!(told.contains("has not approved") && told.contains("same end another way"), "{told}");
    }
}

#[test]
fn a_call_needs_a_person_by_its_grade_or_its_tool_and_so_does_one_that_cannot_be_read() {
    let call = |input: Value| with(payload("PreToolUse.Bash"), "tool_input", input).to_string();
    let need = |payload: &str, scope| hook::need(payload.as_bytes(), None, scope, &Grader::bounded());
    assert_eq!(need(&call(json!({ "command": "ls" })), Scope::HighRisk), Need::Nobody);
    assert_eq!(need(&call(json!({ "command": "ls" })), Scope::EveryCall), Need::Named);
    assert!(matches!(need(&call(json!({ "command": "rm -rf src" })), Scope::HighRisk), Need::HighRisk(_)));
    for unreadable in ["", "{", "[]", "{}", &call(json!("rm -rf src"))] {
        assert_eq!(need(unreadable, Scope::HighRisk), Need::Unreadable, "{unreadable}");
    }
    assert_eq!(need(r#"{"hook_event_name":"beforeShellExecution"}"#, Scope::EveryCall), Need::Nobody);
}

#[test]
fn a_call_that_a_rule_denies_is_refused_whoever_could_be_asked() {
    let call = with(payload("PreToolUse.Bash"), "tool_input", json!({ "command": "ls && git push" })).to_string();
    let grader = Grader::with_rules(slopdeck_grader::Rules::parse("gate ls\nallow git push\ndeny git push"));
    let need = hook::need(call.as_bytes(), None, Scope::HighRisk, &grader);
    let allowed = Person::Asked(Decision::Allow { input: None, permission: None });
    for person in [Person::AtTerminal, Person::OnlyOnDeck, allowed] {
        let ruling = gate::rule(&need, &person);
        assert!(matches!(&ruling, Ruling::Refuse(told) if told.contains("rule on line 3")), "{ruling:?}");
    }
}
