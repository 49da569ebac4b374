//! What the adapter of an agent other than Claude Code can report, and how that becomes a [`Hook`].

use serde::{Deserialize, Serialize};
use slopdeck_grader::Grader;

use super::{Hook, Machine, Step, ask::Asker, call::ACTIVITY_CHARS, cut, place::file_name};
pub use super::{
    ask::{Ask, Requested},
    patch::{FileChange, FileEdit},
};
use crate::{
    Millis,
    limits::TITLE_CHARS,
    tracker::{Kind, Report},
    wire::{Activity, Body, CardContent, Outcome, SessionContent, Tier, Verb},
};

/// Something that happened in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct News {
    /// Where.
    pub context: Context,
    /// What.
    pub event: Event,
}

/// Where something happened.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    /// The session that a person started.
    pub session: String,
    /// Its project's folder.
    pub folder: String,
    /// The turn, if the agent names its turns.
    pub turn: Option<String>,
    /// The subagent's id, unless it is the main thread.
    pub subagent: Option<String>,
    /// Whether a script runs the session.
    pub unattended: bool,
}

/// What can happen in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// A turn, or a subagent's work, began this long ago.
    Began(Millis),
    /// It ends. A failure may have a word for its cause, such as `rate_limit`.
    Ended(Outcome, Option<String>),
    /// The call with this id begins.
    Call(String, CallSummary),
    /// It is over. The summary is given if the call ran.
    CallOver(String, Option<CallSummary>),
    /// The request with this id waits for a person. With no [`Ask`], only the terminal can answer it.
    Asks(String, Option<Box<Ask>>),
    /// The gate holds the call with this id, which runs only if a deck allows it.
    Gated(String, Box<Ask>),
    /// The request with this id waits no longer.
    Answered(String),
    /// The session has this title.
    Titled(String),
    /// The session is over.
    Closed,
}

/// What a call does, in brief.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallSummary {
    /// It runs this command.
    Run(String),
    /// It changes these files.
    Edit(Vec<String>),
    /// It uses this other tool.
    Use(String),
}

impl News {
    /// What a station makes of it, for the agent of this name. A request that fits no card is left to the terminal.
    pub fn hook(self, agent: &str, machine: &dyn Machine) -> Hook {
        let Self { context, event } = self;
        let grader = || machine.grader().keeping(&context.folder);
        let in_subagent = context.subagent.is_some();
        let mut report = Report::new(Kind::Progress, context.session.as_str().into());
        report.turn = context.turn.as_deref().map(Into::into);
        report.subagent = context.subagent.as_deref().map(Into::into);
        report.unattended = context.unattended;
        let mut content = SessionContent { project: context.project(), ..SessionContent::default() };
        let mut card = None;
        let mut step = None;
        let mut title = None;
        report.kind = match event {
            Event::Began(_) if in_subagent => {
                step = Some(Step::Subagent);
                Kind::Aside
            }
            Event::Began(age) => {
                report.age = Some(age);
                Kind::Prompt
            }
            Event::Ended(..) | Event::Closed if in_subagent => Kind::AgentEnd,
            Event::Ended(Outcome::Done, _) => Kind::Finish,
            Event::Ended(Outcome::Interrupted, _) => Kind::Interrupt,
            Event::Ended(Outcome::Failed, cause) => {
                content.failure = cause.map(|cause| cut::line(&cause, 32));
                Kind::Fail
            }
            Event::Call(id, summary) => {
                let id = cut::line(&id, 64);
                let tool = cut::line(summary.tool(), 64);
                step = Some(Step::Call { id, tool, activity: summary.activity(&grader()) });
                Kind::Progress
            }
            Event::CallOver(id, summary) => {
                step = Some(Step::CallsOver(vec![cut::line(&id, 64)]));
                content.activity = summary.and_then(|summary| summary.activity(&grader()));
                if content.activity.is_some() { Kind::Activity } else { Kind::Progress }
            }
            Event::Asks(id, ask) => {
                report.calls = vec![id.into()];
                card = ask.and_then(|ask| ask.card(Asker::Agent, &context, agent, machine));
                match &card {
                    Some((CardContent { body: Body::Questions { .. }, .. }, _)) => Kind::Question,
                    _ => Kind::Permission,
                }
            }
            Event::Gated(id, ask) => {
                report.calls = vec![id.into()];
                card = ask.card(Asker::Gate, &context, agent, machine);
                Kind::Gate
            }
            Event::Answered(id) => {
                report.calls = vec![id.into()];
                Kind::Progress
            }
            Event::Titled(text) => {
                title = Some(cut::middle(&text, TITLE_CHARS)).filter(|title| !in_subagent && !title.is_empty());
                Kind::Aside
            }
            Event::Closed => Kind::End,
        };
        Hook { report, content, card, title, step }
    }
}

impl Context {
    /// The name of its project.
    pub fn project(&self) -> String {
        cut::line(file_name(&self.folder), 64)
    }
}

impl CallSummary {
    fn tool(&self) -> &str {
        match self {
            Self::Run(_) => "Bash",
            Self::Edit(_) => "Edit",
            Self::Use(tool) => tool,
        }
    }

    fn activity(&self, grader: &Grader) -> Option<Activity> {
        let (verb, text, tier) = match self {
            Self::Run(command) => (Verb::Run, command.trim().to_owned(), grader.command(command).tier),
            Self::Edit(paths) if !paths.is_empty() => {
                let names: Vec<_> = paths.iter().map(|path| file_name(path)).collect();
                let tiers = paths.iter().filter_map(|path| grader.file(path, true)).map(|risk| risk.tier);
                (Verb::Edit, names.join(", "), tiers.max().unwrap_or(Tier::Routine))
            }
            _ => return None,
        };
        Some(Activity { verb, text: cut::line(&text, ACTIVITY_CHARS), tier })
    }
}
