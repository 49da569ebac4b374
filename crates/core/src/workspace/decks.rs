//! The connected decks, and the latest events, which are sent again to a deck that reconnects.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Output;
use crate::{
    Millis,
    limits::{DECKS, RING_EVENTS},
    wire::{Bye, DeckId, Ended, Handshake, Message, ONLOOKER},
};

/// How long cards outlast the last deck: enough for a reload, or a blip of the network.
const GRACE: Millis = 12_000;
/// How long they wait for decks after an outage: longer than a deck's longest pause between two tries.
const COMEBACK: Millis = 20_000;
/// How long after a deck has announced a reload its absence is taken for that reload. [`GRACE`] still applies.
const RELOAD: Millis = 30_000;

/// One connection of a deck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ConnectionId(u64);

/// Who is connected, oldest first. It is part of a snapshot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Connections {
    made: u64,
    decks: Vec<(ConnectionId, Option<DeckId>)>,
}

#[derive(Debug, Default)]
pub struct Decks {
    pub connections: Connections,
    /// Until when a deck is expected, if none is connected.
    expected_until: Millis,
    /// Until when a deck that is not connected may only be reloading.
    reloading_until: Millis,
    epoch: String,
    sent: u64,
    /// Each event as it is replayed: with no alert.
    ring: VecDeque<(u64, Message)>,
}

impl Decks {
    pub fn new(epoch: &str) -> Self {
        Self { epoch: epoch.into(), ..Self::default() }
    }

    /// How many could allow a call, which leaves out onlookers.
    pub fn count(&self) -> usize {
        let is_onlooker = |id: &DeckId| id.as_str().starts_with(ONLOOKER);
        self.connections.decks.iter().filter(|(_, id)| !id.as_ref().is_some_and(is_onlooker)).count()
    }

    pub fn connected(&self) -> Vec<ConnectionId> {
        self.connections.decks.iter().map(|(connection, _)| *connection).collect()
    }

    /// When to stop waiting for a deck, if none is connected.
    pub fn given_up_at(&self) -> Option<Millis> {
        if self.count() == 0 { Some(self.expected_until) } else { None }
    }

    pub fn expect_comeback(&mut self, now: Millis) {
        self.expected_until = now + COMEBACK;
    }

    pub fn expect_reload(&mut self, now: Millis) {
        self.reloading_until = now + RELOAD;
    }

    /// Whether a deck is connected, or has only left to reload.
    pub fn is_attended(&self, now: Millis) -> bool {
        self.given_up_at().is_none_or(|at| now < at.min(self.reloading_until))
    }

    pub fn admit(&mut self, id: Option<DeckId>, last_event: Option<&str>, outputs: &mut Vec<Output>) -> ConnectionId {
        self.connections.made += 1;
        let connection = ConnectionId(self.connections.made);
        // A deck that renews its stream keeps its place in the order of age.
        if let Some((old, _)) = self.connections.decks.iter_mut().find(|(_, other)| id.is_some() && *other == id) {
            outputs.push(Output::Close(std::mem::replace(old, connection)));
        } else {
            if self.connections.decks.len() >= DECKS {
                dismiss(self.connections.decks.remove(0).0, Bye::Displaced, outputs);
            }
            self.connections.decks.push((connection, id));
        }
        let seen = last_event.and_then(|id| id.strip_prefix(&self.epoch)?.strip_prefix('-')?.parse::<u64>().ok());
        for (number, message) in self.ring.iter().filter(|(number, _)| seen.is_some_and(|seen| *number > seen)) {
            outputs.push(Output::Send {
                to: vec![connection],
                id: Some(self.id(*number)),
                message: message.clone().into(),
            });
        }
        connection
    }

    pub fn remove(&mut self, now: Millis, connection: ConnectionId) {
        let before = self.count();
        self.connections.decks.retain(|(other, _)| *other != connection);
        if self.count() < before {
            self.expected_until = now + GRACE;
        }
    }

    pub fn dismiss_all(&mut self, now: Millis, why: Bye, outputs: &mut Vec<Output>) {
        for (connection, _) in self.connections.decks.drain(..) {
            dismiss(connection, why, outputs);
        }
        self.expected_until = now;
        self.ring.clear();
    }

    pub fn broadcast(&mut self, message: Message, outputs: &mut Vec<Output>) {
        self.sent += 1;
        let replay = match &message {
            Message::Ended(ended) => Some(Message::Ended(Ended { alert: false, alarm: false, ..ended.clone() })),
            Message::Handshake(shake) => Some(Message::Handshake(Handshake { alert: false, ..shake.clone() })),
            _ => None,
        };
        if let Some(replay) = replay {
            if self.ring.len() >= RING_EVENTS {
                self.ring.pop_front();
            }
            self.ring.push_back((self.sent, replay));
        }
        if !self.connections.decks.is_empty() {
            outputs.push(Output::Send { to: self.connected(), id: Some(self.id(self.sent)), message: message.into() });
        }
    }

    fn id(&self, number: u64) -> String {
        format!("{}-{number}", self.epoch)
    }
}

fn dismiss(connection: ConnectionId, why: Bye, outputs: &mut Vec<Output>) {
    outputs.push(Output::Send { to: vec![connection], id: None, message: Message::Bye(why).into() });
    outputs.push(Output::Close(connection));
}
