//! What an agent's own status adds to its hooks: Esc, an answer in the terminal, and a turn that runs on.

use super::{Doing, Status, Timer, Tracker, evidence::Evidence, turn::TurnState};
use crate::{Millis, wire::Outcome};

impl Tracker {
    /// Takes the agent's status, or that it has none. Without one the tracker only loses precision.
    pub fn observe(&mut self, now: Millis, status: Option<Status>) {
        if self.evidence.status() == status {
            return;
        }
        self.notice_fresh_start(status);
        self.evidence = status.map_or(Evidence::HooksOnly, Evidence::Status);
        self.latest.note_report(now);
        if let Some(turn) = &self.turn
            && let TurnState::Finishing(reported_at) = turn.state
            && !self.is(Doing::Asking)
        {
            let ended_at = status.map_or(reported_at, |status| status.since.max(reported_at));
            self.end(Outcome::Done, ended_at);
        }
    }

    /// Whether a change of status would change anything.
    pub fn needs_watching(&self, now: Millis) -> bool {
        let turn_may_move = self.turn().is_some_and(|turn| {
            let has_just_ended = turn.end.is_some_and(|(_, ended_at)| now < ended_at + Timer::Straggler.span());
            !turn.closed && (turn.is_live(now) || has_just_ended)
        });
        turn_may_move || self.prompts.any_held() || self.next_deadline().is_some()
    }

    /// When [`Self::tick`] next has something to do.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.next_timer().map(|(at, _)| at)
    }

    /// Lets time pass. The status must be fresh, since every timer that fires draws a conclusion from it.
    pub fn tick(&mut self, now: Millis) {
        while let Some((at, timer)) = self.next_timer()
            && at <= now
        {
            self.fire(timer, at);
        }
    }

    pub(super) fn is(&self, doing: Doing) -> bool {
        self.evidence.status().is_some_and(|status| status.doing == doing)
    }

    /// Esc and Stop fire no hook, and with a prompt typed ahead the agent is idle too briefly for a timer to tell.
    fn notice_fresh_start(&mut self, status: Option<Status>) {
        let was_asking = self.is(Doing::Asking);
        if let Some(Status { doing: Doing::Working, since }) = status
            && let Some(turn) = &mut self.turn
            && turn.state == TurnState::Running
            && turn.has_typed_ahead
            && !was_asking
            && since > turn.since + Timer::Sequel.span()
        {
            turn.state = TurnState::Overtaken(since);
        }
    }

    fn next_timer(&self) -> Option<(Millis, Timer)> {
        let due = |timer: Timer| Some((self.started(timer)? + timer.span(), timer));
        Timer::FIRING.into_iter().filter_map(due).min_by_key(|(at, _)| *at)
    }

    /// When a timer began to run, if it does.
    fn started(&self, timer: Timer) -> Option<Millis> {
        if self.is_closed() {
            return None;
        }
        let status = self.evidence.status()?;
        let turn = self.turn.as_ref()?;
        let has_stopped = turn.is_open() && status.doing == Doing::Idle;
        let may_lag = turn.is_in_background() || status.since < turn.since;
        match timer {
            Timer::Escape if has_stopped && !may_lag => Some(status.since),
            Timer::Lull if has_stopped && may_lag => Some(status.since.max(self.latest.main_thread)),
            Timer::Settle => self.prompts.unsettled_since(status),
            Timer::Unannounced if status.doing == Doing::Asking => {
                self.prompts.none_on_screen_since().map(|since| since.max(status.since))
            }
            Timer::Sequel if turn.has_typed_ahead && status.doing != Doing::Idle => {
                let (outcome, ended_at) = turn.end()?;
                match outcome {
                    _ if status.since.abs_diff(ended_at) >= Timer::Straggler.span() => None,
                    // The decks are told of the interruption first.
                    Outcome::Interrupted if status.since >= ended_at => Some(status.since + Timer::Overtaken.span()),
                    Outcome::Interrupted => None,
                    Outcome::Done | Outcome::Failed => Some(status.since.max(ended_at)),
                }
            }
            Timer::Overtaken => match turn.state {
                TurnState::Overtaken(since) => Some(since),
                _ => None,
            },
            _ => None,
        }
    }

    fn fire(&mut self, timer: Timer, at: Millis) {
        let Some(status) = self.evidence.status() else { return };
        match timer {
            Timer::Escape | Timer::Lull => self.end_unannounced(status.since),
            Timer::Overtaken => self.end_unannounced(at - Timer::Overtaken.span()),
            Timer::Settle => self.prompts.settle_with(status, at),
            Timer::Unannounced => {
                self.prompts.note_dialog(None, status.since);
                self.latest.note_movement(at);
            }
            Timer::Sequel => {
                self.begin(None, status.since, true);
                self.latest.note_movement(at);
                self.latest.content = 0;
            }
            Timer::Straggler | Timer::RunningSilence | Timer::WaitingSilence => {}
        }
    }
}
