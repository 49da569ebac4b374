//! The answers that the keys have given, and what the keys say of a card that has left.

use slopdeck_core::{
    Millis,
    wire::{Answer, CardId, Decided},
};
use slopdeck_remote::deck::{Card, Departure, Undelivered};

use super::{Effect, Failure, NOTICE, Pad};

/// How long Deny says that an answer failed. The person may have looked away since they pressed.
const FAILURE_NOTICE: Millis = 60_000;

/// What Deny says of a card that has left.
pub struct Parting {
    pub session: String,
    pub words: &'static str,
    pub until: Millis,
}

fn words(departure: &Departure) -> &'static str {
    match departure.decided {
        Some(Decided::Allowed) => "allowed on another deck: it ran",
        Some(Decided::Approved) => "approved on another deck",
        Some(Decided::Denied) => "denied on another deck",
        None => departure.reason(),
    }
}

impl Pad {
    /// The cards that this keypad can answer, oldest first.
    pub(super) fn cards(&self) -> Vec<&Card> {
        self.workspace.cards(self.now, &self.outbox)
    }

    /// Takes a card off the keys, as its answer is being sent.
    pub(super) fn note_answer(&mut self, card: &Card, answer: &Answer) {
        let session = self.workspace.name(&card.session, card.project());
        self.outbox.add(self.now, &card.id, session, answer);
        self.parting = None;
        self.follow_cards();
    }

    pub(super) fn note_departure(&mut self, departure: &Departure) {
        self.queue.depart(departure);
        if !self.outbox.has(&departure.id) {
            let session = self.workspace.name(&departure.session, &departure.project);
            self.parting = Some(Parting { session, words: words(departure), until: self.now + NOTICE });
        }
    }

    pub(super) fn finish_answer(&mut self, key: String, card: &CardId, outcome: &Result<(), Undelivered>) {
        let session = self.outbox.session_of(card).unwrap_or_default().to_owned();
        self.outbox.finish(card, outcome);
        // The message is logged, so it names no session and quotes nothing that the gateway said of the card.
        let (words, failure) = match outcome {
            Ok(()) => return,
            Err(Undelivered::Lost(departure)) => {
                (words(departure), Failure::new("TOO LATE", departure.sentence("The card")))
            }
            Err(Undelivered::Unconfirmed) => {
                ("answer not confirmed", Failure::new("NOT SENT", "The workstation never confirmed the answer."))
            }
            Err(Undelivered::Refused(_)) => {
                ("answer refused", Failure::new("REFUSED", "The gateway refused the answer."))
            }
        };
        let span = if self.review.is_some() { NOTICE } else { FAILURE_NOTICE };
        self.parting = Some(Parting { session, words, until: self.now + span });
        self.effects.push((key, Effect::Alert(failure)));
    }
}
