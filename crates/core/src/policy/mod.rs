//! The rules for allowing a card, for every kind of deck.
//!
//! The console and the keypad call this module. The phone takes its numbers and tables from a file that is generated
//! from it, and its few lines of logic are tested against generated examples.

pub mod delivery;
mod extension;
pub mod marking;
#[cfg(test)]
mod typescript;

pub use self::extension::Extension;
use crate::{
    Millis,
    wire::{Answer, Body, CardContent, Lesson, Tier},
};

/// A card with less time left than this is about to expire.
pub const HURRY: Millis = 15_000;
/// A deck says how long a running turn has been quiet, once it has been for this long.
pub const QUIET: Millis = 120_000;
/// A card with no time-out folds into the ambient screen once nobody has touched it for this long.
pub const FOLD: Millis = 60_000;

/// A kind of deck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deck {
    /// A touch screen.
    Phone,
    /// A terminal.
    Console,
    /// Physical keys, of which one shows the card.
    Keypad,
}

/// What a person must do to agree to a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    /// Press once.
    Press,
    /// Press, and then confirm with another key.
    Confirm,
    /// Hold for this long.
    Hold(Millis),
}

impl Deck {
    /// How long presses are ignored after the card changes, because they were meant for what was there before.
    pub const fn guard(self) -> Millis {
        match self {
            Self::Phone | Self::Keypad => 500,
            // This outlasts a keyboard's delay before it repeats, so that a held key cannot run through a queue.
            Self::Console => 700,
        }
    }

    /// What it takes to give an `answer` that lets the card's call run.
    pub fn gesture(self, card: &CardContent, answer: &Answer) -> Gesture {
        // A rule or a mode outlives the call.
        let lasts = *answer != Answer::Allow;
        match (self, is_high_risk(card), lasts) {
            (Self::Phone | Self::Keypad, true, _) => Gesture::Hold(1500),
            (Self::Phone, false, _) | (Self::Keypad, false, true) => Gesture::Hold(500),
            (Self::Console | Self::Keypad, false, false) => Gesture::Press,
            (Self::Console, ..) => Gesture::Confirm,
        }
    }

    /// Whether every answer that lets the call run must wait until the end of the payload has been shown. Only the
    /// phone, which always takes a hold, lets a plan or an ordinary file change be skimmed.
    pub fn must_read(self, card: &CardContent) -> bool {
        let can_be_skimmed = matches!(card.body, Body::Diff { .. } | Body::Write { .. } | Body::Plan { .. });
        self != Self::Phone || !can_be_skimmed || is_high_risk(card)
    }
}

/// Whether a card's call was graded as high risk.
pub fn is_high_risk(card: &CardContent) -> bool {
    card.risk.as_ref().is_some_and(|risk| risk.tier == Tier::High)
}

/// Why a card can only be denied or sent to the terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar {
    /// Some of its payload is missing.
    Cut,
    /// Claude Code would ignore the allow.
    TerminalOnly,
}

impl Bar {
    /// What bars a card, if anything does.
    pub fn of(card: &CardContent) -> Option<Self> {
        if card.cut {
            Some(Self::Cut)
        } else if card.terminal_only {
            Some(Self::TerminalOnly)
        } else {
            None
        }
    }

    /// The reason, for a person.
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Cut => "Cut short, so it cannot be allowed here",
            Self::TerminalOnly => "Only Claude Code's own dialog can allow this tool",
        }
    }
}

/// An answer that allows the call and also changes what Claude may do afterwards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    /// Exactly what changes.
    pub words: String,
    /// The answer to send.
    pub answer: Answer,
}

/// What a card offers besides a plain allow: a plan's modes, or a call's rules.
pub fn grants(card: &CardContent) -> Vec<Grant> {
    let modes = card
        .modes
        .iter()
        .map(|&mode| Grant { words: format!("{}: {}", mode.name(), mode.meaning()), answer: Answer::Approve { mode } });
    let rules = card.suggestions.iter().enumerate();
    let rules = rules.map(|(suggestion, rule)| Grant { words: rule.clone(), answer: Answer::Always { suggestion } });
    let lessons = card.lessons.iter();
    let lessons = lessons
        .map(|Lesson { scope, lines }| Grant { words: lines.join("\n"), answer: Answer::Learn { scope: *scope } });
    if Bar::of(card).is_some() { Vec::new() } else { modes.chain(lessons).chain(rules).collect() }
}
