//! The tracker works out one session's turn and open prompts from its reports.
//!
//! A station runs one for each of its sessions. Hooks are separate processes, so reports may come in any order, and
//! each carries the time at which it happened.
//! docs/architecture.md has the state diagram.

mod evidence;
mod follow;
mod prompts;
mod report;
mod status;
mod stored;
mod timer;
mod turn;

use serde::{Deserialize, Serialize};

use self::{evidence::Evidence, prompts::Prompts, report::TimedReport, stored::StoredTracker, turn::Turn};
pub use self::{
    evidence::{Doing, Status},
    prompts::{Asked, PromptId, Resolution},
    report::{Kind, Report},
    timer::Timer,
};
use crate::{
    Millis,
    mark::Mark,
    wire::{self, Leaving, Outcome, Phase, Terms},
};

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
#[serde(from = "StoredTracker", into = "StoredTracker")]
pub struct Tracker {
    turn: Option<Turn>,
    /// How many turns have begun.
    turns: u32,
    /// The turns before this one, newest first.
    past: [Option<Mark>; 2],
    prompts: Prompts,
    evidence: Evidence,
    latest: Latest,
    closed_at: Option<Millis>,
    unattended: bool,
    /// A finish of which no turn was seen. It counts only if another report of that turn follows.
    lone_finish: Option<(Mark, Millis)>,
}

/// The newest time of each kind, by which a report is known to be late.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Latest {
    report: Millis,
    /// A subagent's reports never make the main thread's late.
    main_thread: Millis,
    /// When the session last did something that is worth a look.
    movement: Millis,
    /// The time of the report whose content is shown.
    content: Millis,
}

impl Latest {
    fn note_report(&mut self, at: Millis) {
        self.report = self.report.max(at);
    }

    fn note_movement(&mut self, at: Millis) {
        self.movement = self.movement.max(at);
    }
}

impl Tracker {
    /// Takes a report of something that happened at `at`.
    pub fn hear(&mut self, at: Millis, report: &Report) -> Heard {
        self.unattended = report.unattended;
        let report = TimedReport::new(at, report);
        let turns_before = self.turns;
        let in_open_turn = self.follow(&report);
        self.latest.note_report(at);

        let began = self.turns != turns_before;
        let has_content = matches!(report.kind, Kind::Activity | Kind::Fail);
        let is_latest_call = has_content && self.is_current(&report) && at >= self.latest.content;
        if is_latest_call {
            self.latest.content = at;
        } else if began {
            self.latest.content = 0;
        }
        let moved = in_open_turn && !matches!(report.kind, Kind::Idle | Kind::AgentEnd);
        if moved {
            self.latest.note_movement(at);
        }

        if self.is_asking_after_turn(&report) {
            self.prompts.note_idle_dialog(at, self.evidence.status());
            self.latest.note_movement(at);
        }
        let turn_is_over = report.subagent.is_none() && !in_open_turn;
        let asked = self.prompts.hear(&report, turn_is_over, self.evidence.is_watched());
        Heard { shows: began || is_latest_call, moved, asked }
    }

    /// Notes how a held prompt has left the decks.
    pub fn settle(&mut self, now: Millis, prompt: PromptId, resolution: Resolution) {
        let Some(on_main_thread) = self.prompts.settle(now, prompt, resolution) else { return };
        self.latest.note_report(now);
        let stops_the_turn = match resolution {
            Resolution::Stopped => true,
            // An agent ends a held hook when the person stops the turn. A status would tell whether that was the cause.
            Resolution::HungUp => !self.evidence.is_watched(),
            Resolution::Allowed | Resolution::Denied | Resolution::Returned => false,
        };
        if on_main_thread && stops_the_turn {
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
        self.evidence = Evidence::Adapter;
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

    /// Whether something would tell if the terminal answered a prompt, so that one can be held for any time.
    pub fn is_watched(&self) -> bool {
        self.evidence.is_watched()
    }

    /// Notes that a prompt is held for as long as the terminal shows it. The session waits meanwhile.
    pub fn make_lasting(&mut self, prompt: PromptId) {
        self.prompts.make_lasting(prompt);
    }

    /// The prompts for which the session waits, oldest first.
    pub fn waiting(&self) -> impl Iterator<Item = PromptId> {
        self.prompts.waiting()
    }

    /// Whether a prompt has yet to be answered, on a deck or in the terminal.
    pub fn is_open(&self, prompt: PromptId) -> bool {
        self.prompts.is_open(prompt)
    }

    /// Whether a prompt still waits for a deck.
    pub fn holds(&self, prompt: PromptId) -> bool {
        self.prompts.holds(prompt)
    }

    /// Whether the status shows that a held prompt's dialog has just been answered, which a timer is about to conclude.
    pub fn dialog_is_gone(&self, prompt: PromptId) -> bool {
        self.evidence.status().is_some_and(|status| self.prompts.dialog_is_gone(prompt, status))
    }

    /// Whether a call that is the same as this prompt's has been allowed, and may be running.
    pub fn same_call_may_run(&self, prompt: PromptId) -> bool {
        self.prompts.same_call_may_run(prompt)
    }

    /// Whether the agent has a status at present. Claude Code removes its own as it exits.
    pub fn has_status(&self) -> bool {
        self.evidence.status().is_some()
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
        let waits = self.prompts.waiting().next().is_some();
        let silence = if waits { Timer::WaitingSilence } else { Timer::RunningSilence };
        let silent_at = if self.evidence.is_watched() { None } else { Some(self.latest.report + silence.span()) };
        Some(wire::Turn {
            since: turn.since,
            start_known: turn.start_known,
            end: turn.end(),
            waits,
            moved_at: self.latest.movement,
            silent_at,
            closed: self.is_closed(),
            unattended: self.unattended,
            refused: false,
            dismissed: false,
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
            self.latest.movement,
        )
    }

    /// A copy with only the prompts that matter most, for when there is little room.
    #[must_use]
    pub(crate) fn slim(&self) -> Self {
        Self { prompts: self.prompts.slim(), ..self.clone() }
    }
}
