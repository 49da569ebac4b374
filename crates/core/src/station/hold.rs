//! One card of a station, with the hooks that wait on it.

use super::Timer;
use crate::{
    Millis,
    decision::{Decision, Offer},
    hook::gist,
    limits::{LONGEST_HOLD, LONGEST_PROMPT},
    policy::FOLD,
    seal::{Keys, Nonce},
    tracker::{Kind, PromptId, Report},
    wire::{Answer, Asking, CardContent, CardId, CardState, Leaving, Left, Lesson, Opaque, SessionId, Terminal, Terms},
};

const NOT_OURS: &str = "an answer came that was not sealed for its card, and was ignored: \
    pair the deck again with `slopdeck qr`, and if it goes on, stop trusting this gateway";

/// Names one hook's process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Caller(pub u64);

/// A hook that waits for a decision.
#[derive(Clone, Debug)]
pub struct Waiter {
    /// Where the reply goes.
    pub caller: Caller,
    /// Its card's id. The hook makes this up, so that the card stays the same if another station takes over.
    pub card: CardId,
    /// What the answer must return: fresh, random, and of at most 60 bytes.
    pub challenge: String,
    /// The agent's id for the call, if it gives one.
    pub call: Option<String>,
    /// Whether an earlier station held it, so that its card is no news.
    pub was_held: bool,
    /// How long its card stays up untouched, if that is not for the workspace to say.
    pub patience: Option<Millis>,
    /// Whether another tool's hook gets the same request, and may decide it.
    pub has_rival: bool,
}

/// Where a card stands between its hook and the workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It is kept from the decks until this time, in case another tool's hook decides at once.
    Deferred { until: Millis },
    /// It has not been in the workspace's queue since this time, and is to be offered.
    Unsent { since: Millis },
    /// The same, but this step of the round has offered it.
    Offered { since: Millis, step: u64 },
    /// The receipt for this step showed it in the queue.
    Queued { step: u64 },
    /// No deck can show it now. It is lasting, so it is offered again when one can.
    Parked,
    /// Its hook has gone. The card stays until this time, in case its session turns out to be closing.
    HungUp { until: Millis },
}

pub struct Hold {
    pub id: CardId,
    pub session: SessionId,
    pub prompt: PromptId,
    pub terms: Terms,
    pub stage: Stage,
    /// More than one if several gates match the same call.
    pub waiters: Vec<Waiter>,
    pub offer: Offer,
    /// Set once a workspace has put the card up.
    pub expires_at: Option<Millis>,
    /// Whether no workspace has been offered it yet.
    pub is_news: bool,
    kind: Kind,
    content: CardContent,
    raised_at: Millis,
}

impl Hold {
    pub fn new(
        now: Millis,
        raised_at: Millis,
        request: &Report,
        prompt: PromptId,
        waiter: Waiter,
        (content, offer): (CardContent, Offer),
    ) -> Self {
        let is_news = !waiter.was_held;
        let stage = if waiter.has_rival && is_news {
            Stage::Deferred { until: raised_at + Timer::Rival.span() }
        } else {
            Stage::Unsent { since: now }
        };
        Self {
            id: waiter.card.clone(),
            session: request.session.clone(),
            prompt,
            terms: Terms { mirrored: content.terminal == Terminal::Mirrors, ..request.terms() },
            stage,
            offer,
            expires_at: None,
            is_news,
            kind: request.kind,
            content: CardContent { challenge: Some(waiter.challenge.clone()), ..content },
            raised_at,
            waiters: vec![waiter],
        }
    }

    /// When the station stops waiting, whatever the workspace says or fails to say, and why the card then ends.
    pub fn deadline(&self) -> (Millis, Leaving) {
        let longest = if self.terms.lasting { LONGEST_PROMPT } else { LONGEST_HOLD };
        let expiry = self.expires_at.unwrap_or(Millis::MAX).min(self.raised_at + longest) + Timer::Overdue.span();
        match self.stage {
            Stage::HungUp { until } => (until, Leaving::Withdrawn),
            Stage::Unsent { since } | Stage::Offered { since, .. }
                if !self.terms.mirrored && since + Timer::Patience.span() < expiry =>
            {
                (since + Timer::Patience.span(), Leaving::Offline)
            }
            _ => (expiry, Leaving::Expired),
        }
    }

    /// When a timer next changes it.
    pub fn next_change(&self) -> Millis {
        if let Stage::Deferred { until } = self.stage { until } else { self.deadline().0 }
    }

    pub fn is_unsent(&self) -> bool {
        matches!(self.stage, Stage::Unsent { .. })
    }

    pub fn has_hung_up(&self) -> bool {
        matches!(self.stage, Stage::HungUp { .. })
    }

    /// Whether an update lists it as held.
    pub fn is_listed(&self) -> bool {
        !matches!(self.stage, Stage::Deferred { .. } | Stage::Parked)
    }

    /// Whether a person may be about to answer it, so that the link is worth checking often.
    pub fn expects_answer(&self, now: Millis) -> bool {
        !self.terms.lasting || (self.stage != Stage::Parked && now < self.raised_at + FOLD)
    }

    pub fn is_gated(&self) -> bool {
        self.kind == Kind::Gate
    }

    /// The lesson that an answer picks, if it picks one.
    pub fn lesson(&self, answer: &Answer) -> Option<&Lesson> {
        self.content.lessons.iter().find(|lesson| *answer == Answer::Learn { scope: lesson.scope })
    }

    pub fn gist(&self) -> Asking {
        gist(&self.content, self.raised_at)
    }

    /// Whether a card that was made anew shows the same as this one.
    pub fn shows(&self, card: &CardContent) -> bool {
        CardContent { challenge: None, ..self.content.clone() } == *card
    }

    /// Makes it another card for the same prompt, so that no answer to the one before can reach its hook.
    pub fn redraw(&mut self, now: Millis, id: CardId, challenge: String, (content, offer): (CardContent, Offer)) {
        self.id = id;
        self.content = CardContent { challenge: Some(challenge), ..content };
        self.offer = offer;
        if self.is_listed() {
            self.stage = Stage::Unsent { since: now };
        }
    }

    pub fn has_rival(&self) -> bool {
        self.waiters.iter().any(|waiter| waiter.has_rival)
    }

    /// Notes that the workspace may not have the card, so that it is offered again.
    pub fn mark_unsent(&mut self, now: Millis) {
        match self.stage {
            Stage::Queued { .. } => self.stage = Stage::Unsent { since: now },
            Stage::Offered { since, .. } => self.stage = Stage::Unsent { since },
            Stage::Deferred { .. } | Stage::Unsent { .. } | Stage::Parked | Stage::HungUp { .. } => {}
        }
    }

    /// Whether the receipt for `step` would list the card if the workspace had it.
    pub fn was_offered_by(&self, receipt_step: u64) -> bool {
        matches!(self.stage, Stage::Offered { step, .. } | Stage::Queued { step } if step <= receipt_step)
    }

    /// Whether another gate's hook asks about the very call that this card shows.
    pub fn is_for_same_call(&self, request: &Report, waiter: &Waiter, card: &CardContent) -> bool {
        let both_are_gates = self.kind == Kind::Gate && request.kind == Kind::Gate;
        let has_same_id = waiter.call.is_some() && self.waiters.iter().any(|other| other.call == waiter.call);
        both_are_gates && has_same_id && self.shows(card)
    }

    /// Its card for an update, with times shifted to the gateway's clock.
    pub fn offer_in(&mut self, step: u64, keys: &Keys, nonce: Nonce, shift: impl Fn(Millis) -> Millis) -> CardState {
        if let Stage::Unsent { since } = self.stage {
            self.stage = Stage::Offered { since, step };
        }
        let impatient_at = self.waiters.iter().filter_map(|waiter| Some(self.raised_at + waiter.patience?)).min();
        CardState {
            id: self.id.clone(),
            session: self.session.clone(),
            terms: self.terms,
            raised_at: shift(self.raised_at),
            expires_at: self.expires_at.or(impatient_at).map(shift),
            news: std::mem::take(&mut self.is_news),
            content: Opaque::new(&keys.seal_content(&self.content, nonce)),
        }
    }

    /// Only a sealed answer that returns the card's challenge can decide. `ask` decides nothing, so it needs no seal.
    pub fn decide(&self, keys: &Keys, sent: &Opaque) -> Result<(Answer, Decision), String> {
        let challenge = self.content.challenge.as_deref().ok_or(NOT_OURS)?;
        let answer = match sent.parse() {
            Ok(sealed) => keys.open_answer(&sealed, challenge),
            Err(_) => sent.parse().ok().filter(|answer| *answer == Answer::Ask),
        };
        let answer = answer.ok_or(NOT_OURS)?;
        let decision = self.offer.decide(&answer).map_err(|misfit| format!("a deck's answer was ignored: {misfit}"))?;
        Ok((answer, decision))
    }

    pub fn left(&self, why: Leaving) -> Left {
        Left { id: self.id.clone(), session: self.session.clone(), why, settlement: None }
    }
}
