//! Handles what a running station hears from its link.

use slopdeck_client::uptime;
use slopdeck_core::{
    station::{Failure, Station},
    wire::Receipt,
};
use tracing::info;

use super::Server;
use crate::{drawings::Occasion, link::Event};

impl Server {
    pub fn hear_link(&mut self, number: u64, event: Event) {
        if !self.links.is_current(number) {
            return;
        }
        match event {
            Event::Opened(state) => {
                info!("link open {state:?}");
                self.links.note_opened(state);
                self.input(Station::linked);
            }
            Event::Receipt(receipt) => self.take_receipt(&receipt),
            Event::Failed(error) => {
                let failure = self.links.note_failure(&error, self.setup.workspace());
                info!("link failed {failure:?}");
                self.input(|station, now| station.unlinked(now, failure));
            }
            Event::Spent => self.input(|station, now| station.unlinked(now, Failure::Broken)),
        }
    }

    fn take_receipt(&mut self, receipt: &Receipt) {
        info!("receipt {:?} cards {} orders {}", receipt.version, receipt.cards.len(), receipt.orders.len());
        if self.station.is_linked() {
            self.links.note_working();
        }
        // A dialog that the terminal has just answered takes no answer from a deck.
        if !receipt.cards.is_empty() {
            self.watches.look(uptime(), &mut self.station);
            self.redraw_cards(Occasion::Answers(&self.station.allowed_in(receipt)));
        }
        self.input(|station, now| station.receive(now, receipt));
        if self.station.is_linked() {
            self.links.note_confirmed();
        }
    }
}
