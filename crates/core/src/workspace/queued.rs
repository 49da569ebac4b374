//! One card in a workspace's queue, and its clock.

use serde::{Deserialize, Serialize};

use crate::{
    Millis,
    limits::{LONGEST_HOLD, LONGEST_PROMPT},
    policy::FOLD,
    wire::{Card, CardId, CardRef, CardState, Lasting, Leaving, Left, Opaque, SessionId, StationId, Terms, Verdict},
};

/// Thresholds and time-outs. A time-out that is `None` was not set by the operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// A shorter turn finishes silently.
    pub alert_threshold: Millis,
    /// For a card that the terminal mirrors.
    pub permission_timeout: Option<Millis>,
    /// For a card that it does not.
    pub blocking_timeout: Millis,
    /// For a question.
    pub question_timeout: Option<Millis>,
    /// How much each linked station lengthens the pause between every station's routine updates, so that together
    /// they leave room for cards within a rate limit.
    pub routine_gap: Millis,
}

const QUESTION_TIMEOUT: Millis = 60_000;

impl Timing {
    /// A card's time-out. `None` if it stays for as long as its agent asks.
    fn timeout(self, terms: Terms) -> Option<Millis> {
        let (set, default) = if terms.question {
            (self.question_timeout, QUESTION_TIMEOUT)
        } else {
            (self.permission_timeout, LONGEST_HOLD)
        };
        if terms.lasting {
            set
        } else if terms.mirrored {
            Some(set.unwrap_or(default))
        } else if terms.question {
            Some(set.unwrap_or(default).min(self.blocking_timeout))
        } else {
            Some(self.blocking_timeout)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Clock {
    /// Its time-out, of this length, runs wherever it is in the queue.
    Running(Millis),
    /// Its time-out, of this length, runs only once it is in front.
    InFront(Millis),
    /// It has no time-out. It is in front for a while, and then folds to let the next one be.
    Lasting,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Content {
    Kept(Opaque),
    /// A sleep had no room for it. The decks that were connected have it.
    #[default]
    Forgotten,
    /// The same, but another deck has come, so its station is to send it again.
    Wanted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueuedCard {
    pub id: CardId,
    pub station: StationId,
    pub terms: Terms,
    pub raised_at: Millis,
    #[serde(skip)]
    pub content: Content,
    session: SessionId,
    clock: Clock,
    /// Its time in front of the queue, which may be still to come.
    front_from: Millis,
    front_until: Millis,
    /// The answer that is on its way to the station, and when the workspace stops trying to pass it on.
    #[serde(skip)]
    answer: Option<(Opaque, Millis)>,
}

impl QueuedCard {
    /// `is_direct` is whether it is a direct hook's. Give it its place with [`schedule`].
    pub fn new(now: Millis, station: &StationId, offer: &CardState, timing: Timing, is_direct: bool) -> Self {
        let clock = match timing.timeout(offer.terms) {
            None => Clock::Lasting,
            Some(timeout) if is_direct || offer.terms.lasting || offer.expires_at.is_some() => Clock::Running(timeout),
            Some(timeout) => Clock::InFront(timeout),
        };
        let (front_from, front_until) = match clock {
            Clock::Running(timeout) => (now, offer.expires_at.unwrap_or(now + timeout)),
            Clock::InFront(_) | Clock::Lasting => (Millis::MAX, Millis::MAX),
        };
        Self {
            id: offer.id.clone(),
            station: station.clone(),
            terms: offer.terms,
            raised_at: offer.raised_at.min(now),
            content: Content::Kept(offer.content.clone()),
            session: offer.session.clone(),
            clock,
            front_from,
            front_until,
            answer: None,
        }
    }

    pub fn expires_at(&self) -> Millis {
        match (self.clock, &self.answer) {
            (Clock::Lasting, None) => self.raised_at + LONGEST_PROMPT,
            (Clock::Lasting, Some((_, given_up_at))) => *given_up_at,
            (Clock::Running(_) | Clock::InFront(_), _) => self.front_until.min(self.raised_at + LONGEST_HOLD),
        }
    }

    /// Whether nothing about it needs a timer, so that the workspace may sleep with it in the queue.
    pub fn can_sleep(&self) -> bool {
        self.clock == Clock::Lasting && !self.is_answered()
    }

    /// Starts its time-out, or its time in front, again.
    pub fn extend(&mut self, now: Millis) {
        let until = now + self.span();
        self.front_until = if self.front_from > now { until } else { self.front_until.max(until) };
        self.front_from = self.front_from.min(now);
    }

    pub fn take_answer(&mut self, now: Millis, answer: &Opaque) {
        self.answer = Some((answer.clone(), now + LONGEST_HOLD));
    }

    pub fn answer(&self) -> Option<&Opaque> {
        self.answer.as_ref().map(|(answer, _)| answer)
    }

    pub fn is_answered(&self) -> bool {
        self.answer.is_some()
    }

    /// `stale_at` is when its station counts as out of touch, if nothing more comes from it.
    pub fn brief(&self, stale_at: Millis) -> CardRef {
        let lasting = match self.clock {
            Clock::Lasting => Some(Lasting { raised_at: self.raised_at, folds_at: self.front_until, stale_at }),
            Clock::Running(_) | Clock::InFront(_) => None,
        };
        CardRef {
            id: self.id.clone(),
            session: self.session.clone(),
            expires_at: self.expires_at(),
            answered: self.is_answered(),
            lasting,
        }
    }

    pub fn full(&self, alert: bool) -> Option<Card> {
        let Content::Kept(content) = &self.content else { return None };
        Some(Card { id: self.id.clone(), content: content.clone(), alert })
    }

    /// `None` makes its station offer it again.
    pub fn verdict(&self) -> Option<Verdict> {
        match self.answer() {
            Some(answer) => Some(Verdict::Answered(answer.clone())),
            None if self.content == Content::Wanted => None,
            None => Some(Verdict::Up(self.expires_at())),
        }
    }

    pub fn left(&self, why: Leaving) -> Left {
        Left { id: self.id.clone(), session: self.session.clone(), why, settlement: None }
    }

    fn span(&self) -> Millis {
        match self.clock {
            Clock::Running(timeout) | Clock::InFront(timeout) => timeout,
            Clock::Lasting => FOLD,
        }
    }
}

/// Gives each card that has not been in front yet its time there, after the cards before it. This needs no timer, as
/// the times stay true until a card comes, leaves or is touched. Returns the stations whose cards expire at new times.
pub fn schedule(now: Millis, cards: &mut [QueuedCard]) -> Vec<StationId> {
    let (started, waiting): (Vec<_>, Vec<_>) =
        cards.iter_mut().filter(|card| !card.is_answered()).partition(|card| card.front_from <= now);
    let leaves_front_at = |card: &QueuedCard| card.front_until.min(card.expires_at());
    let mut free_at = started.iter().map(|card| leaves_front_at(card)).fold(now, Millis::max);
    let mut stations = Vec::new();
    for card in waiting {
        let expired_at = card.expires_at();
        card.front_from = free_at;
        card.front_until = free_at + card.span();
        free_at = free_at.max(leaves_front_at(card));
        if card.expires_at() > expired_at {
            stations.push(card.station.clone());
        }
    }
    stations
}
