//! The services through which the plugin reaches everything but its host. Each works on threads of its own and reports to one inbox.

mod companion;
mod desktop;
mod gateway;
mod steering;
mod voice;

use std::{sync::mpsc, time::Instant};

pub use self::{desktop::DesktopService, gateway::GatewayService, steering::SteeringService, voice::VoiceService};
use crate::pad::{Input, Outcome};

pub enum Letter {
    /// An input, and when it arrived.
    Input(Box<Input>, Instant),
    /// A sentence for a key's inspector.
    Note {
        key: String,
        note: String,
    },
    HostGone,
}

/// A send fails only once the plugin is exiting.
#[derive(Clone)]
pub struct Inbox(pub mpsc::Sender<Letter>);

impl Inbox {
    pub fn post(&self, letter: Letter) {
        let _ = self.0.send(letter);
    }

    pub fn input(&self, input: Input) {
        self.post(Letter::Input(Box::new(input), Instant::now()));
    }

    pub fn outcome(&self, key: String, outcome: Outcome) {
        self.input(Input::Outcome { key, outcome });
    }
}
