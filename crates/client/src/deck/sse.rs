//! A deck's messages as server-sent events: in one long reply, or in the replies to one request after another.

use std::{
    io::{BufRead, BufReader, Read},
    thread,
    time::Duration,
};

use slopdeck_core::limits::REPLY_BYTES;
use ureq::{Body, BodyReader};

use super::feed::{Caller, Feed, Frame};
use crate::gateway::ErrorKind;

pub(super) struct Events {
    reader: BufReader<BodyReader<'static>>,
    /// How long to wait before asking for more. It is the last thing in the reply to a poll.
    retry: Option<Duration>,
}

impl Events {
    pub fn new(body: Body) -> Self {
        Self { reader: BufReader::new(body.into_reader()), retry: None }
    }
}

impl Feed for Events {
    fn next(&mut self) -> Result<Option<Frame>, ErrorKind> {
        let mut block = self.reader.by_ref().take(2 * REPLY_BYTES as u64);
        let (mut event, mut data, mut id) = (None, String::new(), None);
        loop {
            let mut line = String::new();
            if block.read_line(&mut line).map_err(|error| ErrorKind::unreachable(&error))? == 0 {
                return Err(ErrorKind::unreachable(&"the stream ended"));
            }
            let line = line.trim_end_matches(['\r', '\n']);
            match line.split_once(':').map(|(name, value)| (name, value.trim_start())) {
                Some(("event", value)) => event = Some(value.to_owned()),
                Some(("data", value)) => data.push_str(value),
                Some(("id", value)) => id = Some(value.to_owned()),
                Some(("retry", value)) => self.retry = value.parse().ok().map(Duration::from_millis),
                None if line.is_empty() => break,
                _ => {}
            }
        }
        Ok(event.zip(serde_json::from_str(&data).ok()).map(|(event, data)| Frame { event, data, id }))
    }
}

pub(super) struct Polls {
    caller: Caller,
    reply: Option<Events>,
}

impl Polls {
    pub fn new(caller: Caller) -> Self {
        Self { caller, reply: None }
    }
}

impl Feed for Polls {
    fn next(&mut self) -> Result<Option<Frame>, ErrorKind> {
        let Caller { gateway, key, deck, last_event } = &mut self.caller;
        if let Some(reply) = self.reply.as_mut().filter(|reply| reply.retry.is_none()) {
            let frame = reply.next()?;
            *last_event = frame.as_ref().and_then(|frame| frame.id.clone()).or(last_event.take());
            return Ok(frame);
        }
        let pause = self.reply.take().and_then(|reply| reply.retry);
        thread::sleep(pause.unwrap_or_default());
        let post = ("/api/poll", if pause.is_some() { r#"{"resume":true}"# } else { r#"{"resume":false}"# });
        let body = gateway.events(key, deck, last_event.as_deref(), post).map_err(|error| error.kind)?;
        self.reply = Some(Events::new(body));
        Ok(None)
    }
}
