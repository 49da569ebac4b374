//! The workspace: the one place that decides what is true. Inputs are methods that take the time; what must then be
//! done comes out of [`Workspace::outputs`]. It knows no transport, and never looks inside content.

mod cards;
mod decks;
mod session;
mod sessions;
mod snapshot;

use std::mem;

use self::{cards::Cards, decks::Decks, sessions::Sessions};
pub use self::{
    cards::{Hold, Rejected},
    decks::Link,
};
use crate::{
    Millis,
    limits::{SEALED_CARD_BYTES, SESSION_CONTENT_BYTES},
    wire::{Bye, CardId, DeckId, Ended, Handshake, Kind, Message, Report, State},
};

/// How long cards outlast the last deck: enough for a reload, or a blip of the network.
const DECKLESS_GRACE: Millis = 12_000;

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
        to: Vec<Link>,
        /// What a deck returns, on reconnecting, to say how far it got.
        id: Option<String>,
        /// The message.
        message: Box<Message>,
    },
    /// End a deck's connection.
    Close(Link),
    /// Reply to a held hook. Comes exactly once for each card.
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
    paused: bool,
    sessions: Sessions,
    cards: Cards,
    decks: Decks,
    outputs: Vec<Output>,
    /// The state that the decks last heard, with no time.
    published: Option<State>,
}

impl Workspace {
    /// An empty workspace. `epoch` must be new each time, as it keeps the ids of cards and events from recurring.
    pub fn new(timing: Timing, epoch: &str, paused: bool) -> Self {
        let (cards, decks) = (Cards::new(epoch), Decks::new(epoch));
        Self { timing, paused, sessions: Sessions::default(), cards, decks, outputs: Vec::new(), published: None }
    }

    /// Takes what the inputs so far require, in order.
    pub fn outputs(&mut self) -> Vec<Output> {
        mem::take(&mut self.outputs)
    }

    /// What is true, as of the last input or tick.
    pub fn state(&self, now: Millis) -> State {
        let running_until = self.sessions.running_until(now);
        let (active, next) = self.sessions.shown(now);
        let (paused, decks, cards) = (self.paused, self.decks.count(), self.cards.refs());
        State { now, paused, decks, running: running_until.len(), running_until, active, next, cards }
    }

    /// When a held hook next needs a [`Self::tick`].
    pub fn next_deadline(&self) -> Option<Millis> {
        let expiry = self.cards.first_expiry()?;
        Some(self.decks.none_since().map_or(expiry, |since| expiry.min(since + DECKLESS_GRACE)))
    }

    /// Lets time pass.
    pub fn tick(&mut self, now: Millis) {
        self.step(now, |_| ());
    }

    /// Takes a report that waits for nothing.
    pub fn report(&mut self, now: Millis, report: &Report) {
        self.step(now, |this| this.note(now, report));
    }

    /// Switches Pause on or off.
    pub fn pause(&mut self, now: Millis, paused: bool) {
        self.step(now, |this| {
            this.paused = paused;
            if paused {
                this.release(now, |_| true);
            }
        });
    }

    /// Admits a deck, and tells it what it missed since `last_event`, every held card and the state.
    pub fn connect(&mut self, now: Millis, deck: Option<DeckId>, last_event: Option<&str>) -> Link {
        self.step(now, |this| {
            let link = this.decks.admit(deck, last_event, &mut this.outputs);
            let cards = this.cards.contents().map(Message::Card);
            this.outputs.extend(cards.map(|card| Output::Send { to: vec![link], id: None, message: card.into() }));
            this.published = None;
            link
        })
    }

    /// Notes that a deck's connection has ended.
    pub fn disconnect(&mut self, now: Millis, link: Link) {
        self.step(now, |this| this.decks.remove(now, link));
    }

    /// Ends every hold and every connection, as the keys are no more. What was sealed for them is forgotten.
    pub fn revoke(&mut self, now: Millis) {
        self.step(now, |this| {
            this.release(now, |_| true);
            this.decks.dismiss_all(now, Bye::Revoked, &mut this.outputs);
            this.sessions = Sessions::default();
        });
    }

    /// Runs one input: deadlines first, so that nothing overdue can be answered, and the new state last.
    fn step<T>(&mut self, now: Millis, input: impl FnOnce(&mut Self) -> T) -> T {
        let deserted = self.decks.none_since().is_some_and(|since| since + DECKLESS_GRACE <= now);
        self.release(now, |card| deserted || card.expires_at <= now);
        let result = input(self);
        let state = State { now: 0, ..self.state(now) };
        if self.published.as_ref() != Some(&state) {
            self.decks.broadcast(Message::State(State { now, ..state.clone() }), &mut self.outputs);
            self.published = Some(state);
        }
        result
    }

    fn note(&mut self, now: Millis, report: &Report) {
        let envelope = &report.envelope;
        if envelope.kind == Kind::Handshake {
            let handshake = Handshake { session: envelope.session.clone(), alert: true };
            return self.decks.broadcast(Message::Handshake(handshake), &mut self.outputs);
        }
        self.retire(envelope);
        let on_deck = self.cards.holds_for(envelope);
        let ending = self.sessions.apply(now, envelope, &report.content, on_deck);
        self.announce(ending);
    }

    fn announce(&mut self, ending: Option<session::Ending>) {
        if let Some(session::Ending { session, finished_after }) = ending {
            let alert = finished_after.is_some_and(|span| span >= self.timing.alert_threshold);
            self.decks.broadcast(Message::Ended(Ended { session, alert }), &mut self.outputs);
        }
    }
}

/// Checks a report that arrived ready-made against the bounds that [`crate::hook::read`] keeps to.
///
/// # Errors
/// Names the part that is too large.
pub fn check_size(report: &Report) -> Result<(), String> {
    let card = report.card.as_ref().map_or(0, |card| card.as_str().len());
    let parts = [
        ("content", report.content.as_str().len(), SESSION_CONTENT_BYTES),
        ("card", card, SEALED_CARD_BYTES),
        ("list of calls", report.envelope.calls.len(), crate::limits::CARDS),
    ];
    match parts.iter().find(|(_, size, limit)| size > limit) {
        Some((part, size, limit)) => {
            Err(format!("the report's {part} is too large: {size}, against a limit of {limit}"))
        }
        None => Ok(()),
    }
}
