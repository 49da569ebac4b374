//! A person's answer to a card.

use serde::{Deserialize, Serialize};

/// The body of `POST /api/cards/{id}/answer` for a plain card. `ask` also settles a sealed one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum Answer {
    /// Run the call, or approve the plan.
    Allow,
    /// Run the call, and add one of the card's suggestions.
    Always {
        /// The suggestion's index.
        suggestion: usize,
    },
    /// Run the call, and make the rule of one of the card's lessons.
    Learn {
        /// The lesson's scope.
        scope: LessonScope,
    },
    /// Approve the plan, and carry it out in one of the card's modes.
    Approve {
        /// The mode.
        mode: Mode,
    },
    /// Refuse the call, or send the plan back.
    Deny {
        /// For the model to read.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        message: Option<String>,
    },
    /// Refuse the call and stop the turn.
    Stop {
        /// For the model to read when the conversation goes on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        message: Option<String>,
    },
    /// Leave it to the terminal.
    Ask,
    /// Answer every question.
    Choose {
        /// For each question, the labels chosen. One entry may be free text instead.
        answers: Vec<Vec<String>>,
    },
}

/// A rule for the gate that a workstation offers to make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Lesson {
    /// Where it would hold.
    pub scope: LessonScope,
    /// Its lines, exactly as `rules.txt` would have them.
    pub lines: Vec<String>,
}

/// Where a rule that is made from a card holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum LessonScope {
    /// In the card's session. Only its station's memory has it.
    Session,
    /// In the call's repository and its worktrees. It is added to `rules.txt`.
    Repository,
}

impl LessonScope {
    /// Its name for a person.
    pub fn name(self) -> &'static str {
        match self {
            Self::Session => "For this session",
            Self::Repository => "In this repository",
        }
    }
}

/// The permission modes that a deck can put a session in. Bypass mode is left out on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// Claude Code decides which calls need a person.
    Auto,
    /// Edits run without asking.
    AcceptEdits,
    /// Edits and commands ask first.
    #[serde(rename = "default")]
    Manual,
}

impl Mode {
    /// Every mode, in the order of Claude Code's own dialog.
    pub const ALL: [Self; 3] = [Self::Auto, Self::AcceptEdits, Self::Manual];

    /// Its name for a person.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "Auto mode",
            Self::AcceptEdits => "Accept edits",
            Self::Manual => "Manual approval",
        }
    }

    /// What it lets Claude do.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Auto => "Claude Code decides what needs you",
            Self::AcceptEdits => "Edits run without asking",
            Self::Manual => "Edits and commands ask first",
        }
    }
}

/// What a deck seals to answer a sealed card.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Response {
    /// The card's challenge.
    pub challenge: String,
    /// The answer.
    pub answer: Answer,
}
