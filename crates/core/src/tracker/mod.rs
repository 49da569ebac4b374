//! The tracker works out one session's turn and open prompts from its reports.
//!
//! A station runs one for each of its sessions. Hooks are separate processes, so reports may come in any order, and
//! each carries the time at which it happened.
//! docs/architecture.md has the state diagram.

mod prompts;
mod report;
mod status;
mod timer;
mod turn;

use serde::{Deserialize, Serialize};

use self::{prompts::Prompts, turn::Turn};
pub use self::{
    prompts::{Asked, Fate, PromptId},
    report::{Kind, Report},
    status::{Doing, Status},
    timer::Timer,
};
use crate::{
    Millis,
    mark::Mark,
    wire::{self, Leaving, Outcome, Phase, Terms},
};

/// A report, with its time and its ids as marks.
struct Sign<'a> {
    at: Millis,
    kind: Kind,
    /// A subagent may outlive its turn, so its reports name none.
    turn: Option<Mark>,
    /// `None` is the main thread.
    subagent: Option<Mark>,
    report: &'a Report,
}

/// What a report came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heard {
    /// Whether its content is now the one to show.
    pub shows: bool,
    /// Whether it is worth a look, unlike a straggler.
    pub moved: bool,
    /// For a report that waits for a person, what is to become of it.
    pub asked: Option<Asked>,
}

/// What is known of one session. It holds no content.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracker {
    turn: Option<Turn>,
    /// How many turns have begun.
    turns: u32,
    /// The turns before this one, newest first.
    past: [Option<Mark>; 2],
    prompts: Prompts,
    status: Option<Status>,
    /// Whether something would say so if the turn stopped or went on with no hook.
    watched: bool,
    /// Whether its agent says when each prompt is answered, so that nothing else need be taken for an answer.
    #[serde(default)]
    tells_answers: bool,
    /// The time of the newest report.
    heard_at: Millis,
    /// The time of the main thread's newest report. A subagent's reports never make the main thread's late.
    main_at: Millis,
    moved_at: Millis,
    /// The time of the report whose content is shown.
    shown_at: Millis,
    closed_at: Option<Millis>,
    #[serde(default)]
    unattended: bool,
    /// A finish of which no turn was seen. It counts only if another report of that turn follows.
    #[serde(default)]
    lone_finish: Option<(Mark, Millis)>,
}

impl Tracker {
    /// Takes a report of something that happened at `at`.
    pub fn hear(&mut self, at: Millis, report: &Report) -> Heard {
        let subagent = report.subagent.as_ref().map(|subagent| Mark::of(subagent.as_str()));
        let turn = report.turn.as_ref().filter(|_| subagent.is_none()).map(|turn| Mark::of(turn.as_str()));
        let sign = Sign { at, kind: report.kind, turn, subagent, report };
        let turns = self.turns;
        self.unattended = report.unattended;
        let in_open_turn = self.follow(&sign);
        self.heard_at = self.heard_at.max(at);

        let began = self.turns != turns;
        let latest_call =
            matches!(sign.kind, Kind::Activity | Kind::Fail) && self.is_current(&sign) && at >= self.shown_at;
        if began || latest_call {
            self.shown_at = if latest_call { at } else { 0 };
        }
        let quiet = matches!(sign.kind, Kind::Idle | Kind::AgentEnd);
        let moved = in_open_turn && !quiet;
        if moved {
            self.moved_at = self.moved_at.max(at);
        }

        let turn_is_over = subagent.is_none() && !in_open_turn;
        let asked = self.prompts.hear(&sign, turn_is_over, self.status.is_some() || self.tells_answers);
        Heard { shows: began || latest_call, moved, asked }
    }

    /// Notes how a held prompt has left the decks.
    pub fn settle(&mut self, now: Millis, prompt: PromptId, fate: Fate) {
        let Some(on_main_thread) = self.prompts.settle(now, prompt, fate) else { return };
        self.heard_at = self.heard_at.max(now);
        // An agent ends a held hook when the person stops the turn. A watcher will tell whether that was the cause.
        if on_main_thread && (fate == Fate::Stopped || (fate == Fate::HungUp && !self.watched)) {
            self.end(Outcome::Interrupted, now);
        }
    }

    /// Notes that the session is over. A turn that was still running ends with it.
    pub fn close(&mut self, at: Millis) {
        self.closed_at = Some(at);
        self.prompts.clear();
        self.end_unannounced(at);
    }

    /// Notes that the agent has no status, but tells of each answer and of each turn's end.
    pub fn vouch(&mut self) {
        (self.watched, self.tells_answers) = (true, true);
    }

    /// Leaves every held prompt to the terminal, as whoever held the hooks is gone.
    pub fn release_all(&mut self) {
        self.prompts.release_all();
    }

    /// Undoes that for one request, whose hook turns out to be waiting still and is about to ask again.
    pub fn take_back(&mut self, request: &Report) {
        let subagent = request.subagent.as_ref().map(|subagent| Mark::of(subagent.as_str()));
        self.prompts.take_back(subagent, request.calls.first().map(|call| Mark::of(call.as_str())));
    }

    /// Whether a prompt still waits for a deck.
    pub fn holds(&self, prompt: PromptId) -> bool {
        self.prompts.holds(prompt)
    }

    /// Whether the status shows that a held prompt's dialog has just been answered, which a timer is about to conclude.
    pub fn dialog_is_gone(&self, prompt: PromptId) -> bool {
        self.status.is_some_and(|status| self.prompts.dialog_is_gone(prompt, status))
    }

    /// Whether a call that is the same as this prompt's has been allowed, and may be running.
    pub fn same_call_may_run(&self, prompt: PromptId) -> bool {
        self.prompts.same_call_may_run(prompt)
    }

    /// Whether the agent has a status at present. Claude Code removes its own as it exits.
    pub fn has_status(&self) -> bool {
        self.status.is_some()
    }

    /// Whether any prompt waits for a deck.
    pub fn holds_any(&self) -> bool {
        self.prompts.any_held()
    }

    /// Whether the session is over.
    pub fn is_closed(&self) -> bool {
        self.closed_at.is_some()
    }

    /// How many turns have begun, which tells one turn from the next.
    pub fn turns(&self) -> u32 {
        self.turns
    }

    /// The latest turn.
    pub fn turn(&self) -> Option<wire::Turn> {
        let turn = self.turn.as_ref()?;
        let waits = self.prompts.wait_in_terminal();
        let silence = if waits { Timer::WaitingSilence } else { Timer::RunningSilence };
        Some(wire::Turn {
            since: turn.since,
            start_known: turn.start_known,
            end: turn.end,
            waits,
            moved_at: self.moved_at,
            silent_at: (!self.watched).then(|| self.heard_at + silence.span()),
            closed: self.is_closed(),
            unattended: self.unattended,
        })
    }

    /// Why a prompt with these terms is over, given that no deck has ended it.
    pub fn why_over(&self, terms: Terms) -> Leaving {
        let has_failed = self.turn().and_then(|turn| turn.end).is_some_and(|(outcome, _)| outcome == Outcome::Failed);
        if self.is_closed() {
            Leaving::Closed
        } else if terms.mirrored && !has_failed {
            Leaving::Terminal
        } else {
            Leaving::Withdrawn
        }
    }

    /// Ranks sessions for when there is no room for all. The greatest is the last to be forgotten.
    pub fn worth(&self, now: Millis) -> impl Ord + use<> {
        let phase = self.turn().and_then(|turn| turn.phase(now));
        (
            self.holds_any(),
            phase == Some(Phase::Waiting),
            phase == Some(Phase::Running),
            !self.is_closed(),
            self.moved_at,
        )
    }

    /// A copy with only the prompts that matter most, for when there is little room.
    #[must_use]
    pub(crate) fn slim(&self) -> Self {
        Self { prompts: self.prompts.slim(), ..self.clone() }
    }
}
