//! The workspace's latest state, with times worked out on the gateway's clock.

use slopdeck_core::{Millis, wire::SessionId};
use slopdeck_remote::deck::{Card, Outbox, Session, Stage, View};

use super::Failure;

#[derive(Debug)]
pub enum Feed {
    /// The workspace at the gateway's time `clock`. Only a `deck` is sent cards' content, and may answer them.
    View {
        view: Box<View>,
        clock: Millis,
        deck: bool,
    },
    Lost(Outage),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outage {
    Offline,
    Unpaired,
    /// The host is a Flatpak, which hides the pairing.
    Sandboxed,
    Refused,
    Displaced,
}

impl Outage {
    pub fn failure(self) -> Failure {
        match self {
            Self::Offline => Failure::new("OFFLINE", "The gateway cannot be reached."),
            Self::Unpaired => Failure::new("UNPAIRED", "There is no workspace. Run `slopdeck install`."),
            Self::Sandboxed => Failure::new(
                "FLATPAK",
                "OpenDeck's Flatpak cannot read the pairing. `slopdeck keypad install --detect-only` prints the fix.",
            ),
            Self::Refused => Failure::new("BAD KEY", "The deck key expired or was rotated. Run `slopdeck install`."),
            Self::Displaced => Failure::new("DISPLACED", "Too many decks are connected. Press Status to return."),
        }
    }
}

pub struct Workspace {
    pub view: Result<Box<View>, Outage>,
    stage: Stage,
    deck: bool,
    /// The gateway's clock and ours when the view came.
    heard_at: (Millis, Millis),
}

impl Default for Workspace {
    fn default() -> Self {
        Self { view: Err(Outage::Offline), stage: Stage::default(), deck: false, heard_at: (0, 0) }
    }
}

impl Workspace {
    pub fn take(&mut self, feed: Feed, now: Millis) {
        match feed {
            Feed::View { view, clock, deck } => {
                self.stage.on_state(&view.staged());
                self.view = Ok(view);
                self.deck = deck;
                self.heard_at = (clock, now);
            }
            Feed::Lost(outage) => self.view = Err(outage),
        }
    }

    pub fn take_end(&mut self, session: Session, flashes: bool, now: Millis) {
        self.stage.on_ended(self.clock(now), session, flashes);
    }

    /// The choice changes with time, so make it before each drawing.
    pub fn choose_shown(&mut self, now: Millis) {
        let clock = self.clock(now);
        if let Ok(view) = &mut self.view {
            view.choose_shown(&mut self.stage, clock);
        }
    }

    /// Dismisses the session on Status if it went wrong. Returns whether it did.
    pub fn dismiss(&mut self) -> bool {
        let can_dismiss = self.shown().is_some() && self.stage.can_dismiss();
        if can_dismiss {
            self.stage.dismiss();
        }
        can_dismiss
    }

    /// The gateway's time.
    pub fn clock(&self, now: Millis) -> Millis {
        self.heard_at.0 + now.saturating_sub(self.heard_at.1)
    }

    /// Whether any deck has a card to answer.
    pub fn holds_cards(&self, now: Millis, answered: &Outbox) -> bool {
        let mut held = self.view.iter().flat_map(|view| &view.cards);
        held.any(|card| card.is_live(self.clock(now)) && !answered.has(&card.id))
    }

    /// The cards that this keypad can answer, oldest first.
    pub fn cards(&self, now: Millis, answered: &Outbox) -> Vec<&Card> {
        let held = self.view.iter().flat_map(|view| &view.cards);
        held.filter(|card| self.deck && card.is_live(self.clock(now)) && !answered.has(&card.id)).collect()
    }

    pub fn running(&self, now: Millis) -> usize {
        self.view.as_ref().map_or(0, |view| view.running(self.clock(now)))
    }

    /// A session's name in few letters.
    pub fn name(&self, id: &SessionId, project: &str) -> String {
        let name = self.view.as_ref().map(|view| view.name(id, project));
        name.map_or_else(|_| project.into(), |name| name.into_parts().join(" "))
    }

    pub fn name_of(&self, session: &Session) -> String {
        session.content.as_ref().map(|content| self.name(&session.id, &content.project)).unwrap_or_default()
    }

    /// The session that Status is about.
    pub fn shown(&self) -> Option<&Session> {
        self.view.as_ref().ok()?.shown.as_ref()
    }
}
