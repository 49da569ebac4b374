//! One tool call: its fingerprint, its risk, and its line in the speech bubble.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, value::RawValue};
use sha2::{Digest, Sha256};
use slopdeck_grader::{Grader, Subject};

use super::{
    Judgement, Machine, cut,
    json::Object,
    place::{Place, file_name},
};
use crate::wire::{Activity, Fingerprint, Risk, Tier, Verb};

/// Bytes of an input that are hashed, besides its length. Hashing megabytes would overrun the free plan's CPU
/// limit, and two calls mistaken for each other only send a card to the terminal.
const HASHED_BYTES: usize = 64 * 1024;
pub const ACTIVITY_CHARS: usize = 120;
pub const INPUT: &str = "tool_input";

pub struct Call<'a> {
    pub tool: String,
    pub input: Object<'a>,
}

impl<'a> Call<'a> {
    pub fn new(payload: &Object<'_>, input: Option<Object<'a>>) -> Option<Self> {
        Some(Self { tool: payload.name("tool_name")?, input: input? })
    }

    /// One of a batch's calls.
    pub fn of(call: &Object<'a>) -> Option<Self> {
        Self::new(call, call.raw(INPUT).and_then(Object::of))
    }

    /// The same for a call's request and its result, which share no id.
    pub fn fingerprint(&self) -> Fingerprint {
        // By the time of its result, a question's input has gained the answers and a plan's is empty.
        let stable = |key: &str| match self.tool.as_str() {
            "AskUserQuestion" => key == "questions",
            "ExitPlanMode" => false,
            _ => true,
        };
        let mut entries: Vec<_> = self.input.entries().filter(|(key, _)| stable(key)).collect();
        entries.sort_by_key(|(key, value)| (value.get().len() > HASHED_BYTES, *key));
        let mut hash = Sha256::new();
        let mut room = HASHED_BYTES;
        let mut feed = |part: &str| {
            hash.update((part.len() as u64).to_le_bytes());
            let taken = part.len().min(room);
            hash.update(part.as_bytes().get(..taken).unwrap_or_default());
            room -= taken;
        };
        feed(&self.tool);
        for (key, value) in entries {
            feed(key);
            feed(canonical(value).as_deref().unwrap_or(value.get()));
        }
        let digest: [u8; 32] = hash.finalize().into();
        URL_SAFE_NO_PAD.encode(digest.get(..12).unwrap_or_default()).into()
    }

    /// The command, if the tool is a shell.
    pub fn command(&self) -> Option<String> {
        match self.tool.as_str() {
            "Bash" | "PowerShell" => self.input.text("command"),
            _ => None,
        }
    }

    /// The key of the input that names a file, and what the tool does to it, unless it only reads.
    pub fn file(&self) -> Option<(&'static str, Option<Verb>)> {
        match self.tool.as_str() {
            "Write" => Some(("file_path", Some(Verb::Write))),
            "Edit" | "MultiEdit" => Some(("file_path", Some(Verb::Edit))),
            "NotebookEdit" => Some(("notebook_path", Some(Verb::Edit))),
            "Read" => Some(("file_path", None)),
            "Grep" => Some(("path", None)),
            _ => None,
        }
    }

    pub fn judge(&self, machine: &dyn Machine, place: &Place) -> Option<Judgement> {
        let judge = |subject: Subject<'_>| Some(machine.judge(subject, place.spot(&self.tool)));
        match (self.tool.as_str(), self.input.text("command")) {
            ("PowerShell", Some(command)) => judge(Subject::PowerShell(&command)),
            ("Bash" | "Monitor", Some(command)) => judge(Subject::Command(&command)),
            ("Bash" | "PowerShell", None) => Some(Risk::new(Tier::High, "has no readable command").into()),
            (tool, _) if tool.starts_with("mcp__") => judge(Subject::Mcp { tool, arguments: &self.input.written() }),
            _ => {
                let (key, verb) = self.file()?;
                machine.grader().keeping(&place.root).file(&self.input.text(key)?, verb.is_some()).map(Into::into)
            }
        }
    }

    /// Its grade comes from its text, since the call may have run by now.
    pub fn activity(&self, grader: &Grader, place: &Place) -> Option<Activity> {
        let (verb, text) = if let Some(command) = self.command() {
            (Verb::Run, cut::line(command.trim(), ACTIVITY_CHARS))
        } else {
            let (key, verb) = self.file()?;
            (verb?, cut::line(file_name(&self.input.text(key)?), ACTIVITY_CHARS))
        };
        Some(Activity { verb, text, tier: self.judge(grader, place).map_or(Tier::Routine, |judged| judged.risk.tier) })
    }
}

/// One spelling for a value, whatever its key order and spacing.
fn canonical(value: &RawValue) -> Option<String> {
    let mut value: Value = serde_json::from_str(Some(value.get()).filter(|json| json.len() <= HASHED_BYTES)?).ok()?;
    value.sort_all_objects();
    Some(value.to_string())
}
