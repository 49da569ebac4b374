//! What starts a turn, what ends it, and what makes it go on.

use serde::{Deserialize, Serialize};

use super::{Doing, Kind, Mark, Sign, Timer, Tracker};
use crate::{Millis, wire::Outcome};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    mark: Option<Mark>,
    /// When it began if `start_known`, and otherwise when it was first seen.
    pub since: Millis,
    pub start_known: bool,
    /// Whether only subagents are at work.
    pub background: bool,
    /// Whether a prompt was typed meanwhile, which may run next with no hook to say so.
    pub queued: bool,
    /// When a finish was reported, if the agent is still busy: another hook may yet make it go on.
    pub finishing: Option<Millis>,
    pub end: Option<(Outcome, Millis)>,
}

impl Tracker {
    /// Brings the turn up to date with a report. Returns whether the report belongs to a turn that is still open.
    pub(super) fn follow(&mut self, sign: &Sign<'_>) -> bool {
        match sign.kind {
            Kind::End => self.close(sign.at),
            // No hook tells of Esc, so this is the first word of it, and the last report is the best time for it.
            Kind::Idle => {
                if self.is_current(sign) && self.turn.as_ref().is_some_and(|turn| !turn.background) {
                    self.end_unannounced(self.heard_at);
                }
            }
            Kind::AgentEnd | Kind::Handshake | Kind::Aside => {}
            Kind::Finish if self.is_lone(sign) => self.lone_finish = sign.turn.map(|mark| (mark, sign.at)),
            _ => return self.take_work(sign),
        }
        false
    }

    /// Whether nothing shows a report to be of another turn than the latest.
    pub(super) fn is_current(&self, sign: &Sign<'_>) -> bool {
        !self.is_past(sign)
            && self.turn.as_ref().is_some_and(|turn| turn.mark.zip(sign.turn).is_none_or(|(ours, its)| ours == its))
    }

    pub(super) fn begin(&mut self, mark: Option<Mark>, since: Millis, start_known: bool) {
        self.remember_as_past();
        let (finishing, end) = (None, None);
        self.turn = Some(Turn { mark, since, start_known, background: false, queued: false, finishing, end });
        self.turns = self.turns.wrapping_add(1);
        self.prompts.end_main_thread(since);
    }

    /// Ends an open turn, or corrects an interruption, which may only have been presumed.
    pub(super) fn end(&mut self, outcome: Outcome, at: Millis) {
        let Some(turn) = &mut self.turn else { return };
        if turn.end.is_none_or(|(was, _)| was == Outcome::Interrupted && outcome != was) {
            let at = at.max(turn.since);
            (turn.end, turn.finishing) = (Some((outcome, at)), None);
            self.moved_at = self.moved_at.max(at);
            self.prompts.end_turn(at);
        }
    }

    /// Ends a turn that is found to have stopped.
    pub(super) fn end_unannounced(&mut self, at: Millis) {
        let finishing = self.turn.as_ref().is_some_and(|turn| turn.finishing.is_some());
        self.end(if finishing { Outcome::Done } else { Outcome::Interrupted }, at);
    }

    /// Whether a finish has no turn to end. A command that the person runs with `!` reports only its finish.
    fn is_lone(&self, sign: &Sign<'_>) -> bool {
        let is_between_turns = self.turn.as_ref().is_none_or(|turn| turn.end.is_some() && !turn.queued);
        self.status.is_some()
            && sign.turn.is_some()
            && is_between_turns
            && !self.is_current(sign)
            && !self.is_past(sign)
    }

    fn take_work(&mut self, sign: &Sign<'_>) -> bool {
        let is_prompt = matches!(sign.kind, Kind::Prompt | Kind::Resume);
        let grace = if is_prompt || sign.kind.is_held() { 0 } else { Timer::Straggler.span() };
        self.closed_at = self.closed_at.filter(|closed_at| sign.at < closed_at + grace);

        if sign.subagent.is_none() {
            if !self.enter(sign, is_prompt) {
                return false;
            }
        } else if self.turn.is_none() {
            self.begin(None, sign.at, false);
        }
        if let Some(turn) = &mut self.turn {
            turn.learn_start(sign, is_prompt);
        }
        if sign.subagent.is_none() {
            self.advance(sign);
            self.main_at = self.main_at.max(sign.at);
            // The hook of a short turn's finish can overtake the hook of its prompt.
            if let Some((_, at)) = self.lone_finish.take_if(|(mark, _)| sign.turn == Some(*mark)) {
                self.end(Outcome::Done, at);
            }
        }
        if let Some(closed_at) = self.closed_at {
            self.end_unannounced(closed_at);
        }
        self.turn.as_ref().is_some_and(|turn| turn.end.is_none())
    }

    /// Makes the main thread's report's turn the latest one. Returns false if the report is of an earlier turn.
    fn enter(&mut self, sign: &Sign<'_>, is_prompt: bool) -> bool {
        if self.is_past(sign) {
            return false;
        }
        let (same, watched, late) = (self.is_current(sign), self.watched, sign.at < self.main_at);
        let goes_on = match &mut self.turn {
            Some(_) if same && !is_prompt => true,
            Some(turn) if same => turn.takes_prompt(sign, watched),
            // A subagent's result: the same piece of work goes on under a new id.
            Some(turn) if turn.background && turn.end.is_none() && sign.kind != Kind::Prompt => true,
            Some(turn) if late && (!is_prompt || sign.at < turn.since) => return false,
            _ => false,
        };
        if !goes_on {
            self.begin(sign.turn, sign.at, is_prompt);
        } else if !same {
            self.remember_as_past();
        }
        if let Some(turn) = &mut self.turn {
            turn.mark = sign.turn.or(turn.mark);
        }
        true
    }

    /// Applies a report of the main thread to its own turn.
    fn advance(&mut self, sign: &Sign<'_>) {
        match sign.kind {
            Kind::Finish if self.may_go_on(sign.at) => {
                if let Some(turn) = &mut self.turn {
                    turn.finishing = Some(sign.at);
                }
            }
            Kind::Finish => self.end(Outcome::Done, sign.at),
            Kind::Fail => self.end(Outcome::Failed, sign.at),
            Kind::Interrupt => self.end(Outcome::Interrupted, sign.at),
            _ if sign.at < self.main_at => {}
            kind => {
                let revives = self.revives(sign);
                let Some(turn) = &mut self.turn else { return };
                turn.end = turn.end.filter(|_| !revives);
                turn.finishing = turn.finishing.filter(|at| !kind.is_held() && sign.at < at + Timer::Straggler.span());
                if kind != Kind::Dialog {
                    turn.background = kind == Kind::Background;
                }
            }
        }
    }

    /// Whether the agent is still busy with the turn whose finish it has just reported.
    fn may_go_on(&self, at: Millis) -> bool {
        let (Some(status), Some(turn)) = (self.status, &self.turn) else { return false };
        // A queued turn can be under way before the hook of this one's finish has started.
        let next_has_begun = turn.queued && at < status.since + Timer::Sequel.span();
        status.doing == Doing::Working && turn.end.is_none() && status.since <= at && !next_has_begun
    }

    /// Whether a report shows that a turn which has ended goes on after all.
    fn revives(&self, sign: &Sign<'_>) -> bool {
        let Some((outcome, ended_at)) = self.turn.as_ref().and_then(|turn| turn.end) else { return false };
        let long_after = sign.at >= ended_at + Timer::Straggler.span();
        match sign.kind {
            _ if sign.at < ended_at => false,
            Kind::Prompt | Kind::Resume => false,
            kind if kind.is_held() => true,
            _ if self.watched => long_after && self.is(Doing::Working),
            // The batch of calls that a stop cut short is reported after it.
            kind => long_after || (outcome == Outcome::Interrupted && kind != Kind::Progress),
        }
    }

    /// Reports that come in order are never of a past turn, whatever id they carry.
    fn is_past(&self, sign: &Sign<'_>) -> bool {
        sign.turn.is_some() && self.past.contains(&sign.turn) && (self.watched || sign.at < self.main_at) && {
            self.turn.as_ref().is_none_or(|turn| turn.mark != sign.turn)
        }
    }

    fn remember_as_past(&mut self) {
        if let Some(mark) = self.turn.as_ref().and_then(|turn| turn.mark) {
            let [last, _] = self.past;
            self.past = [Some(mark), last];
        }
    }
}

impl Turn {
    /// Whether a prompt that may be of this turn is, or else starts the next.
    fn takes_prompt(&mut self, sign: &Sign<'_>, watched: bool) -> bool {
        if let Some((_, ended_at)) = self.end {
            // The hook of a short turn's prompt can start after the hook of its end.
            return sign.at < ended_at || (watched && !self.start_known && self.mark.is_some());
        }
        let named = sign.turn.is_some() && (self.mark.is_some() || self.start_known);
        // A prompt typed during a turn carries that turn's id.
        self.queued |= named && self.start_known && !self.background;
        named || (self.background && sign.kind == Kind::Resume)
    }

    /// A report that was slow in coming makes a turn look younger than it is, so the earliest start is the best.
    fn learn_start(&mut self, sign: &Sign<'_>, is_prompt: bool) {
        let start = sign.report.age.or(is_prompt.then_some(0)).map(|age| sign.at.saturating_sub(age));
        if let Some(start) = start.filter(|start| !self.start_known || start + Timer::Straggler.span() < self.since) {
            (self.since, self.start_known) = (start.min(self.since), true);
        }
    }
}
