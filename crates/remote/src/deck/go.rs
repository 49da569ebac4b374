//! Brings a session's terminal to the front, and finds out what came of that.

use std::{thread, time::Duration};

use slopdeck_core::{
    policy::delivery::GO_PATIENCE,
    wire::{Way, Went},
};

use super::{Controls, Session};
use crate::gateway::{Error, ErrorKind};
use slopdeck_client::{random, uptime};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(1600);

/// Why a session's terminal is not in front.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreached {
    /// The session has closed, or has direct hooks, which do not tell its process.
    NoWay,
    /// Its station could not raise it, and says where it is.
    Elsewhere(String),
    /// Its station did not say what it did.
    NoAnswer,
    /// The gateway did not take the request.
    NotSent(Error),
}

impl Unreached {
    /// What to tell a person about the session called `name`.
    pub fn sentence(&self, name: &str) -> String {
        match self {
            Self::NoWay => format!("{name} has no terminal that slopdeck knows of."),
            Self::Elsewhere(whereabouts) => format!("{name} is {whereabouts}."),
            Self::NoAnswer => format!("{name}: its workstation did not answer."),
            Self::NotSent(error) => format!("Could not go to {name}: {error}"),
        }
    }
}

impl Controls {
    /// Asks a session's station to bring its terminal to the front, and waits until that is done.
    ///
    /// # Errors
    /// If the terminal is not known to be in front.
    pub fn go(&self, session: &Session) -> Result<(), Unreached> {
        let token = &session.way().ok_or(Unreached::NoWay)?.token;
        let sent = self.gateway.go(&self.key, &session.id, &self.keys.seal_go(token, random()));
        sent.map_err(|error| match error.kind {
            ErrorKind::Refused(404, _) => Unreached::NoAnswer,
            _ => Unreached::NotSent(error),
        })?;

        let give_up_at = uptime() + GO_PATIENCE;
        let mut pause = FIRST_PAUSE;
        while uptime() < give_up_at {
            thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
            let Ok(state) = self.gateway.state(&self.key) else { continue };
            let latest = state.sessions.into_iter().chain(state.active).find(|listed| listed.session == session.id);
            match latest.and_then(|latest| Session::open(latest, &self.keys).way().cloned()) {
                Some(way) if way.token == *token => {}
                Some(Way { went: Some(Went::There), .. }) => return Ok(()),
                Some(Way { went: Some(Went::Nowhere(whereabouts)), .. }) => {
                    return Err(Unreached::Elsewhere(whereabouts));
                }
                Some(Way { went: None, .. }) | None => break,
            }
        }
        Err(Unreached::NoAnswer)
    }
}
