//! A deck's connection: it picks the transport, stays connected, opens content and seals answers.

mod controls;
mod departure;
mod event;
mod feed;
mod frame;
mod go;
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
    go::Unreached,
    outbox::{Outbox, Sent, Undelivered},
    queue::Queue,
    view::{Card, Connectivity, Session, Stage, View},
};
use crate::{Gateway, gateway::Error};
use slopdeck_client::Workspace;

/// A connected deck. Dropping it disconnects within a heartbeat.
pub struct Deck {
    controls: Controls,
    _connected: mpsc::Sender<()>,
}

impl Deck {
    /// Returns at once, and calls `listener` from a thread of its own until it is dropped, unpaired or displaced.
    pub fn connect(workspace: &Workspace, listener: impl FnMut(Event) + Send + 'static) -> Self {
        Self::start(workspace, Role::Deck, Box::new(listener))
    }

    /// The same for an onlooker. It does not count as a deck, so no prompt waits for it, and it replies to no handshake.
    pub fn observe(workspace: &Workspace, listener: impl FnMut(Event) + Send + 'static) -> Self {
        Self::start(workspace, Role::Onlooker, Box::new(listener))
    }

    fn start(workspace: &Workspace, role: Role, listener: Box<dyn FnMut(Event) + Send>) -> Self {
        let controls = Controls::new(workspace);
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
pub fn glance(workspace: &Workspace) -> Result<View, Error> {
    let state = Gateway::of(workspace).state(&workspace.deck_key)?;
    let mut view = View::open(state, &workspace.keys(), |_| Some((None, true)));
    view.choose_shown(&mut Stage::default(), view.now());
    Ok(view)
}
