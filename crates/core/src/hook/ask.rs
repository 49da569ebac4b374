//! A request of an agent other than Claude Code: its grade, whether the gate needs a person for it, and its card.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{
    Judgement, Machine, Spot, arguments,
    card::{MOST_CHOICES, MOST_FIELDS, MOST_QUESTIONS},
    cut,
    json::{self, Object},
    news::Context,
    patch::{self, FileChange},
};
use crate::{
    decision::{Asked, Menu, Offer, Subject},
    gate::{Need, Scope},
    limits::CARD_BYTES,
    policy::Bar,
    wire::{Body, CardContent, Field, Question, SessionId, Terminal},
};

/// A grant that takes more words than this is not offered.
const GRANT_BYTES: usize = 1024;
const MOST_GRANTS: usize = 6;

/// A request that a deck can answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    /// The tool's name. An MCP tool's is spelled `mcp__server__tool`.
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
    /// To use another tool.
    Input {
        /// Its input, as a JSON object.
        input: String,
        /// The file that it reads.
        reads: Option<String>,
        /// The files that it writes or deletes.
        writes: Vec<String>,
    },
    /// Answers. The flag tells whether one may be free text.
    Questions(Vec<Question>, bool),
}

/// Who wants a person's answer.
#[derive(Clone, Copy)]
pub enum Asker {
    Agent,
    Gate,
}

impl Requested {
    /// Every file that it writes or deletes.
    pub fn writes(&self) -> Vec<String> {
        match self {
            Self::Patch(files) => files.iter().flat_map(FileChange::paths).map(Into::into).collect(),
            Self::Input { writes, .. } => writes.clone(),
            Self::Command { .. } | Self::Questions(..) => Vec::new(),
        }
    }
}

impl Ask {
    /// A call that the agent has not asked about, so that only a deck can.
    pub fn gated(tool: &str, requested: Requested, fields: Vec<Field>) -> Self {
        Self { tool: tool.into(), requested, fields, grants: Vec::new(), terminal: Terminal::Never, can_stop: false }
    }

    /// Whether it needs a person, under a gate that covers it.
    pub fn need(&self, context: &Context, scope: Scope, machine: &dyn Machine) -> Need {
        Need::of(self.judge(context, machine), scope)
    }

    /// Whether calls of its kind get a grade.
    pub fn is_graded(&self) -> bool {
        match &self.requested {
            Requested::Command { .. } | Requested::Patch(_) => true,
            Requested::Input { reads, writes, .. } => self.is_mcp() || reads.is_some() || !writes.is_empty(),
            Requested::Questions(..) => false,
        }
    }

    fn is_mcp(&self) -> bool {
        self.tool.starts_with("mcp__")
    }

    fn judge(&self, context: &Context, machine: &dyn Machine) -> Option<Judgement> {
        let judge = |subject, folder: &str| {
            Some(machine.judge(subject, Spot { project: &context.folder, folder, tool: &self.tool }))
        };
        let grader = || machine.grader().keeping(&context.folder);
        match &self.requested {
            Requested::Command { command, folder, .. } => {
                let folder = folder.as_ref().map(|folder| Path::new(&context.folder).join(folder)).unwrap_or_default();
                judge(slopdeck_grader::Subject::Command(command), &folder.to_string_lossy())
            }
            Requested::Input { input, .. } if self.is_mcp() => {
                judge(slopdeck_grader::Subject::Mcp { tool: &self.tool, arguments: input }, &context.folder)
            }
            Requested::Input { reads: Some(path), .. } => grader().file(path, false).map(Into::into),
            requested => {
                let grader = grader();
                let risks = requested.writes().into_iter().filter_map(|path| grader.file(&path, true));
                risks.max_by_key(|risk| risk.tier).map(Into::into)
            }
        }
    }

    pub(super) fn card(
        self,
        asker: Asker,
        context: &Context,
        agent: &str,
        machine: &dyn Machine,
    ) -> Option<(CardContent, Offer)> {
        let is_graded = self.is_graded();
        let judged = self.judge(context, machine);
        let (mut risk, mut lessons) = judged.map_or((None, Vec::new()), |judged| (Some(judged.risk), judged.lessons));
        let Self { tool, requested, mut fields, grants, terminal, can_stop } = self;
        // An answer names a grant by its index, so one that is left out takes the later ones with it.
        let grants: Vec<_> = grants.into_iter().take_while(|it| it.len() <= GRANT_BYTES).take(MOST_GRANTS).collect();
        let mut menu = Menu { grants: grants.len(), asked: Vec::new(), takes_free_text: false, can_stop };
        let mut change = None;
        let mut named = None;
        let body = match requested {
            Requested::Command { command, description, .. } => Body::Command { command, description },
            Requested::Patch(files) => {
                let shown = patch::show(&files, machine)?;
                fields.splice(..0, shown.list);
                change = Some(shown.change);
                shown.body
            }
            Requested::Input { input, .. } => {
                let object = serde_json::from_str::<Object<'_>>(&input).ok()?;
                if input.len() < CARD_BYTES / 2 {
                    named = arguments::fields(&object);
                }
                // A plugin's own tool is much like an MCP server's.
                if !is_graded {
                    risk = Some(machine.grader().mcp(&tool, &input));
                }
                let input = json::indent(&input, CARD_BYTES);
                match tool.strip_prefix("mcp__").and_then(|name| name.split_once("__")) {
                    Some((server, tool)) => Body::Mcp { server: server.into(), tool: tool.into(), arguments: input },
                    None => Body::Input { input },
                }
            }
            Requested::Questions(questions, takes_free_text) => {
                let fits = (1..=MOST_QUESTIONS).contains(&questions.len());
                if !fits {
                    return None;
                }
                menu.asked = questions.iter().map(asked).collect::<Option<_>>()?;
                menu.takes_free_text = takes_free_text;
                Body::Questions { questions }
            }
        };
        let subject = match asker {
            Asker::Gate => {
                Subject::Call { suggestions: Vec::new(), lessons: lessons.iter().map(|lesson| lesson.scope).collect() }
            }
            // A rule of ours would not keep the agent from asking again.
            Asker::Agent => {
                lessons.clear();
                Subject::Adapted(menu)
            }
        };
        let cut = fields.len() > MOST_FIELDS;
        fields.truncate(MOST_FIELDS);
        let mut card = CardContent {
            project: context.project(),
            session: SessionId::from(context.session.as_str()).to_string(),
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
            lessons,
            terminal_only: false,
            agent: Some(agent.into()),
        };
        cut::fit(&mut card);
        let offer = Offer::new(subject, Bar::of(&card));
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
