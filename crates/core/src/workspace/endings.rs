//! How the latest cards have ended, for a deck that was away or that sends its answer again.

use crate::{
    Millis,
    limits::{CARDS, ENDING_LIFE},
    wire::{CardId, Ending},
};

/// Each with the time at which it was first known. Oldest first.
#[derive(Debug, Default)]
pub struct Endings(pub Vec<(Millis, Ending)>);

impl Endings {
    pub fn of(&self, card: &CardId) -> Option<&Ending> {
        self.all().find(|ending| ending.left.id == *card)
    }

    pub fn all(&self) -> impl Iterator<Item = &Ending> {
        self.0.iter().map(|(_, ending)| ending)
    }

    /// Returns whether it is news. A station sends each again after an outage, and its word corrects the workspace's own.
    pub fn note(&mut self, now: Millis, ending: Ending) -> bool {
        if self.of(&ending.left.id).is_some_and(|known| known.left.why == ending.left.why) {
            return false;
        }
        self.0.retain(|(_, other)| other.left.id != ending.left.id);
        if self.0.len() >= CARDS {
            self.0.remove(0);
        }
        self.0.push((now, ending));
        true
    }

    pub fn forget_old(&mut self, now: Millis) {
        self.0.retain(|(at, _)| now < at + ENDING_LIFE);
    }
}
