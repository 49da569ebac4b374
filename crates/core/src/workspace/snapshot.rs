//! What a workspace keeps while it sleeps: its sessions and decks, small enough for a socket's attachment.
//!
//! A snapshot lives in memory only and dies with its socket at every deploy, so its format needs no version.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{
    Link, Workspace,
    decks::Roll,
    session::{Mark, Session, Turn},
};
use crate::{
    Millis,
    limits::SNAPSHOT_BYTES,
    wire::{Opaque, Phase, SessionId},
};

/// Arrays and digits, as field names and `false` would double the size.
type PackedTurn = (Option<Mark>, Millis, u8, u8, Millis);
type Packed =
    (SessionId, Option<PackedTurn>, Option<Mark>, Vec<Mark>, Millis, Option<u64>, u8, Option<Opaque>, Option<Opaque>);

#[derive(Serialize, Deserialize)]
struct Snapshot(Roll, Vec<Packed>);

const ENDS: [Option<Phase>; 4] = [None, Some(Phase::Done), Some(Phase::Interrupted), Some(Phase::Failed)];

impl Workspace {
    /// At most [`SNAPSHOT_BYTES`] of JSON. If not all content fits, that of the sessions likeliest to be shown does.
    pub fn snapshot(&self, now: Millis) -> Opaque {
        let sessions = &self.sessions.0;
        let mut snapshot = Snapshot(self.decks.roll.clone(), sessions.iter().map(pack).collect());
        let mut room = SNAPSHOT_BYTES.saturating_sub(Opaque::new(&snapshot).as_str().len());
        let mut fit = |part: Option<&Opaque>| {
            room = room.checked_sub(part?.as_str().len())?;
            part.cloned()
        };
        let mut by_worth: Vec<_> = sessions.iter().zip(&mut snapshot.1).rev().collect();
        if let Some(earlier) = by_worth.get_mut(1..) {
            earlier.sort_by_key(|(session, _)| Reverse(session.worth(now)));
        }
        for (session, (.., content, gauge)) in by_worth {
            (*content, *gauge) = (fit(session.content.as_ref()), fit(session.gauge.as_ref()));
        }
        Opaque::new(&snapshot)
    }

    /// Takes back a snapshot's sessions, and those of its decks that are among `connected`.
    pub fn restore(&mut self, now: Millis, snapshot: &Opaque, connected: &[Link]) {
        let Ok(Snapshot(roll, sessions)) = snapshot.parse() else { return };
        self.decks.roll = roll;
        self.sessions.0 = sessions.into_iter().map(unpack).collect();
        for link in self.decks.links().into_iter().filter(|link| !connected.contains(link)) {
            self.decks.remove(now, link);
        }
    }
}

fn pack(session: &Session) -> Packed {
    let turn = session.turn.as_ref().map(|turn| {
        let (phase, ended_at) = turn.end.unzip();
        let end = (0..).zip(ENDS).find(|(_, end)| *end == phase).map_or(0, |(index, _)| index);
        let flags = u8::from(turn.start_known) | u8::from(turn.background) << 1;
        (turn.mark, turn.since, flags, end, ended_at.unwrap_or(0))
    });
    let Session { id, previous_turn, waits, heard_at, stamp, kept_alive, .. } = session;
    (id.clone(), turn, *previous_turn, waits.clone(), *heard_at, *stamp, (*kept_alive).into(), None, None)
}

fn unpack((id, turn, previous_turn, waits, heard_at, stamp, kept_alive, content, gauge): Packed) -> Session {
    let turn = turn.map(|(mark, since, flags, end, ended_at)| {
        let end = ENDS.get(usize::from(end)).copied().flatten().map(|phase| (phase, ended_at));
        Turn { mark, since, start_known: flags & 1 != 0, background: flags & 2 != 0, end }
    });
    let kept_alive = kept_alive != 0;
    Session { turn, previous_turn, waits, heard_at, stamp, kept_alive, content, gauge, ..Session::new(id) }
}
