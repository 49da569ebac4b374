//! The queue of cards: how one joins it, and each way in which it leaves.

use super::{LATE, Timing, Workspace};
use crate::{
    Millis,
    limits::{CARDS, LONGEST_HOLD},
    mark::Mark,
    wire::{
        Card, CardId, CardRef, CardState, Ending, Leaving, Left, Message, NotTaken, Opaque, SessionId, StationId,
        Terms, Verdict,
    },
};

/// Where one answer to one card stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Delivery {
    /// The workspace has it, and the card's station has yet to confirm it.
    OnItsWay,
    /// The station has given it to the card's hook.
    Done(Left),
    /// Another answer is on its way.
    Overtaken,
    /// The card has ended in some other way.
    Lost(Left),
    /// The workspace knows no such card. Its station may offer it again.
    Unknown,
}

impl From<Delivery> for NotTaken {
    fn from(delivery: Delivery) -> Self {
        let (error, left, yours) = match delivery {
            Delivery::Done(left) => ("this answer has settled the card already", Some(left), true),
            Delivery::Lost(left) => {
                ("no such card: it has been answered, sent to the terminal or withdrawn", Some(left), false)
            }
            Delivery::OnItsWay | Delivery::Overtaken => ("this card has an answer on its way already", None, false),
            Delivery::Unknown => ("no such card: it has ended, or its workstation is out of touch", None, false),
        };
        Self { error: error.into(), left, yours }
    }
}

#[derive(Debug)]
pub struct QueuedCard {
    pub id: CardId,
    pub station: StationId,
    session: SessionId,
    content: Opaque,
    terms: Terms,
    raised_at: Millis,
    pub expires_at: Millis,
    /// The answer that is on its way to the station.
    answer: Option<Opaque>,
}

impl QueuedCard {
    pub fn brief(&self) -> CardRef {
        CardRef {
            id: self.id.clone(),
            session: self.session.clone(),
            expires_at: self.expires_at,
            answered: self.is_answered(),
        }
    }

    pub fn full(&self, alert: bool) -> Card {
        Card { id: self.id.clone(), content: self.content.clone(), alert }
    }

    pub fn is_answered(&self) -> bool {
        self.answer.is_some()
    }

    pub fn verdict(&self) -> Verdict {
        self.answer.clone().map_or(Verdict::Up(self.expires_at), Verdict::Answered)
    }

    fn left(&self, why: Leaving) -> Left {
        Left { id: self.id.clone(), session: self.session.clone(), why, settlement: None }
    }
}

impl Timing {
    /// When a card expires if its time-out starts now.
    fn expiry(self, now: Millis, terms: Terms, raised_at: Millis) -> Millis {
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
    /// Takes a deck's answer for the card's station, unless the card has one already. It may be sent any number of times.
    pub fn answer(&mut self, now: Millis, id: &CardId, answer: &Opaque) -> Delivery {
        self.step(now, |this| {
            if let Some(card) = this.cards.iter_mut().find(|card| card.id == *id && !card.is_answered()) {
                card.answer = Some(answer.clone());
                this.stations.tell(&card.station);
            }
        });
        self.delivery(id, answer)
    }

    /// Where an answer that was given to [`Self::answer`] stands.
    pub fn delivery(&self, id: &CardId, answer: &Opaque) -> Delivery {
        if let Some(card) = self.cards.iter().find(|card| card.id == *id) {
            return match &card.answer {
                Some(taken) if taken == answer => Delivery::OnItsWay,
                Some(_) => Delivery::Overtaken,
                None => Delivery::Unknown,
            };
        }
        match self.endings.of(id) {
            Some(ending) if ending.answer == Some(Mark::of(answer.as_str())) => Delivery::Done(ending.left.clone()),
            Some(ending) => Delivery::Lost(ending.left.clone()),
            None => Delivery::Unknown,
        }
    }

    /// Whether a card is in the queue.
    pub fn holds(&self, id: &CardId) -> bool {
        self.cards.iter().any(|card| card.id == *id)
    }

    /// Starts a card's time-out again, as a person is at work on it. Returns whether the card is in the queue.
    pub fn extend(&mut self, now: Millis, id: &CardId) -> bool {
        self.step(now, |this| {
            let Some(card) = this.cards.iter_mut().find(|card| card.id == *id) else { return false };
            card.expires_at = this.timing.expiry(now, card.terms, card.raised_at).max(card.expires_at);
            this.stations.tell(&card.station);
            true
        })
    }

    /// Puts a station's card in the queue, or gives the station the reason why not.
    pub(super) fn take_offer(&mut self, now: Millis, station: &StationId, offer: &CardState) {
        if self.holds(&offer.id) || self.stations.has_verdict(station, &offer.id) {
            return;
        }
        let raised_at = offer.raised_at.min(now);
        let expires_at = offer.expires_at.unwrap_or_else(|| self.timing.expiry(now, offer.terms, raised_at));
        let expires_at = expires_at.min(raised_at + LONGEST_HOLD);
        let verdict = match self.endings.of(&offer.id) {
            Some(ending) => Verdict::Released(ending.left.why),
            None if expires_at <= now => Verdict::Released(Leaving::Expired),
            None if self.paused => Verdict::Refused(Leaving::Paused),
            None if self.cards.len() >= CARDS || self.is_deserted(now) => Verdict::Refused(Leaving::NoDeck),
            None => {
                let card = QueuedCard {
                    id: offer.id.clone(),
                    station: station.clone(),
                    session: offer.session.clone(),
                    content: offer.content.clone(),
                    terms: offer.terms,
                    raised_at,
                    expires_at,
                    answer: None,
                };
                self.broadcast(Message::Card(card.full(offer.news && now <= raised_at + LATE)));
                self.cards.insert(self.cards.partition_point(|other| other.raised_at <= raised_at), card);
                return;
            }
        };
        self.stations.settle(station, &offer.id, verdict);
    }

    /// Takes a station's word on how its card has ended.
    pub(super) fn take_ending(&mut self, now: Millis, station: &StationId, ending: &Ending) {
        if self.cards.iter().any(|card| card.id == ending.left.id && card.station != *station) {
            return;
        }
        self.cards.retain(|card| card.id != ending.left.id);
        self.end(now, ending.clone());
    }

    /// Ends cards with no decision. One whose answer is on its way stays, since its station may have that answer already.
    pub(super) fn release(&mut self, now: Millis, why: Leaving, is_due: impl Fn(&QueuedCard) -> bool) {
        let released: Vec<_> = self.cards.extract_if(.., |card| !card.is_answered() && is_due(card)).collect();
        for card in released {
            self.stations.settle(&card.station, &card.id, Verdict::Released(why));
            self.end(now, Ending { left: card.left(why), answer: None });
        }
    }

    /// Takes cards out of the queue without knowing how they end. Their station may offer them again, or say how.
    pub(super) fn lose_sight_of(&mut self, why: Leaving, is_lost: impl Fn(&QueuedCard) -> bool) {
        let lost: Vec<_> = self.cards.extract_if(.., |card| is_lost(card)).collect();
        for card in lost {
            self.broadcast(Message::Left(card.left(why)));
        }
    }

    fn end(&mut self, now: Millis, ending: Ending) {
        let left = ending.left.clone();
        if self.endings.note(now, ending) {
            self.broadcast(Message::Left(left));
        }
    }
}
