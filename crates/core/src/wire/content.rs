//! Content: everything a person judges. Only hooks and decks read it.

use serde::{Deserialize, Serialize};
pub use slopdeck_grader::{Risk, Tier};

use super::{Lesson, Mode, Node};
use crate::Millis;

/// What a deck draws for a session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SessionContent {
    /// The project folder's name. Empty if unknown.
    pub project: String,
    /// The latest finished call worth showing.
    pub activity: Option<Activity>,
    /// What tells the session from others. Only a station knows this and the next three.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub who: Option<Who>,
    /// What it is busy with, if that has lasted long enough to read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub work: Option<Work>,
    /// How many subagents are at work, if any are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub subagents: Option<usize>,
    /// The token that stops the turn, if it can be stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub stop: Option<String>,
    /// Set while a deck can ask for its terminal to be brought to the front.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub way: Option<Way>,
    /// Why the turn failed, in Claude Code's word for it, such as `rate_limit`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub failure: Option<String>,
    /// What it has waited longest to be told, if it waits and that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub asking: Option<Asking>,
    /// What the gate has refused it with nobody to ask.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub refusals: Option<Refusals>,
    /// How many of its commands ran on in the background when its turn finished.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub background: Option<usize>,
    /// Whether its turn finished with a question.
    #[serde(default, rename = "repliedWithQuestion", skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<bool>", rename = "repliedWithQuestion", optional))]
    pub replied_with_question: bool,
}

/// What a deck needs in order to go to a session's terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Way {
    /// What a deck must return. It works once, and is replaced when `went` tells what came of that.
    pub token: String,
    /// What came of the token before this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub went: Option<Went>,
}

/// What came of going to a session's terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Went {
    /// It is in front.
    There,
    /// It is not. These words follow "NAME is", as in "in tmux work:2, not attached".
    Nowhere(String),
}

/// A prompt, on one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Asking {
    /// What kind of thing it asks for.
    pub topic: Topic,
    /// The start of the command or the question, the file's name, or the like.
    pub text: String,
    /// How risky it is.
    pub tier: Tier,
    /// Why it is risky, unless it is routine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub reason: Option<String>,
    /// When it was asked, on the gateway's clock.
    pub since: Millis,
}

/// What a prompt asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Topic {
    /// To run a command.
    Run,
    /// To write a whole file.
    Write,
    /// To change part of a file.
    Edit,
    /// To fetch a page.
    Fetch,
    /// To use another tool.
    Tool,
    /// To carry out a plan.
    Plan,
    /// An answer.
    Question,
}

impl Topic {
    /// A word to put before a prompt's text.
    pub fn word(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Write => "write",
            Self::Edit => "edit",
            Self::Fetch => "fetch",
            Self::Tool => "use",
            Self::Plan => "plan:",
            Self::Question => "question:",
        }
    }
}

/// The calls of one session that the gate has refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Refusals {
    /// How many.
    pub count: usize,
    /// The first, since the later ones are often tries at the same thing.
    pub first: Asking,
}

/// What tells a session from the others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Who {
    /// The Git repository of its folder, which for a worktree is the one that it was made from. A folder below the
    /// repository's top follows it, as in `shop/api`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub repository: Option<String>,
    /// Its title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub title: Option<String>,
    /// The Git branch of its folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub branch: Option<String>,
    /// Its workstation's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub machine: Option<String>,
    /// Its tmux pane, such as `%3`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub pane: Option<String>,
    /// Its agent's name, unless that is Claude Code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub agent: Option<String>,
}

/// Something that a session has begun and not finished.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Work {
    /// The tool that runs. `None` is a compaction of the conversation.
    pub tool: Option<String>,
    /// The call, if it runs a command or changes a file.
    pub activity: Option<Activity>,
    /// When it began, on the gateway's clock.
    pub since: Millis,
}

/// A call, on one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Activity {
    /// What was done.
    pub verb: Verb,
    /// The file's name, or the start of the command.
    pub text: String,
    /// How risky it was.
    pub tier: Tier,
}

/// What an activity did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Verb {
    /// Ran a command.
    Run,
    /// Wrote a whole file.
    Write,
    /// Changed part of a file.
    Edit,
}

/// A session's model and context use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Gauge {
    /// The model's id, such as `claude-opus-5-6`.
    pub model: Option<String>,
    /// The share of the context window in use, from 0 to 100.
    pub context: Option<u8>,
    /// The limits of its account's plan. An API key has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Limit>>", optional))]
    pub limits: Vec<Limit>,
}

/// One of a plan's limits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct Limit {
    /// Claude Code's name for it, such as `five_hour` or `seven_day`.
    pub kind: String,
    /// The share used, from 0 to 100.
    pub percent: u8,
    /// When it starts afresh, in ISO 8601.
    pub resets_at: Option<String>,
}

/// What a deck draws for a card. A deck may ignore the optional fields after `challenge`, so the fields before must
/// always be enough to judge the call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CardContent {
    /// The project folder's name. Empty if unknown.
    pub project: String,
    /// The session that asks.
    pub session: String,
    /// The kind of subagent that asks, if one does.
    pub subagent: Option<String>,
    /// Claude Code's name for the tool.
    pub tool: String,
    /// The payload.
    pub body: Body,
    /// Every part of the tool's input that `body` does not show, and where a command runs if not in the project.
    pub fields: Vec<Field>,
    /// Set for commands, and for files that matter to security.
    pub risk: Option<Risk>,
    /// Whether some of the payload is missing. Such a card can only be denied or sent to the terminal.
    pub cut: bool,
    /// The rules that "always allow" can add, in words. An answer names one by its index.
    pub suggestions: Vec<String>,
    /// What the terminal shows meanwhile.
    pub terminal: Terminal,
    /// In a sealed card: what the sealed answer must return.
    pub challenge: Option<String>,
    /// What the subagent that asks was told to do, in the model's words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub task: Option<String>,
    /// What a `diff` or `write` body does to its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub change: Option<Change>,
    /// The JSON of an `mcp` or `input` body, as named fields. Left out if the card has no room for both.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub arguments: Option<Vec<Field>>,
    /// The Markdown of a `plan` body, parsed. Left out if the card has no room for both.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub document: Option<Vec<Node>>,
    /// The modes that a plan can be approved into.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Mode>>", optional))]
    pub modes: Vec<Mode>,
    /// The rules with which the gate would let this call pass from now on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Lesson>>", optional))]
    pub lessons: Vec<Lesson>,
    /// Whether Claude Code would ignore a hook's allow, so that only its own dialog can allow the call.
    #[serde(default, rename = "terminalOnly", skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<bool>", rename = "terminalOnly", optional))]
    pub terminal_only: bool,
    /// The name of the agent that asks, unless that is Claude Code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub agent: Option<String>,
}

/// What a call does to a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
pub struct Change {
    /// Lines added.
    pub added: usize,
    /// Lines removed.
    pub removed: usize,
    /// A few words for the heading, such as "new file", "replaces 240 lines" or "3 places".
    pub scope: Option<String>,
    /// If the body holds only what the call itself holds, a sentence that says why.
    pub caveat: Option<String>,
    /// For each line of a `diff` body, its number in the file (for a removed line, in the old file), or 0 if it has
    /// none. Empty if the numbers are unknown.
    pub numbers: Vec<usize>,
    /// The changed words of a `diff` body, in order: the line's index, and the words' start and end in that line,
    /// counted in code points after the sign.
    pub words: Vec<(usize, usize, usize)>,
}

/// What the terminal shows while a card is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Terminal {
    /// The same dialog. The first answer wins.
    Mirrors,
    /// Nothing, until the card is sent there or times out.
    Later,
    /// Nothing, ever: the run is unattended, and no decision means that the call does not run.
    Never,
}

/// A named part of a tool's input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Field {
    /// Its key.
    pub name: String,
    /// A string as it is; anything else as JSON.
    pub value: String,
}

/// A card's payload.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Body {
    /// A shell command.
    Command {
        /// Exactly what runs.
        command: String,
        /// What the model says it does. Not to be trusted.
        description: Option<String>,
    },
    /// A change to a file.
    Diff {
        /// The file.
        path: String,
        /// Lines that each start with `+`, `-`, a space, or `@` for a remark such as how many lines are folded.
        diff: String,
    },
    /// A whole file, or a notebook cell.
    Write {
        /// The file.
        path: String,
        /// What it will hold.
        content: String,
    },
    /// A page to fetch.
    Fetch {
        /// Its address.
        url: String,
    },
    /// A call to an MCP server.
    Mcp {
        /// The server's name.
        server: String,
        /// The server's name for the tool.
        tool: String,
        /// The arguments, as indented JSON.
        arguments: String,
    },
    /// A plan to approve (`allow`) or send back (`deny`).
    Plan {
        /// Markdown.
        plan: String,
    },
    /// Questions, answered with `choose`.
    Questions {
        /// In order.
        questions: Vec<Question>,
    },
    /// Any other tool.
    Input {
        /// Its whole input, as indented JSON.
        input: String,
    },
}

/// One of Claude's questions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Question {
    /// The question.
    pub question: String,
    /// A word or two that name it.
    #[serde(default)]
    pub header: String,
    /// The choices.
    #[serde(default)]
    pub options: Vec<Choice>,
    /// Whether several may be chosen.
    #[serde(default)]
    pub multi_select: bool,
}

/// One choice of a question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Choice {
    /// What an answer says to pick it.
    pub label: String,
    /// What it means.
    #[serde(default)]
    pub description: String,
    /// A mock-up or a piece of code that shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub preview: Option<String>,
}
