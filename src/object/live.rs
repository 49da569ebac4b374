//! A workspace that is awake, with the connections that its outputs go to.

use std::collections::{BTreeMap, HashMap};

use futures::channel::oneshot;
use slopdeck_core::{
    Millis,
    gateway::{
        Access,
        sockets::{self, Peer},
    },
    hub::Hub,
    wire::{CardId, DeckId, Opaque, StationId},
    workspace::{ConnectionId, Output},
};
use worker::State;

use super::{
    frames,
    mailboxes::Mailboxes,
    outlet::Outlet,
    sockets::{Attachment, Sockets},
};
use crate::http::Refusal;

pub struct Live {
    pub access: Access,
    pub hub: Hub,
    pub hooks: HashMap<CardId, Outlet>,
    pub streams: BTreeMap<ConnectionId, Outlet>,
    /// The decks that poll. Their outlets are among the streams too.
    pub mailboxes: Mailboxes,
    pub sockets: Sockets,
    /// The stations whose requests wait for news. Dropping one's entry ends its wait.
    pub waiting: HashMap<StationId, oneshot::Sender<()>>,
    /// The decks whose answers wait for a station's confirmation. Dropping one's entry ends its wait.
    pub answering: Vec<(CardId, oneshot::Sender<()>)>,
    /// The last sign of life from any deck.
    deck_seen_at: Millis,
}

impl Live {
    pub fn new(access: Access, hub: Hub) -> Self {
        Self {
            access,
            hub,
            hooks: HashMap::new(),
            streams: BTreeMap::new(),
            mailboxes: Mailboxes::default(),
            sockets: Sockets::default(),
            waiting: HashMap::new(),
            answering: Vec::new(),
            deck_seen_at: 0,
        }
    }

    pub fn resume(&mut self, now: Millis, sockets: Sockets, kept: &Attachment) {
        self.hub.restore(now, &kept.snapshot, &sockets.decks().collect::<Vec<_>>());
        self.sockets = sockets;
    }

    /// Connects a deck whose events are written as SSE.
    pub fn connect_stream(&mut self, now: Millis, deck: Option<DeckId>, last_event: Option<&str>) -> Outlet {
        let connection = self.hub.with(now, |workspace| workspace.connect(now, deck, last_event));
        let outlet = Outlet::default();
        self.streams.insert(connection, outlet.clone());
        outlet
    }

    /// The last sign of life from any deck.
    pub fn deck_seen_at(&self, now: Millis) -> Millis {
        if self.sockets.decks().next().is_some() { now } else { self.deck_seen_at }
    }

    pub fn disconnect(&mut self, now: Millis, peer: &Peer) {
        self.close(peer);
        match peer {
            Peer::Deck(connection) => self.hub.with(now, |workspace| workspace.disconnect(now, *connection)),
            Peer::Station(station) => self.hub.with(now, |workspace| workspace.unlink(now, station)),
        }
    }

    /// Ends every hold, stream and link, as the keys are no more.
    pub fn revoke(&mut self, now: Millis) {
        self.hub.revoke(now);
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
        self.hub.with(now, |workspace| workspace.pause(now, true));
        self.flush(now);
    }

    pub fn drop_the_dead(&mut self, now: Millis, state: &State) {
        self.mailboxes.end_unfetched(now);
        let uses = self.sockets.uses(state);
        for deck in uses.iter().filter(|socket| matches!(socket.peer, Peer::Deck(_))) {
            self.deck_seen_at = self.deck_seen_at.max(deck.seen_at);
        }
        if !self.streams.is_empty() {
            self.deck_seen_at = now;
        }
        let mut dead = sockets::to_close(now, &uses);
        let closed_streams = self.streams.iter().filter(|(_, outlet)| !outlet.is_open());
        dead.extend(closed_streams.map(|(connection, _)| Peer::Deck(*connection)));
        for peer in dead {
            self.disconnect(now, &peer);
        }
    }

    /// Carries out the workspace's outputs.
    pub fn flush(&mut self, now: Millis) {
        for output in self.hub.outputs() {
            match output {
                Output::Send { to, id, message } => {
                    let mut event = None;
                    let mut frame = None;
                    for connection in to {
                        if let Some(outlet) = self.streams.get(&connection) {
                            outlet.write(event.get_or_insert_with(|| frames::event(&message, id.as_deref())));
                        } else {
                            let frame = frame.get_or_insert_with(|| frames::frame(&message, id.as_deref()));
                            self.sockets.send(&Peer::Deck(connection), frame);
                        }
                    }
                }
                Output::Close(connection) => self.close(&Peer::Deck(connection)),
            }
        }
        for (card, reply) in self.hub.replies() {
            if let Some(hook) = self.hooks.remove(&card) {
                hook.write(&reply);
                hook.end();
            }
        }
        self.answering.retain(|(card, deck)| self.hub.workspace().holds(card) && !deck.is_canceled());
        for (station, receipt) in self.hub.news(now) {
            self.waiting.remove(&station);
            self.sockets.send(&Peer::Station(station), Opaque::new(&receipt).as_str());
        }
        // The runtime gives no warning before it wipes memory, so the sockets always hold what is current.
        if !self.sockets.is_empty() {
            let snapshot = self.hub.snapshot(now);
            self.sockets.keep(&Attachment { access: self.access.clone(), snapshot });
        }
    }

    fn close(&mut self, peer: &Peer) {
        if let Peer::Deck(connection) = peer
            && let Some(outlet) = self.streams.remove(connection)
        {
            outlet.end();
        }
        self.sockets.close(peer);
    }
}
