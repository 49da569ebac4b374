//! How a station's latest cards have ended. It tells the workspace of each in every round, so an outage loses none.

use crate::{
    Millis,
    limits::{CARDS, ENDING_LIFE},
    wire::Ending,
};

/// Oldest first.
#[derive(Default)]
pub struct Endings(Vec<Recent>);

struct Recent {
    ending: Ending,
    at: Millis,
    /// Whether this round has sent it.
    is_sent: bool,
}

impl Endings {
    pub fn add(&mut self, now: Millis, ending: Ending) {
        if self.0.len() >= CARDS {
            self.0.remove(0);
        }
        self.0.push(Recent { ending, at: now, is_sent: false });
    }

    pub fn are_sent(&self) -> bool {
        self.0.iter().all(|recent| recent.is_sent)
    }

    /// Those for the next update. They count as sent from here on.
    pub fn send(&mut self) -> Vec<Ending> {
        let mut unsent = Vec::new();
        for recent in self.0.iter_mut().filter(|recent| !recent.is_sent) {
            recent.is_sent = true;
            unsent.push(recent.ending.clone());
        }
        unsent
    }

    /// Has those that are still of use sent again.
    pub fn mark_unsent(&mut self, now: Millis) {
        self.0.retain(|recent| now < recent.at + ENDING_LIFE);
        self.0.iter_mut().for_each(|recent| recent.is_sent = false);
    }
}
