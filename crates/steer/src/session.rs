//! What is known of a session that can be steered.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
pub use slopdeck_core::wire::Limit;

/// A live session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    /// Claude Code's id for it, as in hooks. `/clear` gives it a new one.
    pub id: String,
    /// The name of its agent, unless that is Claude Code. Such a session can at most be stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The project folder's name.
    pub project: String,
    /// Its name on the decks, in parts: its repository or else its project, its title or else its branch, and
    /// whatever tells it from others.
    pub name: Vec<String>,
    /// The project folder.
    pub folder: PathBuf,
    /// Whether it is the one that is steered.
    pub target: bool,
    /// Whether it is working, or waiting at a dialog.
    pub busy: bool,
    /// Whether it waits for a person.
    pub waiting: bool,
    /// The model's id, such as `claude-opus-5-6`.
    pub model: Option<String>,
    /// The effort level. Claude Code tells it only at the end of a turn.
    pub effort: Option<String>,
    /// What it has used.
    pub usage: Usage,
}

impl Session {
    /// Its name on one line.
    pub fn label(&self) -> String {
        if self.name.is_empty() { self.project.clone() } else { self.name.join(" · ") }
    }
}

/// What a session has used. Most of it is unknown before the first reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// The share of the context window in use, from 0 to 100.
    pub context: Option<u8>,
    /// Tokens in the context.
    pub tokens: Option<u64>,
    /// Tokens that the context can hold.
    pub window: Option<u64>,
    /// Claude Code's estimate of the cost, in US dollars.
    pub cost_usd: Option<f64>,
    /// The plan's limits. An API key has none.
    pub limits: Vec<Limit>,
}

impl Usage {
    /// How full the fullest of the plan's limits is, from 0 to 100.
    pub fn plan(&self) -> Option<u8> {
        self.limits.iter().map(|limit| limit.percent).max()
    }
}
