//! A report: what one hook tells the workspace.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{Fingerprint, SessionId, SubagentId, Terms, TurnId};
use crate::Millis;

/// JSON that the workspace carries but never reads: content or an answer, plain or [`Sealed`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Opaque(Box<RawValue>);

impl Opaque {
    /// Wraps one of this module's types, all of which serialise without fail.
    pub fn new(value: &impl Serialize) -> Self {
        Self(serde_json::value::to_raw_value(value).unwrap_or_default())
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    /// Reads the value, for those who are meant to.
    ///
    /// # Errors
    /// If it is not a `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.as_str())
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

/// Content or an answer that only the workstation and its decks can read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sealed {
    /// `v1.`, then the unpadded base64url of a 24-byte nonce and the XChaCha20-Poly1305 ciphertext of the JSON.
    pub sealed: String,
}

/// What one hook tells the workspace: the body of `POST /api/report` and `POST /api/hold`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// All that the workspace reads.
    pub envelope: Envelope,
    /// The session's [`SessionContent`](super::SessionContent), or for [`Kind::Gauge`] its [`Gauge`](super::Gauge).
    pub content: Opaque,
    /// The [`CardContent`](super::CardContent), for a kind that is held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub card: Option<Opaque>,
}

/// The part of a report that the workspace reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    /// What happened.
    pub kind: Kind,
    /// The session it happened in.
    pub session: SessionId,
    /// The turn it happened in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<TurnId>,
    /// The subagent that it happened in, under Claude Code's name for that. `None` is the main thread.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<SubagentId>,
    /// The call that is held, or the calls that are over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Fingerprint>,
    /// Whether the content is sealed, so that only a sealed answer will do.
    #[serde(default)]
    pub sealed: bool,
    /// Whether nobody sits at this session's terminal (`claude -p`).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unattended: bool,
    /// From the relay: orders one session's reports. Microseconds on the workstation's clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<u64>,
    /// From the relay: how long the turn has run, if it knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub age: Option<Millis>,
}

impl Envelope {
    /// A plain report from a session's main thread.
    pub fn new(kind: Kind, session: SessionId) -> Self {
        let calls = Vec::new();
        Self { kind, session, turn: None, agent: None, calls, sealed: false, unattended: false, stamp: None, age: None }
    }

    /// For a report that is held, what decides its card's time-out.
    pub fn terms(&self) -> Terms {
        let mirrored = self.agent.is_none() && !self.unattended && self.kind != Kind::Gate;
        Terms { question: self.kind == Kind::Question, mirrored }
    }
}

/// What a report says happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    /// A person submitted a prompt.
    Prompt,
    /// Background work finished and woke the session.
    Resume,
    /// A call worth showing is over; the content names it.
    Activity,
    /// The session moved, with nothing new to show. Any `calls` are over or were answered in the terminal.
    Progress,
    /// The terminal shows a dialog.
    Dialog,
    /// The main thread stopped, but subagents run on.
    Background,
    /// A subagent is done.
    AgentEnd,
    /// The turn finished.
    Finish,
    /// The turn died of an API error.
    Fail,
    /// The turn was stopped.
    Interrupt,
    /// The prompt box has stood idle for a while.
    Idle,
    /// The session is gone.
    End,
    /// From the relay: the turn is still running. Never changes which session is active.
    Alive,
    /// From the relay: the turn still waits at a dialog. Never changes which session is active.
    AliveWaiting,
    /// The session's model and context use. Never changes which session is active.
    Gauge,
    /// An installer is testing the chain.
    Handshake,
    /// Held: a call needs permission.
    Permission,
    /// Held: Claude asks questions.
    Question,
    /// Held: a plan needs approval.
    Plan,
    /// Held: a call that Claude Code would have run unasked.
    Gate,
    /// Nothing that a workspace follows, such as a newer relay's report.
    #[serde(other)]
    Unknown,
}

impl Kind {
    /// Whether such a report waits for a person.
    pub fn is_held(self) -> bool {
        matches!(self, Self::Permission | Self::Question | Self::Plan | Self::Gate)
    }
}
