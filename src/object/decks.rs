//! The three ways in which a deck connects: an SSE stream, a socket, and one short request after another.

use std::rc::Rc;

use serde::Deserialize;
use slopdeck_core::{
    Millis,
    gateway::{
        pace::{Beat, StreamLife, poll_pause},
        sockets::Peer,
    },
    settings::Settings,
    wire::{DECK_HEADER, DeckId, Message, PING, PONG, SOCKET_PROTOCOL},
};
use worker::{Request, Response, wasm_bindgen_futures::spawn_local, worker_sys::WebSocketRequestResponsePair};

use super::{Object, frames, outlet::Outlet, sockets};
use crate::{
    http::{self, Refusal, Reply},
    runtime,
};

impl Object {
    pub fn stream(self: &Rc<Self>, request: &Request, lifetime: Millis) -> Reply {
        let deck = http::header(request, DECK_HEADER).map(Into::into);
        let last_event = http::header(request, "last-event-id");
        let outlet = self.awake(|live, now| live.connect_stream(now, deck, last_event.as_deref()))?;
        spawn_local(self.clone().beat(outlet.clone(), lifetime));
        Ok(outlet.respond(Response::builder(), "text/event-stream")?)
    }

    async fn beat(self: Rc<Self>, outlet: Outlet, lifetime: Millis) {
        let mut life = StreamLife::new(runtime::now(), lifetime);
        while outlet.is_open() {
            runtime::sleep(life.interval).await;
            self.check_in().await;
            match life.beat(runtime::now()) {
                Beat::Heartbeat => outlet.write(": hb\n\n"),
                Beat::Renew => outlet.write(&frames::event(&Message::Renew {}, None)),
                Beat::End => outlet.end(),
            }
            let _removed = self.tick();
        }
        let _next_request_will = self.touch().await;
    }

    pub fn socket(self: &Rc<Self>, request: &Request) -> Reply {
        let deck = http::offered(request, "deck.").or_else(|| http::header(request, DECK_HEADER)).map(Into::into);
        let last_event = http::offered(request, "last.").or_else(|| http::header(request, "last-event-id"));
        let (client, server) = sockets::accept(&self.state, request)?;
        self.state
            .set_websocket_auto_response(&WebSocketRequestResponsePair::new(PING, PONG).map_err(worker::Error::from)?);
        self.awake(|live, now| {
            let connection = live.hub.with(now, |workspace| workspace.connect(now, deck, last_event.as_deref()));
            live.sockets.insert(now, Peer::Deck(connection), server);
        })?;
        let mut response = Response::builder().with_status(101).with_websocket(client);
        if http::offered(request, SOCKET_PROTOCOL).is_some_and(|rest| rest.is_empty()) {
            response = response.with_header("sec-websocket-protocol", SOCKET_PROTOCOL)?;
        }
        Ok(response.empty())
    }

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
            if resume && let Some(outlet) = live.mailboxes.resume(now, &deck) {
                return outlet;
            }
            let outlet = live.connect_stream(now, Some(deck.clone()), last_event.as_deref());
            live.mailboxes.open(now, deck, outlet.clone(), settings.stream_lifetime);
            outlet
        })?;
        let pause = poll_pause(settings.transport);
        let events = [outlet.take(), format!("retry: {pause}\n\n").into()].concat();
        let response = Response::builder().with_header("content-type", "text/event-stream")?;
        Ok(response.with_header("cache-control", "no-store")?.fixed(events))
    }
}
