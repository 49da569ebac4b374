//! What the workspace tells its decks.

use serde::{Deserialize, Serialize};

use super::{CardId, Left, Opaque, SessionId};
use crate::Millis;

/// One message to a deck. Over SSE `event` and `data` are the event's fields; over a socket this is the frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "event", content = "data", rename_all = "camelCase")]
#[cfg_attr(
    target_pointer_width = "64",
    expect(clippy::large_enum_variant, reason = "most messages are the largest kind")
)]
pub enum Message {
    /// All that is true now. Sent on connecting and on every change.
    State(State),
    /// A card's content, sent once a connection and before the first state that lists the card.
    Card(Card),
    /// A card has left the queue. Sent before the first state that no longer lists it, and again to a deck that
    /// reconnects soon after.
    Left(Left),
    /// A turn ended.
    Ended(Ended),
    /// An installer tested the chain.
    Handshake(Handshake),
    /// A deck replied to a handshake.
    Greeting(Greeting),
    /// This SSE stream ends soon: open another under the same deck id, which replaces it.
    Renew {},
    /// The last message of a connection that the deck must not reopen by itself.
    Bye(Bye),
}

/// All that is true of a workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct State {
    /// The gateway's clock.
    pub now: Millis,
    /// Whether prompts bypass the decks.
    pub paused: bool,
    /// How many decks are connected.
    pub decks: usize,
    /// How many sessions are running, the active one included.
    pub running: usize,
    /// When each of those goes stale. A sleeping workspace cannot say so then, so a deck counts the ones ahead.
    #[serde(default)]
    pub running_until: Vec<Millis>,
    /// The session to show: the one that has waited longest in the terminal, else the one that reported last.
    pub active: Option<Session>,
    /// The session to show once `active` has ended or gone stale: another that waits or runs.
    pub next: Option<Session>,
    /// Every session that runs or waits, and every open one of a person's that has had a turn. The one that reported
    /// last comes first.
    #[serde(default)]
    pub sessions: Vec<Session>,
    /// The held cards, oldest first.
    pub cards: Vec<CardRef>,
}

/// A session and its latest turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Session {
    /// Its id.
    pub session: SessionId,
    /// Where the turn stands.
    pub phase: Phase,
    /// When the turn began, unless that was missed.
    pub started_at: Option<Millis>,
    /// When the turn ended.
    pub ended_at: Option<Millis>,
    /// When it stops being believed, if nothing more is heard. After a turn's end, a later turn may go unseen from then.
    pub stale_at: Option<Millis>,
    /// Since when it has waited in the terminal, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub waiting_since: Option<Millis>,
    /// Whether a script runs it, as with `claude -p`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub unattended: bool,
    /// When it last did something, if it runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub moved_at: Option<Millis>,
    /// Whether the gate has refused one of its calls with nobody to ask.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub refused: bool,
    /// What to draw. Null if a sleep left no room for it.
    #[cfg_attr(test, ts(type = "SessionContent | Sealed | null"))]
    pub content: Opaque,
    /// Its model and context use, once known.
    #[cfg_attr(test, ts(type = "Gauge | Sealed | null"))]
    pub gauge: Option<Opaque>,
}

/// Where a turn stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    /// Claude is working, or a card with a time-out is held.
    Running,
    /// A prompt waits in the terminal.
    Waiting,
    /// It finished.
    Done,
    /// It was stopped.
    Interrupted,
    /// It died of an API error.
    Failed,
}

/// A held card, without its content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CardRef {
    /// Names it in an answer.
    pub id: CardId,
    /// The session that asks.
    pub session: SessionId,
    /// When it goes to the terminal.
    pub expires_at: Millis,
    /// Whether a deck's answer is on its way to the card's station. The card takes no other answer meanwhile.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub answered: bool,
    /// Set if it has no time-out, and stays for as long as its agent asks. `expiresAt` is then days away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub lasting: Option<Lasting>,
}

/// The times of a card that has no time-out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Lasting {
    /// When its agent began to ask.
    pub raised_at: Millis,
    /// When it stops taking the screen, unless a person touches it.
    pub folds_at: Millis,
    /// When it stops being believed, if nothing more is heard from its station.
    pub stale_at: Millis,
}

/// A held card's content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Card {
    /// The card.
    pub id: CardId,
    /// What to draw.
    #[cfg_attr(test, ts(type = "CardContent | Sealed"))]
    pub content: Opaque,
    /// Whether to flash. False for a card that comes late or again, or was held before the deck connected.
    pub alert: bool,
}

/// The end of a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Ended {
    /// The session as it ended.
    pub session: Session,
    /// Whether to flash: a person's turn finished, it ran for the threshold, and this is neither late nor a replay.
    pub alert: bool,
    /// Whether to call for attention: a person's turn failed, and this is neither late nor a replay.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub alarm: bool,
}

/// An installer's test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Handshake {
    /// The session id that the installer made up.
    pub session: SessionId,
    /// Whether to wave. False in a replay.
    pub alert: bool,
}

/// A deck's reply to a handshake: the body of `POST /api/greeting`, which the workspace passes on to the installer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Greeting {
    /// The handshake's session id.
    pub session: SessionId,
    /// False if the id was sealed with a secret that the deck lacks.
    pub opened: bool,
    /// The address from which a browser loaded the deck. Other decks have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub origin: Option<String>,
}

/// Why a connection ends for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "reason", rename_all = "camelCase")]
pub enum Bye {
    /// Too many decks, and this was the oldest.
    Displaced,
    /// The key was rotated, or its workspace removed.
    Revoked,
}
