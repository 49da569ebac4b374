//! The queue of cards: how one joins it, and each way in which it leaves.

use super::{
    LATE, Workspace,
    queued::{Content, QueuedCard},
};
use crate::{
    Millis,
    limits::CARDS,
    mark::Mark,
    wire::{CardId, CardState, Ending, Leaving, Left, Message, NotTaken, Opaque, StationId, Verdict},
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

impl Workspace {
    /// Takes a deck's answer for the card's station, unless the card has one already. It may be sent any number of times.
    pub fn answer(&mut self, now: Millis, id: &CardId, answer: &Opaque) -> Delivery {
        self.step(now, |this| {
            if let Some(card) = this.cards.iter_mut().find(|card| card.id == *id && !card.is_answered()) {
                card.take_answer(now, answer);
                this.stations.tell(&card.station);
            }
        });
        self.delivery(id, answer)
    }

    /// Where an answer that was given to [`Self::answer`] stands.
    pub fn delivery(&self, id: &CardId, answer: &Opaque) -> Delivery {
        if let Some(card) = self.cards.iter().find(|card| card.id == *id) {
            return match card.answer() {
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
            card.extend(now);
            this.stations.tell(&card.station);
            true
        })
    }

    /// Puts a station's card in the queue, or gives the station the reason why not.
    pub(super) fn take_offer(&mut self, now: Millis, station: &StationId, offer: &CardState, is_direct: bool) {
        let card = QueuedCard::new(now, station, offer, self.timing, is_direct);
        if self.holds(&offer.id) {
            return self.take_content_again(&card);
        }
        if self.stations.has_verdict(station, &offer.id) {
            return;
        }
        let verdict = match (self.endings.of(&offer.id), self.obstacle(now)) {
            (Some(ending), _) => Verdict::Released(ending.left.why),
            (None, _) if card.expires_at() <= now => Verdict::Released(Leaving::Expired),
            (None, Some(why)) => Verdict::Refused(why),
            (None, None) => {
                let alert = offer.news && now <= card.raised_at + LATE;
                self.show(&card, alert);
                let place = self.cards.partition_point(|other| other.raised_at <= card.raised_at);
                return self.cards.insert(place, card);
            }
        };
        self.stations.settle(station, &offer.id, verdict);
    }

    /// Why no card can go up now, if none can.
    pub(super) fn obstacle(&self, now: Millis) -> Option<Leaving> {
        if self.paused {
            Some(Leaving::Paused)
        } else if self.cards.len() >= CARDS || self.is_deserted(now) {
            Some(Leaving::NoDeck)
        } else {
            None
        }
    }

    /// Has the stations send again the cards whose content a sleep has cost, as a new deck needs it.
    pub(super) fn ask_for_forgotten_cards(&mut self) {
        for card in self.cards.iter_mut().filter(|card| card.content == Content::Forgotten) {
            card.content = Content::Wanted;
            self.stations.tell(&card.station);
        }
    }

    fn take_content_again(&mut self, offered: &QueuedCard) {
        let is_it = |card: &&mut QueuedCard| card.id == offered.id && card.station == offered.station;
        if let Some(card) = self.cards.iter_mut().find(is_it)
            && !matches!(card.content, Content::Kept(_))
        {
            card.content = offered.content.clone();
            self.show(offered, false);
        }
    }

    fn show(&mut self, card: &QueuedCard, alert: bool) {
        if let Some(card) = card.full(alert) {
            self.broadcast(Message::Card(card));
        }
    }

    /// Takes every card that has no answer off the decks. A lasting one goes back to its station, to be offered later.
    pub(super) fn empty_queue(&mut self, now: Millis, why: Leaving) {
        let is_put_aside = |card: &QueuedCard| card.terms.lasting && !card.is_answered();
        for card in self.cards.iter().filter(|card| is_put_aside(card)) {
            self.stations.settle(&card.station, &card.id, Verdict::Refused(why));
        }
        self.lose_sight_of(why, is_put_aside);
        self.release(now, why, |_| true);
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
