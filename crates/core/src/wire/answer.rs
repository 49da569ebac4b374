//! What a deck says about a card.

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
    /// Refuse the call, or send the plan back.
    Deny {
        /// For the model to read.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        message: Option<String>,
    },
    /// Refuse the call and stop the turn.
    Stop,
    /// Leave it to the terminal.
    Ask,
    /// Answer every question.
    Choose {
        /// For each question, the labels chosen. One entry may be free text instead.
        answers: Vec<Vec<String>>,
    },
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
