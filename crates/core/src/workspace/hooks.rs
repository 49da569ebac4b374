//! Hooks that reach the gateway with no station: direct ones, and those of a relay that reports each by itself.
//! The workspace runs the tracker for their sessions, and holds their requests open.

use super::{
    Output, Workspace,
    cards::{self, Held, Holder, Rejected},
};
use crate::{
    Millis,
    decision::{Decision, Offer},
    gate::{self, Need, Person},
    tracker::{Asked, Fate, PromptId},
    wire::{Answer, CardId, Envelope, Kind, Leaving, Opaque, Report, SessionId},
};

/// What became of a hook that asked to be held.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Hold {
    /// Its card is up, and an [`Output::Settle`] will follow.
    Up(CardId),
    /// No card went up. Reply with this JSON at once.
    Over(String),
}

/// The form in which a direct hook takes its decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplyForm {
    /// Claude Code's reply to a request for permission.
    Permission,
    /// Claude Code's reply to a call that is about to run. With no decision, Claude Code is told to ask.
    Call,
    /// The decision itself, for the gate on a workstation.
    Decision,
}

impl ReplyForm {
    fn of(envelope: &Envelope) -> Self {
        match envelope.kind {
            Kind::Gate if envelope.unattended => Self::Decision,
            Kind::Gate => Self::Call,
            _ => Self::Permission,
        }
    }

    fn write(self, decision: Decision) -> String {
        match (self, decision) {
            (Self::Permission, decision) => decision.permission_json().unwrap_or_else(|| "{}".into()),
            (Self::Call, Decision::Undecided) => gate::rule(&Need::Named, &Person::AtTerminal).json(None),
            (Self::Call, decision) => gate::rule(&Need::Named, &Person::Asked(decision)).json(None),
            (Self::Decision, decision) => Opaque::new(&decision).as_str().into(),
        }
    }
}

#[derive(Debug)]
pub struct HeldHook {
    prompt: PromptId,
    form: ReplyForm,
    /// A direct hook's. A relay keeps its own.
    offer: Option<Offer>,
}

impl HeldHook {
    /// The reply for a deck's answer, and what it does to the prompt.
    pub fn decide(&self, json: &[u8]) -> Result<(String, Fate), Rejected> {
        let Some(offer) = &self.offer else {
            return Ok((Opaque::new(&cards::sealed(json)?).as_str().into(), Fate::Allowed));
        };
        let answer: Answer = serde_json::from_slice(json)
            .map_err(|error| Rejected::Misfit(format!("the answer is not understood: {error}")))?;
        let decision = offer.decide(&answer).map_err(|misfit| Rejected::Misfit(misfit.0))?;
        let fate = Fate::of(&decision);
        Ok((self.form.write(decision), fate))
    }

    fn fallback(&self) -> String {
        self.form.write(Decision::Undecided)
    }
}

impl Workspace {
    /// Takes a report that waits for nothing.
    pub fn report(&mut self, now: Millis, report: &Report) {
        self.step(now, |this| {
            if let Some(prompt) = this.note(now, report) {
                this.tell_fate(now, &report.envelope.session, prompt, Fate::Returned);
            }
        });
    }

    /// Takes a report that waits for a person. `offer` is given for a direct hook.
    pub fn hold(&mut self, now: Millis, report: Report, offer: Option<Offer>) -> Hold {
        self.step(now, |this| {
            let form = ReplyForm::of(&report.envelope);
            let Some(prompt) = this.note(now, &report) else { return Hold::Over(form.write(Decision::Undecided)) };
            let Report { envelope, card, .. } = report;
            let Some(content) = card.filter(|_| this.has_room() && this.decks.is_attended(now)) else {
                this.tell_fate(now, &envelope.session, prompt, Fate::Returned);
                return Hold::Over(form.write(Decision::Undecided));
            };
            this.cards_made += 1;
            let id = CardId::from(format!("{}-{}", this.epoch, this.cards_made));
            let (terms, session) = (envelope.terms(), envelope.session);
            let (expires_at, holder) =
                (this.timing.expiry(now, terms, now), Holder::Hook(HeldHook { prompt, form, offer }));
            let card = Held { id: id.clone(), session, content, terms, raised_at: now, expires_at, holder };
            this.enqueue(now, card, true);
            Hold::Up(id)
        })
    }

    /// Notes that a held hook has closed its request.
    pub fn hang_up(&mut self, now: Millis, id: &CardId) {
        self.step(now, |this| {
            for card in this.take(Leaving::Terminal, |card| card.id == *id) {
                let Holder::Hook(hook) = card.holder else { continue };
                this.outputs.push(Output::Settle { card: card.id, reply: hook.fallback() });
                // A relay reports for itself whether the turn has stopped.
                let fate = if hook.offer.is_some() { Fate::HungUp } else { Fate::Allowed };
                this.tell_fate(now, &card.session, hook.prompt, fate);
            }
        });
    }

    /// Ends the hold of a card that has left the queue. With no decision, it goes to the terminal.
    pub(super) fn reply(&mut self, now: Millis, card: Held, decision: Option<(String, Fate)>) {
        let Holder::Hook(hook) = card.holder else { return };
        let (json, fate) = decision.unwrap_or_else(|| (hook.fallback(), Fate::Returned));
        self.outputs.push(Output::Settle { card: card.id, reply: json });
        self.tell_fate(now, &card.session, hook.prompt, fate);
    }

    /// Withdraws the cards whose prompts the tracker has found to be over.
    pub(super) fn retire_hooks(&mut self) {
        let is_over = |card: &&Held| match &card.holder {
            Holder::Hook(hook) => !self.sessions.get(&card.session).is_some_and(|session| session.holds(hook.prompt)),
            Holder::Station(_) => false,
        };
        let over: Vec<_> = self.cards.iter().filter(is_over).map(|card| card.id.clone()).collect();
        for card in self.take(Leaving::Terminal, |card| over.contains(&card.id)) {
            if let Holder::Hook(hook) = card.holder {
                self.outputs.push(Output::Settle { card: card.id, reply: hook.fallback() });
            }
        }
    }

    /// Returns the report's prompt, if it is one to put to the decks.
    fn note(&mut self, now: Millis, report: &Report) -> Option<PromptId> {
        let envelope = &report.envelope;
        let is_known = self.sessions.get(&envelope.session).is_some();
        match envelope.kind {
            Kind::Handshake => self.greet(&envelope.session),
            Kind::Unknown => {}
            // A session's end is worth remembering only to tell that a relay's other reports came before it.
            Kind::End | Kind::Interrupt | Kind::Idle | Kind::AgentEnd if !is_known && envelope.stamp.is_none() => {}
            _ => {
                let mut asked = None;
                self.change_session(now, &envelope.session, |session| session.hear(now, report, &mut asked));
                if let Some(Asked::Open(prompt)) = asked {
                    return Some(prompt);
                }
            }
        }
        None
    }

    fn tell_fate(&mut self, now: Millis, session: &SessionId, prompt: PromptId, fate: Fate) {
        self.change_session(now, session, |session| session.settle(now, prompt, fate));
    }
}
