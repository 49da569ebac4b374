//! One of Codex's hooks. It prints nothing but a person's allow or deny, as Codex takes `ask` for a yes.

use std::{
    io::{self, Read, Write},
    os::unix::process::parent_id,
    path::PathBuf,
    time::Duration,
};

use serde::Deserialize;
use serde_json::{Value, json};
use slopdeck_client::{
    Folders,
    agents::Agent,
    station::{AdapterUpdate, Client, Connection, Holding, Request, ToAdapter},
    uptime,
};
use slopdeck_core::{
    Millis,
    decision::DENIED,
    hook::news::{Ask, CallSummary, Context, Event, News, Requested},
    keys::Key,
    limits::HOOK_BYTES,
    wire::{Answer, Outcome, Terminal},
};

use super::{follower::Daemon, patch, transcript};
use crate::{adapter::other_fields, station};

/// While a hook is held, the terminal shows no dialog. So its card soon leaves, unless a person is at work on it.
const BRIEFLY: Millis = 30_000;
/// Between the station's own 540 s and the 600 s that Codex gives the hook.
const HOLDING: Duration = Duration::from_secs(570);

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: String,
    cwd: String,
    turn_id: Option<String>,
    agent_id: Option<String>,
    transcript_path: Option<PathBuf>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_use_id: String,
}

pub fn run(folders: &Folders) -> io::Result<()> {
    let at = uptime();
    let codex = parent_id();
    let client = Client::new(folders)?;
    let Some(home) = Agent::Codex.folder() else { return Ok(()) };
    let daemon = Daemon::of(folders, &home).filter(|daemon| daemon.pid == codex);
    if daemon.as_ref().map_or(Ok(false), Daemon::follow)? {
        return Ok(());
    }
    let payload: Payload = match serde_json::from_reader(io::stdin().lock().take(HOOK_BYTES as u64)) {
        Ok(payload) => payload,
        Err(error) => {
            if error.is_data() {
                Agent::Codex.note_fault(folders, Some("a hook's payload has a shape that slopdeck does not know"));
            }
            return Ok(());
        }
    };
    let context = payload.context();
    let tell = |at, events: Vec<Event>| -> io::Result<Option<Connection>> {
        if events.is_empty() || station::install(folders, Agent::Codex).is_none() {
            return Ok(None);
        }
        let station = client.connect(&Request::Adapter(station::source(Agent::Codex, codex)), &[])?;
        let mut is_held = false;
        for event in events {
            let hold = match event {
                Event::Asks(_, Some(_)) => Some(Holding { patience: Some(BRIEFLY), ..Holding::fresh() }),
                _ => None,
            };
            let mut update =
                AdapterUpdate { at, news: News { context: context.clone(), event }, hold, stoppable: false };
            station::send(&station.writer(), &mut update)?;
            is_held |= update.hold.is_some();
        }
        Ok(if is_held { Some(station) } else { None })
    };

    // With a daemon that cannot be followed, the terminal keeps its dialogs.
    if let Some(mut station) = tell(at, payload.events(daemon.is_none()))?
        && let Ok(ToAdapter::Settled(_, Some(answer))) = station.read(Some(HOLDING))
        && let Some(decision) = decision(answer)
    {
        let reply = json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } });
        writeln!(io::stdout(), "{reply}")?;
    }
    // No hook tells of an API error or of a title, so this one stays for the turn and reads them from Codex's files.
    if let ("UserPromptSubmit", None, Some(path)) =
        (&*payload.hook_event_name, &context.subagent, &payload.transcript_path)
    {
        for event in transcript::follow(&home, path, &context, || parent_id() == codex) {
            tell(uptime(), vec![event])?;
        }
    }
    Ok(())
}

fn decision(answer: Answer) -> Option<Value> {
    match answer {
        Answer::Allow => Some(json!({ "behavior": "allow" })),
        Answer::Deny { message } => {
            Some(json!({ "behavior": "deny", "message": message.as_deref().unwrap_or(DENIED) }))
        }
        _ => None,
    }
}

impl Payload {
    fn context(&self) -> Context {
        Context {
            session: self.session_id.clone(),
            folder: self.cwd.clone(),
            turn: self.turn_id.clone(),
            subagent: self.agent_id.clone(),
            unattended: self.transcript_path.as_deref().is_some_and(transcript::is_unattended),
        }
    }

    fn events(&self, may_hold: bool) -> Vec<Event> {
        let call = || self.tool_use_id.clone();
        vec![match self.hook_event_name.as_str() {
            "UserPromptSubmit" | "SubagentStart" => Event::Began(0),
            "Stop" | "SubagentStop" => Event::Ended(Outcome::Done, None),
            "Interrupt" => Event::Ended(Outcome::Interrupted, None),
            "SessionEnd" => Event::Closed,
            // Only the daemon could take an answer to a question.
            "PreToolUse" if self.tool_name == "request_user_input" => Event::Asks(self.request(), None),
            "PreToolUse" => Event::Call(call(), self.summary()),
            "PermissionRequest" if may_hold => Event::Asks(self.request(), self.ask().map(Box::new)),
            "PermissionRequest" => Event::Asks(self.request(), None),
            "PostToolUse" => {
                return vec![Event::Answered(self.request()), Event::CallOver(call(), Some(self.summary()))];
            }
            _ => return Vec::new(),
        }]
    }

    /// A request for permission has no id, so it is named after what it shares with its call's result.
    fn request(&self) -> String {
        let gist = self.tool_input.get("command").unwrap_or(&self.tool_input);
        Key::new(&format!("{} {gist}", self.tool_name)).hash().as_str()[..16].into()
    }

    fn summary(&self) -> CallSummary {
        match (self.tool_name.as_str(), self.tool_input["command"].as_str()) {
            ("Bash", Some(command)) => CallSummary::Run(command.into()),
            ("apply_patch", Some(patch)) => CallSummary::of_patch(patch),
            (tool, _) => CallSummary::Use(tool.into()),
        }
    }

    fn ask(&self) -> Option<Ask> {
        let input = &self.tool_input;
        let rest = || other_fields(input, &["command", "description"]);
        let (requested, fields) = match (self.tool_name.as_str(), input["command"].as_str()) {
            ("Bash", command) => {
                let description = input["description"].as_str().map(Into::into);
                // The model can name another folder for a command, and the hook leaves that out.
                (Requested::Command { command: command?.into(), description, folder: None }, rest())
            }
            ("apply_patch", text) => (Requested::Patch(patch::parse(text?, self.cwd.as_ref())?), rest()),
            (tool, _) if tool.starts_with("mcp__") => (Requested::Input(input.to_string(), None), Vec::new()),
            _ => return None,
        };
        Some(Ask {
            tool: self.tool_name.clone(),
            requested,
            fields,
            grants: Vec::new(),
            terminal: Terminal::Later,
            can_stop: false,
        })
    }
}
