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
}
