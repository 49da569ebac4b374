//! A card that has left the queue, and what a deck says of it.

use slopdeck_core::{
    policy::delivery,
    seal::Keys,
    wire::{CardId, Decided, Leaving, Left, SessionId, Settlement},
};

use super::view::{Card, open};

/// A card that has left the queue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Departure {
    /// The card.
    pub id: CardId,
    /// The session that asked.
    pub session: SessionId,
    /// Its project. Empty if unknown.
    pub project: String,
    /// Why it left.
    pub why: Leaving,
    /// What a deck's answer decided, if one did.
    pub decided: Option<Decided>,
    /// Whether a terminal can ask in its place.
    pub has_terminal: bool,
}

impl Departure {
    pub(super) fn new(card: &Card, left: &Left, keys: &Keys) -> Self {
        let settlement = left.settlement.as_ref().and_then(|settlement| open::<Settlement>(settlement, keys).0);
        Self {
            id: card.id.clone(),
            session: card.session.clone(),
            project: card.project().into(),
            why: left.why,
            decided: settlement.map(|settlement| settlement.decided),
            has_terminal: card.has_terminal(),
        }
    }

    /// Why it left, in a few words.
    pub fn reason(&self) -> &'static str {
        delivery::reason(self.why, self.has_terminal)
    }

    /// The whole of what to say, given its session's name.
    pub fn sentence(&self, name: &str) -> String {
        let consequence = self.decided.map(|decided| format!(" {}", delivery::consequence(decided)));
        format!("{name}: {}.{}", self.reason(), consequence.unwrap_or_default())
    }
}
