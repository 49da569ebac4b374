//! The queue of cards: how one joins it, and each way in which it leaves.

use std::fmt;

use super::{LATE, Timing, Workspace, hooks::HeldHook};
use crate::{
    Millis,
    limits::{CARDS, LONGEST_HOLD},
    wire::{
        Answer, Card, CardId, CardRef, Leaving, Left, Message, Opaque, Sealed, SessionId, StationId, Terms, Verdict,
    },
};

/// Why a deck's request did nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejected {
    /// The card is settled already, or never was.
    Gone,
    /// The answer does not fit the card, which is still held.
    Misfit(String),
}

impl fmt::Display for Rejected {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Gone => "no such card: it has been answered, sent to the terminal or withdrawn",
            Self::Misfit(why) => why,
        })
    }
}

#[derive(Debug)]
pub struct Held {
    pub id: CardId,
    pub session: SessionId,
    pub content: Opaque,
    pub terms: Terms,
    pub raised_at: Millis,
    pub expires_at: Millis,
    pub holder: Holder,
}

/// Who waits for a card's answer.
#[derive(Debug)]
pub enum Holder {
    /// A request that the gateway keeps open.
    Hook(HeldHook),
    Station(StationId),
}

impl Held {
    pub fn brief(&self) -> CardRef {
        CardRef { id: self.id.clone(), session: self.session.clone(), expires_at: self.expires_at }
    }

    pub fn full(&self, alert: bool) -> Card {
        Card { id: self.id.clone(), content: self.content.clone(), alert }
    }

    pub fn is_from(&self, station: &StationId) -> bool {
        matches!(&self.holder, Holder::Station(holder) if holder == station)
    }
}

impl Timing {
    /// When a card expires if its time-out starts now.
    pub(super) fn expiry(self, now: Millis, terms: Terms, raised_at: Millis) -> Millis {
        let timeout = match (terms.question, terms.mirrored) {
            (true, false) => self.question_timeout.min(self.blocking_timeout),
            (true, true) => self.question_timeout,
            (false, false) => self.blocking_timeout,
            (false, true) => self.permission_timeout,
        };
        (now + timeout).min(raised_at + LONGEST_HOLD)
    }
}

impl Workspace {
    /// Takes a deck's answer, as the JSON that it sent.
    ///
    /// # Errors
    /// If the card is not held, or the answer does not fit it.
    pub fn answer(&mut self, now: Millis, id: &CardId, answer: &[u8]) -> Result<(), Rejected> {
        self.step(now, |this| {
            let card = this.cards.iter().find(|card| card.id == *id).ok_or(Rejected::Gone)?;
            let asked = serde_json::from_slice(answer).is_ok_and(|answer: Answer| answer == Answer::Ask);
            match &card.holder {
                _ if asked => this.release(now, Leaving::Asked, |card| card.id == *id),
                Holder::Hook(hook) => {
                    let decision = hook.decide(answer)?;
                    for card in this.take(Leaving::Answered, |card| card.id == *id) {
                        this.reply(now, card, Some(decision.clone()));
                    }
                }
                Holder::Station(station) => {
                    this.stations.settle(station, id, Verdict::Answered(sealed(answer)?));
                    this.take(Leaving::Answered, |card| card.id == *id);
                }
            }
            Ok(())
        })
    }

    /// Starts a card's time-out again, as a person is at work on it.
    ///
    /// # Errors
    /// If the card is not held.
    pub fn extend(&mut self, now: Millis, id: &CardId) -> Result<(), Rejected> {
        self.step(now, |this| {
            let card = this.cards.iter_mut().find(|card| card.id == *id).ok_or(Rejected::Gone)?;
            card.expires_at = this.timing.expiry(now, card.terms, card.raised_at).max(card.expires_at);
            if let Holder::Station(station) = &card.holder {
                this.stations.tell(station);
            }
            Ok(())
        })
    }

    /// Whether the queue would take another card, given a deck.
    pub(super) fn has_room(&self) -> bool {
        !self.paused && self.cards.len() < CARDS
    }

    pub(super) fn enqueue(&mut self, now: Millis, card: Held, news: bool) {
        self.broadcast(Message::Card(card.full(news && now <= card.raised_at + LATE)));
        self.cards.insert(self.cards.partition_point(|other| other.raised_at <= card.raised_at), card);
    }

    /// Takes cards out of the queue, and tells the decks why.
    pub(super) fn take(&mut self, why: Leaving, leaves: impl Fn(&Held) -> bool) -> Vec<Held> {
        let cards: Vec<_> = self.cards.extract_if(.., |card| leaves(card)).collect();
        for card in &cards {
            self.broadcast(Message::Left(Left { id: card.id.clone(), why }));
        }
        cards
    }

    /// Sends cards to the terminal.
    pub(super) fn release(&mut self, now: Millis, why: Leaving, due: impl Fn(&Held) -> bool) {
        for card in self.take(why, due) {
            match &card.holder {
                Holder::Hook(_) => self.reply(now, card, None),
                Holder::Station(station) => self.stations.settle(station, &card.id, Verdict::Released),
            }
        }
    }
}

/// The answer to a sealed card.
pub fn sealed(answer: &[u8]) -> Result<Sealed, Rejected> {
    serde_json::from_slice(answer)
        .map_err(|_| Rejected::Misfit("this card is sealed, so it takes only a sealed answer or \"ask\"".into()))
}
