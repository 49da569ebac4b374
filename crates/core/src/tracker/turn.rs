//! One turn of a session: its state, and the moves from one state to the next.

use super::{Kind, Timer};
use crate::{Millis, mark::Mark, wire::Outcome};

/// Where a turn stands. A turn that has not ended is shown as waiting while one of its prompts is in the terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnState {
    /// The main thread works.
    Running,
    /// The main thread has stopped, and subagents work on.
    Background,
    /// A finish was reported at this time, but the agent is still busy: another hook may yet make it go on.
    Finishing(Millis),
    /// The agent began afresh at this time, with a prompt typed ahead. Unless a finish is reported, Esc cut this turn short.
    Overtaken(Millis),
    /// It ended in this way, at this time.
    Ended(Outcome, Millis),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// The agent's id for it, once a report has named one.
    pub mark: Option<Mark>,
    /// When it began if `start_known`, and otherwise when it was first seen.
    pub since: Millis,
    pub start_known: bool,
    /// Whether a prompt was typed meanwhile, which may run next with no hook to say so.
    pub has_typed_ahead: bool,
    pub state: TurnState,
}

impl Turn {
    pub fn new(mark: Option<Mark>, since: Millis, start_known: bool) -> Self {
        Self { mark, since, start_known, has_typed_ahead: false, state: TurnState::Running }
    }

    /// How and when it ended.
    pub fn end(&self) -> Option<(Outcome, Millis)> {
        match self.state {
            TurnState::Ended(outcome, at) => Some((outcome, at)),
            TurnState::Running | TurnState::Background | TurnState::Finishing(_) | TurnState::Overtaken(_) => None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.end().is_none()
    }

    pub fn is_in_background(&self) -> bool {
        self.state == TurnState::Background
    }

    /// Ends it, or corrects an interruption, which may only have been presumed. Gives the end's time if it did either.
    pub fn finish(&mut self, outcome: Outcome, at: Millis) -> Option<Millis> {
        if let TurnState::Ended(before, _) = self.state {
            let corrects = before == Outcome::Interrupted && outcome != before;
            if !corrects {
                return None;
            }
        }
        let at = at.max(self.since);
        self.state = TurnState::Ended(outcome, at);
        Some(at)
    }

    /// The outcome if it is found to have stopped with no hook to say why.
    pub fn presumed_outcome(&self) -> Outcome {
        match self.state {
            TurnState::Finishing(_) => Outcome::Done,
            TurnState::Running | TurnState::Background | TurnState::Overtaken(_) | TurnState::Ended(..) => {
                Outcome::Interrupted
            }
        }
    }

    /// Takes a report that the main thread goes on. If the turn had ended, it is open again.
    pub fn go_on(&mut self, kind: Kind, at: Millis) {
        self.state = match self.state {
            _ if kind == Kind::Background => TurnState::Background,
            // The hook of a call's result can start after the hook of the finish.
            TurnState::Finishing(reported_at) if !kind.is_held() && at < reported_at + Timer::Straggler.span() => {
                TurnState::Finishing(reported_at)
            }
            TurnState::Overtaken(since) => TurnState::Overtaken(since),
            // An agent does not say whose dialog it shows, so it may be a subagent's.
            TurnState::Background if kind == Kind::Dialog => TurnState::Background,
            _ => TurnState::Running,
        };
    }

    /// A report that was slow in coming makes a turn look younger than it is, so the earliest start is the best.
    pub fn learn_start(&mut self, start: Millis) {
        if !self.start_known || start + Timer::Straggler.span() < self.since {
            self.since = start.min(self.since);
            self.start_known = true;
        }
    }
}
