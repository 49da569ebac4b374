//! A report: what one hook tells the tracker. It holds no content.

use crate::{
    Millis,
    mark::Mark,
    wire::{Fingerprint, SessionId, SubagentId, Terms, TurnId},
};

/// What one hook tells the tracker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// What happened.
    pub kind: Kind,
    /// The session it happened in.
    pub session: SessionId,
    /// The turn it happened in.
    pub turn: Option<TurnId>,
    /// The subagent that it happened in. `None` is the main thread.
    pub subagent: Option<SubagentId>,
    /// The call that is held, or the calls that are over.
    pub calls: Vec<Fingerprint>,
    /// Whether nobody sits at this session's terminal (`claude -p`).
    pub unattended: bool,
    /// How long the turn has run, if the agent says.
    pub age: Option<Millis>,
}

impl Report {
    /// A plain report from a session's main thread.
    pub fn new(kind: Kind, session: SessionId) -> Self {
        Self { kind, session, turn: None, subagent: None, calls: Vec::new(), unattended: false, age: None }
    }

    /// For a report that is held, what decides its card's time-out.
    pub fn terms(&self) -> Terms {
        let mirrored = self.subagent.is_none() && !self.unattended && self.kind != Kind::Gate;
        Terms { question: self.kind == Kind::Question, mirrored, lasting: false }
    }
}

/// A report, with its time and its ids as marks.
pub struct TimedReport<'a> {
    pub at: Millis,
    pub kind: Kind,
    /// A subagent may outlive its turn, so its reports name none.
    pub turn: Option<Mark>,
    /// `None` is the main thread.
    pub subagent: Option<Mark>,
    pub report: &'a Report,
}

impl<'a> TimedReport<'a> {
    pub fn new(at: Millis, report: &'a Report) -> Self {
        let subagent = report.subagent.as_ref().map(|subagent| Mark::of(subagent.as_str()));
        let turn = match &report.turn {
            Some(turn) if subagent.is_none() => Some(Mark::of(turn.as_str())),
            _ => None,
        };
        Self { at, kind: report.kind, turn, subagent, report }
    }

    pub fn is_prompt(&self) -> bool {
        matches!(self.kind, Kind::Prompt | Kind::Resume)
    }
}

/// What a report says happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A person submitted a prompt.
    Prompt,
    /// Background work finished and woke the session.
    Resume,
    /// A call worth showing is over; the content names it.
    Activity,
    /// The session moved, with nothing new to show. Any `calls` are over or were answered in the terminal.
    Progress,
    /// The terminal shows a dialog.
    Dialog,
    /// The main thread stopped, but subagents run on.
    Background,
    /// A subagent is done.
    AgentEnd,
    /// The turn finished.
    Finish,
    /// The turn died of an API error.
    Fail,
    /// The turn was stopped.
    Interrupt,
    /// The prompt box has stood idle for a while.
    Idle,
    /// The session is gone.
    End,
    /// An installer is testing the chain.
    Handshake,
    /// Held: a call needs permission.
    Permission,
    /// Held: Claude asks questions.
    Question,
    /// Held: a plan needs approval.
    Plan,
    /// Held: a call that Claude Code would have run unasked.
    Gate,
    /// Something that neither starts, moves nor ends a turn, such as the start of a subagent.
    Aside,
}

impl Kind {
    /// Whether such a report waits for a person.
    pub fn is_held(self) -> bool {
        matches!(self, Self::Permission | Self::Question | Self::Plan | Self::Gate)
    }
}
