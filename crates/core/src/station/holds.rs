//! The hooks that a station holds, and each way in which a hold ends.

use super::{
    Output, Station, Timer,
    hold::{Caller, Hold, Stage, Waiter},
};
use crate::{
    Millis,
    decision::{Decision, Offer},
    limits::CARDS,
    mark::Mark,
    seal::Keys,
    tracker::{Report, Resolution, Tracker},
    wire::{CardContent, Ending, Leaving, Opaque, Receipt, SessionId, Verdict},
};

impl Station {
    /// Notes that a held hook's process has gone. Give it the session's status first.
    pub fn hang_up(&mut self, now: Millis, caller: Caller) {
        self.step(now, |this| {
            let Some(index) = this.hold_of(caller) else { return };
            let mut hold = this.holds.remove(index);
            hold.waiters.retain(|waiter| waiter.caller != caller);
            if !hold.waiters.is_empty() {
                return this.holds.insert(index, hold);
            }
            this.resolve_prompt(now, &hold, Resolution::HungUp);
            // Claude Code ends a hook both when its dialog is dismissed and when it exits. It removes its status first
            // when it exits, and tells of the session's end a moment later.
            if hold.is_news || this.tracker(&hold.session).is_some_and(Tracker::has_status) {
                this.withdraw(now, &hold);
            } else {
                hold.stage = Stage::HungUp { until: now + Timer::Closing.span() };
                this.holds.insert(index, hold);
            }
        });
    }

    /// Notes that a held hook's command has been seen to run, so another tool's hook has allowed it.
    pub fn see_running(&mut self, now: Millis, caller: Caller) {
        self.step(now, |this| {
            let Some(index) = this.hold_of(caller) else { return };
            let hold = this.holds.remove(index);
            if this.tracker(&hold.session).is_some_and(|tracker| tracker.same_call_may_run(hold.prompt)) {
                return this.holds.insert(index, hold);
            }
            this.resolve_prompt(now, &hold, Resolution::Allowed);
            this.reply(&hold, &Decision::Undecided);
            this.note_ending(now, &hold, Leaving::Elsewhere);
        });
    }

    /// Takes a held hook's card as it would be made now. If it differs, it takes the old one's place under a new id.
    pub fn redraw(&mut self, now: Millis, caller: Caller, mut card: (CardContent, Offer)) {
        self.step(now, |this| {
            let Some(index) = this.hold_of(caller) else { return };
            let mut hold = this.holds.remove(index);
            card.0.session = hold.session.to_string();
            if !hold.shows(&card.0) {
                this.note_ending(now, &hold, Leaving::Changed);
                let id = hex::encode((this.random)()).chars().take(16).collect::<String>();
                hold.redraw(now, id.into(), hex::encode((this.random)()), card);
                if let Some(session) = this.session(now, &hold.session) {
                    session.summary.note_prompt(hold.prompt, hold.gist());
                }
            }
            this.holds.insert(index, hold);
        });
    }

    /// The hooks whose calls a receipt's answers would let run.
    pub fn allowed_in(&self, receipt: &Receipt) -> Vec<Caller> {
        let is_allowed = |hold: &&Hold| {
            receipt.cards.iter().any(|(card, verdict)| match (verdict, &self.keys) {
                (Verdict::Answered(sent), Some(keys)) if *card == hold.id => {
                    hold.decide(keys, sent).is_ok_and(|(_, decision)| Resolution::of(&decision) == Resolution::Allowed)
                }
                _ => false,
            })
        };
        self.holds.iter().filter(is_allowed).flat_map(|hold| &hold.waiters).map(|waiter| waiter.caller).collect()
    }

    /// How many cards wait for an answer.
    pub fn held(&self) -> usize {
        self.holds.len()
    }

    /// How many of them are this session's and have a card up while its terminal shows nothing.
    pub fn unseen(&self, session: &SessionId) -> usize {
        let is_unseen = |hold: &&Hold| hold.session == *session && !hold.terms.mirrored && hold.expires_at.is_some();
        self.holds.iter().filter(is_unseen).count()
    }

    /// Adds a waiter to the card that another gate has raised for the very same call. Gives it back if there is none.
    pub(super) fn join(&mut self, request: &Report, waiter: Waiter, card: &CardContent) -> Option<Waiter> {
        let Some(hold) = self.holds.iter_mut().find(|hold| hold.is_for_same_call(request, &waiter, card)) else {
            return Some(waiter);
        };
        hold.waiters.push(waiter);
        None
    }

    pub(super) fn hold(&mut self, now: Millis, hold: Hold) {
        self.link.hurry();
        // The card of a hook that only changed its connection goes on under the same id.
        self.holds.retain(|other| other.id != hold.id || !other.has_hung_up());
        if self.holds.iter().any(|other| other.id == hold.id) {
            self.conclude(now, &hold, &Decision::Undecided);
        } else if self.keys.is_none() || self.link.is_hopeless(now, hold.terms) {
            self.release(now, &hold, Leaving::Offline);
        } else if self.holds.len() >= CARDS {
            self.release(now, &hold, Leaving::NoDeck);
        } else {
            self.holds.push(hold);
        }
    }

    /// Takes what a receipt for `step` says of each card. `unshift` turns the gateway's times into ours.
    pub(super) fn take_verdicts(
        &mut self,
        now: Millis,
        step: u64,
        receipt: &Receipt,
        unshift: impl Fn(Millis) -> Millis,
    ) {
        let Some(keys) = self.keys.clone() else { return };
        for mut hold in std::mem::take(&mut self.holds) {
            let verdict = receipt.cards.iter().find(|(card, _)| *card == hold.id).map(|(_, verdict)| verdict);
            // An answer must not be confirmed to a deck if the terminal has just given another.
            let dialog_is_gone = self.tracker(&hold.session).is_some_and(|tracker| tracker.dialog_is_gone(hold.prompt));
            match verdict {
                _ if hold.has_hung_up() || dialog_is_gone => self.holds.push(hold),
                None => {
                    if hold.was_offered_by(step) {
                        hold.mark_unsent(now);
                    } else if hold.stage == Stage::Parked && receipt.takes_cards {
                        hold.stage = Stage::Unsent { since: now };
                    }
                    self.holds.push(hold);
                }
                Some(Verdict::Up(until)) => {
                    hold.expires_at = hold.expires_at.max(Some(unshift(*until)));
                    hold.stage = match hold.stage {
                        Stage::Offered { step, .. } | Stage::Queued { step } => Stage::Queued { step },
                        _ => Stage::Queued { step },
                    };
                    self.holds.push(hold);
                }
                Some(Verdict::Refused(_)) if hold.terms.lasting => {
                    hold.stage = Stage::Parked;
                    self.holds.push(hold);
                }
                // No deck has seen this card, so none need be told of its end.
                Some(Verdict::Refused(_)) if hold.expires_at.is_none() => {
                    self.note_refusal(&hold);
                    self.conclude(now, &hold, &Decision::Undecided);
                }
                Some(Verdict::Refused(why) | Verdict::Released(why)) => self.release(now, &hold, *why),
                Some(Verdict::Answered(answer)) => self.take_answer(now, &keys, &hold, answer),
            }
        }
    }

    /// Ends with no decision the holds whose time is up, and lets the decks have the cards that were kept from them.
    pub(super) fn follow_hold_timers(&mut self, now: Millis) {
        for mut hold in std::mem::take(&mut self.holds) {
            if matches!(hold.stage, Stage::Deferred { until } if until <= now) {
                hold.stage = Stage::Unsent { since: now };
            }
            match hold.deadline() {
                (at, _) if now < at => self.holds.push(hold),
                _ if hold.has_hung_up() => self.withdraw(now, &hold),
                (_, why) => self.release(now, &hold, why),
            }
        }
    }

    /// Ends with no decision the holds for which no answer can come.
    pub(super) fn give_up(&mut self, now: Millis, is_in_vain: impl Fn(&Hold) -> bool) {
        for hold in self.holds.extract_if(.., |hold| !hold.has_hung_up() && is_in_vain(hold)).collect::<Vec<_>>() {
            self.release(now, &hold, Leaving::Offline);
        }
    }

    /// Makes a session wait for each lasting card that is no longer kept back for another tool's hook.
    pub(super) fn note_lasting_holds(&mut self) {
        for hold in self.holds.iter().filter(|hold| hold.terms.lasting && !matches!(hold.stage, Stage::Deferred { .. }))
        {
            if let Some(session) = self.sessions.iter_mut().find(|session| session.id == hold.session) {
                session.tracker.make_lasting(hold.prompt);
            }
        }
    }

    /// Ends the holds whose prompts the tracker has found to be over.
    pub(super) fn retire_holds(&mut self, now: Millis) {
        for hold in std::mem::take(&mut self.holds) {
            let stays = self.tracker(&hold.session).is_some_and(|tracker| {
                if hold.has_hung_up() { !tracker.is_closed() } else { tracker.holds(hold.prompt) }
            });
            if stays {
                self.holds.push(hold);
            } else {
                self.withdraw(now, &hold);
            }
        }
    }

    fn take_answer(&mut self, now: Millis, keys: &Keys, hold: &Hold, sent: &Opaque) {
        let (answer, decision) = match hold.decide(keys, sent) {
            Ok(decided) => decided,
            Err(why) => {
                self.outputs.push(Output::Trouble(why));
                return self.release(now, hold, Leaving::Rejected);
            }
        };
        self.outputs.extend(hold.lesson(&answer).map(|lesson| Output::Learn(hold.session.clone(), lesson.clone())));
        self.conclude(now, hold, &decision);
        let mut left = hold.left(Leaving::by(&answer));
        if let Some(settlement) = hold.offer.settlement(&answer) {
            left.settlement = Some(Opaque::new(&keys.seal_content(&settlement, (self.random)())));
        }
        self.endings.add(now, Ending { left, answer: Some(Mark::of(sent.as_str())) });
    }

    /// Ends a hold whose prompt has ended on the workstation.
    fn withdraw(&mut self, now: Millis, hold: &Hold) {
        let why = match self.tracker(&hold.session).map_or(Leaving::Withdrawn, |it| it.why_over(hold.terms)) {
            Leaving::Terminal | Leaving::Withdrawn if hold.has_rival() => Leaving::Elsewhere,
            why => why,
        };
        self.reply(hold, &Decision::Undecided);
        self.note_ending(now, hold, why);
    }

    /// Ends a hold with no decision, while its prompt is still open.
    fn release(&mut self, now: Millis, hold: &Hold, why: Leaving) {
        self.note_refusal(hold);
        self.conclude(now, hold, &Decision::Undecided);
        self.note_ending(now, hold, why);
    }

    /// A gated call that nobody decides does not run.
    fn note_refusal(&mut self, hold: &Hold) {
        if hold.is_gated()
            && let Some(session) = self.sessions.iter_mut().find(|session| session.id == hold.session)
        {
            session.summary.note_refusal(hold.gist());
        }
    }

    fn conclude(&mut self, now: Millis, hold: &Hold, decision: &Decision) {
        self.reply(hold, decision);
        self.resolve_prompt(now, hold, Resolution::of(decision));
    }

    fn reply(&mut self, hold: &Hold, decision: &Decision) {
        self.outputs.extend(hold.waiters.iter().map(|waiter| Output::Reply(waiter.caller, decision.clone())));
    }

    fn note_ending(&mut self, now: Millis, hold: &Hold, why: Leaving) {
        if !hold.is_news {
            self.endings.add(now, Ending { left: hold.left(why), answer: None });
        }
    }

    fn resolve_prompt(&mut self, now: Millis, hold: &Hold, resolution: Resolution) {
        if let Some(session) = self.sessions.iter_mut().find(|session| session.id == hold.session) {
            session.tracker.settle(now, hold.prompt, resolution);
        }
    }

    fn hold_of(&self, caller: Caller) -> Option<usize> {
        self.holds.iter().position(|hold| hold.waiters.iter().any(|waiter| waiter.caller == caller))
    }

    fn tracker(&self, id: &SessionId) -> Option<&Tracker> {
        self.sessions.iter().find(|session| session.id == *id).map(|session| &session.tracker)
    }
}
