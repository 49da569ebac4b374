//! A grade, and its reason.

use serde::{Deserialize, Serialize};

/// How much harm a call could do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Tier {
    /// Nothing stands out.
    Routine,
    /// Worth a look.
    Notable,
    /// Hard to undo, or not understood.
    High,
}

/// A grade and why it was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Risk {
    /// The grade.
    pub tier: Tier,
    /// A few words.
    pub reason: String,
    /// What a look at the files has shown that the call would destroy, and the line of a task that does so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<String>>", optional))]
    pub effects: Vec<String>,
}

impl Risk {
    /// A grade with no effects.
    pub fn new(tier: Tier, reason: impl Into<String>) -> Self {
        Self { tier, reason: reason.into(), effects: Vec::new() }
    }

    /// The reason, or what would be lost if that is known.
    pub fn gist(&self) -> &str {
        self.effects.first().unwrap_or(&self.reason)
    }
}
