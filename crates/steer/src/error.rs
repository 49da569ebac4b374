//! Why a session could not be steered.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why nothing was done. `Display` gives the cause and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Error {
    /// The mod is not installed.
    NoMod,
    /// No running session has loaded the mod.
    NoSession,
    /// Sessions are reached through the station, which cannot start for this reason.
    NoStation(String),
    /// There are several sessions, and none has been prompted or dialled.
    Ambiguous,
    /// The session belongs to the agent of this name, and only Claude Code's can do that.
    OtherAgent(String),
    /// The session has ended.
    Gone,
    /// There is no turn to stop.
    Idle,
    /// The composer is empty.
    NoDraft,
    /// A dialog has the terminal, so the composer cannot be reached.
    Dialog,
    /// After Esc, Claude Code takes no prompt from a mod until the user has sent one.
    Interrupted,
    /// The session did not answer in time.
    NoAnswer,
    /// The action makes no sense, for this reason.
    Invalid(String),
    /// Claude Code refused, for this reason.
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

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoMod => "steering needs slopdeck's mod: run `slopdeck mod install`, then restart Claude Code",
            Self::NoSession => {
                "no running Claude Code session has loaded the mod: start one, or restart one that was already open"
            }
            Self::NoStation(why) => {
                return write!(formatter, "steering is off, because {why}. `slopdeck status` says what to do");
            }
            Self::Ambiguous => {
                "several sessions are open and none has been prompted: prompt one, or pick one with `slopdeck sessions`"
            }
            Self::OtherAgent(agent) => {
                return write!(formatter, "that works only with Claude Code, and this session belongs to {agent}");
            }
            Self::Gone => "that session has ended or cannot be steered: `slopdeck sessions` lists those that can",
            Self::Idle => "no turn is running, so there is nothing to stop",
            Self::NoDraft => "the composer is empty, so there is nothing to send",
            Self::Dialog => "a dialog is open in the session: answer it first",
            Self::Interrupted => {
                "after Esc, Claude Code takes no prompt from a mod until you send one yourself: send this one there"
            }
            Self::NoAnswer => "the session did not answer: is Claude Code suspended?",
            Self::Invalid(why) => why,
            Self::Refused(why) => return write!(formatter, "Claude Code refused: {why}"),
        })
    }
}

impl std::error::Error for Error {}
