//! Claude Code's adapter: turns a hook's payload into a report and an offer. The station and the Worker both run this.
//! The adapters of other agents make the same types through [`news`].

mod arguments;
mod ask;
mod call;
mod card;
mod change;
pub mod cut;
mod diff;
mod edit;
mod gist;
mod json;
mod machine;
mod need;
pub mod news;
mod patch;
mod place;
mod reply;
mod step;
mod suggestion;
mod written;

use slopdeck_grader::Grader;

use self::{call::Call, json::Object, place::Place};
pub use self::{
    gist::gist,
    machine::{File, Judgement, Machine, Spot, Unread},
    need::{is_call, need},
    step::Step,
    written::{Written, written},
};
use crate::{
    decision::Offer,
    limits::{CARDS, HOOK_BYTES, HOOK_ENTRIES, TITLE_CHARS},
    tracker::{Kind, Report},
    wire::{CardContent, SessionContent, SessionId, Terminal},
};

/// The `hook_event_name` of the payload that an installer sends to test the chain.
pub const HANDSHAKE_EVENT: &str = "SlopdeckHandshake";

/// What the reader of a payload knows besides it.
#[derive(Clone, Copy, Default)]
pub struct Origin<'a> {
    /// Whether the hook will wait for a decision. If not, a request for one is only noted.
    pub holds: bool,
    /// `CLAUDE_PROJECT_DIR`.
    pub project_dir: Option<&'a str>,
    /// Whether nobody sits at the session's terminal.
    pub unattended: bool,
}

/// A payload, understood.
#[derive(Clone, Debug)]
pub struct Hook {
    /// For the tracker.
    pub report: Report,
    /// For the decks.
    pub content: SessionContent,
    /// Set if the hook is to be held: what to show, and what an answer is checked against.
    pub card: Option<(CardContent, Offer)>,
    /// The session's title, if the payload names it.
    pub title: Option<String>,
    /// What has begun or ended inside the turn.
    pub step: Option<Step>,
}

impl Hook {
    /// Makes it a hook of the session with this id.
    pub fn rename_session(&mut self, session: SessionId) {
        if let Some((card, _)) = &mut self.card {
            card.session = session.to_string();
        }
        self.report.session = session;
    }
}

/// Why a payload was refused.
#[derive(Debug, thiserror::Error)]
pub enum BadHook {
    /// It is over [`HOOK_BYTES`].
    #[error("the hook payload is too large: the limit is {} MiB", HOOK_BYTES >> 20)]
    TooLarge,
    /// It is not JSON.
    #[error("the hook payload is not valid JSON: {0}")]
    NotJson(serde_json::Error),
    /// It is other JSON than an object, or has too many fields. serde's own words for that would quote the payload.
    #[error("the hook payload is not a JSON object of at most {HOOK_ENTRIES} fields")]
    NotAnObject,
}

impl From<serde_json::Error> for BadHook {
    fn from(error: serde_json::Error) -> Self {
        if error.is_data() { Self::NotAnObject } else { Self::NotJson(error) }
    }
}

/// Reads a hook's payload. `None` is an event that tells a workspace nothing.
///
/// # Errors
/// If the payload is too large, or is no JSON object.
pub fn read(payload: &[u8], origin: Origin<'_>) -> Result<Option<Hook>, BadHook> {
    read_on(payload, origin, &Grader::bounded())
}

/// Reads a hook's payload on the machine that it came from, so that a card can show a change against the file and
/// name a subagent's task. Files are read only for a hook that gets a card.
///
/// # Errors
/// As [`read`].
pub fn read_on(payload: &[u8], origin: Origin<'_>, machine: &dyn Machine) -> Result<Option<Hook>, BadHook> {
    if payload.len() > HOOK_BYTES {
        return Err(BadHook::TooLarge);
    }
    let (payload, input) = Object::with_inner(payload, call::INPUT).map_err(BadHook::from)?;
    Ok(understand(&payload, Call::new(&payload, input), origin, machine))
}

/// The session whose hook a payload is.
pub fn session_of(payload: &[u8]) -> Option<SessionId> {
    Some(Object::with_inner(payload, call::INPUT).ok()?.0.name("session_id")?.into())
}

/// Whether a payload is of a subagent's hook.
pub fn is_of_subagent(payload: &[u8]) -> bool {
    Object::with_inner(payload, call::INPUT).is_ok_and(|(payload, _)| payload.name("agent_id").is_some())
}

fn understand(payload: &Object<'_>, call: Option<Call<'_>>, origin: Origin<'_>, machine: &dyn Machine) -> Option<Hook> {
    let event = payload.text("hook_event_name")?;
    let session = payload.name("session_id")?.into();
    let mut report = Report::new(kind(&event, payload)?, session);
    report.turn = payload.name("prompt_id").map(Into::into);
    report.subagent = payload.name("agent_id").map(Into::into);
    report.unattended = origin.unattended;
    let place = Place::of(payload, origin.project_dir);
    let mut content = SessionContent { project: place.project.clone(), ..SessionContent::default() };
    if event == "StopFailure" {
        content.failure = payload.name("error").map(|error| cut::line(&error, 32));
    }
    if report.kind == Kind::Finish {
        content.background = Some(running_tasks(payload, &["shell"])).filter(|count| *count > 0);
        let reply = payload.text("last_assistant_message");
        content.replied_with_question = !origin.unattended && reply.is_some_and(|text| reply::asks_something(&text));
    }
    let mut card = None;
    // A gate's hook says that a call is asked for. Another hook says that it begins.
    let begun = if origin.holds { None } else { call.as_ref() };
    let step = Step::of(&event, payload, begun, |call| call.activity(&machine.grader(), &place));

    match (event.as_str(), call) {
        ("PermissionRequest" | "PreToolUse", Some(call)) if origin.holds => {
            let gated = event == "PreToolUse";
            let terminal = match (origin.unattended, gated || report.subagent.is_some()) {
                (true, _) => Terminal::Never,
                (false, true) => Terminal::Later,
                (false, false) => Terminal::Mirrors,
            };
            let asker = card::Asker { payload, place: &place, report: &report, gated, terminal, machine };
            if let Some((kind, shown, offer)) = card::make(&call, &asker) {
                report.kind = kind;
                report.calls = vec![call.fingerprint()];
                card = Some((shown, offer));
            }
        }
        ("PostToolUse" | "PostToolUseFailure" | "PermissionDenied", Some(call)) => {
            report.calls = vec![call.fingerprint()];
            // A command that fails has still run; an edit that fails has changed nothing.
            let ran = event == "PostToolUse" || (event == "PostToolUseFailure" && call.command().is_some());
            content.activity = if ran { call.activity(&machine.grader(), &place) } else { None };
            if content.activity.is_some() && report.kind == Kind::Progress {
                report.kind = Kind::Activity;
            }
        }
        ("PostToolBatch", _) => {
            let calls = payload.objects("tool_calls").unwrap_or_default();
            report.calls = calls.iter().filter_map(Call::of).take(CARDS).map(|call| call.fingerprint()).collect();
        }
        _ => {}
    }
    let title = payload.name("session_title").map(|title| cut::middle(&title, TITLE_CHARS));
    Some(Hook { report, content, card, title, step })
}

/// What an event means when nothing is held for it.
fn kind(event: &str, payload: &Object<'_>) -> Option<Kind> {
    let in_subagent = payload.name("agent_id").is_some();
    Some(match event {
        // Only a station has a use for these, through their steps.
        "PreCompact" | "PostCompact" | "SubagentStart" => Kind::Aside,
        "UserPromptSubmit"
            if payload.raw("prompt").is_some_and(|raw| raw.get().starts_with("\"<task-notification>")) =>
        {
            Kind::Resume
        }
        "UserPromptSubmit" => Kind::Prompt,
        "PostToolUseFailure" if payload.flag("is_interrupt") && !in_subagent => Kind::Interrupt,
        "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "PostToolBatch" | "PermissionDenied"
        | "ElicitationResult" => Kind::Progress,
        "PermissionRequest" | "Elicitation" => Kind::Dialog,
        "Notification" => match payload.text("notification_type")?.as_str() {
            "permission_prompt" | "elicitation_dialog" | "elicitation_url_dialog" => Kind::Dialog,
            "idle_prompt" => Kind::Idle,
            _ => return None,
        },
        "SubagentStop" | "Stop" | "StopFailure" if in_subagent => Kind::AgentEnd,
        // A background shell does not count: a dev server runs for hours after the work is done.
        "Stop" if running_tasks(payload, &["subagent", "workflow"]) > 0 => Kind::Background,
        "Stop" => Kind::Finish,
        "StopFailure" => Kind::Fail,
        "SessionEnd" => Kind::End,
        HANDSHAKE_EVENT => Kind::Handshake,
        _ => return None,
    })
}

/// How many background tasks of these kinds a Stop lists as not over.
fn running_tasks(payload: &Object<'_>, kinds: &[&str]) -> usize {
    let is_running = |task: &&Object<'_>| {
        task.text("type").is_some_and(|kind| kinds.contains(&kind.as_str()))
            && task.text("status").is_none_or(|status| status == "running" || status == "pending")
    };
    payload.objects("background_tasks").unwrap_or_default().iter().filter(is_running).count()
}
