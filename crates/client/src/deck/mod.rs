//! A deck's connection: it picks the transport, stays connected, opens content and seals answers.

mod controls;
mod departure;
mod event;
mod feed;
mod outbox;
mod queue;
mod socket;
mod sse;
mod view;
mod worker;

use std::{sync::mpsc, thread};

use self::worker::Role;
pub use self::{
    controls::Controls,
    departure::Departure,
    event::Event,
    outbox::{Outbox, Sent, Undelivered},
    queue::Queue,
    view::{Card, Connectivity, Session, View},
};
use crate::{Config, gateway::Error};

/// A connected deck. Dropping it disconnects within a heartbeat.
pub struct Deck {
    controls: Controls,
    _connected: mpsc::Sender<()>,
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
