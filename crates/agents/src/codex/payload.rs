//! Reads the payload of one of Codex's hooks.

use std::{
    io::{self, BufReader, Read},
    path::PathBuf,
};

use serde::Deserialize;
use serde_json::{Value, json};
use slopdeck_core::{
    hook::news::{Ask, CallSummary, Context, Event, Requested},
    keys::Key,
    limits::HOOK_BYTES,
    wire::{Field, Outcome, Terminal},
};

use super::facts::Facts;
use crate::{
    adapter::{other_fields, plain_input},
    patch,
};

#[derive(Deserialize)]
pub struct Payload {
    pub hook_event_name: String,
    session_id: String,
    cwd: String,
    turn_id: Option<String>,
    agent_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    pub tool_use_id: String,
}

impl Payload {
    /// Reads it from standard input.
    pub fn read() -> serde_json::Result<Self> {
        serde_json::from_reader(BufReader::new(io::stdin().lock()).take(HOOK_BYTES as u64))
    }

    pub fn facts(&self) -> Facts {
        self.transcript_path.as_ref().map(|path| Facts::read(path, self.turn_id.as_deref())).unwrap_or_default()
    }

    pub fn context(&self, facts: &Facts) -> Context {
        Context {
            session: self.session_id.clone(),
            // The `cwd` of a call's hook is the folder that the model has named for that call.
            folder: facts.folder.clone().unwrap_or_else(|| self.cwd.clone()),
            turn: self.turn_id.clone(),
            subagent: self.agent_id.clone(),
            unattended: facts.is_unattended,
        }
    }

    pub fn events(&self, may_hold: bool) -> Vec<Event> {
        let call = || self.tool_use_id.clone();
        vec![match self.hook_event_name.as_str() {
            "UserPromptSubmit" | "SubagentStart" => Event::Began(0),
            "Stop" | "SubagentStop" => Event::Ended(Outcome::Done, None),
            "Interrupt" => Event::Ended(Outcome::Interrupted, None),
            "SessionEnd" => Event::Closed,
            // Only the daemon could take an answer to a question.
            "PreToolUse" if self.is_question() => Event::Asks(self.request(), None),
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
            ("apply_patch", Some(patch)) => CallSummary::Edit(patch::paths(patch)),
            (tool, _) => CallSummary::Use(tool.into()),
        }
    }

    /// The call of a `PreToolUse` hook, as the gate takes it.
    pub fn call(&self, project: &str) -> Option<Ask> {
        let input = &self.tool_input;
        let mut fields = self.other_fields();
        Some(match (self.tool_name.as_str(), input["command"].as_str()) {
            ("Bash", _) => {
                if self.cwd != project {
                    fields.push(Field { name: "directory".into(), value: self.cwd.clone() });
                }
                Ask::gated("Bash", self.command(Some(self.cwd.clone()))?, fields)
            }
            ("apply_patch", text) => Ask::gated("Edit", patch::requested(text?, self.cwd.as_ref(), input), fields),
            (tool, _) => {
                let input = if input.is_object() { input.clone() } else { json!({ "input": input }) };
                Ask::gated(if tool == "spawn_agent" { "Agent" } else { tool }, plain_input(&input), Vec::new())
            }
        })
    }

    /// A question is put to a person anyway.
    pub fn is_question(&self) -> bool {
        self.tool_name == "request_user_input"
    }

    fn ask(&self) -> Option<Ask> {
        let input = &self.tool_input;
        let (requested, fields) = match (self.tool_name.as_str(), input["command"].as_str()) {
            // The model can name another folder for a command, and the hook leaves that out.
            ("Bash", _) => (self.command(None)?, self.other_fields()),
            ("apply_patch", text) => (Requested::Patch(patch::parse(text?, self.cwd.as_ref())?), self.other_fields()),
            (tool, _) if tool.starts_with("mcp__") => (plain_input(input), Vec::new()),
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

    fn command(&self, folder: Option<String>) -> Option<Requested> {
        let command = self.tool_input["command"].as_str()?.into();
        let description = self.tool_input["description"].as_str().map(Into::into);
        Some(Requested::Command { command, description, folder })
    }

    fn other_fields(&self) -> Vec<Field> {
        other_fields(&self.tool_input, &["command", "description"])
    }
}
