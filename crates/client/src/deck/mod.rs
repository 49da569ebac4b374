//! A deck's connection: it picks the transport, stays connected, opens content and seals answers.

mod feed;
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

use slopdeck_core::{
    seal::Keys,
    wire::{Answer, CardId, Greeting, Response, SessionId},
};

pub use self::{
    queue::Queue,
    view::{Card, Connectivity, Departure, Session, View},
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
    /// A deck replied to a handshake.
    Greeting(Greeting),
}

/// Which side of a handshake a connection is on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Deck,
    Installer,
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
    /// Returns at once, and calls `listener` from a thread of its own until it is dropped, unpaired or displaced.
    pub fn connect(config: &Config, listener: impl FnMut(Event) + Send + 'static) -> Self {
        Self::start(config, Role::Deck, Box::new(listener))
    }

    /// Connects as an installer, which does not reply to a handshake as a deck does.
    pub fn observe(config: &Config, listener: impl FnMut(Event) + Send + 'static) -> Self {
        Self::start(config, Role::Installer, Box::new(listener))
    }

    fn start(config: &Config, role: Role, listener: Box<dyn FnMut(Event) + Send>) -> Self {
        let controls = Controls::new(config);
        let (connected, dropped) = mpsc::channel();
        let worker = worker::Worker::new(controls.clone(), role, dropped, listener);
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

/// Asks a session's station to stop its turn, without counting as a deck. The session's next state shows the result.
///
/// # Errors
/// As [`Controls::stop`].
pub fn stop(config: &Config, session: &Session) -> Result<(), Error> {
    Controls::new(config).stop(session)
}

impl Controls {
    fn new(config: &Config) -> Self {
        Self { gateway: config.connect(), key: config.deck_key.clone(), keys: config.keys(), answered: Arc::default() }
    }

    /// Asks a session's station to stop its turn. The session's next state shows the result.
    ///
    /// # Errors
    /// `Refused(404, _)` if it cannot be stopped or its station is out of touch, or as any call to the gateway.
    pub fn stop(&self, session: &Session) -> Result<(), Error> {
        let unstoppable = || self.gateway.error(ErrorKind::Refused(404, "that session cannot be stopped".into()));
        let token = session.stop_token().ok_or_else(unstoppable)?;
        self.gateway.stop(&self.key, &session.id, &self.keys.seal_stop(token, random()))
    }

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

/// The name that [`Connectivity`] had in version 0.1.
#[doc(hidden)]
pub type Link = Connectivity;
