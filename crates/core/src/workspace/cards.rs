//! Cards: how a hook comes to be held, and each way in which it is let go.

use std::{collections::VecDeque, fmt};

use super::{Output, Timing, Workspace};
use crate::{
    Millis,
    decision::{Decision, NO_DECISION, Offer, Sequel},
    limits::CARDS,
    wire::{Answer, Card, CardId, CardRef, Envelope, Kind, Message, Opaque, Report, Sealed},
};

/// How long after a gated card its call's PermissionRequest is expected.
const FOLLOW_UP: Millis = 30_000;

/// What became of a hook that asked to be held.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Hold {
    /// Its card is up, and an [`Output::Settle`] will follow.
    Up(CardId),
    /// Reply with no decision, at once.
    NoDecision,
}

/// Why an answer settled nothing.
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
    id: CardId,
    envelope: Envelope,
    content: Opaque,
    /// A direct hook's. The relay keeps its own.
    offer: Option<Offer>,
    pub expires_at: Millis,
}

#[derive(Debug)]
pub struct Cards {
    epoch: String,
    made: u64,
    /// Oldest first.
    held: Vec<Held>,
    /// Gated calls that have had their card, and until when that is remembered.
    gated: VecDeque<(Envelope, Millis)>,
}

impl Cards {
    pub fn new(epoch: &str) -> Self {
        Self { epoch: epoch.into(), made: 0, held: Vec::new(), gated: VecDeque::new() }
    }

    pub fn refs(&self) -> Vec<CardRef> {
        let brief = |card: &Held| CardRef {
            id: card.id.clone(),
            session: card.envelope.session.clone(),
            expires_at: card.expires_at,
        };
        self.held.iter().map(brief).collect()
    }

    pub fn contents(&self) -> impl Iterator<Item = Card> {
        self.held.iter().map(|card| Card { id: card.id.clone(), content: card.content.clone(), alert: false })
    }

    pub fn first_expiry(&self) -> Option<Millis> {
        self.held.iter().map(|card| card.expires_at).min()
    }

    /// Whether the thread that reports has a card up.
    pub fn holds_for(&self, report: &Envelope) -> bool {
        self.held.iter().any(|card| same_thread(&card.envelope, report))
    }

    /// Whether this request is the one that Claude Code makes after a gated card for the same call.
    fn follows_gate(&mut self, now: Millis, request: &Envelope) -> bool {
        self.gated.retain(|(_, until)| *until > now);
        let gate = self.gated.iter().position(|(gate, _)| same_thread(gate, request) && gate.calls == request.calls);
        gate.and_then(|index| self.gated.remove(index)).is_some() && request.kind == Kind::Permission
    }
}

impl Workspace {
    /// Takes a report that waits for a person. `offer` is given for a direct hook.
    pub fn hold(&mut self, now: Millis, report: Report, offer: Option<Offer>) -> Hold {
        self.step(now, |this| {
            this.note(now, &report);
            let Report { envelope, card, .. } = report;
            let Some(content) = card.filter(|_| envelope.kind.is_held()) else { return Hold::NoDecision };
            // A gated call would run on no decision, so it gets its card however late.
            if envelope.kind != Kind::Gate && this.sessions.have_outlived(now, &envelope) {
                return Hold::NoDecision;
            }
            let had_its_card = this.cards.follows_gate(now, &envelope);
            if had_its_card || this.paused || this.decks.count() == 0 || this.cards.held.len() >= CARDS {
                // With no card up, a gated call just runs.
                if envelope.kind != Kind::Gate {
                    this.sessions.send_to_terminal(now, &envelope);
                }
                return Hold::NoDecision;
            }
            this.cards.made += 1;
            let id = CardId::from(format!("{}-{}", this.cards.epoch, this.cards.made));
            let card = Card { id: id.clone(), content: content.clone(), alert: true };
            this.decks.broadcast(Message::Card(card), &mut this.outputs);
            let expires_at = now + timeout(&envelope, this.timing);
            this.cards.held.push(Held { id: id.clone(), envelope, content, offer, expires_at });
            Hold::Up(id)
        })
    }

    /// Takes a deck's answer, as the JSON that it sent.
    ///
    /// # Errors
    /// If the card is not held, or the answer does not fit it.
    pub fn answer(&mut self, now: Millis, id: &CardId, answer: &[u8]) -> Result<(), Rejected> {
        self.step(now, |this| {
            let (index, card) =
                this.cards.held.iter().enumerate().find(|(_, card)| card.id == *id).ok_or(Rejected::Gone)?;
            let decision = card.decide(answer).map_err(Rejected::Misfit)?;
            let card = this.cards.held.remove(index);
            this.settle(now, card, decision);
            Ok(())
        })
    }

    /// Notes that a held hook has closed its request.
    pub fn hang_up(&mut self, now: Millis, id: &CardId) {
        self.step(now, |this| {
            let card = this.cards.held.extract_if(.., |card| card.id == *id).next();
            if let Some(card) = card {
                // Claude Code hangs up on Esc or a plain No, and both stop the turn. The relay reports that itself.
                let sequel = if card.offer.is_some() { Sequel::Stops } else { Sequel::Continues };
                let decision = Decision { sequel, ..card.fallback() };
                this.settle(now, card, decision);
            }
        });
    }

    /// Sends cards to the terminal.
    pub(super) fn release(&mut self, now: Millis, due: impl Fn(&Held) -> bool) {
        for card in self.cards.held.extract_if(.., |card| due(card)).collect::<Vec<_>>() {
            let decision = card.fallback();
            self.settle(now, card, decision);
        }
    }

    /// Withdraws the cards that a report shows to be over.
    pub(super) fn retire(&mut self, report: &Envelope) {
        if !report.kind.is_held() {
            self.cards.gated.retain(|(gate, _)| !(same_thread(gate, report) && shares_call(gate, &report.calls)));
        }
        // One result answers one request, even if the same call is held twice.
        let mut results = report.calls.clone();
        let over = |card: &mut Held| {
            let held = &card.envelope;
            let later = held.stamp.zip(report.stamp).is_none_or(|(held, report)| report > held);
            let same_thread = same_thread(held, report);
            (later && held.session == report.session)
                && match report.kind {
                    Kind::End => true,
                    Kind::Finish | Kind::Background | Kind::Fail | Kind::Interrupt | Kind::AgentEnd => same_thread,
                    // A prompt typed during a turn carries that turn's id.
                    Kind::Prompt => same_thread && held.turn != report.turn,
                    Kind::Activity | Kind::Progress if same_thread => {
                        results.iter().position(|call| held.calls.contains(call)).map(|at| results.remove(at)).is_some()
                    }
                    _ => false,
                }
        };
        for card in self.cards.held.extract_if(.., over) {
            self.outputs.push(Output::Settle { reply: card.fallback().json, card: card.id });
        }
    }

    fn settle(&mut self, now: Millis, card: Held, decision: Decision) {
        self.outputs.push(Output::Settle { card: card.id, reply: decision.json });
        match decision.sequel {
            Sequel::Continues => {}
            Sequel::Waits => self.sessions.send_to_terminal(now, &card.envelope),
            Sequel::Stops => {
                let ending = self.sessions.interrupt(now, &card.envelope);
                self.announce(ending);
            }
        }
        if card.envelope.kind == Kind::Gate {
            if self.cards.gated.len() >= CARDS {
                self.cards.gated.pop_front();
            }
            self.cards.gated.push_back((card.envelope, now + FOLLOW_UP));
        }
    }
}

impl Held {
    fn fallback(&self) -> Decision {
        self.offer
            .as_ref()
            .map_or_else(|| Decision { json: NO_DECISION.into(), sequel: Sequel::Waits }, Offer::fallback)
    }

    fn decide(&self, json: &[u8]) -> Result<Decision, String> {
        let plain = serde_json::from_slice::<Answer>(json);
        if let Some(offer) = &self.offer {
            let answer = plain.map_err(|error| format!("the answer is not understood: {error}"))?;
            return offer.decide(&answer).map_err(|misfit| misfit.0);
        }
        match (serde_json::from_slice::<Sealed>(json), plain) {
            (Ok(sealed), _) => Ok(Decision { json: Opaque::new(&sealed).as_str().into(), sequel: Sequel::Continues }),
            // It decides nothing, so even a deck that lacks the secret may say it.
            (_, Ok(Answer::Ask)) => Ok(self.fallback()),
            _ => Err("this card is sealed, so it takes only a sealed answer or \"ask\"".into()),
        }
    }
}

fn timeout(envelope: &Envelope, timing: Timing) -> Millis {
    let blocks = envelope.agent.is_some() || envelope.unattended || envelope.kind == Kind::Gate;
    match (envelope.kind == Kind::Question, blocks) {
        (true, true) => timing.question_timeout.min(timing.blocking_timeout),
        (true, false) => timing.question_timeout,
        (false, true) => timing.blocking_timeout,
        (false, false) => timing.permission_timeout,
    }
}

fn same_thread(one: &Envelope, other: &Envelope) -> bool {
    one.session == other.session && one.agent == other.agent
}

fn shares_call(envelope: &Envelope, calls: &[crate::wire::Fingerprint]) -> bool {
    envelope.calls.iter().any(|call| calls.contains(call))
}
