//! How a card ends, and what a deck is told of its own answer.

use serde::{Deserialize, Serialize};

use super::{Answer, CardId, Opaque, SessionId};

/// A card that has left the queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Left {
    /// The card.
    pub id: CardId,
    /// The session that asked.
    pub session: SessionId,
    /// Why it left.
    pub why: Leaving,
    /// What the answer came to, if a deck's answer settled it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(type = "Settlement | Sealed", optional))]
    pub settlement: Option<Opaque>,
}

/// Why a card has left the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Leaving {
    /// A deck answered it, and its hook has been given that answer.
    Answered,
    /// A deck sent it to the terminal.
    Asked,
    /// Its dialog in the terminal was answered or dismissed.
    Terminal,
    /// The workstation settled it without a deck, where another tool's hook can do that.
    Elsewhere,
    /// Its session was closed.
    Closed,
    /// Its hook waits no longer, for a reason that is not known.
    Withdrawn,
    /// Its time ran out.
    Expired,
    /// The workspace was paused.
    Paused,
    /// No deck was connected, or the queue was full.
    NoDeck,
    /// Its station lost its link, and stopped waiting.
    Offline,
    /// A deck's answer was not sealed for it, or was not one that it offered.
    Rejected,
    /// The file that it shows has changed, and a new card takes its place.
    Changed,
    /// Its station is out of touch. It comes back under the same id if its hook still waits then.
    Away,
}

impl Leaving {
    /// Every reason.
    pub const ALL: [Self; 13] = [
        Self::Answered,
        Self::Asked,
        Self::Terminal,
        Self::Elsewhere,
        Self::Closed,
        Self::Withdrawn,
        Self::Expired,
        Self::Paused,
        Self::NoDeck,
        Self::Offline,
        Self::Rejected,
        Self::Changed,
        Self::Away,
    ];

    /// Why a card leaves when its hook has been given this answer.
    pub fn by(answer: &Answer) -> Self {
        if *answer == Answer::Ask { Self::Asked } else { Self::Answered }
    }
}

/// What a deck's answer came to. A station seals it, as it tells what the answer was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Settlement {
    /// What was decided.
    pub decided: Decided,
}

/// What was decided about a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Decided {
    /// The call runs.
    Allowed,
    /// The plan is carried out.
    Approved,
    /// The call does not run, or the plan goes back.
    Denied,
}

/// The body of the 404 with which `POST /api/cards/{id}/answer` says that a card takes no answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NotTaken {
    /// The cause.
    pub error: String,
    /// How the card ended. Without this, the card may yet come back, and the answer is worth sending again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub left: Option<Left>,
    /// Whether this very answer, sent earlier, is what ended it.
    #[serde(default)]
    pub yours: bool,
}
