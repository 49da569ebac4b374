//! The pad's inputs, and the effects that it asks the plugin to carry out.

use serde::Deserialize;
use serde_json::Value;
use slopdeck_core::{
    Millis,
    wire::{Answer, CardId},
};
use slopdeck_remote::deck::{self, Card, Departure, Undelivered};
use slopdeck_steer::{self as steer, Session};

use super::Feed;
use crate::{action::Settings, consent::Consent, host::Event};

/// Why something did not happen: a word or two for the key, and a sentence for the log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub brief: String,
    pub message: String,
}

impl Failure {
    pub fn new(brief: &str, message: impl Into<String>) -> Self {
        Self { brief: brief.to_uppercase(), message: message.into() }
    }
}

/// The sessions that have the mod.
#[derive(Clone, Debug, PartialEq)]
pub struct Steering {
    pub sessions: Vec<Session>,
    pub target: Result<Session, Failure>,
}

/// What Claude Desktop shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Desktop {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<String>,
    pub context: Option<u8>,
    pub plan: Option<u8>,
    pub busy: Option<bool>,
}

/// What the voice program is doing.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum Voice {
    Idle,
    Loading { percent: Option<u8> },
    Recording,
    Hearing,
}

/// Where a Dispatch key's run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    Running { since: Millis },
    Done,
    Failed,
    Denied,
    Stopped,
}

/// What came of an effect.
#[derive(Debug)]
pub enum Outcome {
    /// The faces will show it.
    Quiet,
    /// Nothing else would show it, so the key gets a tick.
    Done,
    /// The key says this for a moment.
    Said(String),
    /// Desktop highlights this item of a menu.
    Highlighted(String),
    Failed(Failure),
}

#[derive(Debug)]
pub enum Input {
    Host(Event),
    /// What the person has agreed to has changed.
    Consent(Consent),
    Gateway(Feed),
    Left(Departure),
    /// A turn has ended.
    Ended {
        session: Box<deck::Session>,
        flashes: bool,
    },
    Steering(Steering),
    Desktop(Result<Desktop, Failure>),
    Voice(Result<Voice, Failure>),
    /// What became of a dictation.
    Dictated(Outcome),
    Outcome {
        key: String,
        outcome: Outcome,
    },
    /// What became of the answer that a key gave.
    Finished {
        key: String,
        card: CardId,
        outcome: Result<(), Undelivered>,
    },
    RunEnded {
        key: String,
        run: Run,
    },
}

/// Something to do for a key.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Answer(Box<Card>, Answer),
    /// Ask for more time for a card.
    Extend(CardId),
    Pause(bool),
    /// Stop a turn through the gateway.
    Stop(Box<slopdeck_remote::deck::Session>),
    /// Bring a session's terminal to the front.
    Go(Box<slopdeck_remote::deck::Session>),
    /// Connect again after being displaced.
    Rejoin,
    Steer {
        session: String,
        action: steer::Action,
    },
    Target(String),
    Desktop(Value),
    Voice(Value),
    Dispatch(Settings),
    CancelDispatch,
    ShowOk,
    Alert(Failure),
}

/// What the keys now showing need to be told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub gateway: Presence,
    pub desktop: bool,
    pub voice: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    #[default]
    Absent,
    /// Reads the state without counting as a deck, since nothing here could approve a card.
    Watching,
    /// Is sent the cards that are up for other decks, and can refuse them. It does not count as a deck.
    Onlooker,
    Deck,
}
