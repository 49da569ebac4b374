//! The hooks that a station holds. Only a sealed answer that returns a card's challenge can decide its hook.

use super::{Output, Station, Timer};
use crate::{
    Millis,
    decision::{Decision, Offer},
    limits::{CARDS, LONGEST_HOLD},
    seal::{Keys, Nonce},
    tracker::{Fate, PromptId},
    wire::{CardContent, CardId, CardState, Envelope, Kind, Opaque, Sealed, SessionId, Terminal, Terms, Verdict},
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
}

pub struct Hold {
    pub id: CardId,
    pub terms: Terms,
    /// More than one if several gates match the same call.
    waiters: Vec<Waiter>,
    session: SessionId,
    prompt: PromptId,
    gated: bool,
    content: CardContent,
    offer: Offer,
    raised_at: Millis,
    /// Set once a workspace has put the card up.
    expires_at: Option<Millis>,
    /// The step of this round that offered it.
    pub offered_in: Option<u64>,
    /// Whether no round has offered it yet.
    pub is_news: bool,
    /// Since when it has not been known to be in the workspace's queue.
    pub adrift_since: Option<Millis>,
}

impl Hold {
    pub fn new(
        now: Millis,
        raised_at: Millis,
        request: &Envelope,
        prompt: PromptId,
        waiter: Waiter,
        (content, offer): (CardContent, Offer),
    ) -> Self {
        Self {
            id: waiter.card.clone(),
            terms: Terms { mirrored: content.terminal == Terminal::Mirrors, ..request.terms() },
            session: request.session.clone(),
            prompt,
            gated: request.kind == Kind::Gate,
            content: CardContent { challenge: Some(waiter.challenge.clone()), ..content },
            is_news: !waiter.was_held,
            waiters: vec![waiter],
            offer,
            raised_at,
            expires_at: None,
            offered_in: None,
            adrift_since: Some(now),
        }
    }

    /// When the station stops waiting, whatever the workspace says or fails to say.
    pub fn deadline(&self) -> Millis {
        let expiry = self.expires_at.unwrap_or(Millis::MAX).min(self.raised_at + LONGEST_HOLD) + Timer::Overdue.span();
        let patience = self.adrift_since.filter(|_| !self.terms.mirrored).map(|since| since + Timer::Patience.span());
        patience.map_or(expiry, |patience| patience.min(expiry))
    }

    /// Its card for an update, with times shifted to the gateway's clock.
    pub fn offer(&mut self, step: u64, keys: &Keys, nonce: Nonce, shift: impl Fn(Millis) -> Millis) -> CardState {
        self.offered_in = Some(step);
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

    fn decide(&self, keys: &Keys, sealed: &Sealed) -> Result<Decision, String> {
        let challenge = self.content.challenge.as_deref().ok_or(NOT_OURS)?;
        let answer = keys.open_answer(sealed, challenge).ok_or(NOT_OURS)?;
        self.offer.decide(&answer).map_err(|misfit| format!("a deck's answer was ignored: {misfit}"))
    }
}

impl Station {
    /// Notes that a held hook's process has gone.
    pub fn hang_up(&mut self, now: Millis, caller: Caller) {
        self.step(now, |this| {
            this.holds.iter_mut().for_each(|hold| hold.waiters.retain(|waiter| waiter.caller != caller));
            for hold in this.holds.extract_if(.., |hold| hold.waiters.is_empty()).collect::<Vec<_>>() {
                this.tell_fate(now, &hold, Fate::HungUp);
            }
        });
    }

    /// How many hooks wait for a card's answer.
    pub fn held(&self) -> usize {
        self.holds.len()
    }

    /// How many of them are this session's and have a card up while its terminal shows nothing.
    pub fn unseen(&self, session: &SessionId) -> usize {
        let is_unseen = |hold: &&Hold| hold.session == *session && !hold.terms.mirrored && hold.expires_at.is_some();
        self.holds.iter().filter(is_unseen).count()
    }

    /// Adds a waiter to the card that another gate has raised for the very same call. Gives it back if there is none.
    pub(super) fn join(&mut self, request: &Envelope, waiter: Waiter, card: &CardContent) -> Option<Waiter> {
        let is_same = |hold: &&mut Hold| {
            let named = waiter.call.is_some() && hold.waiters.iter().any(|other| other.call == waiter.call);
            let shown = || CardContent { challenge: None, ..hold.content.clone() } == *card;
            hold.gated && request.kind == Kind::Gate && named && shown()
        };
        let Some(hold) = self.holds.iter_mut().find(is_same) else { return Some(waiter) };
        hold.waiters.push(waiter);
        None
    }

    pub(super) fn hold(&mut self, now: Millis, hold: Hold) {
        self.link.hurry();
        let is_hopeless = self.keys.is_none() || self.link.is_hopeless(now, hold.terms);
        if is_hopeless || self.holds.len() >= CARDS || self.holds.iter().any(|other| other.id == hold.id) {
            self.conclude(now, &hold, &Decision::Undecided);
        } else {
            self.holds.push(hold);
        }
    }

    /// Takes what a receipt for `step` says of each card. `unshift` turns the gateway's times into ours.
    pub(super) fn take_verdicts(
        &mut self,
        now: Millis,
        step: u64,
        verdicts: &[(CardId, Verdict)],
        unshift: impl Fn(Millis) -> Millis,
    ) {
        let Some(keys) = self.keys.clone() else { return };
        for mut hold in std::mem::take(&mut self.holds) {
            match verdicts.iter().find(|(card, _)| *card == hold.id).map(|(_, verdict)| verdict) {
                None => {
                    if hold.offered_in.take_if(|offered_in| *offered_in <= step).is_some() {
                        hold.adrift_since.get_or_insert(now);
                    }
                    self.holds.push(hold);
                }
                Some(Verdict::Up(until)) => {
                    (hold.expires_at, hold.adrift_since) = (hold.expires_at.max(Some(unshift(*until))), None);
                    hold.offered_in.get_or_insert(step);
                    self.holds.push(hold);
                }
                Some(Verdict::Refused | Verdict::Released) => self.conclude(now, &hold, &Decision::Undecided),
                Some(Verdict::Answered(sealed)) => match hold.decide(&keys, sealed) {
                    Ok(decision) => self.conclude(now, &hold, &decision),
                    Err(why) => {
                        self.outputs.push(Output::Trouble(why));
                        self.conclude(now, &hold, &Decision::Undecided);
                    }
                },
            }
        }
    }

    /// Ends holds with no decision.
    pub(super) fn give_up(&mut self, now: Millis, due: impl Fn(&Hold) -> bool) {
        for hold in self.holds.extract_if(.., |hold| due(hold)).collect::<Vec<_>>() {
            self.conclude(now, &hold, &Decision::Undecided);
        }
    }

    /// Ends the holds whose prompts the tracker has found to be over.
    pub(super) fn retire_holds(&mut self) {
        let is_open = |hold: &Hold| {
            self.sessions.iter().any(|session| session.id == hold.session && session.tracker.holds(hold.prompt))
        };
        for hold in self.holds.extract_if(.., |hold| !is_open(hold)) {
            let replies = hold.waiters.iter().map(|waiter| Output::Reply(waiter.caller, Decision::Undecided));
            self.outputs.extend(replies);
        }
    }

    fn conclude(&mut self, now: Millis, hold: &Hold, decision: &Decision) {
        self.outputs.extend(hold.waiters.iter().map(|waiter| Output::Reply(waiter.caller, decision.clone())));
        self.tell_fate(now, hold, Fate::of(decision));
    }

    fn tell_fate(&mut self, now: Millis, hold: &Hold, fate: Fate) {
        if let Some(session) = self.sessions.iter_mut().find(|session| session.id == hold.session) {
            session.tracker.settle(now, hold.prompt, fate);
        }
    }
}
