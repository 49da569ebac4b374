//! What each key does when pressed, held and released.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use slopdeck_core::{
    Millis,
    policy::{Deck, Gesture},
    wire::Answer,
};
use slopdeck_steer as steer;

use super::{
    AFTER_CARD, Effect, Failure, Hold, LONG_PRESS, Outage, Outcome, Pad, Route, Run, lock::Lock, review::Review,
};
use crate::action::{Action, Settings};

/// `Ok(None)` is a press that changed only what the keys show.
pub type Pressed = Result<Option<Effect>, Failure>;

/// An alert that leaves the face alone, because the face already says why.
pub fn plainly(message: &str) -> Failure {
    Failure::new("", message)
}

/// What a key that works only with Claude Code says to another agent's session.
pub fn not_claudes(agent: &str) -> Failure {
    let error = steer::Error::OtherAgent(agent.into());
    Failure::new(error.brief(), error.to_string())
}

impl Pad {
    pub(super) fn pressed(&mut self, id: &str) {
        let confirms = self.keys.get(id).and_then(|key| key.hold).is_some_and(|hold| hold.is_armed(self.now));
        // A press of any key takes back a tap that waits for its confirmation.
        for (other, key) in &mut self.keys {
            key.hold.take_if(|hold| other == id || !hold.is_down());
        }
        if let Some(lock) = self.keys.get(id).and_then(|key| self.lock(id, key)) {
            return self.finish(id, Err(lock.failure()));
        }
        if confirms {
            return self.held(id);
        }
        let Some(key) = self.keys.get_mut(id) else { return };
        key.notice = None;
        let action = key.action;
        let settings = key.settings.clone();
        let hidden = key.hidden;
        if let (Action::Status | Action::Choice, Some(review)) = (action, &self.review) {
            self.queue.touch(self.workspace.clock(self.now), &review.card);
        }
        let result = match action {
            _ if hidden && matches!(action, Action::Approve | Action::Choice | Action::Status) => {
                Err(plainly("A card cannot be read or approved from a multi-action."))
            }
            Action::Status => self.status_pressed(),
            Action::Approve => self.approve(id),
            Action::Deny => self.answerable().map(|review| Some(review.send(review.refusal()))),
            Action::Choice => self.choice(id, settings.option()),
            Action::Next => self.next_card(),
            Action::Go => self.go(),
            Action::Stop => self.stop(),
            Action::Pause => self.online().map(|paused| Some(Effect::Pause(!paused))),
            Action::Sessions => self.next_session(),
            Action::Usage => self.cost(id),
            Action::Send => self.steer(steer::Action::Submit, json!({ "do": "send" })),
            Action::Keycap => self.keycap(settings.prompt.trim()),
            Action::Dispatch => self.dispatch(id, settings),
            Action::Dial => self.pick(id, settings.function),
            Action::Voice => self.dictate(),
            Action::Mode => Ok(Some(Effect::Desktop(json!({ "do": "cycle" })))),
            Action::Fork => self.fork(),
            Action::Archive => self.desktop.clone().map(|_| self.hold(id, LONG_PRESS)),
        };
        self.finish(id, result);
    }

    pub(super) fn released(&mut self, id: &str) {
        let can_dictate = self.voice.is_ok() && self.is_trusted();
        let Some(key) = self.keys.get_mut(id) else { return };
        if key.action == Action::Voice && can_dictate {
            self.finish(id, Ok(Some(Effect::Voice(json!({ "do": "up" })))));
        } else if let Some(hold) = key.hold.take_if(|hold| hold.is_down()) {
            key.hold = hold.release(self.now).filter(|_| !key.hidden);
            let why = if key.hold.is_some() {
                "Hold the key until it fills, or press it again once it says so."
            } else {
                "The key was let go before it had filled."
            };
            self.finish(id, Err(plainly(why)));
        }
    }

    /// A long press has filled, or a tap has been confirmed.
    pub(super) fn held(&mut self, id: &str) {
        let result = match self.keys[id].action {
            Action::Approve => self.readable().map(|review| Some(review.send(Answer::Allow))),
            Action::Choice => {
                let option = self.keys[id].settings.option();
                self.readable().map(|review| review.mode(option).map(|mode| review.send(Answer::Approve { mode })))
            }
            Action::Archive => Ok(Some(Effect::Desktop(json!({ "do": "archive", "heldMs": LONG_PRESS })))),
            _ => Ok(Some(Effect::CancelDispatch)),
        };
        self.finish(id, result);
    }

    pub(super) fn finish(&mut self, id: &str, result: Pressed) {
        let mut onward = None;
        if let Ok(Some(Effect::Answer(card, answer))) = &result {
            if *answer == Answer::Ask && self.is_trusted() {
                onward = self.destination().map(|session| Effect::Go(Box::new(session.clone())));
            }
            self.note_answer(card, answer);
        }
        match result {
            Ok(effect) => self.effects.extend(effect.into_iter().chain(onward).map(|effect| (id.into(), effect))),
            Err(failure) => self.conclude(id, Outcome::Failed(failure)),
        }
    }

    fn hold(&mut self, id: &str, span: Millis) -> Option<Effect> {
        self.keys.get_mut(id)?.hold = Some(Hold::begin(self.now, span));
        None
    }

    /// Whether the deck is paused, if that is known.
    fn online(&self) -> Result<bool, Failure> {
        self.workspace.view.as_ref().map(|view| view.paused).map_err(|outage| plainly(&outage.failure().message))
    }

    fn settled(&self) -> Result<(), Failure> {
        if self.now < self.settled_at { Err(plainly("The card had only just changed.")) } else { Ok(()) }
    }

    /// The card, if it may be refused now.
    fn answerable(&mut self) -> Result<&mut Review, Failure> {
        self.online()?;
        self.settled()?;
        self.review.as_mut().ok_or_else(|| plainly("No card is waiting."))
    }

    /// The card, if it may be agreed to now.
    fn readable(&mut self) -> Result<&mut Review, Failure> {
        match self.review.as_ref().and_then(|review| self.bar(review)) {
            Some(bar) => Err(plainly(&bar.failure().message)),
            None => self.answerable(),
        }
    }

    fn status_pressed(&mut self) -> Pressed {
        if self.review.is_some() {
            let review = self.answerable()?;
            review.turn_page();
            return if review.pages.count() > 1 { Ok(None) } else { Err(plainly("The card has only this page.")) };
        }
        if self.now < self.sendable_at {
            // Someone who is still paging through the card that left must not reach the end of the wait.
            self.sendable_at = self.now + AFTER_CARD;
            return Err(plainly("A card had only just left, so the draft was not sent."));
        }
        if self.workspace.dismiss() {
            return Ok(None);
        }
        match &self.workspace.view {
            Err(Outage::Displaced) => Ok(Some(Effect::Rejoin)),
            _ if self.workspace.holds_cards(self.now, &self.outbox) => Err(plainly("A card waits on another deck.")),
            _ if !self.is_trusted() => Err(Lock::Host.failure()),
            _ => self.steer(steer::Action::Submit, json!({ "do": "send" })),
        }
    }

    fn approve(&mut self, id: &str) -> Pressed {
        let review = self.readable()?;
        if review.question().is_some() {
            let ticked = review.ticked.clone();
            return if ticked.is_empty() { Err(plainly("Press a Choice key first.")) } else { self.choose(&ticked) };
        }
        self.agree(id, Answer::Allow)
    }

    /// Sends an answer that lets the call run, or starts the long press that will.
    fn agree(&mut self, id: &str, answer: Answer) -> Pressed {
        let review = self.readable()?;
        match review.card.content.as_ref().map(|content| Deck::Keypad.gesture(content, &answer)) {
            Some(Gesture::Press) => Ok(Some(review.send(answer))),
            Some(Gesture::Hold(span)) => Ok(self.hold(id, span)),
            Some(Gesture::Confirm) | None => Err(plainly("The card cannot be allowed from the keys.")),
        }
    }

    fn next_card(&mut self) -> Pressed {
        self.online()?;
        let cards = self.workspace.cards(self.now, &self.outbox);
        if cards.len() < 2 {
            return Err(plainly("No other card is waiting."));
        }
        self.queue.advance(&cards, self.workspace.clock(self.now));
        Ok(None)
    }

    /// The session whose terminal Go brings to the front.
    pub(super) fn destination(&self) -> Option<&slopdeck_remote::deck::Session> {
        self.workspace.view.as_ref().ok()?.destination(self.review.as_ref().map(|review| &review.card))
    }

    fn go(&self) -> Pressed {
        self.online()?;
        let session = self.destination().ok_or_else(|| plainly("Status shows no session that has a terminal."))?;
        Ok(Some(Effect::Go(Box::new(session.clone()))))
    }

    fn choice(&mut self, id: &str, option: usize) -> Pressed {
        let review = self.readable()?;
        if let Some(mode) = review.mode(option) {
            return self.agree(id, Answer::Approve { mode });
        }
        let question = review.question().filter(|question| option < question.options.len());
        if !question.ok_or_else(|| plainly("No question has this option."))?.multi_select {
            return self.choose(&[option].into());
        }
        if !review.ticked.remove(&option) {
            review.ticked.insert(option);
        }
        Ok(None)
    }

    fn choose(&mut self, options: &BTreeSet<usize>) -> Pressed {
        let review = self.answerable()?;
        let effect = review.choose(options).map(|answer| review.send(answer));
        if effect.is_none() {
            self.unsettle();
        }
        Ok(effect)
    }

    fn stop(&mut self) -> Pressed {
        self.settled()?;
        match &self.review {
            Some(review) if review.card.content.is_some() => {
                self.answerable().map(|review| Some(review.send(Answer::Stop { message: None })))
            }
            _ => match self.stopped_from_afar() {
                Some(session) => Ok(Some(Effect::Stop(Box::new(session.clone())))),
                None => self.steer(steer::Action::Stop, json!({ "do": "stop" })),
            },
        }
    }

    /// Whether the session that the keys steer may have a turn to stop.
    pub(super) fn steers_a_turn(&self) -> bool {
        match self.route() {
            Route::Mod(session) => session.busy,
            Route::Desktop(desktop) => desktop.busy != Some(false),
            Route::Nowhere(_) => false,
        }
    }

    /// The session on Status, if Stop is to reach it through the gateway. The steered session's turn comes first.
    pub(super) fn stopped_from_afar(&self) -> Option<&slopdeck_remote::deck::Session> {
        let view = self.workspace.view.as_ref().ok().filter(|_| !self.steers_a_turn())?;
        let now = self.workspace.clock(self.now);
        // Status shows whichever session reported last, so with two it could change under a finger.
        view.stoppable()
            .filter(|session| session.phase == slopdeck_core::wire::Phase::Waiting || view.running(now) == 1)
    }

    fn steer(&self, action: steer::Action, request: Value) -> Pressed {
        match self.route() {
            Route::Mod(steer::Session { agent: Some(agent), .. }) if action != steer::Action::Stop => {
                Err(not_claudes(agent))
            }
            Route::Mod(session) => Ok(Some(Effect::Steer { session: session.id.clone(), action })),
            Route::Desktop(_) => Ok(Some(Effect::Desktop(request))),
            Route::Nowhere(failure) => Err(failure.clone()),
        }
    }

    fn fork(&mut self) -> Pressed {
        if self.now < self.forkable_at {
            return Err(Failure::new("TOO SOON", "The session was forked a moment ago."));
        }
        let effect = self.steer(steer::Action::Send("/branch".into()), json!({ "do": "fork" }))?;
        self.forkable_at = self.now + LONG_PRESS;
        Ok(effect)
    }

    fn keycap(&self, prompt: &str) -> Pressed {
        if prompt.is_empty() {
            return Err(Failure::new("NO PROMPT", "The key has no prompt. Give it one in its inspector."));
        }
        self.steer(steer::Action::Send(prompt.into()), json!({ "do": "send", "text": prompt }))
    }

    fn next_session(&self) -> Pressed {
        let sessions = &self.steering.sessions;
        let current = self.steering.target.as_ref().ok().map(|target| &target.id);
        let after = sessions.iter().position(|session| Some(&session.id) == current).map_or(0, |at| at + 1);
        let next = sessions.iter().cycle().nth(after).filter(|next| Some(&next.id) != current);
        let next = next.ok_or_else(|| Failure::new("NO OTHER", "There is no other session to steer."))?;
        Ok(Some(Effect::Target(next.id.clone())))
    }

    fn cost(&mut self, id: &str) -> Pressed {
        if let Ok(steer::Session { agent: Some(agent), .. }) = &self.steering.target {
            return Err(not_claudes(agent));
        }
        let cost = self.steering.target.as_ref().ok().and_then(|session| session.usage.cost_usd);
        let cost = cost.ok_or_else(|| Failure::new("NOT KNOWN", "No steered session has reported a cost."))?;
        self.notify(id, format!("Cost so far ${cost:.2}"), false);
        Ok(None)
    }

    fn dispatch(&mut self, id: &str, settings: Settings) -> Pressed {
        match self.runs.iter().find(|(_, run)| matches!(run, Run::Running { .. })) {
            Some((running, _)) if running == id => Ok(self.hold(id, LONG_PRESS)),
            Some(_) => Err(Failure::new("BUSY", "Another Dispatch key's run has not ended.")),
            None if settings.prompt.trim().is_empty() || settings.folder.trim().is_empty() => {
                Err(plainly("The key needs a prompt and a folder. Give it them in its inspector."))
            }
            None => {
                self.runs.insert(id.into(), Run::Running { since: self.now });
                Ok(Some(Effect::Dispatch(settings)))
            }
        }
    }

    fn dictate(&self) -> Pressed {
        let mut request = json!({ "do": "down" });
        if let Ok(session) = &self.steering.target {
            session.agent.as_deref().map_or(Ok(()), |agent| Err(not_claudes(agent)))?;
            request["session"] = session.id.clone().into();
        }
        self.voice.clone().map(|_| Some(Effect::Voice(request)))
    }
}
