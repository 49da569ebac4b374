//! What an agent's own status adds to its hooks: Esc, an answer in the terminal, and a turn that runs on.

use serde::{Deserialize, Serialize};

use super::{Timer, Tracker};
use crate::{Millis, wire::Outcome};

/// What an agent says that it is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// What.
    pub doing: Doing,
    /// Since when. A new time with the same `doing` means that it did something else in between.
    pub since: Millis,
}

/// What an agent can be doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doing {
    /// It thinks or runs a tool.
    Working,
    /// A prompt is on the screen.
    Asking,
    /// It waits for the next prompt.
    Idle,
}

impl Tracker {
    /// Takes the agent's status, or that it has none. Without one the tracker only loses precision.
    pub fn observe(&mut self, now: Millis, status: Option<Status>) {
        if self.status == status {
            return;
        }
        (self.status, self.watched) = (status, status.is_some());
        self.heard_at = self.heard_at.max(now);
        let finishing = self.turn.as_ref().and_then(|turn| turn.finishing);
        if let Some(stopped_at) = finishing.filter(|_| !self.is(Doing::Asking)) {
            self.end(Outcome::Done, status.map_or(stopped_at, |status| status.since.max(stopped_at)));
        }
    }

    /// Whether the status is worth a look many times a second.
    pub fn needs_watching(&self, now: Millis) -> bool {
        let unsettled = |(_, ended_at)| now < ended_at + Timer::Straggler.span();
        self.turn().is_some_and(|turn| !turn.closed && (turn.is_live(now) || turn.end.is_some_and(unsettled)))
            || self.prompts.any_held()
            || self.next_deadline().is_some()
    }

    pub(super) fn is(&self, doing: Doing) -> bool {
        self.status.is_some_and(|status| status.doing == doing)
    }

    /// When a timer began to run, if it does.
    pub(super) fn started(&self, timer: Timer) -> Option<Millis> {
        let (status, turn) = (self.status?, self.turn.as_ref().filter(|_| !self.is_closed())?);
        let stopped = turn.end.is_none() && status.doing == Doing::Idle;
        let may_lag = turn.background || status.since < turn.since;
        match timer {
            Timer::Escape if stopped && !may_lag => Some(status.since),
            Timer::Lull if stopped && may_lag => Some(status.since.max(self.main_at)),
            Timer::Settle => self.prompts.unsettled_since(status),
            Timer::Unannounced if status.doing == Doing::Asking => {
                self.prompts.none_on_screen_since().map(|since| since.max(status.since))
            }
            Timer::Sequel if turn.queued && status.doing != Doing::Idle => {
                let (outcome, ended_at) = turn.end?;
                let follows = status.since.abs_diff(ended_at) < Timer::Straggler.span();
                (follows && outcome != Outcome::Interrupted).then(|| status.since.max(ended_at))
            }
            _ => None,
        }
    }

    pub(super) fn fire(&mut self, timer: Timer, at: Millis) {
        let Some(status) = self.status else { return };
        match timer {
            Timer::Escape | Timer::Lull => self.end_unannounced(status.since),
            Timer::Settle => self.prompts.settle_with(status, at),
            Timer::Unannounced => {
                self.prompts.note_dialog(None, status.since);
                self.moved_at = self.moved_at.max(at);
            }
            Timer::Sequel => {
                self.begin(None, status.since, true);
                (self.moved_at, self.shown_at) = (self.moved_at.max(at), 0);
            }
            Timer::Straggler | Timer::RunningSilence | Timer::WaitingSilence => {}
        }
    }
}
