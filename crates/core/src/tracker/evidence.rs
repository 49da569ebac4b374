//! What the tracker has to go by, besides a session's hooks.

use serde::{Deserialize, Serialize};

use crate::Millis;

/// What an agent says that it is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// What.
    pub doing: Doing,
    /// Since when. A new time with the same `doing` means that it did something else in between.
    pub since: Millis,
}

/// What an agent can be doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doing {
    /// It thinks or runs a tool.
    Working,
    /// A prompt is on the screen.
    Asking,
    /// It waits for the next prompt.
    Idle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Evidence {
    /// Nothing tells of Esc, or of an answer in the terminal.
    #[default]
    HooksOnly,
    /// The agent publishes its status, and this is the latest.
    Status(Status),
    /// The agent's adapter tells of each answer and of each turn's end.
    Adapter,
}

impl Evidence {
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Status(status) => Some(status),
            Self::HooksOnly | Self::Adapter => None,
        }
    }

    /// Whether something would tell if a prompt were answered, or the turn stopped, with no hook.
    pub fn is_watched(self) -> bool {
        self != Self::HooksOnly
    }
}
