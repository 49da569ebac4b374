//! What a workspace keeps while it sleeps: its sessions, stations, decks and latest endings, small enough for a socket's
//! attachment. Of its cards, which all are lasting ones then, it keeps everything but the content.
//!
//! A snapshot is only ever in memory, and every deploy closes the sockets that hold it. So its format needs no version.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{ConnectionId, Workspace, decks::Connections, session::KnownSession};
use crate::{
    Millis,
    packed::Packed,
    wire::{Ending, Opaque, SessionId},
};

/// A deck that is away for a short while misses few endings, and each takes the room of a session.
const ENDINGS_KEPT: usize = 8;

/// A session's id, its station's account, its content and its gauge. Names for the fields would take too much room.
#[derive(Serialize, Deserialize)]
struct SleepingSession(SessionId, Packed, Option<Opaque>, Option<Opaque>);

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    decks: Connections,
    stations: Packed,
    cards: Packed,
    endings: Vec<(Millis, Ending)>,
    sessions: Vec<SleepingSession>,
    /// Whether every session is there, with all of its content.
    whole: bool,
}

/// The bytes that are left in a snapshot.
struct Room {
    left: usize,
    has_run_out: bool,
}

impl Room {
    /// Takes the room that a part needs, with its comma, if there is that much.
    fn takes(&mut self, part: &impl Serialize) -> bool {
        let left = self.left.checked_sub(Opaque::new(part).as_str().len() + 1);
        self.left = left.unwrap_or(self.left);
        self.has_run_out |= left.is_none();
        left.is_some()
    }
}

impl Workspace {
    /// At most `bytes` of JSON. If not everything fits, the sessions likeliest to be shown come first.
    pub(crate) fn snapshot(&self, now: Millis, bytes: usize) -> Snapshot {
        let older_endings = self.endings.0.len().saturating_sub(ENDINGS_KEPT);
        let mut snapshot = Snapshot {
            decks: self.decks.connections.clone(),
            stations: Packed::new(&self.stations),
            cards: Packed::new(&self.cards.iter().filter(|card| card.can_sleep()).collect::<Vec<_>>()),
            endings: self.endings.0.iter().skip(older_endings).cloned().collect(),
            sessions: Vec::new(),
            whole: false,
        };
        let mut room = Room { left: bytes.saturating_sub(Opaque::new(&snapshot).as_str().len()), has_run_out: false };

        let (active, _) = self.sessions.active_and_next(now);
        let is_active = |session: &KnownSession| active.as_ref().is_some_and(|active| active.session == session.id);
        let mut by_worth: Vec<_> = self.sessions.0.iter().enumerate().rev().collect();
        by_worth.sort_by_key(|(_, session)| Reverse(session.worth(now)));
        let (shown, others): (Vec<_>, Vec<_>) = by_worth.into_iter().partition(|(_, session)| is_active(session));

        // The session that is shown is kept whole. Of the others, all accounts come before any content.
        let mut kept = pack(&shown, &mut room);
        kept.extend(pack(&others, &mut room));
        kept.sort_by_key(|(place, _)| *place);
        snapshot.sessions = kept.into_iter().map(|(_, session)| session).collect();
        snapshot.whole = !room.has_run_out;
        snapshot
    }

    /// Takes back a snapshot, and those of its decks that are among `connected`.
    pub(crate) fn restore(&mut self, now: Millis, snapshot: Snapshot, connected: &[ConnectionId]) {
        self.decks.connections = snapshot.decks;
        self.stations = snapshot.stations.unpack().unwrap_or_default();
        self.cards = snapshot.cards.unpack().unwrap_or_default();
        self.endings.0 = snapshot.endings;
        for SleepingSession(id, account, content, gauge) in snapshot.sessions {
            self.sessions.0.push(KnownSession { id, account: account.unpack().flatten(), content, gauge });
        }
        if !snapshot.whole {
            self.stations.admit_forgetting();
        }
        for connection in self.decks.connected().into_iter().filter(|connection| !connected.contains(connection)) {
            self.decks.remove(now, connection);
        }
    }
}

/// As much of these sessions as there is room for, each with its place in the workspace's order.
fn pack(sessions: &[(usize, &KnownSession)], room: &mut Room) -> Vec<(usize, SleepingSession)> {
    let mut bare = Vec::new();
    for (place, session) in sessions {
        let sleeping = SleepingSession(session.id.clone(), Packed::new(&session.account), None, None);
        if room.takes(&sleeping) {
            bare.push((*place, *session, sleeping));
        }
    }
    let mut packed = Vec::new();
    for (place, session, SleepingSession(id, account, ..)) in bare {
        let content = session.content.clone().filter(|content| room.takes(content));
        let gauge = session.gauge.clone().filter(|gauge| room.takes(gauge));
        packed.push((place, SleepingSession(id, account, content, gauge)));
    }
    packed
}
