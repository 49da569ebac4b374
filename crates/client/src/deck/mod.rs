//! A deck's connection: it picks the transport, stays connected, opens content and seals answers.

mod queue;
mod socket;
mod sse;
mod view;
mod worker;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    thread,
};

use serde::Deserialize;
use serde_json::value::RawValue;
use slopdeck_core::{
    seal::Keys,
    wire::{Answer, CardId, Response, SessionId},
};

pub use self::{
    queue::Queue,
    view::{Card, Departure, Link, Session, View},
};
use crate::{
    Config, Gateway, Key,
    gateway::{Error, ErrorKind},
    random,
};

/// What a deck is told.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Draw this from now on.
    View(Box<View>),
    /// A new card is worth a flash. The view that lists it comes next.
    Alert(CardId),
    /// A card has left the queue. The view without it comes next.
    Left(Departure),
    /// A turn ended.
    Ended {
        /// The session as it ended.
        session: Box<Session>,
        /// Whether to flash.
        alert: bool,
    },
    /// An installer tested the chain, under this session id.
    Handshake(SessionId),
}

/// A connected deck. Dropping it disconnects within a heartbeat.
pub struct Deck {
    controls: Controls,
    _connected: mpsc::Sender<()>,
}

/// A deck's buttons. Each call blocks for one request.
#[derive(Clone, Debug)]
pub struct Controls {
    gateway: Gateway,
    key: Key,
    keys: Keys,
    /// The held cards that this deck has sent an answer for.
    answered: Arc<Mutex<HashSet<CardId>>>,
}

impl Deck {
    /// Returns at once, and calls `listener` from a thread of its own until dropped or the link is final.
    pub fn connect(config: &Config, listener: impl FnMut(Event) + Send + 'static) -> Self {
        let (gateway, key, keys) = (config.connect(), config.deck_key.clone(), config.keys());
        let controls = Controls { gateway, key, keys, answered: Arc::default() };
        let (connected, dropped) = mpsc::channel();
        let worker = worker::Worker::new(controls.clone(), dropped, Box::new(listener));
        thread::spawn(move || worker.run());
        Self { controls, _connected: connected }
    }

    /// Its buttons, which may be cloned into another thread.
    pub fn controls(&self) -> &Controls {
        &self.controls
    }
}

/// The workspace at this moment, without counting as a deck. Its cards come without their content.
///
/// # Errors
/// As any call to the gateway.
pub fn glance(config: &Config) -> Result<View, Error> {
    let state = config.connect().state(&config.deck_key)?;
    Ok(View::open(state, &config.keys(), |_| Some((None, true))))
}

impl Controls {
    /// Answers a card, sealing the answer if the card was sealed.
    ///
    /// # Errors
    /// `Refused(404, _)` if the card is already settled, or as any call to the gateway.
    pub fn answer(&self, card: &Card, answer: Answer) -> Result<(), Error> {
        let challenge = card.content.as_ref().filter(|_| card.sealed).and_then(|content| content.challenge.clone());
        // The card may be heard to leave before the request returns.
        self.answered().insert(card.id.clone());
        let sent = match challenge {
            // The workspace must read an `ask`, to show the session as waiting.
            Some(challenge) if answer != Answer::Ask => {
                let sealed = self.keys.seal_answer(&Response { challenge, answer }, random());
                self.gateway.answer(&self.key, &card.id, &sealed)
            }
            _ => self.gateway.answer(&self.key, &card.id, &answer),
        };
        sent.inspect_err(|_| _ = self.answered().remove(&card.id))
    }

    fn answered(&self) -> MutexGuard<'_, HashSet<CardId>> {
        self.answered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Restarts a card's time-out, because a person is working on it.
    ///
    /// # Errors
    /// `Refused(404, _)` if the card is already settled, or as any call to the gateway.
    pub fn extend(&self, card: &CardId) -> Result<(), Error> {
        self.gateway.extend(&self.key, card)
    }

    /// Pauses or resumes the workspace.
    ///
    /// # Errors
    /// As any call to the gateway.
    pub fn pause(&self, paused: bool) -> Result<(), Error> {
        self.gateway.pause(&self.key, paused)
    }
}

/// A message before it is understood, as either transport carries it.
#[derive(Deserialize)]
struct Frame {
    event: String,
    data: Box<RawValue>,
    id: Option<String>,
}

trait Feed {
    /// Waits a few seconds at most. `None` is a sign of life, or a message that this release cannot read.
    fn next(&mut self) -> Result<Option<Frame>, ErrorKind>;
}
