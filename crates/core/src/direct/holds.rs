//! The direct hooks whose requests the gateway keeps open.

use super::{DirectStation, reply::ReplyForm};
use crate::{
    Millis,
    decision::{Decision, Misfit, Offer},
    hook::Hook,
    mark::Mark,
    tracker::{PromptId, Resolution},
    wire::{Answer, CardId, CardState, Ending, Leaving, Left, Opaque, SessionId, Terms, Verdict},
};

/// What became of a direct hook.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Hold {
    /// Its card is up, and its reply will follow.
    Up(CardId),
    /// It has no card. Reply with this JSON at once.
    Over(String),
}

#[derive(Debug)]
pub struct HeldHook {
    pub id: CardId,
    session: SessionId,
    prompt: PromptId,
    terms: Terms,
    offer: Offer,
    form: ReplyForm,
}

impl HeldHook {
    fn decide(&self, answer: &Opaque) -> Result<(Answer, Decision), Misfit> {
        let answer = answer.parse().map_err(|error| Misfit(format!("the answer is not understood: {error}")))?;
        let decision = self.offer.decide(&answer)?;
        Ok((answer, decision))
    }

    fn ending(&self, why: Leaving) -> Ending {
        Ending {
            left: Left { id: self.id.clone(), session: self.session.clone(), why, settlement: None },
            answer: None,
        }
    }
}

impl DirectStation {
    /// Whether an answer fits its card. `None` if the card is not a direct hook's.
    pub fn check(&self, card: &CardId, answer: &Opaque) -> Option<Result<(), Misfit>> {
        self.holds.iter().find(|hold| hold.id == *card).map(|hold| hold.decide(answer).map(drop))
    }

    /// Takes what the workspace says of a card.
    pub fn take_verdict(&mut self, now: Millis, card: &CardId, verdict: &Verdict) {
        if matches!(verdict, Verdict::Up(_)) {
            return;
        }
        let Some(hold) = self.holds.extract_if(.., |hold| hold.id == *card).next() else { return };
        let mut decision = Decision::Undecided;
        if let Verdict::Answered(sent) = verdict {
            let mut ending = hold.ending(Leaving::Rejected);
            if let Ok((answer, decided)) = hold.decide(sent) {
                ending.left.why = Leaving::by(&answer);
                ending.left.settlement = hold.offer.settlement(&answer).map(|settlement| Opaque::new(&settlement));
                ending.answer = Some(Mark::of(sent.as_str()));
                decision = decided;
            }
            self.untold.endings.push(ending);
        }
        self.resolve_prompt(now, &hold.session, hold.prompt, Resolution::of(&decision));
        self.replies.push((hold.id, hold.form.write(decision)));
    }

    /// Notes that a held hook has closed its request.
    pub fn hang_up(&mut self, now: Millis, card: &CardId) {
        let Some(hold) = self.holds.extract_if(.., |hold| hold.id == *card).next() else { return };
        self.resolve_prompt(now, &hold.session, hold.prompt, Resolution::HungUp);
        self.withdraw(hold);
        self.retire_holds();
    }

    /// Holds a hook that waits for a person, if its prompt is open and a deck could see its card.
    pub(super) fn hold(&mut self, now: Millis, hook: Hook, prompt: Option<PromptId>, has_deck: bool) -> Hold {
        let Hook { report, card, .. } = hook;
        let form = ReplyForm::of(&report);
        let (Some(prompt), Some((content, offer))) = (prompt, card) else {
            return Hold::Over(form.write(Decision::Undecided));
        };
        if !has_deck {
            self.resolve_prompt(now, &report.session, prompt, Resolution::Returned);
            return Hold::Over(form.write(Decision::Undecided));
        }
        self.cards_made += 1;
        let id = CardId::from(format!("{}-{}", self.epoch, self.cards_made));
        let terms = report.terms();
        self.untold.cards.push(CardState {
            id: id.clone(),
            session: report.session.clone(),
            terms,
            raised_at: now,
            expires_at: None,
            news: true,
            content: Opaque::new(&content),
        });
        self.holds.push(HeldHook { id: id.clone(), session: report.session, prompt, terms, offer, form });
        Hold::Up(id)
    }

    /// Ends the holds whose prompts the tracker has found to be over.
    pub(super) fn retire_holds(&mut self) {
        let sessions = &self.sessions;
        let is_open = |hold: &HeldHook| sessions.tracker(&hold.session).is_some_and(|it| it.holds(hold.prompt));
        for hold in self.holds.extract_if(.., |hold| !is_open(hold)).collect::<Vec<_>>() {
            self.withdraw(hold);
        }
    }

    pub(super) fn abandon_holds(&mut self) {
        for hold in self.holds.drain(..) {
            self.replies.push((hold.id, hold.form.write(Decision::Undecided)));
        }
    }

    fn withdraw(&mut self, hold: HeldHook) {
        let tracker = self.sessions.tracker(&hold.session);
        let why = tracker.map_or(Leaving::Withdrawn, |tracker| tracker.why_over(hold.terms));
        self.untold.endings.push(hold.ending(why));
        self.replies.push((hold.id, hold.form.write(Decision::Undecided)));
    }

    fn resolve_prompt(&mut self, now: Millis, session: &SessionId, prompt: PromptId, resolution: Resolution) {
        self.untold.sessions.extend(self.sessions.settle(now, session, prompt, resolution));
    }
}
