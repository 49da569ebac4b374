//! Single reports and holds, for a program that talks to the gateway without a station.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};
use slopdeck_core::{
    limits::ANSWER_BYTES,
    seal::Keys,
    wire::{CARD_HEADER, Envelope, Opaque, Report, Sealed},
};
use ureq::Body;

use super::{Error, ErrorKind, Gateway, authorise};
use crate::{Key, random};

/// Between the gateway's own 540 s and Claude Code's 600 s.
const LONGEST_HOLD: Duration = Duration::from_secs(570);

/// A hold that the gateway has accepted.
pub struct Hold {
    /// Whether a card went up.
    pub shown: bool,
    gateway: Gateway,
    body: Body,
}

impl Hold {
    /// Waits for the hold to end. `None` is no answer; an answer has yet to be opened and checked.
    pub fn wait(mut self) -> Result<Option<Sealed>, Error> {
        let reply: Map<String, Value> = self.gateway.parse(&mut self.body, ANSWER_BYTES * 2)?;
        if reply.is_empty() {
            return Ok(None);
        }
        serde_json::from_value(reply.into()).map(Some).map_err(|_| self.gateway.error(ErrorKind::Nonsense))
    }
}

/// A report whose content, a `SessionContent` or a `Gauge`, is sealed under a fresh nonce.
pub fn seal_report(keys: &Keys, envelope: Envelope, content: &impl Serialize) -> Report {
    let content = Opaque::new(&keys.seal_content(content, random()));
    Report { envelope: Envelope { sealed: true, ..envelope }, content, card: None }
}

impl Gateway {
    /// Sends a report that is not held.
    pub fn report(&self, hook_key: &Key, report: &Report) -> Result<(), Error> {
        self.tell("/api/report", hook_key, report)
    }

    /// Sends a report with a card, and returns as soon as the gateway says whether the card is up.
    pub fn hold(&self, hook_key: &Key, report: &Report) -> Result<Hold, Error> {
        let request =
            authorise(self.client.post(self.url("/api/hold")), Some(hook_key)).content_type("application/json");
        let request = self.long(request).config().timeout_global(Some(LONGEST_HOLD)).build();
        let response = self.accept(request.send(Opaque::new(report).as_str()))?;
        let shown = response.headers().contains_key(CARD_HEADER);
        Ok(Hold { shown, gateway: self.clone(), body: response.into_body() })
    }
}
