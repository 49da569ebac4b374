//! Goes to sessions' terminals, each on a thread of its own.

use std::path::PathBuf;

use slopdeck_core::wire::{SessionId, Went};
use tokio::{
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
    task::spawn_blocking,
};

pub struct Journeys(UnboundedSender<(SessionId, Went)>);

impl Journeys {
    /// What came of each journey arrives at the receiver.
    pub fn new() -> (Self, UnboundedReceiver<(SessionId, Went)>) {
        let (sender, arrivals) = mpsc::unbounded_channel();
        (Self(sender), arrivals)
    }

    /// `pid` is the session's process, if that still lives.
    pub fn start(&self, session: SessionId, pid: Option<u32>, folder: Option<PathBuf>) {
        let arrivals = self.0.clone();
        spawn_blocking(move || {
            let went = match pid.map(|pid| slopdeck_terminals::go(pid, folder.as_deref())) {
                Some(Ok(())) => Went::There,
                Some(Err(whereabouts)) => Went::Nowhere(whereabouts.to_string()),
                None => Went::Nowhere("no longer running".into()),
            };
            _ = arrivals.send((session, went));
        });
    }
}
