//! The two long responses, a held hook and a deck's SSE stream, and the timers that keep them honest.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::value::RawValue;
use slopdeck_core::{
    Millis,
    decision::Offer,
    wire::{CARD_HEADER, CardId, DECK_HEADER, Message, Opaque, Report},
    workspace::Hold,
};
use worker::{Request, Response, wasm_bindgen_futures::spawn_local};

use super::{Object, outlet::Outlet};
use crate::{
    http::{self, Reply},
    runtime,
};

/// It takes up to three of these to learn that a hook has hung up.
const DRIP: Millis = 500;
const HEARTBEAT: Millis = 3000;
/// How long before a stream's end its deck is told to open another.
const RENEWAL_NOTICE: Millis = 20_000;

impl Object {
    /// Answers 200 at once, drips whitespace while the card is up, and ends with the decision.
    pub fn hold(self: &Rc<Self>, report: Report, offer: Option<Offer>) -> Reply {
        let outlet = Outlet::default();
        let hold = self.awake(|live, now| {
            let hold = live.workspace.hold(now, report, offer);
            if let Hold::Up(card) = &hold {
                live.hooks.insert(card.clone(), outlet.clone());
            }
            hold
        })?;
        let Hold::Up(card) = hold else { return http::nothing() };
        outlet.write(" ");
        spawn_local(self.clone().drip(card.clone(), outlet.clone()));
        Ok(outlet.respond(Response::builder().with_header(CARD_HEADER, card.as_str())?, "application/json")?)
    }

    async fn drip(self: Rc<Self>, card: CardId, outlet: Outlet) {
        loop {
            runtime::sleep(DRIP).await;
            self.check_in().await;
            if !outlet.is_open() {
                let _removed = self.awake(|live, now| live.workspace.hang_up(now, &card));
                return;
            }
            outlet.write(" ");
            // Set from here, the alarm costs a card no time, and one that is answered at once no write.
            if let Ok(Some(deadline)) = self.tick() {
                let _only_a_backup = self.ring_by(deadline).await;
            }
        }
    }

    /// Lets time pass, and returns the next deadline.
    pub fn tick(&self) -> Result<Option<Millis>, http::Refusal> {
        self.awake(|live, now| {
            live.workspace.tick(now);
            live.workspace.next_deadline()
        })
    }

    pub fn stream(self: &Rc<Self>, request: &Request, lifetime: Millis) -> Reply {
        let deck = http::header(request, DECK_HEADER).map(Into::into);
        let last_event = http::header(request, "last-event-id");
        let outlet = Outlet::default();
        self.awake(|live, now| {
            let connection = live.workspace.connect(now, deck, last_event.as_deref());
            live.streams.insert(connection, outlet.clone());
        })?;
        spawn_local(self.clone().beat(outlet.clone(), lifetime));
        Ok(outlet.respond(Response::builder(), "text/event-stream")?)
    }

    async fn beat(self: Rc<Self>, outlet: Outlet, lifetime: Millis) {
        let beat = HEARTBEAT.min(lifetime / 6);
        let ends_at = runtime::now() + lifetime - beat;
        let mut renew_at = Some(ends_at - RENEWAL_NOTICE.min(lifetime / 2));
        while outlet.is_open() {
            runtime::sleep(beat).await;
            self.check_in().await;
            let now = runtime::now();
            if now >= ends_at {
                outlet.end();
            } else if renew_at.take_if(|at| now >= *at).is_some() {
                outlet.write(&event(&Message::Renew {}, None));
            } else {
                outlet.write(": hb\n\n");
            }
            let _removed = self.tick();
        }
        let _next_request_will = self.touch(runtime::now()).await;
    }
}

/// A message as an SSE event.
pub fn event(message: &Message, id: Option<&str>) -> String {
    #[derive(Deserialize)]
    struct Parts<'a> {
        event: &'a str,
        data: &'a RawValue,
    }
    let json = Opaque::new(message);
    let Ok(Parts { event, data }) = serde_json::from_str(json.as_str()) else { return String::new() };
    // A relay's content is passed on as written. In JSON a line break is only spacing; in SSE it would forge a field.
    let data = data.get().replace(['\n', '\r'], " ");
    let id = id.map(|id| format!("id: {id}\n")).unwrap_or_default();
    format!("event: {event}\n{id}data: {data}\n\n")
}
