//! Reads from a `PostToolUse` payload what its call has written, so that a session's own files can be told from a person's.

use super::{
    call::{self, Call},
    json::Object,
};
use crate::Millis;

/// What a call that has succeeded has written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Written {
    /// It has changed one file.
    File {
        /// The file.
        path: String,
        /// What it held, unless it is new.
        before: Option<String>,
        /// What it holds now.
        after: String,
    },
    /// It has run a command.
    Command {
        /// The command.
        command: String,
        /// The folder in which its shell is now.
        folder: String,
        /// How long it ran.
        ran_for: Millis,
    },
}

/// `None` for any other hook, and if the payload does not tell enough.
pub fn written(payload: &[u8]) -> Option<Written> {
    let (payload, input) = Object::with_inner(payload, call::INPUT).ok()?;
    let Call { tool, input } = Call::new(&payload, input)?;
    let response = Object::of(payload.raw("tool_response")?)?;
    // A person may change an edit in the dialog before they allow it.
    if payload.text("hook_event_name")? != "PostToolUse" || response.flag("userModified") {
        return None;
    }
    let (before, after) = match tool.as_str() {
        "Bash" => {
            let ran_for = payload.raw("duration_ms")?.get().parse().ok()?;
            return Some(Written::Command { command: input.text("command")?, folder: payload.text("cwd")?, ran_for });
        }
        "Write" if response.text("type")? == "create" => (None, input.text("content")?),
        "Write" => (Some(response.text("originalFile")?), input.text("content")?),
        "Edit" => {
            let before = response.text("originalFile")?;
            let times = if input.flag("replace_all") { usize::MAX } else { 1 };
            let after = before.replacen(&input.text("old_string")?, &input.text("new_string")?, times);
            (Some(before), after)
        }
        _ => return None,
    };
    Some(Written::File { path: input.text("file_path")?, before, after })
}
