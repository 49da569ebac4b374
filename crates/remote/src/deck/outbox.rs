//! The answers that a deck has given. Each is on its way until its card's station has confirmed it.

use slopdeck_core::{
    Millis,
    limits::CARDS,
    policy::delivery,
    wire::{Answer, CardId},
};

use super::departure::Departure;
use crate::gateway::Error;

/// Most answers are confirmed sooner, and a word about those would only flicker.
const BRIEF: Millis = 300;

/// Why an answer did not reach its hook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undelivered {
    /// The card ended in another way.
    Lost(Departure),
    /// The card's time ran out with no word from its station.
    Unconfirmed,
    /// The gateway will never take this answer. The card may take another.
    Refused(Error),
}

/// A deck's answers, oldest first.
#[derive(Debug, Default)]
pub struct Outbox(Vec<Sent>);

/// One answer.
#[derive(Debug)]
pub struct Sent {
    card: CardId,
    /// The name of the card's session.
    pub session: String,
    /// What a person calls the answer.
    what: &'static str,
    at: Millis,
    stage: Stage,
}

#[derive(Debug, PartialEq, Eq)]
enum Stage {
    OnItsWay,
    /// Its card has ended, which the deck's view may not show yet.
    Over,
}

impl Outbox {
    /// Notes an answer that is being sent.
    pub fn add(&mut self, now: Millis, card: &CardId, session: String, answer: &Answer) {
        let oldest_over = self.0.iter().position(|sent| sent.stage == Stage::Over);
        if self.0.len() >= CARDS
            && let Some(index) = oldest_over
        {
            self.0.remove(index);
        }
        self.0.push(Sent {
            card: card.clone(),
            session,
            what: delivery::name(answer),
            at: now,
            stage: Stage::OnItsWay,
        });
    }

    /// Whether this deck has answered a card. Such a card is not shown again, and its answer tells of its end.
    pub fn has(&self, card: &CardId) -> bool {
        self.session_of(card).is_some()
    }

    /// The name of the session whose card this deck has answered.
    pub fn session_of(&self, card: &CardId) -> Option<&str> {
        self.0.iter().find(|sent| sent.card == *card).map(|sent| sent.session.as_str())
    }

    /// The oldest answer that has been on its way for long enough to say so.
    pub fn waiting(&self, now: Millis) -> Option<&Sent> {
        self.0.iter().find(|sent| sent.stage == Stage::OnItsWay && now >= sent.at + BRIEF)
    }

    /// Takes what became of an answer. Gives what to tell the person, unless it was delivered.
    pub fn finish(&mut self, card: &CardId, outcome: &Result<(), Undelivered>) -> Option<String> {
        let sent = self.0.iter_mut().find(|sent| sent.card == *card)?;
        sent.stage = Stage::Over;
        let Sent { session, what, .. } = &*sent;
        let sentence = match outcome.as_ref().err()? {
            Undelivered::Lost(departure) => {
                format!("{} Your {what} {}.", departure.sentence(session), delivery::fate_of_answer(departure.why))
            }
            Undelivered::Unconfirmed => format!("{session}: your {what} was never confirmed. Look in its terminal."),
            Undelivered::Refused(error) => {
                let sentence = format!("{session}: your {what} was not sent, as {error}");
                self.0.retain(|sent| sent.card != *card);
                sentence
            }
        };
        Some(sentence)
    }
}

impl Sent {
    /// Whether it should have arrived by now.
    pub fn is_overdue(&self, now: Millis) -> bool {
        now >= self.at + delivery::OVERDUE
    }

    /// What to say of it while it is on its way.
    pub fn sentence(&self, now: Millis) -> String {
        let Self { session, what, .. } = self;
        if self.is_overdue(now) {
            format!("{session}: your {what} has not arrived yet. Still trying…")
        } else {
            format!("{session}: your {what} is on its way…")
        }
    }
}
