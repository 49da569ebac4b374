//! What a station and its workspace tell each other.
//!
//! Both send state, never events, so sending everything again repairs any loss. Every time is on the gateway's clock.

use serde::{Deserialize, Serialize};

use super::{CardId, Leaving, Left, Opaque, Phase, Sealed, SessionId};
use crate::{Millis, limits::UNSEEN_LIFE, mark::Mark};

/// The version of the link. A station and its gateway must have the same.
pub const LINK_VERSION: u32 = 2;
/// Request header of the link's routes: the station's [`LINK_VERSION`].
pub const LINK_HEADER: &str = "slopdeck-link";
/// The name in [`Health::features`](super::Health) of a gateway that stations can link to.
pub const STATIONS: &str = "stations";
/// The feature of a gateway whose decks may poll, and may ask for their stream with a POST.
pub const POLLING: &str = "polling";
/// Request header of the link's routes: the station's id.
pub const STATION_HEADER: &str = "slopdeck-station";

/// Orders everything that one station ever sends. The workspace keeps what came with the highest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Version {
    /// Rises each time that the station starts over and sends everything, also across its restarts.
    pub round: u64,
    /// Counts the round's messages from 0. The workspace takes them only with no gap.
    pub step: u64,
}

/// A station's message. The workspace replies to each with a [`Receipt`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Update {
    /// Its place in the order.
    pub version: Version,
    /// For how long the station's sessions and cards may be believed if nothing more comes. `None` for the station that
    /// lives inside the gateway, which cannot go out of touch.
    pub valid_for: Option<Millis>,
    /// Every card that a hook still waits on. Any other card of this station is withdrawn.
    pub held: Vec<CardId>,
    /// The sessions that have changed in this round.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sessions: Vec<SessionState>,
    /// The cards that the workspace does not have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cards: Vec<CardState>,
    /// How cards have ended lately. Each is sent once in a round.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub endings: Vec<Ending>,
    /// An installer's tests of the chain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub handshakes: Vec<SessionId>,
    /// Set after an outage that may have cut the decks off too, so that cards wait a moment for them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub expects_decks: bool,
}

/// How a card has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// What the decks are told.
    pub left: Left,
    /// Stands for the answer that its hook was given, so that the deck which sent that one can be told so.
    pub answer: Option<Mark>,
}

/// All that a workspace is told of one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionState {
    /// Its id.
    pub session: SessionId,
    /// Its latest turn, if it has had one.
    pub turn: Option<Turn>,
    /// Whether the turn's end is being sent for the first time. Only then may a deck flash.
    pub news: bool,
    /// Its content, unless that is unchanged.
    pub content: Option<Opaque>,
    /// Its sealed gauge.
    pub gauge: Option<Opaque>,
}

/// A session's latest turn, as the tracker sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Turn {
    /// When it began if `start_known`, and otherwise when it was first seen.
    pub since: Millis,
    /// Whether its start was seen.
    pub start_known: bool,
    /// How and when it ended.
    pub end: Option<(Outcome, Millis)>,
    /// Whether a prompt waits in the terminal. A subagent's can, even after the end.
    pub waits: bool,
    /// When it last did something worth a look.
    pub moved_at: Millis,
    /// When it stops being believed for want of hooks. `None` while something watches the session.
    pub silent_at: Option<Millis>,
    /// Whether the session is over, so that no later turn can follow.
    pub closed: bool,
    /// Whether a script runs the session, as with `claude -p`.
    #[serde(default)]
    pub unattended: bool,
    /// Whether the gate has refused one of the session's calls with nobody to ask.
    #[serde(default)]
    pub refused: bool,
    /// Whether the person closed the session at its own terminal, and so has seen how it ended.
    #[serde(default)]
    pub dismissed: bool,
}

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// It finished.
    Done,
    /// It was stopped.
    Interrupted,
    /// It died of an API error.
    Failed,
}

impl Turn {
    /// Where it stands. `None` if it has not ended and has been silent for too long.
    pub fn phase(&self, now: Millis) -> Option<Phase> {
        let believed = self.silent_at.is_none_or(|at| now < at);
        match self.end {
            _ if believed && self.waits => Some(Phase::Waiting),
            Some((Outcome::Done, _)) => Some(Phase::Done),
            Some((Outcome::Interrupted, _)) => Some(Phase::Interrupted),
            Some((Outcome::Failed, _)) => Some(Phase::Failed),
            None if believed => Some(Phase::Running),
            None => None,
        }
    }

    /// Whether it runs or waits.
    pub fn is_live(&self, now: Millis) -> bool {
        matches!(self.phase(now), Some(Phase::Running | Phase::Waiting))
    }

    /// Until when it is kept for a person to see once its session has closed, if it is.
    pub fn kept_until(&self) -> Option<Millis> {
        let (outcome, ended_at) = self.end?;
        let is_worth_seeing = self.refused || outcome != Outcome::Interrupted;
        if is_worth_seeing && !self.dismissed { Some(ended_at + UNSEEN_LIFE) } else { None }
    }

    /// The same turn on another clock.
    #[must_use]
    pub fn shifted(self, shift: impl Fn(Millis) -> Millis) -> Self {
        Self {
            since: shift(self.since),
            end: self.end.map(|(outcome, at)| (outcome, shift(at))),
            moved_at: shift(self.moved_at),
            silent_at: self.silent_at.map(&shift),
            ..self
        }
    }
}

/// A card that a station puts up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CardState {
    /// The same each time that the card is offered.
    pub id: CardId,
    /// The session that asks.
    pub session: SessionId,
    /// What decides its time-out.
    pub terms: Terms,
    /// When its hook began to wait.
    pub raised_at: Millis,
    /// When it expires, if a workspace has had it before.
    pub expires_at: Option<Millis>,
    /// Whether it is being offered for the first time. Only then may a deck flash.
    pub news: bool,
    /// Its sealed content.
    pub content: Opaque,
}

/// What decides a card's time-out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// Whether it asks questions.
    pub question: bool,
    /// Whether the terminal shows the same prompt meanwhile.
    pub mirrored: bool,
    /// Whether its station holds it for as long as the terminal does, even while no deck can show it.
    #[serde(default)]
    pub lasting: bool,
}

/// What a workspace knows of one station. It answers each [`Update`], and also comes unasked when it changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// The gateway's [`LINK_VERSION`]. A gateway that sends none has the first.
    #[serde(default)]
    pub link: u32,
    /// The gateway's clock.
    pub now: Millis,
    /// The latest update that it has taken. `None` asks the station to start a new round.
    pub version: Option<Version>,
    /// Rises whenever there is something new that no update caused.
    pub news: u64,
    /// How many decks are connected.
    pub decks: usize,
    /// Whether a card that was offered now would go up.
    #[serde(default)]
    pub takes_cards: bool,
    /// The least time between two routine updates.
    #[serde(default)]
    pub routine_gap: Millis,
    /// What has become of each card of the station's that it knows.
    pub cards: Vec<(CardId, Verdict)>,
    /// Sealed requests to stop a turn or to go to a terminal. One is repeated for some seconds, and works once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub orders: Vec<Sealed>,
    /// Whether a sleep has cost it the content of some sessions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forgot: bool,
}

/// What has become of a card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// It is in the queue until this time.
    Up(Millis),
    /// A deck has sent this answer. The card stays in the queue until the station says how it has ended.
    Answered(Opaque),
    /// It was in the queue, and has left with no decision.
    Released(Leaving),
    /// It cannot be up now: the workspace is paused, has no deck or is full. A lasting card may be offered again later.
    Refused(Leaving),
}

/// The body of `POST /api/link/wait`, which stands in for a socket's messages from the gateway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    /// The latest [`Receipt::news`] that the station has had.
    pub news: u64,
    /// Whether a person may be about to answer one of its cards.
    #[serde(default)]
    pub expects_answer: bool,
}

/// The last message of a socket that the gateway closes: what a plain request would have been answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Closing {
    /// The HTTP status.
    pub status: u16,
    /// The cause.
    pub error: String,
    /// The seconds to wait before trying again.
    pub retry_after: Option<u64>,
}

/// What a deck seals to stop a turn: the body of `POST /api/sessions/{id}/stop`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stop {
    /// The `stop` token of the session's content. It names one turn, and works once.
    pub stop: String,
}

/// What a deck seals to bring a session's terminal to the front: the body of `POST /api/sessions/{id}/go`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Go {
    /// The token of the session's `way`. It works once.
    pub go: String,
}
