//! What a workspace keeps while it sleeps: its sessions, stations and decks, small enough for a socket's attachment. It
//! never sleeps with a card in the queue.
//!
//! A snapshot is only ever in memory, and every deploy closes the sockets that hold it. So its format needs no version.

use std::cmp::Reverse;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    ConnectionId, Workspace,
    decks::Roll,
    session::{Facts, Session},
    stations::Stations,
};
use crate::{
    Millis,
    limits::SNAPSHOT_BYTES,
    wire::{Opaque, SessionId},
};

/// A session's id, its packed facts, its content and its gauge.
type Packed = (SessionId, String, Option<Opaque>, Option<Opaque>);

#[derive(Serialize, Deserialize)]
struct Snapshot {
    decks: Roll,
    stations: String,
    sessions: Vec<Packed>,
    whole: bool,
}

impl Workspace {
    /// At most [`SNAPSHOT_BYTES`] of JSON. If not everything fits, the sessions likeliest to be shown come first.
    pub fn snapshot(&self, now: Millis) -> Opaque {
        let (decks, stations) = (self.decks.roll.clone(), pack(&self.stations));
        let mut snapshot = Snapshot { decks, stations, sessions: Vec::new(), whole: false };
        let mut room = SNAPSHOT_BYTES.saturating_sub(Opaque::new(&snapshot).as_str().len());
        let mut whole = true;
        let mut fits = |size: usize| {
            let left = room.checked_sub(size);
            (room, whole) = (left.unwrap_or(room), whole && left.is_some());
            left.is_some()
        };

        let mut by_worth: Vec<_> = self.sessions.0.iter().enumerate().rev().collect();
        if let Some(earlier) = by_worth.get_mut(1..) {
            earlier.sort_by_key(|(_, session)| Reverse(session.worth(now)));
        }
        let (shown, _) = self.sessions.shown(now);
        by_worth.sort_by_key(|(_, session)| shown.as_ref().is_none_or(|shown| shown.session != session.id));
        let mut kept: Vec<(usize, Packed)> = Vec::new();
        // The session that is shown is kept whole. Of the others, all facts come before any content.
        for group in by_worth.split_at_checked(1).map(<[_; 2]>::from).into_iter().flatten() {
            let mut bare: Vec<_> =
                group.iter().map(|(place, session)| (*place, session, pack_facts(session))).collect();
            bare.retain(|(.., packed)| fits(Opaque::new(packed).as_str().len() + 1));
            for (place, session, (id, facts, ..)) in bare {
                let mut part = |part: &Option<Opaque>| part.clone().filter(|part| fits(part.as_str().len()));
                kept.push((place, (id, facts, part(&session.content), part(&session.gauge))));
            }
        }
        kept.sort_by_key(|(place, _)| *place);
        (snapshot.sessions, snapshot.whole) = (kept.into_iter().map(|(_, packed)| packed).collect(), whole);
        Opaque::new(&snapshot)
    }

    /// Takes back a snapshot's sessions and stations, and those of its decks that are among `connected`.
    pub fn restore(&mut self, now: Millis, snapshot: &Opaque, connected: &[ConnectionId]) {
        let Ok(Snapshot { decks, stations, sessions, whole }) = snapshot.parse() else { return };
        self.decks.roll = decks;
        self.stations = unpack::<Stations>(&stations).unwrap_or_default();
        let session =
            |(id, facts, content, gauge): Packed| Some(Session { id, facts: unpack(&facts)?, content, gauge });
        self.sessions.0 = sessions.into_iter().filter_map(session).collect();
        if !whole {
            self.stations.admit_forgetting();
        }
        for connection in self.decks.connections().into_iter().filter(|connection| !connected.contains(connection)) {
            self.decks.remove(now, connection);
        }
    }
}

fn pack_facts(session: &Session) -> Packed {
    let mut facts: Facts = session.facts.clone();
    facts.tracker = facts.tracker.slim();
    (session.id.clone(), pack(&facts), None, None)
}

/// As JSON, field names and digits would take four times the room.
fn pack(value: &impl Serialize) -> String {
    STANDARD_NO_PAD.encode(postcard::to_allocvec(value).unwrap_or_default())
}

fn unpack<T: DeserializeOwned>(packed: &str) -> Option<T> {
    postcard::from_bytes(&STANDARD_NO_PAD.decode(packed).ok()?).ok()
}
