//! What a deck draws: the workspace's latest state, with its sealed content opened.

use std::time::Duration;

use serde::de::DeserializeOwned;
use slopdeck_core::{
    Millis,
    naming::{Known, Name},
    seal::Keys,
    shown::{self, Staged, Standing},
    wire::{
        self, CardContent, CardId, Gauge, Lasting, Opaque, Phase, Sealed, SessionContent, SessionId, Terminal, Way,
    },
};

/// Chooses the session that one deck shows.
pub type Stage = shown::Stage<Session>;

/// Whether a deck knows what is true.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Connectivity {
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

/// Everything to draw. Unless the deck is online, it holds no session and no card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// Whether the rest is known.
    pub link: Connectivity,
    /// Whether prompts bypass the decks.
    pub paused: bool,
    /// How many decks are connected.
    pub decks: usize,
    /// The session to draw. A deck's [`Stage`] chooses it.
    pub shown: Option<Session>,
    /// The workspace's active session.
    pub active: Option<Session>,
    /// Every session that counts, the latest first.
    pub sessions: Vec<Session>,
    /// When each running session goes stale. Draw [`Self::running`].
    pub running_until: Vec<Millis>,
    /// The cards that wait for an answer, oldest first.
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
    /// Since when it has waited in the terminal, if it does.
    pub waiting_since: Option<Millis>,
    /// Whether a script runs it.
    pub unattended: bool,
    /// When it last did something, if it runs.
    pub moved_at: Option<Millis>,
    /// Whether the gate has refused one of its calls with nobody to ask.
    pub refused: bool,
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
    /// Set if it has no time-out.
    pub lasting: Option<Lasting>,
    /// `None` if it was sealed with another secret: say to pair again. Only `Ask` answers it then.
    pub content: Option<CardContent>,
    /// False for a direct hook's card, which the gateway could have made up: mark it as unsealed.
    pub sealed: bool,
}

impl Card {
    /// Its project. Empty if unknown.
    pub fn project(&self) -> &str {
        self.content.as_ref().map_or("", |content| &content.project)
    }

    /// Whether it can be left to a terminal. An unattended run has none.
    pub fn has_terminal(&self) -> bool {
        self.content.as_ref().is_none_or(|content| content.terminal != Terminal::Never)
    }

    /// Whether it can still be answered at `now`.
    pub fn is_live(&self, now: Millis) -> bool {
        now < self.expires_at && self.lasting.is_none_or(|lasting| now < lasting.stale_at)
    }

    /// Whether it has gone untouched for so long that a newer card should come before it.
    pub fn is_folded(&self, now: Millis) -> bool {
        self.lasting.is_some_and(|lasting| lasting.folds_at <= now)
    }

    /// When it leaves the front of the queue, unless a person touches it.
    pub fn front_until(&self) -> Millis {
        self.lasting.map_or(self.expires_at, |lasting| lasting.folds_at)
    }

    /// Takes the times of a later listing of the same card.
    pub fn take_times(&mut self, later: &Self) {
        self.expires_at = later.expires_at;
        self.lasting = later.lasting;
    }

    /// Whether this is the same card with the same content. Its time-out may have been extended since.
    pub fn is_same(&self, other: &Self) -> bool {
        self.id == other.id && self.sealed == other.sealed && self.content == other.content
    }
}

/// A card's content if it can be read, and whether it was sealed.
pub(super) type Opened = (Option<CardContent>, bool);

impl View {
    pub(super) fn open(state: wire::State, keys: &Keys, content: impl Fn(&CardId) -> Option<Opened>) -> Self {
        let card = |wire::CardRef { id, session, expires_at, lasting, .. }| {
            let (content, sealed) = content(&id)?;
            Some(Card { id, session, expires_at, lasting, content, sealed })
        };
        Self {
            link: Connectivity::Online,
            paused: state.paused,
            decks: state.decks,
            shown: None,
            active: state.active.map(|session| Session::open(session, keys)),
            sessions: state.sessions.into_iter().map(|session| Session::open(session, keys)).collect(),
            running_until: state.running_until,
            cards: state.cards.into_iter().filter(|card| !card.answered).filter_map(card).collect(),
            skew: state.now.wrapping_sub(slopdeck_client::now()).cast_signed(),
        }
    }

    /// The gateway's clock.
    pub fn now(&self) -> Millis {
        slopdeck_client::now().saturating_add_signed(self.skew)
    }

    /// Its sessions, for a [`Stage`].
    pub fn staged(&self) -> shown::Sessions<'_, Session> {
        shown::Sessions { listed: &self.sessions, active: self.active.as_ref() }
    }

    /// Has `stage` choose the session to draw at `now`.
    pub fn choose_shown(&mut self, stage: &mut Stage, now: Millis) {
        if self.link == Connectivity::Online {
            self.shown = stage.pick(now, &self.staged()).cloned();
        }
    }

    /// How many sessions are running at `now`.
    pub fn running(&self, now: Millis) -> usize {
        self.running_until.iter().filter(|until| **until > now).count()
    }

    /// A session's name. `project` is what the caller knows of it, as from a card.
    pub fn name(&self, id: &SessionId, project: &str) -> Name {
        let shown = self.sessions.iter().chain(&self.active);
        let known: Vec<_> = shown.filter_map(Session::known).collect();
        let who = known.iter().find(|known| known.id == id.as_str()).and_then(|known| known.who);
        Known { id: id.as_str(), project, who }.name(&known)
    }

    /// The name of a session whose content can be read.
    pub fn name_of(&self, session: &Session) -> Option<Name> {
        Some(self.name(&session.id, &session.content.as_ref()?.project))
    }

    /// The session with this id.
    pub fn session(&self, id: &SessionId) -> Option<&Session> {
        self.sessions.iter().chain(&self.active).find(|session| session.id == *id)
    }

    /// The session whose terminal a deck would go to: that of the card in front, or else the one that is drawn.
    pub fn destination(&self, card: Option<&Card>) -> Option<&Session> {
        let session = card.map_or(self.shown.as_ref(), |card| self.session(&card.session));
        session.filter(|session| session.way().is_some())
    }

    /// The session to draw, if a deck can stop its turn.
    pub fn stoppable(&self) -> Option<&Session> {
        self.shown.as_ref().filter(|session| session.stop_token().is_some())
    }

    /// How long a session has waited, or else how long its turn has run or ran. `None` if its start was missed.
    pub fn elapsed(&self, session: &Session) -> Option<Duration> {
        if let Some(since) = session.asked_at() {
            return Some(Duration::from_millis(self.now().saturating_sub(since)));
        }
        let end = session.ended_at.unwrap_or_else(|| self.now());
        Some(Duration::from_millis(end.saturating_sub(session.started_at?)))
    }
}

impl Session {
    /// Since when it has waited for a person, if it does.
    pub fn asked_at(&self) -> Option<Millis> {
        let waiting_since = self.waiting_since?;
        Some(
            self.content
                .as_ref()
                .and_then(|content| content.asking.as_ref())
                .map_or(waiting_since, |asking| asking.since),
        )
    }

    /// Set while a deck can go to its terminal.
    pub fn way(&self) -> Option<&Way> {
        self.content.as_ref()?.way.as_ref()
    }

    pub(super) fn stop_token(&self) -> Option<&str> {
        self.content.as_ref()?.stop.as_deref()
    }

    fn known(&self) -> Option<Known<'_>> {
        let content = self.content.as_ref()?;
        Some(Known { id: self.id.as_str(), project: &content.project, who: content.who.as_ref() })
    }

    pub(super) fn open(session: wire::Session, keys: &Keys) -> Self {
        Self {
            id: session.session,
            phase: session.phase,
            started_at: session.started_at,
            ended_at: session.ended_at,
            stale_at: session.stale_at,
            waiting_since: session.waiting_since,
            unattended: session.unattended,
            moved_at: session.moved_at,
            refused: session.refused,
            content: open(&session.content, keys).0,
            gauge: session.gauge.and_then(|gauge| open(&gauge, keys).0),
        }
    }
}

impl Staged for Session {
    fn id(&self) -> &SessionId {
        &self.id
    }

    fn standing(&self) -> Standing {
        let Self { phase, ended_at, stale_at, waiting_since, unattended, refused, .. } = *self;
        Standing { phase, ended_at, stale_at, waiting_since, unattended, refused }
    }
}

/// The content if it can be read, and whether it was sealed.
pub(super) fn open<T: DeserializeOwned>(content: &Opaque, keys: &Keys) -> (Option<T>, bool) {
    match content.parse::<Sealed>() {
        Ok(sealed) => (keys.open_content(&sealed), true),
        Err(_) => (content.parse().ok(), false),
    }
}
