//! A lasting connection to whichever station runs, for a bridge or an adapter, which may outlive several.

use std::{
    io, thread,
    time::{Duration, Instant},
};

use serde::de::DeserializeOwned;

use super::{
    client::{Client, MAKING_WAY},
    connection::{Connection, Writer},
    messages::Request,
};
use crate::last_error;

const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// A connection that is made again when its station has gone. Its owner says when to try.
pub struct Attachment {
    client: Client,
    request: Request,
    state: State,
}

enum State {
    Attached(Writer),
    /// The next try is due after `pause`, which doubles with each failure.
    Detached {
        since: Instant,
        pause: Duration,
    },
}

impl Attachment {
    /// One that has yet to make its `request` of any station.
    pub fn new(client: Client, request: Request) -> Self {
        Self { client, request, state: State::Detached { since: Instant::now(), pause: Duration::ZERO } }
    }

    /// Where to write, while it is attached. A write that fails needs no handling, as the listener is then told.
    pub fn writer(&self) -> Option<&Writer> {
        match &self.state {
            State::Attached(writer) => Some(writer),
            State::Detached { .. } => None,
        }
    }

    /// How long it is until the next try is due. `None` while it is attached.
    pub fn due_in(&self) -> Option<Duration> {
        match self.state {
            State::Attached(_) => None,
            State::Detached { since, pause } => Some(pause.saturating_sub(since.elapsed())),
        }
    }

    /// Tries to attach, and keeps any failure for `slopdeck status`. If it succeeds, another thread gives `listener` each
    /// message, and `None` once the station has gone. Call [`Self::detach`] then.
    pub fn attach<T: DeserializeOwned>(&mut self, listener: impl FnMut(Option<T>) + Send + 'static) {
        match self.client.connect(&self.request, &[]) {
            Ok(station) => {
                self.state = State::Attached(station.writer());
                thread::spawn(move || listen(station, listener));
            }
            Err(error) => {
                last_error::record(self.client.folders(), &error);
                self.detach();
            }
        }
    }

    /// Notes that the station has gone, or that a try has failed or was not made.
    pub fn detach(&mut self) {
        let pause = match self.state {
            State::Attached(_) => MAKING_WAY,
            State::Detached { pause, .. } => (pause * 2).clamp(MAKING_WAY, LONGEST_PAUSE),
        };
        self.state = State::Detached { since: Instant::now(), pause };
    }
}

fn listen<T: DeserializeOwned>(mut station: Connection, mut listener: impl FnMut(Option<T>)) {
    loop {
        match station.read(None) {
            Ok(message) => listener(Some(message)),
            // A session outlives an upgrade, so the station may say what this release does not know.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {}
            Err(_) => return listener(None),
        }
    }
}
