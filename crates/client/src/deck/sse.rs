//! A deck's messages over server-sent events.

use std::io::{BufRead, BufReader, Read};

use slopdeck_core::limits::REPORT_BYTES;
use ureq::{Body, BodyReader};

use super::{Feed, Frame};
use crate::gateway::ErrorKind;

pub(super) struct Events(BufReader<BodyReader<'static>>);

impl Events {
    pub fn new(body: Body) -> Self {
        Self(BufReader::new(body.into_reader()))
    }
}

impl Feed for Events {
    fn next(&mut self) -> Result<Option<Frame>, ErrorKind> {
        let mut block = self.0.by_ref().take(2 * REPORT_BYTES as u64);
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
                None if line.is_empty() => break,
                _ => {}
            }
        }
        Ok(event.zip(serde_json::from_str(&data).ok()).map(|(event, data)| Frame { event, data, id }))
    }
}
