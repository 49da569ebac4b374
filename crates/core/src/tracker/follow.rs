//! Which turn a report belongs to, and what it does to that turn.

use super::{
    Doing, Kind, TimedReport, Timer, Tracker,
    turn::{Turn, TurnState},
};
use crate::{Millis, mark::Mark, wire::Outcome};

/// Which turn a report of the main thread belongs to.
enum Belongs {
    Earlier,
    Latest,
    /// The latest turn, as a prompt that was typed while it runs.
    TypedAhead,
    /// The latest turn, which goes on under a new id with a subagent's result.
    Continuation,
    Next,
}

impl Tracker {
    /// Brings the turn up to date with a report. Returns whether the report belongs to a turn that is still open.
    pub(super) fn follow(&mut self, report: &TimedReport<'_>) -> bool {
        match report.kind {
            Kind::End => self.close(report.at),
            // No hook tells of Esc, so this is the first word of it, and the last report is the best time for it.
            Kind::Idle => {
                if self.is_current(report) && !self.turn.as_ref().is_some_and(Turn::is_in_background) {
                    self.end_unannounced(self.latest.report);
                }
            }
            Kind::AgentEnd | Kind::Handshake | Kind::Aside => {}
            Kind::Dialog if self.is_asking_after_turn(report) => {}
            Kind::Finish if self.is_lone(report) => self.lone_finish = report.turn.map(|mark| (mark, report.at)),
            _ => return self.take_work(report),
        }
        false
    }

    /// Whether nothing shows a report to be of another turn than the latest.
    pub(super) fn is_current(&self, report: &TimedReport<'_>) -> bool {
        let Some(turn) = &self.turn else { return false };
        let names_another = turn.mark.is_some() && report.turn.is_some() && turn.mark != report.turn;
        !names_another && !self.is_past(report)
    }

    pub(super) fn begin(&mut self, mark: Option<Mark>, since: Millis, start_known: bool) {
        self.remember_as_past();
        self.turn = Some(Turn::new(mark, since, start_known));
        self.turns = self.turns.wrapping_add(1);
        self.prompts.end_main_thread(since);
    }

    pub(super) fn end(&mut self, outcome: Outcome, at: Millis) {
        let Some(turn) = &mut self.turn else { return };
        if let Some(ended_at) = turn.finish(outcome, at) {
            self.latest.note_movement(ended_at);
            self.prompts.end_turn(ended_at);
        }
    }

    /// Ends a turn that is found to have stopped.
    pub(super) fn end_unannounced(&mut self, at: Millis) {
        if let Some(turn) = &self.turn {
            self.end(turn.presumed_outcome(), at);
        }
    }

    /// Whether a dialog has come up after its turn, while the agent is idle, as the sandbox's question about a host does.
    pub(super) fn is_asking_after_turn(&self, report: &TimedReport<'_>) -> bool {
        let end = self.turn.as_ref().and_then(Turn::end);
        let is_long_after = end.is_some_and(|(_, ended_at)| report.at >= ended_at + Timer::Straggler.span());
        report.kind == Kind::Dialog && is_long_after && self.is(Doing::Idle) && !self.is_closed()
    }

    /// Whether a finish has no turn to end. A command that the person runs with `!` reports only its finish.
    fn is_lone(&self, report: &TimedReport<'_>) -> bool {
        let is_between_turns = self.turn.as_ref().is_none_or(|turn| !turn.is_open() && !turn.has_typed_ahead);
        let names_a_new_turn = report.turn.is_some() && !self.is_current(report) && !self.is_past(report);
        self.has_status() && is_between_turns && names_a_new_turn
    }

    fn take_work(&mut self, report: &TimedReport<'_>) -> bool {
        let grace = if report.is_prompt() || report.kind.is_held() { 0 } else { Timer::Straggler.span() };
        if self.closed_at.is_some_and(|closed_at| report.at >= closed_at + grace) {
            self.closed_at = None;
        }
        if report.subagent.is_some() {
            if self.turn.is_none() {
                self.begin(None, report.at, false);
            }
            self.learn_start(report);
        } else if self.enter(report) {
            self.learn_start(report);
            self.advance(report);
        } else {
            return false;
        }
        if let Some(closed_at) = self.closed_at {
            self.end_unannounced(closed_at);
        }
        self.turn.as_ref().is_some_and(Turn::is_open)
    }

    /// Makes the turn of a main thread's report the latest one. Returns false if the report is of an earlier turn.
    fn enter(&mut self, report: &TimedReport<'_>) -> bool {
        let belongs = self.place(report);
        match belongs {
            Belongs::Earlier => return false,
            Belongs::Next => self.begin(report.turn, report.at, report.is_prompt()),
            Belongs::Continuation => self.remember_as_past(),
            Belongs::Latest | Belongs::TypedAhead => {}
        }
        if let Some(turn) = &mut self.turn {
            turn.mark = report.turn.or(turn.mark);
            turn.has_typed_ahead |= matches!(belongs, Belongs::TypedAhead);
        }
        true
    }

    fn place(&self, report: &TimedReport<'_>) -> Belongs {
        if self.is_past(report) {
            return Belongs::Earlier;
        }
        let Some(turn) = &self.turn else { return Belongs::Next };
        if self.is_current(report) {
            return if report.is_prompt() { self.place_prompt(turn, report) } else { Belongs::Latest };
        }
        if turn.is_in_background() && report.kind != Kind::Prompt {
            return Belongs::Continuation;
        }
        let is_late = report.at < self.latest.main_thread;
        if is_late && (!report.is_prompt() || report.at < turn.since) { Belongs::Earlier } else { Belongs::Next }
    }

    /// For a prompt that names the latest turn, or none.
    fn place_prompt(&self, turn: &Turn, prompt: &TimedReport<'_>) -> Belongs {
        let names_it = prompt.turn.is_some() && (turn.mark.is_some() || turn.start_known);
        let lacks_its_prompt = self.evidence.is_watched() && !turn.start_known && turn.mark.is_some();
        match turn.state {
            // The hook of a short turn's prompt can start after the hook of its end.
            TurnState::Ended(_, ended_at) if prompt.at < ended_at || lacks_its_prompt => Belongs::Latest,
            TurnState::Background if names_it || prompt.kind == Kind::Resume => Belongs::Latest,
            // A prompt typed during a turn carries that turn's id.
            TurnState::Running | TurnState::Finishing(_) if names_it && turn.start_known => Belongs::TypedAhead,
            TurnState::Running | TurnState::Finishing(_) if names_it => Belongs::Latest,
            _ => Belongs::Next,
        }
    }

    fn learn_start(&mut self, report: &TimedReport<'_>) {
        let age = match report.report.age {
            Some(age) => age,
            None if report.is_prompt() => 0,
            None => return,
        };
        if let Some(turn) = &mut self.turn {
            turn.learn_start(report.at.saturating_sub(age));
        }
    }

    /// Applies a report of the main thread to its own turn.
    fn advance(&mut self, report: &TimedReport<'_>) {
        match report.kind {
            Kind::Finish => self.take_finish(report.at),
            Kind::Fail => self.end(Outcome::Failed, report.at),
            Kind::Interrupt => self.end(Outcome::Interrupted, report.at),
            kind => {
                let goes_on = self.goes_on(report);
                if goes_on && let Some(turn) = &mut self.turn {
                    turn.go_on(kind, report.at);
                }
            }
        }
        self.latest.main_thread = self.latest.main_thread.max(report.at);
        // The hook of a short turn's finish can overtake the hook of its prompt.
        if let Some((_, at)) = self.lone_finish.take_if(|(mark, _)| report.turn == Some(*mark)) {
            self.end(Outcome::Done, at);
        }
    }

    /// A finish ends the turn, unless the agent is still busy with it.
    fn take_finish(&mut self, at: Millis) {
        let Some(turn) = &mut self.turn else { return };
        let is_still_busy = self.evidence.status().is_some_and(|status| {
            // A turn that was typed ahead can be under way before the hook of this one's finish has started.
            let next_has_begun = turn.has_typed_ahead && at < status.since + Timer::Sequel.span();
            status.doing == Doing::Working && status.since <= at && !next_has_begun
        });
        if is_still_busy && turn.is_open() && !matches!(turn.state, TurnState::Overtaken(_)) {
            turn.state = TurnState::Finishing(at);
        } else {
            self.end(Outcome::Done, at);
        }
    }

    /// Whether a report of work shows that its turn goes on, even if that has ended.
    fn goes_on(&self, report: &TimedReport<'_>) -> bool {
        if report.at < self.latest.main_thread {
            return false;
        }
        let Some((outcome, ended_at)) = self.turn.as_ref().and_then(Turn::end) else { return true };
        if report.at < ended_at || report.is_prompt() {
            return false;
        }
        let is_long_after = report.at >= ended_at + Timer::Straggler.span();
        if report.kind.is_held() {
            true
        } else if self.evidence.is_watched() {
            is_long_after && self.is(Doing::Working)
        } else {
            // The batch of calls that a stop cut short is reported after it.
            is_long_after || (outcome == Outcome::Interrupted && report.kind != Kind::Progress)
        }
    }

    /// With only hooks to go by, a report that comes in order is never of a past turn, whatever id it carries.
    fn is_past(&self, report: &TimedReport<'_>) -> bool {
        let names_a_past_turn = report.turn.is_some() && self.past.contains(&report.turn);
        let names_the_latest = self.turn.as_ref().is_some_and(|turn| turn.mark == report.turn);
        let may_be_late = self.evidence.is_watched() || report.at < self.latest.main_thread;
        names_a_past_turn && !names_the_latest && may_be_late
    }

    fn remember_as_past(&mut self) {
        if let Some(mark) = self.turn.as_ref().and_then(|turn| turn.mark) {
            let [last, _] = self.past;
            self.past = [Some(mark), last];
        }
    }
}
