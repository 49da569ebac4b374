//! Opens a deck's connection: by the gateway's own transport, or by polling if nothing comes through that.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use slopdeck_core::wire::{Health, Transport};

use super::{
    frame::{Caller, Feed, Frame},
    socket::Socket,
    sse::{Events, Polls},
};
use crate::gateway::ErrorKind;

/// A gateway sends a deck its state at once, so after this long something in between is holding it back.
const FIRST_MESSAGE: Duration = Duration::from_secs(4);

type Opened = (Box<dyn Feed>, Option<Frame>);

impl Caller {
    /// The connection, and the first message if that has been read.
    pub fn open(&self, health: &Health) -> Result<Opened, ErrorKind> {
        let transport = health.transport;
        let caller = self.clone();
        let (sender, opened) = mpsc::channel();
        thread::spawn(move || drop(sender.send(caller.hear_first(transport))));
        match opened.recv_timeout(FIRST_MESSAGE) {
            Ok(Ok(opened)) => Ok(opened),
            Ok(Err(refusal)) if refusal == ErrorKind::Unauthorized || refusal.retry_after().is_some() => Err(refusal),
            _ => Ok((Box::new(Polls::new(self.clone())), None)),
        }
    }

    fn hear_first(&self, transport: Transport) -> Result<Opened, ErrorKind> {
        let mut feed = self.dial(transport)?;
        let began = Instant::now();
        while began.elapsed() < FIRST_MESSAGE {
            if let Some(frame) = feed.next()? {
                return Ok((feed, Some(frame)));
            }
        }
        Err(ErrorKind::timed_out())
    }

    fn dial(&self, transport: Transport) -> Result<Box<dyn Feed>, ErrorKind> {
        let Self { gateway, key, deck, .. } = self;
        let last_event = self.last_event.as_deref();
        Ok(match transport {
            Transport::Sse => {
                let post = ("/api/stream", "{}");
                Box::new(Events::new(gateway.events(key, deck, last_event, post).map_err(|error| error.kind)?))
            }
            Transport::Socket => Box::new(Socket::open(gateway.address(), key, deck, last_event)?),
        })
    }
}
