//! A deck's messages as server-sent events: in one long reply, or in the replies to one request after another.

use std::{
    io::{BufRead, BufReader},
    num::NonZeroUsize,
    thread,
    time::Duration,
};

use slopdeck_core::limits::REPLY_BYTES;
use sse_core::{SseDecoder, SseEvent};
use ureq::{Body, BodyReader};

use super::frame::{Caller, Feed, Frame};
use crate::gateway::ErrorKind;

const MOST_BYTES: NonZeroUsize = NonZeroUsize::new(2 * REPLY_BYTES).unwrap();

pub(super) struct Events {
    reader: BufReader<BodyReader<'static>>,
    decoder: SseDecoder,
    /// How long to wait before asking for more. It is the last thing in the reply to a poll.
    retry: Option<Duration>,
}

impl Events {
    pub fn new(body: Body) -> Self {
        Self { reader: BufReader::new(body.into_reader()), decoder: SseDecoder::with_limit(MOST_BYTES), retry: None }
    }
}

impl Feed for Events {
    fn next(&mut self) -> Result<Option<Frame>, ErrorKind> {
        let mut unread = self.reader.fill_buf().map_err(|error| ErrorKind::unreachable(&error))?;
        let arrived = unread.len();
        if arrived == 0 {
            return Err(ErrorKind::unreachable(&"the stream ended"));
        }
        let event = self.decoder.next(&mut unread);
        let decoded = arrived - unread.len();
        self.reader.consume(decoded);
        match event.transpose().map_err(|_| ErrorKind::Nonsense)? {
            Some(SseEvent::Message(message)) => {
                let id = message.last_event_id.map(|id| id.to_string());
                Ok(serde_json::from_str(&message.data).ok().map(|data| Frame { event: message.event.into(), data, id }))
            }
            Some(SseEvent::Retry(pause)) => {
                self.retry = Some(Duration::from_millis(pause.into()));
                Ok(None)
            }
            None => Ok(None),
        }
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
