//! Takes hooks in: each goes to its session's tracker, and one that waits for a person is held.

use super::{
    Output, Station,
    duplicates::HookRun,
    hold::{Hold, Waiter},
};
use crate::{
    Millis,
    decision::Decision,
    hook::Hook,
    limits::SESSIONS,
    tracker::{Asked, Kind, Resolution},
};

/// How a hook has reached the station.
#[derive(Clone, Debug, Default)]
pub struct Arrival {
    /// When the hook began.
    pub at: Millis,
    /// Set if its agent may run it twice.
    pub run: Option<HookRun>,
    /// Set if it waits for a decision. It then gets an [`Output::Reply`].
    pub waiter: Option<Waiter>,
}

impl Station {
    /// Takes a hook.
    pub fn hear(&mut self, now: Millis, hook: Hook, arrival: Arrival) {
        self.lifetime.note_need(now, true);
        self.step(now, |this| {
            let Arrival { at, run, waiter } = arrival;
            // Two gates on one call share a card instead, since each must get the answer.
            let is_duplicate =
                hook.report.kind != Kind::Gate && run.is_some_and(|run| this.duplicates.is_second(run, at));
            match waiter {
                Some(waiter) if is_duplicate => this.outputs.push(Output::Reply(waiter.caller, Decision::Undecided)),
                Some(waiter) => this.take_waiting_hook(now, at, hook, waiter),
                None if is_duplicate => {}
                None => this.take_hook(now, at, hook),
            }
        });
    }

    fn take_hook(&mut self, now: Millis, at: Millis, hook: Hook) {
        let Hook { report, content, step, .. } = hook;
        if report.kind == Kind::Handshake {
            self.handshakes.truncate(SESSIONS - 1);
            self.handshakes.push((report.session, now));
            return self.link.hurry();
        }
        let Some(session) = self.session(now, &report.session) else { return };
        // A request that waits for no deck may be told again, to each new station.
        if report.kind.is_held() {
            session.tracker.take_back(&report);
        }
        if let Some(Asked::Open(prompt)) = session.hear(at, &report, content, step.as_ref()) {
            session.tracker.settle(now, prompt, Resolution::Returned);
        }
    }

    fn take_waiting_hook(&mut self, now: Millis, at: Millis, mut hook: Hook, waiter: Waiter) {
        let Some(card) = hook.card.take() else {
            self.take_hook(now, at, hook);
            return self.outputs.push(Output::Reply(waiter.caller, Decision::Undecided));
        };
        let Hook { report, content, step, .. } = hook;
        let Some(waiter) = self.join(&report, waiter, &card.0) else { return };
        let asked = self.session(now, &report.session).and_then(|session| {
            if waiter.was_held {
                session.tracker.take_back(&report);
            }
            session.hear(at, &report, content, step.as_ref())
        });
        match asked {
            Some(Asked::Open(prompt)) => {
                let mut hold = Hold::new(now, at, &report, prompt, waiter, card);
                if let Some(session) = self.session(now, &report.session) {
                    hold.terms.lasting = hold.terms.mirrored && session.tracker.is_watched();
                    session.summary.note_prompt(prompt, hold.gist());
                }
                self.hold(now, hold);
            }
            Some(Asked::NoCard) | None => self.outputs.push(Output::Reply(waiter.caller, Decision::Undecided)),
        }
    }
}
