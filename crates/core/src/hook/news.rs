//! What the adapter of an agent other than Claude Code can report, and how that becomes a [`Hook`].

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

pub use super::patch::{FileChange, FileEdit};
use slopdeck_grader::Grader;

use super::{
    Hook, Machine, Spot, Step, arguments,
    call::ACTIVITY_CHARS,
    card::{MOST_CHOICES, MOST_FIELDS, MOST_QUESTIONS},
    cut,
    json::{self, Object},
    patch,
    place::file_name,
};
use crate::{
    Millis,
    decision::{Asked, Menu, Offer, Subject},
    limits::{CARD_BYTES, TITLE_CHARS},
    policy::Bar,
    tracker::{Kind, Report},
    wire::{Activity, Body, CardContent, Field, Outcome, Question, SessionContent, Terminal, Tier, Verb},
};

/// A grant that takes more words than this is not offered.
const GRANT_BYTES: usize = 1024;
const MOST_GRANTS: usize = 6;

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

/// A request that a deck can answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    /// The agent's name for the tool.
    pub tool: String,
    /// What is asked for.
    pub requested: Requested,
    /// Every other part of the request that bears on the answer.
    pub fields: Vec<Field>,
    /// Exactly what each "don't ask again" grants. An answer names one by its index.
    pub grants: Vec<String>,
    /// What the terminal shows meanwhile.
    pub terminal: Terminal,
    /// Whether an answer can stop the turn.
    pub can_stop: bool,
}

/// What a request asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Requested {
    /// To run a command.
    Command {
        /// The command.
        command: String,
        /// What the model says of it.
        description: Option<String>,
        /// Where it runs on this machine, from the session's folder. `None` if the agent does not say.
        folder: Option<String>,
    },
    /// To change files.
    Patch(Vec<FileChange>),
    /// To use another tool, with this JSON object as its input. The path is that of a file which it reads.
    Input(String, Option<String>),
    /// Answers. The flag tells whether one may be free text.
    Questions(Vec<Question>, bool),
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
                card = ask.and_then(|ask| ask.card(&context, agent, machine));
                match &card {
                    Some((CardContent { body: Body::Questions { .. }, .. }, _)) => Kind::Question,
                    _ => Kind::Permission,
                }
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
    /// The summary of a patch in the format of `apply_patch`, which both Codex and OpenCode offer their models.
    pub fn of_patch(patch: &str) -> Self {
        let paths = patch.lines().filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1.into()));
        Self::Edit(paths.collect())
    }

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

impl Ask {
    fn card(self, context: &Context, agent: &str, machine: &dyn Machine) -> Option<(CardContent, Offer)> {
        let Self { tool, requested, mut fields, grants, terminal, can_stop } = self;
        let grader = machine.grader().keeping(&context.folder);
        // An answer names a grant by its index, so one that is left out takes the later ones with it.
        let grants: Vec<_> = grants.into_iter().take_while(|it| it.len() <= GRANT_BYTES).take(MOST_GRANTS).collect();
        let mut menu = Menu { grants: grants.len(), asked: Vec::new(), takes_free_text: false, can_stop };
        let mut change = None;
        let mut named = None;
        let (body, risk) = match requested {
            Requested::Command { command, description, folder } => {
                let folder = folder.map(|folder| Path::new(&context.folder).join(folder)).unwrap_or_default();
                let spot = Spot { project: &context.folder, folder: &folder.to_string_lossy(), tool: &tool };
                let risk = machine.judge(slopdeck_grader::Subject::Command(&command), spot).risk;
                (Body::Command { command, description }, Some(risk))
            }
            Requested::Patch(files) => {
                let shown = patch::show(&files, machine)?;
                fields.splice(..0, shown.list);
                change = Some(shown.change);
                let risks = files.iter().flat_map(FileChange::paths).filter_map(|path| grader.file(path, true));
                (shown.body, risks.max_by_key(|risk| risk.tier))
            }
            Requested::Input(input, read) => {
                let object = serde_json::from_str::<Object<'_>>(&input).ok()?;
                if input.len() < CARD_BYTES / 2 {
                    named = arguments::fields(&object);
                }
                let risk = read.map_or_else(|| Some(grader.mcp(&tool, &input)), |path| grader.file(&path, false));
                (Body::Input { input: json::indent(&input, CARD_BYTES) }, risk)
            }
            Requested::Questions(questions, takes_free_text) => {
                let fits = (1..=MOST_QUESTIONS).contains(&questions.len());
                if !fits {
                    return None;
                }
                menu.asked = questions.iter().map(asked).collect::<Option<_>>()?;
                menu.takes_free_text = takes_free_text;
                (Body::Questions { questions }, None)
            }
        };
        let cut = fields.len() > MOST_FIELDS;
        fields.truncate(MOST_FIELDS);
        let mut card = CardContent {
            project: context.project(),
            session: crate::wire::SessionId::from(context.session.as_str()).to_string(),
            subagent: context.subagent.as_ref().map(|_| format!("of {agent}")),
            tool,
            body,
            fields,
            risk,
            cut,
            suggestions: grants,
            terminal,
            challenge: None,
            task: None,
            change,
            arguments: named,
            document: None,
            modes: Vec::new(),
            lessons: Vec::new(),
            terminal_only: false,
            agent: Some(agent.into()),
        };
        cut::fit(&mut card);
        let offer = Offer::new(Subject::Adapted(menu), Bar::of(&card));
        Some((card, offer))
    }
}

fn asked(question: &Question) -> Option<Asked> {
    let key: Box<RawValue> = to_raw_value(&question.question).ok()?;
    let labels: Vec<_> = question.options.iter().map(|choice| choice.label.clone()).collect();
    if labels.len() > MOST_CHOICES {
        return None;
    }
    Some(Asked { key, labels, several: question.multi_select })
}
