//! Tests what the real Codex cannot be made to do: hide a file or a shell, and change its interface.

use serde_json::{Value, json};
use slopdeck_core::{
    hook::news::{Event, FileEdit, News, Requested},
    wire::Outcome,
};

use super::{requests, threads::Codex};
use crate::adapter::{Adapter, Output};
use crate::patch;

fn hear(codex: &mut Codex, method: &str, params: &Value) {
    codex.hear(json!({ "method": method, "params": params }));
}

fn turn(codex: &mut Codex, thread: &str, status: &str) {
    hear(codex, "turn/completed", &json!({ "threadId": thread, "turn": { "id": thread, "status": status } }));
}

/// A daemon whose threads each run a turn. All but the first are its subagents.
fn running(threads: &[&str]) -> Codex {
    let mut codex = Codex::new(|| 0);
    for id in threads {
        let parent = Some(threads[0]).filter(|first| first != id);
        hear(
            &mut codex,
            "thread/started",
            &json!({ "thread": { "id": id, "cwd": "/shop", "parentThreadId": parent } }),
        );
        turn(&mut codex, id, "inProgress");
    }
    codex.outputs();
    codex
}

fn events(codex: &mut Codex) -> Vec<Event> {
    let update = |output| if let Output::Tell(News { event, .. }) = output { Some(event) } else { None };
    codex.outputs().into_iter().filter_map(update).collect()
}

#[test]
fn a_patch_is_read_whole_or_not_at_all() {
    let parse = |body: &str| patch::parse(&format!("*** Begin Patch\n{body}\n*** End Patch\n"), "/shop".as_ref());
    let files = parse("*** Update File: a\n*** Move to: /b\n@@\n-x\n+y\n*** End of File\n*** Delete File: c").unwrap();
    let read: Vec<_> = files.iter().map(|file| (file.path.as_str(), file.edit.clone(), file.hunks.as_str())).collect();
    assert_eq!(read, [("/shop/a", FileEdit::Move("/b".into()), "@@\n-x\n+y\n"), ("/shop/c", FileEdit::Delete, "")]);
    for hiding in ["*** Add File: a\n+x\n *** Delete File: b", "*** Copy File: a", "+x"] {
        assert_eq!(parse(hiding), None, "{hiding}");
    }
}

#[test]
fn a_card_shows_a_strange_shell_another_folder_and_any_member_that_is_new() {
    let ask = |command: &str| {
        let request = json!({ "command": command, "cwd": "/etc", "availableDecisions": ["accept"], "asRoot": true });
        requests::command(&request, "/shop").unwrap().0
    };
    let run =
        |command: &str| Requested::Command { command: command.into(), description: None, folder: Some("/etc".into()) };
    assert_eq!(ask(r#"/bin/bash -lc "touch 'a b'""#).requested, run("touch 'a b'"));
    for whole in ["/tmp/bash -lc ls", "/bin/bash -lc ls extra"] {
        assert_eq!(ask(whole).requested, run(whole));
    }
    let fields: Vec<_> = ask("ls").fields.iter().map(|field| format!("{} {}", field.name, field.value)).collect();
    assert_eq!(fields, ["asRoot true", "directory /etc"]);
}

#[test]
fn a_session_is_done_only_once_its_subagent_is() {
    let mut codex = running(&["main", "helper"]);
    turn(&mut codex, "main", "completed");
    assert_eq!(events(&mut codex), []);
    turn(&mut codex, "helper", "completed");
    assert_eq!(events(&mut codex), [Event::Ended(Outcome::Done, None), Event::Ended(Outcome::Done, None)]);
}

#[test]
fn a_request_of_a_new_shape_or_kind_gets_no_reply_and_shows_as_waiting() {
    let mut codex = running(&["main"]);
    let params = json!({ "threadId": "main", "argv": ["ls"] });
    codex.hear(json!({ "id": 7, "method": "item/commandExecution/requestApproval", "params": params }));
    assert!(matches!(codex.outputs()[..], [Output::Fault(_), Output::Tell(News { event: Event::Asks(_, None), .. })]));

    let mut codex = running(&["main"]);
    let status = json!({ "type": "active", "activeFlags": ["waitingOnApproval"] });
    hear(&mut codex, "thread/status/changed", &json!({ "threadId": "main", "status": status }));
    codex.outputs();
    codex.hear(json!({ "id": 8, "method": "item/teleport/requestApproval", "params": params }));
    (0..10).for_each(|_| codex.tick());
    assert!(matches!(codex.outputs()[..], [Output::Fault(_), Output::Tell(News { event: Event::Asks(_, None), .. })]));
}

#[test]
fn a_daemon_that_refuses_us_or_tells_of_turns_in_a_new_way_is_left() {
    let mut codex = running(&["main"]);
    codex.hear(json!({ "id": 1, "error": { "message": "who are you?" } }));
    turn(&mut codex, "main", "evaporated");
    assert!(matches!(codex.outputs()[..], [Output::Leave(Some(_)), Output::Leave(Some(_))]));
}
