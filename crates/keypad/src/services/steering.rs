//! Follows the sessions that have the mod, and passes presses on to them.

use std::{path::Path, thread, time::Duration};

use slopdeck_steer::{Action, Error, Session, Steer};

use super::Inbox;
use crate::{
    log,
    pad::{Failure, Input, Outcome, Steering},
};

const POLL: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct SteeringService {
    steer: Steer,
    inbox: Inbox,
}

impl SteeringService {
    pub fn start(data: &Path, inbox: Inbox) -> Self {
        let service = Self { steer: Steer::new(data), inbox };
        let polling = service.clone();
        thread::spawn(move || {
            loop {
                polling.look();
                thread::sleep(POLL);
            }
        });
        service
    }

    pub fn act(&self, key: String, session: String, action: Action) {
        self.attempt(key, move |steer| steer.act_on(&session, action));
    }

    pub fn target(&self, key: String, session: String) {
        self.attempt(key, move |steer| steer.dial(&session));
    }

    /// On a thread of its own, so that Stop never queues behind a slow prompt.
    fn attempt(&self, key: String, attempt: impl FnOnce(&Steer) -> Result<Session, Error> + Send + 'static) {
        let service = self.clone();
        thread::spawn(move || {
            let done =
                attempt(&service.steer).inspect(|session| log::line(format_args!("steered session {}", session.id)));
            service.look();
            service.inbox.outcome(key, done.map_or_else(|error| Outcome::Failed(failure(&error)), |_| Outcome::Done));
        });
    }

    fn look(&self) {
        let sessions = self.steer.sessions();
        let target = self.steer.target().map_err(|error| failure(&error));
        self.inbox.input(Input::Steering(Steering { sessions, target }));
    }
}

fn failure(error: &Error) -> Failure {
    match error {
        // Claude Code's reason could quote the prompt.
        Error::Refused(_) => {
            Failure::new(error.brief(), "Claude Code refused. `slopdeck send` would print its reason.")
        }
        _ => Failure::new(error.brief(), error.to_string()),
    }
}
