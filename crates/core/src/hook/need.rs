//! Reads from a `PreToolUse` payload whether the gate needs a person for its call.

use std::io::Read;

use serde::Deserialize;

use super::{
    Judgement, Machine,
    call::{self, Call},
    json::Object,
    place::Place,
};
use crate::{
    gate::{Need, Scope},
    limits::HOOK_BYTES,
    wire::Tier,
};

const EVENT: &str = "PreToolUse";

/// Whether a payload, of any size, tells of a call that is about to run.
pub fn is_call(payload: impl Read) -> bool {
    #[derive(Deserialize)]
    struct Payload {
        hook_event_name: String,
    }

    serde_json::from_reader(payload).is_ok_and(|payload: Payload| payload.hook_event_name == EVENT)
}

/// Whether the call in a payload needs a person. `project_dir` is `CLAUDE_PROJECT_DIR`.
pub fn need(payload: &[u8], project_dir: Option<&str>, scope: Scope, machine: &dyn Machine) -> Need {
    if payload.len() > HOOK_BYTES {
        return Need::Unreadable;
    }
    let Ok((payload, input)) = Object::with_inner(payload, call::INPUT) else { return Need::Unreadable };
    // Other programs, such as Cursor, run Claude Code's hooks with events of their own.
    if payload.text("hook_event_name").is_some_and(|event| event != EVENT) {
        return Need::Nobody;
    }
    let Some(call) = Call::new(&payload, input) else { return Need::Unreadable };
    // Claude Code asks a person about these two in every mode.
    if matches!(call.tool.as_str(), "AskUserQuestion" | "ExitPlanMode") {
        return Need::Nobody;
    }
    let place = Place::of(&payload, project_dir);
    Need::of(call.judge(machine, &place), scope)
}

impl Need {
    pub(super) fn of(judged: Option<Judgement>, scope: Scope) -> Self {
        match (judged, scope) {
            (Some(Judgement { risk, is_denied: true, .. }), _) => Self::Denied(risk.reason),
            (Some(Judgement { risk, .. }), _) if risk.tier == Tier::High => {
                Self::HighRisk([vec![risk.reason], risk.effects].concat().join("; "))
            }
            (_, Scope::EveryCall) => Self::Named,
            (_, Scope::HighRisk) => Self::Nobody,
        }
    }
}
