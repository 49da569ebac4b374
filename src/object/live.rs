//! A workspace that is awake, with the connections that its outputs go to.

use std::collections::{BTreeMap, HashMap};

use futures::channel::oneshot;
use slopdeck_core::{
    Millis,
    gateway::Door,
    limits::STATIONS,
    wire::{CardId, DeckId, Opaque, StationId},
    workspace::{ConnectionId, Output, Workspace},
};
use worker::{State, WebSocket};

use super::{
    outlet::Outlet,
    polls::Mailbox,
    sockets::{self, Kept, Peer, Sockets},
    streams,
};
use crate::http::Refusal;

pub struct Live {
    pub door: Door,
    pub workspace: Workspace,
    pub hooks: HashMap<CardId, Outlet>,
    pub streams: BTreeMap<ConnectionId, Outlet>,
    /// The decks that poll. Their outlets are among the streams too.
    pub mailboxes: HashMap<DeckId, Mailbox>,
    pub sockets: Sockets,
    /// The stations whose requests wait for news. Dropping one's entry ends its wait.
    pub waiting: HashMap<StationId, oneshot::Sender<()>>,
    /// The last sign of life from any deck.
    pub deck_seen_at: Millis,
}

impl Live {
    pub fn new(door: Door, workspace: Workspace) -> Self {
        let (hooks, streams, mailboxes, sockets, waiting) = Default::default();
        Self { door, workspace, hooks, streams, mailboxes, sockets, waiting, deck_seen_at: 0 }
    }

    pub fn resume(&mut self, now: Millis, sockets: Sockets, kept: &Kept) {
        self.workspace.restore(now, &kept.snapshot, &sockets.decks().collect::<Vec<_>>());
        self.sockets = sockets;
    }

    /// Takes a station's socket, in place of its last one. One station too many displaces the oldest.
    pub fn admit_station(&mut self, now: Millis, station: StationId, socket: WebSocket) {
        self.sockets.insert(now, Peer::Station(station), socket);
        for oldest in self.sockets.stations().iter().rev().skip(STATIONS) {
            self.disconnect(now, oldest);
        }
    }

    pub fn disconnect(&mut self, now: Millis, peer: &Peer) {
        self.close(peer);
        match peer {
            Peer::Deck(connection) => self.workspace.disconnect(now, *connection),
            Peer::Station(station) => self.workspace.unlink(now, station),
        }
    }

    /// Ends every hold, stream and link, as the keys are no more.
    pub fn revoke(&mut self, now: Millis) {
        self.workspace.revoke(now);
        self.waiting.clear();
        let closing = Opaque::new(&Refusal::unknown_key().into_closing());
        for station in self.sockets.stations() {
            self.sockets.send(&station, closing.as_str());
            self.sockets.close(&station);
        }
    }

    /// Ends every connection with no goodbye, so that each is made again, and every hold with no decision.
    pub fn abandon(&mut self, now: Millis) {
        let decks: Vec<_> = self.sockets.decks().chain(self.streams.keys().copied()).map(Peer::Deck).collect();
        for peer in decks.iter().chain(&self.sockets.stations()) {
            self.disconnect(now, peer);
        }
        self.workspace.pause(now, true);
        self.flush(now);
    }

    pub fn drop_the_dead(&mut self, now: Millis, state: &State) {
        self.drop_unfetched(now);
        let (mut dead, seen_at) = self.sockets.find_the_dead(now, state);
        dead.extend(
            self.streams.iter().filter(|(_, outlet)| !outlet.is_open()).map(|(connection, _)| Peer::Deck(*connection)),
        );
        self.deck_seen_at = if self.streams.is_empty() { self.deck_seen_at.max(seen_at) } else { now };
        for peer in dead {
            self.disconnect(now, &peer);
        }
    }

    /// Carries out the workspace's outputs.
    pub fn flush(&mut self, now: Millis) {
        for output in self.workspace.outputs() {
            match output {
                Output::Send { to, id, message } => {
                    let (mut event, mut frame) = (None, None);
                    for connection in to {
                        if let Some(outlet) = self.streams.get(&connection) {
                            outlet.write(event.get_or_insert_with(|| streams::event(&message, id.as_deref())));
                        } else {
                            let frame = frame.get_or_insert_with(|| sockets::frame(&message, id.as_deref()));
                            self.sockets.send(&Peer::Deck(connection), frame);
                        }
                    }
                }
                Output::Close(connection) => self.close(&Peer::Deck(connection)),
                Output::Settle { card, reply } => {
                    if let Some(hook) = self.hooks.remove(&card) {
                        hook.write(&reply);
                        hook.end();
                    }
                }
            }
        }
        for (station, receipt) in self.workspace.news(now) {
            self.waiting.remove(&station);
            self.sockets.send(&Peer::Station(station), Opaque::new(&receipt).as_str());
        }
        // The runtime gives no warning before it wipes memory, so the sockets always hold what is current.
        if !self.sockets.is_empty() {
            let snapshot = self.workspace.snapshot(now);
            self.sockets.keep(&Kept { door: self.door.clone(), snapshot });
        }
    }

    fn close(&mut self, peer: &Peer) {
        if let Some(outlet) = if let Peer::Deck(connection) = peer { self.streams.remove(connection) } else { None } {
            outlet.end();
        }
        self.sockets.close(peer);
    }
}
