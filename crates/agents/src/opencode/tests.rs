//! Tests what the real OpenCode cannot be made to do: race a Stop, and change its interface.

use serde_json::{Value, json};
use slopdeck_core::{
    hook::news::{Event, News},
    wire::Answer,
};

use super::{OpenCode, Processes};
use crate::adapter::{Adapter, Output};

fn hear(adapter: &mut OpenCode, kind: &str, properties: &Value) -> Vec<Output> {
    adapter.hear(json!({ "type": kind, "properties": properties }));
    adapter.outputs()
}

fn busy() -> OpenCode {
    let mut adapter = OpenCode::new(Processes { agent: 1, clients: |_, _| Vec::new(), is_running: |_| true });
    hear(&mut adapter, "slopdeck.started", &json!({ "directory": "/code/shop", "canCall": true }));
    hear(&mut adapter, "session.created", &json!({ "info": { "id": "helper", "parentID": "s", "title": "Help" } }));
    for id in ["s", "helper"] {
        hear(&mut adapter, "session.status", &json!({ "sessionID": id, "status": { "type": "busy" } }));
    }
    adapter
}

fn ask(adapter: &mut OpenCode, id: &str, session: &str, metadata: &Value) -> Vec<Output> {
    let request = json!({ "id": id, "sessionID": session, "permission": "bash", "patterns": [], "always": [], "metadata": metadata });
    hear(adapter, "permission.asked", &request)
}

fn is_left_to_the_terminal(output: &Output) -> bool {
    matches!(output, Output::Tell(News { event: Event::Asks(_, None), .. }))
}

#[test]
fn a_stop_rejects_a_subagents_dialog_before_it_aborts_and_one_that_comes_afterwards() {
    let mut adapter = busy();
    ask(&mut adapter, "p1", "helper", &json!({ "command": "ls" }));
    adapter.stop("s");
    let reject = |id| json!({ "url": format!("/permission/{id}/reply"), "body": { "reply": "reject" }, "request": id });
    assert_eq!(adapter.outputs(), [Output::Send(json!([reject("p1"), { "url": "/session/s/abort" }]))]);
    assert_eq!(ask(&mut adapter, "p2", "s", &json!({ "command": "ls" })), [Output::Send(json!([reject("p2")]))]);
}

#[test]
fn a_request_of_a_new_shape_is_left_to_the_terminal() {
    let outputs = ask(&mut busy(), "p", "s", &json!({ "argv": ["ls"] }));
    assert!(matches!(&outputs[..], [update, Output::Fault(_)] if is_left_to_the_terminal(update)), "{outputs:?}");
    assert_eq!(hear(&mut busy(), "weather.changed", &json!(7)), []);
}

#[test]
fn an_answer_that_the_api_does_not_take_leaves_only_status() {
    let mut adapter = busy();
    for id in ["first", "second"] {
        ask(&mut adapter, id, "s", &json!({ "command": "ls" }));
        adapter.answer(id, Answer::Allow);
    }
    hear(&mut adapter, "permission.replied", &json!({ "sessionID": "s", "requestID": "first", "reply": "once" }));
    let mut refuse = |id| hear(&mut adapter, "slopdeck.called", &json!({ "request": id, "status": 404 }));
    assert_eq!(refuse("first"), [], "the terminal was only quicker");
    assert!(matches!(&refuse("second")[..], [Output::Fault(_), update] if is_left_to_the_terminal(update)));
    assert!(is_left_to_the_terminal(&ask(&mut adapter, "third", "s", &json!({ "command": "ls" }))[0]));
    assert!(!adapter.can_stop());
}
