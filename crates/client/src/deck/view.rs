//! What a deck draws: the workspace's last word, with its content opened.

use std::time::Duration;

use serde::de::DeserializeOwned;
use slopdeck_core::{
    Millis,
    seal::Keys,
    wire::{self, CardContent, CardId, Gauge, Opaque, Phase, Sealed, SessionContent, SessionId},
};

/// Whether a deck knows what is true.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Link {
    /// It has not heard from the gateway yet.
    #[default]
    Connecting,
    /// It does.
    Online,
    /// It does not, for this reason, and keeps trying.
    Offline(String),
    /// The key was rotated or has expired. Final: connect anew with a new config.
    Unpaired,
    /// The workspace has too many decks, and this was the oldest. Final: connect anew only when a person asks.
    Displaced,
}

/// Everything to draw. Unless the link is online, it holds no session and no card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// Whether the rest is known.
    pub link: Link,
    /// Whether prompts bypass the decks.
    pub paused: bool,
    /// How many decks are connected.
    pub decks: usize,
    /// The workspace's active session. Draw [`Self::shown`].
    pub active: Option<Session>,
    /// The session to show after it.
    pub next: Option<Session>,
    /// When each running session goes stale. Draw [`Self::running`].
    pub running_until: Vec<Millis>,
    /// The held cards, oldest first.
    pub cards: Vec<Card>,
    /// How far the gateway's clock is ahead of this machine's, in milliseconds.
    pub skew: i64,
}

/// A session and its latest turn. Times are on the gateway's clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    /// Its id.
    pub id: SessionId,
    /// Where the turn stands.
    pub phase: Phase,
    /// When the turn began, unless that was missed.
    pub started_at: Option<Millis>,
    /// When it ended.
    pub ended_at: Option<Millis>,
    /// When it stops being believed.
    pub stale_at: Option<Millis>,
    /// `None` if there is none, or it was sealed with another secret.
    pub content: Option<SessionContent>,
    /// Its model and context use, once known.
    pub gauge: Option<Gauge>,
}

/// A held card.
#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    /// Its id.
    pub id: CardId,
    /// The session that asks.
    pub session: SessionId,
    /// When it goes to the terminal, on the gateway's clock.
    pub expires_at: Millis,
    /// `None` if it was sealed with another secret: say to pair again. Only `Ask` answers it then.
    pub content: Option<CardContent>,
    /// False for a direct hook's card, which the gateway could have made up: mark it as unsealed.
    pub sealed: bool,
}

impl View {
    /// The gateway's clock.
    pub fn now(&self) -> Millis {
        crate::now().saturating_add_signed(self.skew)
    }

    /// The session to draw now: the active one, or once that has gone stale, the next.
    pub fn shown(&self) -> Option<&Session> {
        let now = self.now();
        [&self.active, &self.next].into_iter().flatten().find(|session| session.stale_at.is_none_or(|at| at > now))
    }

    /// How many sessions are running now.
    pub fn running(&self) -> usize {
        let now = self.now();
        self.running_until.iter().filter(|until| **until > now).count()
    }

    /// How long a session's turn has run, or ran. `None` if its start was missed.
    pub fn elapsed(&self, session: &Session) -> Option<Duration> {
        let end = session.ended_at.unwrap_or_else(|| self.now());
        Some(Duration::from_millis(end.saturating_sub(session.started_at?)))
    }
}

impl Session {
    pub(super) fn open(session: wire::Session, keys: &Keys) -> Self {
        let wire::Session { session: id, phase, started_at, ended_at, stale_at, content, gauge } = session;
        let (content, gauge) = (open(&content, keys).0, gauge.and_then(|gauge| open(&gauge, keys).0));
        Self { id, phase, started_at, ended_at, stale_at, content, gauge }
    }
}

/// The content if it can be read, and whether it was sealed.
pub(super) fn open<T: DeserializeOwned>(content: &Opaque, keys: &Keys) -> (Option<T>, bool) {
    match content.parse::<Sealed>() {
        Ok(sealed) => (keys.open_content(&sealed), true),
        Err(_) => (content.parse().ok(), false),
    }
}
