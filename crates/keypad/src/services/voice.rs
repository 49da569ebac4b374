//! Connects the Voice key to `slopdeck-voice serve`.

use serde_json::Value;

use super::{Inbox, companion::Companion};
use crate::{
    pad::{Failure, Input, Outcome},
    workstation::Workstation,
};

pub struct VoiceService(Companion);

impl VoiceService {
    pub fn new(workstation: Workstation, inbox: Inbox) -> Self {
        Self(Companion::new("slopdeck-voice", workstation, move |line| {
            if let Some(input) = line.map_or_else(|failure| Some(Input::Voice(Err(failure))), understand) {
                inbox.input(input);
            }
        }))
    }

    pub fn wake(&mut self) {
        self.0.wake();
    }

    pub fn send(&mut self, request: Value) -> Result<(), Failure> {
        self.0.send(request)
    }
}

fn understand(line: Value) -> Option<Input> {
    let failed = |failure| Input::Dictated(Outcome::Failed(failure));
    Some(match (line["event"].as_str()?, line["to"].as_str()) {
        ("state", _) => Input::Voice(Ok(serde_json::from_value(line).ok()?)),
        ("error", _) => failed(serde_json::from_value(line).ok()?),
        ("done", Some("saved")) => {
            failed(Failure::new("SAVED", "No session took the text. `slopdeck dictate --recover` has it."))
        }
        ("done", Some("nowhere")) => failed(Failure::new("SILENT", "Nothing was heard.")),
        ("done", _) => Input::Dictated(Outcome::Done),
        _ => return None,
    })
}
