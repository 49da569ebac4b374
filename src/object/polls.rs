//! A deck's events over short requests, for where neither a stream nor a socket gets through.

use serde::Deserialize;
use slopdeck_core::{
    Millis,
    gateway::pace::{PollLife, poll_pause},
    settings::Settings,
    wire::{DECK_HEADER, DeckId, Message},
};
use worker::{Request, Response};

use super::{Object, live::Live, outlet::Outlet, streams};
use crate::http::{self, Refusal, Reply};

/// What waits for one deck to fetch it.
pub struct Mailbox {
    outlet: Outlet,
    life: PollLife,
}

impl Object {
    /// Answers at once, with the events since the deck last asked.
    pub fn poll(&self, request: &Request, body: &[u8], settings: &Settings) -> Reply {
        #[derive(Deserialize)]
        struct Poll {
            resume: bool,
        }

        let Poll { resume } = http::parse(body, r#"{"resume": true or false}"#)?;
        let deck = http::header(request, DECK_HEADER).filter(|id| !id.is_empty());
        let deck: DeckId = deck.ok_or_else(|| Refusal::new(400, "this route takes an id in Slopdeck-Deck"))?.into();
        let last_event = http::header(request, "last-event-id");
        let outlet = self.awake(|live, now| {
            live.hub.tick(now);
            live.mailbox(now, deck, resume, last_event.as_deref(), settings.stream_lifetime)
        })?;
        let pause = poll_pause(settings.transport);
        let events = [outlet.take(), format!("retry: {pause}\n\n").into()].concat();
        let response = Response::builder().with_header("content-type", "text/event-stream")?;
        Ok(response.with_header("cache-control", "no-store")?.fixed(events))
    }
}

impl Live {
    /// Ends the connections of the decks that have stopped asking.
    pub fn drop_unfetched(&mut self, now: Millis) {
        for (_, mailbox) in self.mailboxes.extract_if(|_, mailbox| mailbox.life.is_over(now)) {
            mailbox.outlet.end();
        }
    }

    /// Where a deck's events gather. A deck that does not resume, or whose connection has ended, is connected anew.
    fn mailbox(&mut self, now: Millis, deck: DeckId, resume: bool, last: Option<&str>, lifetime: Millis) -> Outlet {
        if let Some(mailbox) = self.mailboxes.get_mut(&deck).filter(|mailbox| resume && !mailbox.outlet.is_spent()) {
            if mailbox.life.ask(now) {
                mailbox.outlet.write(&streams::event(&Message::Renew {}, None));
            }
            return mailbox.outlet.clone();
        }
        let outlet = Outlet::default();
        let connection = self.hub.with(now, |workspace| workspace.connect(now, Some(deck.clone()), last));
        self.streams.insert(connection, outlet.clone());
        self.mailboxes.insert(deck, Mailbox { outlet: outlet.clone(), life: PollLife::new(now, lifetime) });
        outlet
    }
}
