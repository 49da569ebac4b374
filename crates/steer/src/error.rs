//! Why a session could not be steered.

use serde::{Deserialize, Serialize};

/// Why nothing was done. `Display` gives the cause and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
pub enum Error {
    /// The mod is not installed.
    #[error("steering needs slopdeck's mod: run `slopdeck mod install`, then restart Claude Code")]
    NoMod,
    /// No running session has loaded the mod.
    #[error("no running Claude Code session has loaded the mod: start one, or restart one that was already open")]
    NoSession,
    /// Sessions are reached through the station, which cannot start for this reason.
    #[error("steering is off, because {0}. `slopdeck status` says what to do")]
    NoStation(String),
    /// There are several sessions, and none has been prompted or dialled.
    #[error("several sessions are open and none has been prompted: prompt one, or pick one with `slopdeck sessions`")]
    Ambiguous,
    /// The session belongs to the agent of this name, and only Claude Code's can do that.
    #[error("that works only with Claude Code, and this session belongs to {0}")]
    OtherAgent(String),
    /// The session has ended.
    #[error("that session has ended or cannot be steered: `slopdeck sessions` lists those that can")]
    Gone,
    /// There is no turn to stop.
    #[error("no turn is running, so there is nothing to stop")]
    Idle,
    /// The composer is empty.
    #[error("the composer is empty, so there is nothing to send")]
    NoDraft,
    /// A dialog has the terminal, so the composer cannot be reached.
    #[error("a dialog is open in the session: answer it first")]
    Dialog,
    /// After Esc, Claude Code takes no prompt from a mod until the user has sent one.
    #[error("after Esc, Claude Code takes no prompt from a mod until you send one yourself: send this one there")]
    Interrupted,
    /// The session did not answer in time.
    #[error("the session did not answer: is Claude Code suspended?")]
    NoAnswer,
    /// The action makes no sense, for this reason.
    #[error("{0}")]
    Invalid(String),
    /// Claude Code refused, for this reason.
    #[error("Claude Code refused: {0}")]
    Refused(String),
}

impl Error {
    /// A word or two, for a key's face.
    pub fn brief(&self) -> &'static str {
        match self {
            Self::NoMod => "NO MOD",
            Self::NoSession => "NO CLAUDE",
            Self::NoStation(_) => "BROKEN",
            Self::Ambiguous => "WHICH?",
            Self::OtherAgent(_) => "NOT CLAUDE",
            Self::Gone => "ENDED",
            Self::Idle => "IDLE",
            Self::NoDraft => "NO DRAFT",
            Self::Dialog => "DIALOG",
            Self::Interrupted => "USE ENTER",
            Self::NoAnswer => "NO ANSWER",
            Self::Invalid(_) => "INVALID",
            Self::Refused(_) => "REFUSED",
        }
    }
}
