//! Tells the decks a session's model and context use, in as few requests as will keep them true.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use slopdeck_client::{Config, Folders, gateway::seal_report, now};
use slopdeck_core::{
    Millis,
    wire::{Envelope, Gauge, Kind},
};

use crate::Session;

/// The least time between two reports of the context alone, and before another try after a failure.
const GAP_MS: Millis = 30_000;

/// Starts a thread that reports on the sessions sent to it, so that a slow gateway never delays steering.
pub fn start(folders: Folders) -> mpsc::Sender<Session> {
    let (sender, changes) = mpsc::channel();
    thread::spawn(move || {
        let (mut pacer, mut latest) = (Pacer::default(), None::<Session>);
        loop {
            let wait = latest.as_ref().and_then(|session| pacer.wait(session, now()));
            match changes.recv_timeout(wait.map_or(Duration::MAX, Duration::from_millis)) {
                Ok(session) => latest = Some(session),
                Err(RecvTimeoutError::Disconnected) => return,
                // After a failure nothing is retried until the session changes: the gateway may be off for days.
                Err(RecvTimeoutError::Timeout) => {
                    if let Some(session) = latest.take() {
                        pacer.tried(report(&folders, &session).then_some(session), now());
                    }
                }
            }
        }
    });
    sender
}

/// Reads the config each time, because keys can be rotated during a session.
fn report(folders: &Folders, session: &Session) -> bool {
    let Ok(config) = Config::load(folders) else { return false };
    // The mod loads in every project, but the user may have connected only some.
    let mut projects = config.installs.iter().map(|install| install.project.as_ref());
    if !config.installs.is_empty()
        && !projects.any(|project| project.is_none_or(|root| session.folder.starts_with(root)))
    {
        return false;
    }
    let gauge = Gauge { model: session.model.clone(), context: session.usage.context };
    let report = seal_report(&config.keys(), Envelope::new(Kind::Gauge, session.id.as_str().into()), &gauge);
    config.connect().report(&config.hook_key, &report).is_ok()
}

#[derive(Default)]
struct Pacer {
    /// The session as the decks know it. `None` if the last try failed.
    shown: Option<Session>,
    quiet_until: Millis,
}

impl Pacer {
    /// How long until `session` should be reported. `None` if there is nothing new in it.
    fn wait(&self, session: &Session, now: Millis) -> Option<Millis> {
        let paced = Some(self.quiet_until.saturating_sub(now).min(GAP_MS));
        let Some(shown) = &self.shown else { return paced };
        let (before, after) = (shown.usage.context, session.usage.context);
        if shown.id != session.id || shown.model != session.model || (before.is_none() && after.is_some()) {
            Some(0)
        } else {
            paced.filter(|_| before != after)
        }
    }

    fn tried(&mut self, shown: Option<Session>, now: Millis) {
        *self = Self { shown, quiet_until: now + GAP_MS };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Usage;

    fn session(model: &str, context: Option<u8>) -> Session {
        Session { model: Some(model.into()), usage: Usage { context, ..Usage::default() }, ..Session::default() }
    }

    #[test]
    fn only_a_change_is_reported_and_the_context_sparingly() {
        let mut pacer = Pacer::default();
        assert_eq!(pacer.wait(&session("opus", None), 1000), Some(0));
        pacer.tried(Some(session("opus", None)), 1000);
        assert_eq!(pacer.wait(&session("opus", Some(2)), 2000), Some(0));
        pacer.tried(Some(session("opus", Some(2))), 2000);
        assert_eq!(pacer.wait(&Session { busy: true, ..session("opus", Some(2)) }, 900_000), None);
        assert_eq!(pacer.wait(&session("opus", Some(3)), 12_000), Some(GAP_MS - 10_000));
        assert_eq!(pacer.wait(&session("haiku", Some(2)), 3000), Some(0));
    }

    #[test]
    fn a_failure_is_not_followed_by_a_burst() {
        let mut pacer = Pacer::default();
        pacer.tried(None, 1000);
        assert_eq!(pacer.wait(&session("haiku", Some(2)), 1000), Some(GAP_MS));
    }
}
