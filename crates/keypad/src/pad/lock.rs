//! Keeps a key from doing what a person has not agreed to.

use std::collections::BTreeMap;

use super::{Failure, Key, Pad, Run};
use crate::{
    action::Action,
    consent::Deed,
    draw::{Button, Colour},
};

/// Whoever can reach the host can make up any number of keys.
const MOST_UNCONFIRMED: usize = 32;

/// Why a key does nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    /// Others can reach the host, and the person has not chosen to trust it.
    Host,
    /// What it would run has not been confirmed.
    Unconfirmed,
}

impl Lock {
    pub fn failure(self) -> Failure {
        match self {
            Self::Host => Failure::new(
                "",
                "The key is locked, because other devices can press OpenDeck's keys. To unlock it, run \
                 `slopdeck keypad install --trust-host`.",
            ),
            Self::Unconfirmed => Failure::new(
                "",
                "What the key runs is new or has changed. To confirm it, run `slopdeck keypad confirm`.",
            ),
        }
    }

    pub fn face(self) -> Button {
        match self {
            Self::Host => Button::new("", "LOCKED", Colour::GREY).caption("slopdeck").saying("keypad install"),
            Self::Unconfirmed => {
                Button::new("", "CONFIRM", Colour::YELLOW).caption("slopdeck").saying("keypad confirm")
            }
        }
    }
}

impl Pad {
    pub(super) fn is_trusted(&self) -> bool {
        self.consent.trusts_host == Some(true)
    }

    pub(super) fn lock(&self, id: &str, key: &Key) -> Option<Lock> {
        use Action::{Deny, Next, Pause, Status, Stop, Usage};
        let only_shows_or_refuses = matches!(key.action, Status | Deny | Stop | Pause | Next | Usage);
        match Deed::of(key.action, &key.settings) {
            // A run can always be cancelled.
            _ if matches!(self.runs.get(id), Some(Run::Running { .. })) && key.action == Action::Dispatch => None,
            _ if !self.is_trusted() && !only_shows_or_refuses => Some(Lock::Host),
            Some(deed) if !self.consent.covers(&deed) => Some(Lock::Unconfirmed),
            _ => None,
        }
    }

    /// Why the key does nothing, in a sentence for its inspector.
    pub fn lock_note(&self, id: &str) -> Option<String> {
        Some(self.lock(id, self.keys.get(id)?)?.failure().message)
    }

    /// Brings a list of the keys that wait to be confirmed up to date. Those of a page that has been left stay on it.
    pub fn update_unconfirmed(&self, waiting: &mut BTreeMap<String, Deed>) {
        for (id, key) in &self.keys {
            waiting.remove(id);
            if let Some(deed) = Deed::of(key.action, &key.settings)
                && !self.consent.covers(&deed)
                && waiting.len() < MOST_UNCONFIRMED
            {
                waiting.insert(id.clone(), deed);
            }
        }
        waiting.retain(|_, deed| !self.consent.covers(deed));
    }
}
