//! The small station inside the gateway, which serves direct hooks.
//!
//! It tracks their sessions and holds their requests, and hands the workspace the same updates as a station on a
//! workstation does. It has no link that could fail, no status file to read, and no secret to seal with.

mod holds;
mod reply;
mod sessions;

use std::mem;

pub use self::holds::Hold;
use self::{holds::HeldHook, sessions::Sessions};
use crate::{
    Millis,
    hook::Hook,
    packed::Packed,
    tracker::{Asked, Kind},
    wire::{CardId, Update},
};

/// Direct hooks' sessions and held requests.
#[derive(Debug, Default)]
pub(crate) struct DirectStation {
    /// Keeps the ids of cards from recurring after a restart.
    epoch: String,
    cards_made: u64,
    sessions: Sessions,
    holds: Vec<HeldHook>,
    /// What the workspace has yet to be told.
    untold: Update,
    /// The JSON that ends each held request.
    replies: Vec<(CardId, String)>,
}

impl DirectStation {
    pub fn new(epoch: &str) -> Self {
        Self { epoch: epoch.into(), ..Self::default() }
    }

    /// Takes a hook. `has_deck` is whether a card of its could be seen.
    pub fn hear(&mut self, now: Millis, hook: Hook, has_deck: bool) -> Hold {
        let report = &hook.report;
        let mut asked = None;
        match report.kind {
            Kind::Handshake => self.untold.handshakes.push(report.session.clone()),
            Kind::Aside => {}
            _ => asked = self.sessions.hear(now, &hook, &mut self.untold.sessions),
        }
        self.retire_holds();
        let prompt = if let Some(Asked::Open(prompt)) = asked { Some(prompt) } else { None };
        self.hold(now, hook, prompt, has_deck)
    }

    /// Takes what the workspace has yet to be told, if there is anything. The caller gives it a version.
    pub fn take_update(&mut self) -> Option<Update> {
        if self.untold == Update::default() {
            return None;
        }
        let held = self.holds.iter().map(|hold| hold.id.clone()).collect();
        Some(Update { held, ..mem::take(&mut self.untold) })
    }

    /// Takes the reply for one card, if its hold is over.
    pub fn take_reply(&mut self, card: &CardId) -> Option<String> {
        self.replies.extract_if(.., |(other, _)| other == card).next().map(|(_, reply)| reply)
    }

    pub fn take_replies(&mut self) -> Vec<(CardId, String)> {
        mem::take(&mut self.replies)
    }

    /// Ends every held request with no decision, and forgets every session.
    pub fn clear(&mut self) {
        self.abandon_holds();
        self.sessions = Sessions::default();
        self.untold = Update::default();
    }

    /// The trackers that fit in `bytes`, for a sleep. It never sleeps while it holds a request.
    pub fn snapshot(&self, now: Millis, bytes: usize) -> Vec<Packed> {
        self.sessions.pack(now, bytes)
    }

    pub fn restore(&mut self, snapshot: &[Packed]) {
        self.sessions = Sessions::unpack(snapshot);
    }
}
