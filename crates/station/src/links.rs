//! The station's links to the gateway, one after another, and what `slopdeck status` is told of them.

use std::{env, fmt::Display, path::PathBuf, process::Command};

use slopdeck_client::{Folders, Workspace, last_error, local_gateway::Reviver, station::LinkState};
use slopdeck_core::{
    station::{Failure, Pace},
    wire::{StationId, Update},
};
use slopdeck_remote::{
    Gateway,
    gateway::{Error, ErrorKind, Uplink},
};

use crate::link::{Events, Link};

pub struct Links {
    pub state: LinkState,
    /// How the link that is open carries its messages. It becomes the state once the gateway has confirmed it.
    opened_as: LinkState,
    current: Option<Link>,
    opened: u64,
    events: Events,
    reviver: Reviver,
    folders: Folders,
    program: PathBuf,
    /// Whether the next receipt shows the last error to be over.
    clears_error: bool,
}

impl Links {
    pub fn new(folders: &Folders, events: Events) -> Self {
        Self {
            state: LinkState::Unused,
            opened_as: LinkState::Unused,
            current: None,
            opened: 0,
            events,
            reviver: Reviver::default(),
            folders: folders.clone(),
            program: env::current_exe().unwrap_or_default(),
            clears_error: true,
        }
    }

    pub fn open(&mut self, workspace: &Workspace, station: &StationId) {
        let uplink =
            Uplink { gateway: Gateway::of(workspace), key: workspace.hook_key.clone(), station: station.clone() };
        self.opened += 1;
        self.current = Some(Link::open(uplink, self.opened, self.events.clone()));
    }

    pub fn close(&mut self) {
        self.current = None;
    }

    pub fn is_current(&self, number: u64) -> bool {
        self.current.as_ref().is_some_and(|link| link.number() == number)
    }

    pub fn send(&self, update: Update, pace: Pace) {
        if let Some(link) = &self.current {
            link.send(update, pace);
        }
    }

    pub fn note_opened(&mut self, opened_as: LinkState) {
        self.opened_as = opened_as;
    }

    /// Notes that the gateway has confirmed the link.
    pub fn note_confirmed(&mut self) {
        self.state = self.opened_as.clone();
    }

    /// Notes a receipt on a link that was confirmed already, which shows that all is well again.
    pub fn note_working(&mut self) {
        if self.clears_error {
            last_error::mark_over(&self.folders);
        }
        self.clears_error = false;
    }

    /// Notes why a link has failed, and starts a local gateway that nothing serves. Gives what that means for trying again.
    pub fn note_failure(&mut self, error: &Error, workspace: Option<&Workspace>) -> Failure {
        let why_not_started = match (&error.kind, workspace) {
            (ErrorKind::Unreachable(_), Some(workspace)) => {
                self.reviver.revive(&self.folders, workspace, || Some(Command::new(&self.program)))
            }
            _ => None,
        };
        self.note_down(why_not_started.unwrap_or_else(|| error.to_string()));
        match &error.kind {
            // The gateway answers 409 to a link of another version.
            ErrorKind::Unauthorized | ErrorKind::TooOld | ErrorKind::Refused(409, _) => Failure::Refused,
            kind => kind.retry_after().map_or(Failure::Broken, |wait| Failure::Limited(wait.as_secs() * 1000)),
        }
    }

    pub fn note_down(&mut self, why: String) {
        if !matches!(&self.state, LinkState::Down(before) if *before == why) {
            last_error::record(&self.folders, &why);
        }
        self.state = LinkState::Down(why);
        self.clears_error = true;
    }

    /// Keeps an error that is not the link's, so a link that works does not show it to be over.
    pub fn note_trouble(&mut self, error: &dyn Display) {
        self.clears_error = false;
        last_error::record(&self.folders, error);
    }

    /// Notes a hook that was taken with no trouble. Once it is delivered, any earlier error is over.
    pub fn note_hook(&mut self) {
        self.clears_error = true;
    }
}
