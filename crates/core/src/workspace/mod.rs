//! The workspace: the sessions that it was told of, the queue of cards, the pause switch and the decks. Inputs are
//! methods that take the time; what must then be done comes out of [`Workspace::outputs`]. It knows no transport, and
//! never looks inside content.

mod cards;
mod decks;
mod hooks;
mod session;
mod sessions;
mod snapshot;
mod stations;

use std::mem;

use self::{cards::Held, decks::Decks, session::Ending, sessions::Sessions, stations::Stations};
pub use self::{cards::Rejected, decks::ConnectionId, hooks::Hold};
use crate::{
    Millis,
    limits::{CARDS, SEALED_CARD_BYTES, SESSION_CONTENT_BYTES},
    wire::{
        Bye, CardId, DeckId, Ended, Greeting, Handshake, Leaving, Message, Opaque, Phase, Receipt, Report, SessionId,
        State, StationId, Update,
    },
};

/// What happened longer ago than this is shown, but no deck flashes or buzzes for it.
const LATE: Millis = 3000;

/// Thresholds and time-outs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// A shorter turn finishes silently.
    pub alert_threshold: Millis,
    /// For a card that the terminal mirrors.
    pub permission_timeout: Millis,
    /// For a card that it does not.
    pub blocking_timeout: Millis,
    /// For a question.
    pub question_timeout: Millis,
}

/// Something for the transport to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// Write a message to some decks.
    Send {
        /// The decks.
        to: Vec<ConnectionId>,
        /// What a deck returns, on reconnecting, to say how far it got.
        id: Option<String>,
        /// The message.
        message: Box<Message>,
    },
    /// End a deck's connection.
    Close(ConnectionId),
    /// Reply to a held hook. Comes exactly once for each card that is not a station's.
    Settle {
        /// The card.
        card: CardId,
        /// The JSON for the hook.
        reply: String,
    },
}

/// One person's sessions, cards and decks.
#[derive(Debug)]
pub struct Workspace {
    timing: Timing,
    epoch: String,
    paused: bool,
    sessions: Sessions,
    /// Oldest first.
    cards: Vec<Held>,
    cards_made: u64,
    stations: Stations,
    decks: Decks,
    outputs: Vec<Output>,
    /// The state that the decks last heard, with no time.
    published: Option<State>,
}

impl Workspace {
    /// An empty workspace. `epoch` must be new each time, as it keeps the ids of cards and events from recurring.
    pub fn new(timing: Timing, epoch: &str, paused: bool) -> Self {
        let (sessions, cards, cards_made, stations, outputs, published) = Default::default();
        let (decks, epoch) = (Decks::new(epoch), epoch.into());
        Self { timing, epoch, paused, sessions, cards, cards_made, stations, decks, outputs, published }
    }

    /// Takes what the inputs so far require for decks and hooks, in order.
    pub fn outputs(&mut self) -> Vec<Output> {
        mem::take(&mut self.outputs)
    }

    /// Takes a receipt for each station that has news which it did not ask for.
    pub fn news(&mut self, now: Millis) -> Vec<(StationId, Receipt)> {
        let stations = self.stations.take_those_with_news();
        stations.into_iter().map(|station| (station.clone(), self.receipt(now, &station))).collect()
    }

    /// What is true, as of the last input or tick.
    pub fn state(&self, now: Millis) -> State {
        let running_until = self.sessions.running_until(now);
        let (active, next) = self.sessions.shown(now);
        let sessions = self.sessions.listed(now);
        let (paused, decks, cards) = (self.paused, self.decks.count(), self.cards.iter().map(Held::brief).collect());
        State { now, paused, decks, running: running_until.len(), running_until, active, next, sessions, cards }
    }

    /// When a held card next needs a [`Self::tick`]. `None` while the queue is empty.
    pub fn next_deadline(&self) -> Option<Millis> {
        let deadlines = self.cards.iter().flat_map(|card| [Some(card.expires_at), self.station_lapses_at(card)]);
        let first = deadlines.flatten().min()?;
        Some(self.decks.given_up_at().map_or(first, |at| first.min(at)))
    }

    /// Lets time pass.
    pub fn tick(&mut self, now: Millis) {
        self.step(now, |_| ());
    }

    /// Switches Pause on or off.
    pub fn pause(&mut self, now: Millis, paused: bool) {
        self.step(now, |this| {
            this.paused = paused;
            if paused {
                this.release(now, Leaving::Paused, |_| true);
            }
        });
    }

    /// Admits a deck, and tells it what it missed since `last_event`, every held card and the state.
    pub fn connect(&mut self, now: Millis, deck: Option<DeckId>, last_event: Option<&str>) -> ConnectionId {
        self.step(now, |this| {
            if this.decks.count() == 0 {
                this.stations.tell_all();
            }
            let connection = this.decks.admit(deck, last_event, &mut this.outputs);
            let cards = this.cards.iter().map(|card| Message::Card(card.full(false)));
            this.outputs.extend(cards.map(|card| Output::Send {
                to: vec![connection],
                id: None,
                message: card.into(),
            }));
            this.published = None;
            connection
        })
    }

    /// Notes that a deck's connection has ended.
    pub fn disconnect(&mut self, now: Millis, connection: ConnectionId) {
        self.step(now, |this| this.decks.remove(now, connection));
    }

    /// Notes that a deck is about to reload, so that a prompt which arrives meanwhile waits for it.
    pub fn expect_reload(&mut self, now: Millis) {
        self.step(now, |this| this.decks.expect_reload(now));
    }

    /// Passes on a deck's reply to a handshake. The installer listens as a deck.
    pub fn pass_on(&mut self, now: Millis, greeting: Greeting) {
        self.step(now, |this| this.broadcast(Message::Greeting(greeting)));
    }

    /// Ends every hold and every deck's connection, as the keys are no more. What was sealed for them is forgotten.
    pub fn revoke(&mut self, now: Millis) {
        self.step(now, |this| {
            this.decks.dismiss_all(now, Bye::Revoked, &mut this.outputs);
            this.release(now, Leaving::Paused, |_| true);
            (this.sessions, this.stations) = Default::default();
        });
    }

    /// Runs one input: deadlines first, so that nothing overdue can be answered, and the new state last.
    fn step<T>(&mut self, now: Millis, input: impl FnOnce(&mut Self) -> T) -> T {
        let deserted = self.is_deserted(now);
        self.release(now, Leaving::Expired, |card| deserted || card.expires_at <= now);
        self.drop_cards_of_lapsed_stations(now);
        let result = input(self);
        self.retire_hooks();
        let state = State { now: 0, ..self.state(now) };
        if self.published.as_ref() != Some(&state) {
            self.broadcast(Message::State(State { now, ..state.clone() }));
            self.published = Some(state);
        }
        result
    }

    /// Whether no deck is connected and none is expected.
    fn is_deserted(&self, now: Millis) -> bool {
        self.decks.given_up_at().is_some_and(|at| at <= now)
    }

    fn broadcast(&mut self, message: Message) {
        self.decks.broadcast(message, &mut self.outputs);
    }

    fn greet(&mut self, session: &SessionId) {
        self.broadcast(Message::Handshake(Handshake { session: session.clone(), alert: true }));
    }

    fn announce(&mut self, now: Millis, ending: Option<Ending>) {
        if let Some(Ending { session, news, span }) = ending {
            let in_time = session.ended_at.is_some_and(|at| now <= at + LATE);
            let is_fresh = news && in_time && !session.unattended;
            let alert = is_fresh && session.phase == Phase::Done && span >= self.timing.alert_threshold;
            let alarm = is_fresh && session.phase == Phase::Failed;
            self.broadcast(Message::Ended(Ended { session, alert, alarm }));
        }
    }
}

/// Checks a report that arrived ready-made against the bounds that [`crate::hook::read`] keeps to.
///
/// # Errors
/// Names the part that is too large.
pub fn check_size(report: &Report) -> Result<(), String> {
    let parts = [
        ("content", size(&report.content), SESSION_CONTENT_BYTES),
        ("card", report.card.as_ref().map_or(0, size), SEALED_CARD_BYTES),
        ("list of calls", report.envelope.calls.len(), CARDS),
    ];
    check_parts("report", parts)
}

/// Checks an update against the bounds that a station keeps to.
///
/// # Errors
/// Names the part that is too large.
pub fn check_update(update: &Update) -> Result<(), String> {
    let contents = update.sessions.iter().flat_map(|state| state.gauge.iter().chain([&state.content]));
    let parts = [
        ("content", contents.map(size).max().unwrap_or(0), SESSION_CONTENT_BYTES),
        ("card", update.cards.iter().map(|card| size(&card.content)).max().unwrap_or(0), SEALED_CARD_BYTES),
        ("list of cards", update.held.len().max(update.cards.len()), CARDS),
        ("list of sessions", update.sessions.len().max(update.handshakes.len()), crate::limits::SESSIONS),
    ];
    check_parts("update", parts)
}

fn size(part: &Opaque) -> usize {
    part.as_str().len()
}

fn check_parts<const N: usize>(whole: &str, parts: [(&str, usize, usize); N]) -> Result<(), String> {
    match parts.iter().find(|(_, size, limit)| size > limit) {
        Some((part, size, limit)) => {
            Err(format!("the {whole}'s {part} is too large: {size}, against a limit of {limit}"))
        }
        None => Ok(()),
    }
}

/// The name that [`ConnectionId`] had in version 0.1.
#[doc(hidden)]
pub type Link = ConnectionId;
