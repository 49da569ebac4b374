//! Handles what a running station hears from its link.

use std::rc::Rc;

use slopdeck_client::uptime;
use slopdeck_core::{
    station::{Caller, Failure, Station},
    wire::Receipt,
};
use tokio::sync::mpsc;
use tracing::info;

use super::{Server, Shared};
use crate::{
    drawings::{Drawing, Occasion},
    link::Event,
};

/// Takes the link's events in order. Before an Allow counts, its card is checked against the files.
pub async fn hear_link(server: Shared, mut events: mpsc::Receiver<(u64, Event)>) {
    while let Some((number, event)) = events.recv().await {
        if let Event::Receipt(receipt) = &event {
            let allowed = server.borrow().drawings_allowed_in(receipt);
            for (caller, drawing) in allowed {
                drawing.check(&server, caller, Occasion::Answer).await;
            }
        }
        server.borrow_mut().take_event(number, event);
    }
}

impl Server {
    fn drawings_allowed_in(&self, receipt: &Receipt) -> Vec<(Caller, Rc<Drawing>)> {
        let with_drawing = |caller| Some((caller, self.held.get(&caller)?.drawing.clone()?));
        self.station.allowed_in(receipt).into_iter().filter_map(with_drawing).collect()
    }

    fn take_event(&mut self, number: u64, event: Event) {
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
        }
        self.input(|station, now| station.receive(now, receipt));
        if self.station.is_linked() {
            self.links.note_confirmed();
        }
    }
}
