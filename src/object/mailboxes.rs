//! Where the events of a deck that polls wait for it to fetch them.

use std::collections::HashMap;

use slopdeck_core::{
    Millis,
    gateway::pace::PollLife,
    wire::{DeckId, Message},
};

use super::{frames, outlet::Outlet};

#[derive(Default)]
pub struct Mailboxes(HashMap<DeckId, Mailbox>);

struct Mailbox {
    outlet: Outlet,
    life: PollLife,
}

impl Mailboxes {
    pub fn open(&mut self, now: Millis, deck: DeckId, outlet: Outlet, lifetime: Millis) {
        self.0.insert(deck, Mailbox { outlet, life: PollLife::new(now, lifetime) });
    }

    /// Notes a deck's request, and gives its outlet unless its connection has ended.
    pub fn resume(&mut self, now: Millis, deck: &DeckId) -> Option<Outlet> {
        let mailbox = self.0.get_mut(deck).filter(|mailbox| !mailbox.outlet.is_spent())?;
        if mailbox.life.ask(now) {
            mailbox.outlet.write(&frames::event(&Message::Renew {}, None));
        }
        Some(mailbox.outlet.clone())
    }

    /// Ends the connections of the decks that have stopped asking.
    pub fn end_unfetched(&mut self, now: Millis) {
        for (_, mailbox) in self.0.extract_if(|_, mailbox| mailbox.life.is_over(now)) {
            mailbox.outlet.end();
        }
    }
}
