//! Working through the held cards: which one is in front, and what a person has done on the others.

use slopdeck_core::{
    Millis,
    limits::CARDS,
    policy::{self, Extension},
    wire::{CardId, Leaving},
};

use super::{departure::Departure, view::Card};

/// A deck's place in the queue. `Draft` is whatever a person has read, ticked and typed on one card.
#[derive(Debug)]
pub struct Queue<Draft> {
    /// The card that a person is looking at. It is kept while no card is listed, as when the deck is offline.
    front: Option<CardId>,
    /// The card that a person last touched, and then those that have come to the front by themselves. After a restart
    /// of the gateway the cards return one by one, and the earliest of these then takes its place back.
    precedence: Vec<CardId>,
    /// The card in front, if it is settled and only the view without it is still to come.
    settled: Option<CardId>,
    extension: Extension,
    /// When a person last turned to the card in front, or touched it.
    touched_at: Option<Millis>,
    /// The drafts of cards that are not in front.
    shelved: Vec<(Card, Draft)>,
}

impl<Draft> Default for Queue<Draft> {
    fn default() -> Self {
        Self {
            front: None,
            precedence: Vec::new(),
            settled: None,
            extension: Extension::default(),
            touched_at: None,
            shelved: Vec::new(),
        }
    }
}

impl<Draft> Queue<Draft> {
    /// The card to show: the one in front for as long as it is listed, and then the oldest. One that has folded gives way to one that has
    /// not. Also forgets the drafts of cards that have expired by `now`.
    pub fn follow<'a>(&mut self, cards: &[&'a Card], now: Millis) -> Option<&'a Card> {
        self.shelved.retain_mut(|(shelved, _)| {
            let listed = cards.iter().find(|card| card.id == shelved.id);
            shelved.expires_at = listed.map_or(shelved.expires_at, |card| card.expires_at);
            listed.is_some() || shelved.expires_at > now
        });
        let in_front = self.position(cards).and_then(|at| cards.get(at));
        let is_left_alone =
            |card: &Card| card.is_folded(now) && self.touched_at.is_none_or(|at| now >= at + policy::FOLD);
        let first_open = cards.iter().find(|card| !card.is_folded(now));
        let mut earlier = self.precedence.iter().filter_map(|id| cards.iter().find(|card| card.id == *id));
        let card = *earlier.find(|card| !is_left_alone(card)).or(first_open).or(in_front).or(cards.first())?;
        self.turn_to(card);
        Some(card)
    }

    /// Puts the following card in front, or the oldest after the newest. This decides nothing.
    pub fn advance(&mut self, cards: &[&Card], now: Millis) {
        if let Some(card) = self.position(cards).and_then(|at| cards.iter().cycle().nth(at + 1)) {
            self.turn_to(card);
            self.note_touch(now, card);
        }
    }

    /// The time left to the card behind that expires first, if it is about to.
    pub fn urgent(&self, cards: &[&Card], now: Millis) -> Option<Millis> {
        let behind = cards.iter().filter(|card| Some(&card.id) != self.front.as_ref());
        behind.map(|card| card.expires_at.saturating_sub(now)).min().filter(|left| *left < policy::HURRY)
    }

    /// Keeps the draft of a card that is no longer shown.
    pub fn shelve(&mut self, card: Card, draft: Draft) {
        self.shelved.retain(|(shelved, _)| shelved.id != card.id);
        if self.settled.take().is_none_or(|settled| settled != card.id) {
            self.shelved.push((card, draft));
        }
    }

    /// The draft that was shelved for this very card.
    pub fn unshelve(&mut self, card: &Card) -> Option<Draft> {
        self.shelved.extract_if(.., |(shelved, _)| shelved.is_same(card)).next().map(|(_, draft)| draft)
    }

    /// Drops the draft of a card that has left, unless the card may come back.
    pub fn depart(&mut self, Departure { id, why, .. }: &Departure) {
        if *why != Leaving::Away {
            self.shelved.retain(|(card, _)| card.id != *id);
            self.precedence.retain(|earlier| earlier != id);
            self.settled = self.front.clone().filter(|front| front == id).or(self.settled.take());
        }
    }

    /// Notes that a person is working on the card in front.
    pub fn touch(&mut self, now: Millis, card: &Card) {
        self.note_touch(now, card);
        self.extension.touch(now, card.front_until());
    }

    /// Whether to ask now for more time for the card in front. It says so once for each request.
    pub fn take_extension(&mut self, now: Millis, card: &Card) -> bool {
        self.extension.take_due(now, card.front_until())
    }

    fn position(&self, cards: &[&Card]) -> Option<usize> {
        cards.iter().position(|card| Some(&card.id) == self.front.as_ref())
    }

    fn note_touch(&mut self, now: Millis, card: &Card) {
        self.touched_at = Some(now);
        self.precedence = vec![card.id.clone()];
    }

    fn turn_to(&mut self, card: &Card) {
        if !self.precedence.contains(&card.id) {
            self.precedence.drain(..(self.precedence.len() + 1).saturating_sub(CARDS));
            self.precedence.push(card.id.clone());
        }
        if self.front.as_ref() != Some(&card.id) {
            self.front = Some(card.id.clone());
            self.extension = Extension::default();
            self.touched_at = None;
        }
    }
}
