//! What a workspace's object stores, and when its alarm rings: the pause switch, the lease and the sweep.

use std::mem;

use serde::{Deserialize, Serialize};

use crate::{Millis, tenancy::Lease, wire::WorkspaceId};

/// How soon an alarm whose work failed rings again, at the latest.
const RETRY: Millis = 60_000;

/// All that an object stores.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Housekeeping {
    paused: bool,
    /// Set for an openly minted workspace.
    lease: Option<Lease>,
}

/// Something for the object to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chore {
    /// Store this.
    Store(Housekeeping),
    /// Set the alarm for this time.
    SetAlarm(Millis),
    /// Delete this workspace, whose lease has ended.
    Sweep(WorkspaceId),
}

/// Decides what an object stores, and when. `term` is always the length of a lease.
#[derive(Debug)]
pub struct Upkeep {
    stored: Housekeeping,
    /// When the alarm is set for, if it was set since the object woke.
    alarm: Option<Millis>,
    chores: Vec<Chore>,
}

impl Upkeep {
    /// For an object that has just read its storage.
    pub fn new(stored: Housekeeping) -> Self {
        Self { stored, alarm: None, chores: Vec::new() }
    }

    /// When to ring again after an alarm's work has failed. The runtime also retries, but it gives up sooner than D1 or
    /// a bad setting may be mended.
    pub fn retry_at(now: Millis, term: Option<Millis>) -> Millis {
        now + term.unwrap_or(RETRY).min(RETRY)
    }

    /// Takes what the inputs so far require, in order.
    pub fn chores(&mut self) -> Vec<Chore> {
        mem::take(&mut self.chores)
    }

    /// Whether the workspace is paused.
    pub fn is_paused(&self) -> bool {
        self.stored.paused
    }

    /// Keeps the pause switch.
    pub fn pause(&mut self, paused: bool) {
        if self.stored.paused != paused {
            self.stored.paused = paused;
            self.store();
        }
    }

    /// Starts the lease of a workspace that was minted openly. The alarm is set first, so that no lease lacks one.
    pub fn begin_lease(&mut self, now: Millis, workspace: WorkspaceId, term: Millis) {
        let lease = Lease { workspace, touched_at: now };
        self.ring_by(lease.ends_at(term));
        self.stored.lease = Some(lease);
        self.store();
    }

    /// Notes a use. The alarm stays where it is, and moves on when it finds the lease renewed.
    pub fn touch(&mut self, at: Millis, term: Millis) {
        let Some(lease) = &mut self.stored.lease else { return };
        if lease.touch(at, term) {
            self.store();
        }
    }

    /// Sees that the alarm rings no later than `time`. An early ring is harmless: it sets the next one.
    pub fn ring_by(&mut self, time: Millis) {
        if self.alarm.is_none_or(|set| set > time) {
            self.alarm = Some(time);
            self.chores.push(Chore::SetAlarm(time));
        }
    }

    /// Takes the alarm's ring, with the next deadline of a held card and the last sign of life from a deck.
    pub fn ring(&mut self, now: Millis, term: Millis, deadline: Option<Millis>, deck_seen_at: Millis) {
        self.alarm = None;
        if let Some(deadline) = deadline {
            self.ring_by(deadline);
        }
        // Pings never wake the object, so this is where a docked deck renews the lease.
        self.touch(deck_seen_at, term);
        let Some(lease) = &self.stored.lease else { return };
        let ends_at = lease.ends_at(term);
        if now < ends_at {
            self.ring_by(ends_at);
        } else {
            self.chores.push(Chore::Sweep(lease.workspace.clone()));
        }
    }

    fn store(&mut self) {
        self.chores.push(Chore::Store(self.stored.clone()));
    }
}
