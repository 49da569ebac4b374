//! The workspace: the sessions that it was told of, the queue of cards, the pause switch and the decks. Inputs are
//! methods that take the time; what must then be done comes out of [`Workspace::outputs`]. It knows no transport, and
//! never looks inside content.

mod cards;
mod decks;
mod endings;
mod queued;
mod session;
mod sessions;
mod snapshot;
mod stations;

use std::mem;

pub(crate) use self::snapshot::Snapshot;
pub use self::{cards::Delivery, decks::ConnectionId, queued::Timing};
use self::{
    decks::Decks, endings::Endings, queued::QueuedCard, session::TurnEnd, sessions::Sessions, stations::Stations,
};
use crate::{
    Millis,
    limits::{CARDS, SEALED_CARD_BYTES, SESSION_CONTENT_BYTES, SESSIONS, SETTLEMENT_BYTES},
    wire::{
        Bye, DeckId, Ended, Greeting, Handshake, Leaving, Message, Opaque, Phase, Receipt, SessionId, State, StationId,
        Update,
    },
};

/// What happened longer ago than this is shown, but no deck flashes or buzzes for it.
const LATE: Millis = 3000;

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
}

/// One person's sessions, cards and decks.
#[derive(Debug)]
pub struct Workspace {
    timing: Timing,
    paused: bool,
    sessions: Sessions,
    /// Oldest first.
    cards: Vec<QueuedCard>,
    endings: Endings,
    stations: Stations,
    decks: Decks,
    outputs: Vec<Output>,
    /// The state that the decks last heard, with no time.
    published: Option<State>,
}

impl Workspace {
    /// An empty workspace. `epoch` must be new each time, as it keeps the ids of events from recurring.
    pub fn new(timing: Timing, epoch: &str, paused: bool) -> Self {
        Self {
            timing,
            paused,
            sessions: Sessions::default(),
            cards: Vec::new(),
            endings: Endings::default(),
            stations: Stations::default(),
            decks: Decks::new(epoch),
            outputs: Vec::new(),
            published: None,
        }
    }

    /// Takes what the inputs so far require for decks, in order.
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
        let (active, next) = self.sessions.active_and_next(now);
        let sessions = self.sessions.listed(now);
        let cards = self.cards.iter().map(|card| card.brief(self.stations.lapses_at(&card.station))).collect();
        let running = running_until.len();
        State {
            now,
            paused: self.paused,
            decks: self.decks.count(),
            running,
            running_until,
            active,
            next,
            sessions,
            cards,
        }
    }

    /// When a held card next needs a [`Self::tick`]. `None` while the workspace may sleep.
    pub fn next_deadline(&self) -> Option<Millis> {
        let deadline = |card: &QueuedCard| {
            if card.is_answered() {
                return card.expires_at();
            }
            let deserted_at = self.decks.given_up_at().unwrap_or(Millis::MAX);
            card.expires_at().min(self.stations.lapses_at(&card.station)).min(deserted_at)
        };
        self.cards.iter().filter(|card| !card.can_sleep()).map(deadline).min()
    }

    /// Whether a deck is connected, or has only left to reload.
    pub fn is_attended(&self, now: Millis) -> bool {
        self.decks.is_attended(now)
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
                this.empty_queue(now, Leaving::Paused);
            } else {
                this.stations.tell_all();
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
            let mut messages = Vec::new();
            if last_event.is_some() {
                messages.extend(this.endings.all().map(|ending| Message::Left(ending.left.clone())));
            }
            messages.extend(this.cards.iter().filter_map(|card| card.full(false)).map(Message::Card));
            this.ask_for_forgotten_cards();
            for message in messages {
                this.outputs.push(Output::Send { to: vec![connection], id: None, message: message.into() });
            }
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

    /// Ends every card and every deck's connection, as the keys are no more. What was sealed for them is forgotten.
    pub fn revoke(&mut self, now: Millis) {
        self.step(now, |this| {
            this.decks.dismiss_all(now, Bye::Revoked, &mut this.outputs);
            this.cards.clear();
            this.endings = Endings::default();
            this.sessions = Sessions::default();
            this.stations = Stations::default();
        });
    }

    /// Runs one input: deadlines first, so that nothing overdue can be answered, and the new state last.
    fn step<T>(&mut self, now: Millis, input: impl FnOnce(&mut Self) -> T) -> T {
        self.release(now, Leaving::Expired, |card| card.expires_at() <= now);
        if self.is_deserted(now) {
            self.empty_queue(now, Leaving::NoDeck);
        }
        self.drop_cards_of_lapsed_stations(now);
        self.endings.forget_old(now);
        let result = input(self);
        for station in queued::schedule(now, &mut self.cards) {
            self.stations.tell(&station);
        }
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

    fn announce(&mut self, now: Millis, ending: Option<TurnEnd>) {
        if let Some(TurnEnd { session, news, span }) = ending {
            let in_time = session.ended_at.is_some_and(|at| now <= at + LATE);
            let is_fresh = news && in_time && !session.unattended;
            let alert = is_fresh && session.phase == Phase::Done && span >= self.timing.alert_threshold;
            let alarm = is_fresh && session.phase == Phase::Failed;
            self.broadcast(Message::Ended(Ended { session, alert, alarm }));
        }
    }
}

/// Checks an update against the bounds that a station keeps to.
///
/// # Errors
/// Names the part that is too large.
pub fn check_update(update: &Update) -> Result<(), String> {
    if update.valid_for.is_none() {
        return Err("the update does not say for how long it is valid".into());
    }
    let contents = update.sessions.iter().flat_map(|state| state.gauge.iter().chain(&state.content));
    let settlements = update.endings.iter().filter_map(|ending| ending.left.settlement.as_ref());
    let parts = [
        ("content", contents.map(size).max().unwrap_or(0), SESSION_CONTENT_BYTES),
        ("card", update.cards.iter().map(|card| size(&card.content)).max().unwrap_or(0), SEALED_CARD_BYTES),
        ("settlement", settlements.map(size).max().unwrap_or(0), SETTLEMENT_BYTES),
        ("list of cards", update.held.len().max(update.cards.len()).max(update.endings.len()), CARDS),
        ("list of sessions", update.sessions.len().max(update.handshakes.len()), SESSIONS),
    ];
    match parts.iter().find(|(_, size, limit)| size > limit) {
        Some((part, size, limit)) => {
            Err(format!("the update's {part} is too large: {size}, against a limit of {limit}"))
        }
        None => Ok(()),
    }
}

fn size(part: &Opaque) -> usize {
    part.as_str().len()
}
