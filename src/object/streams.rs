//! The two long responses, a held hook and a deck's SSE stream, with their heartbeats.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::value::RawValue;
use slopdeck_core::{
    Millis,
    direct::Hold,
    gateway::pace::{Beat, HOLD_HEARTBEAT, StreamLife},
    hook::Hook,
    wire::{CARD_HEADER, CardId, DECK_HEADER, Message, Opaque},
};
use worker::{Request, Response, wasm_bindgen_futures::spawn_local};

use super::{Object, outlet::Outlet};
use crate::{
    http::{self, Reply},
    runtime,
};

impl Object {
    /// Takes a direct hook. If its card goes up, this answers 200 at once, writes spaces while the card is held, and ends with the decision.
    pub fn take_hook(self: &Rc<Self>, hook: Hook) -> Reply {
        let outlet = Outlet::default();
        let hold = self.awake(|live, now| {
            let hold = live.hub.hear(now, hook);
            if let Hold::Up(card) = &hold {
                live.hooks.insert(card.clone(), outlet.clone());
            }
            hold
        })?;
        let card = match hold {
            Hold::Up(card) => card,
            Hold::Over(reply) => return http::reply(200, &serde_json::from_str::<&RawValue>(&reply).ok()),
        };
        outlet.write(" ");
        spawn_local(self.clone().keep_holding(card.clone(), outlet.clone()));
        Ok(outlet.respond(Response::builder().with_header(CARD_HEADER, card.as_str())?, "application/json")?)
    }

    async fn keep_holding(self: Rc<Self>, card: CardId, outlet: Outlet) {
        loop {
            runtime::sleep(HOLD_HEARTBEAT).await;
            self.check_in().await;
            if !outlet.is_open() {
                let _removed = self.awake(|live, now| live.hub.hang_up(now, &card));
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
            live.hub.tick(now);
            live.hub.workspace().next_deadline()
        })
    }

    pub fn stream(self: &Rc<Self>, request: &Request, lifetime: Millis) -> Reply {
        let deck = http::header(request, DECK_HEADER).map(Into::into);
        let last_event = http::header(request, "last-event-id");
        let outlet = Outlet::default();
        self.awake(|live, now| {
            let connection = live.hub.with(now, |workspace| workspace.connect(now, deck, last_event.as_deref()));
            live.streams.insert(connection, outlet.clone());
        })?;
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
                Beat::Renew => outlet.write(&event(&Message::Renew {}, None)),
                Beat::End => outlet.end(),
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
    // A station's content is passed on as written. In JSON a line break is only spacing; in SSE it would forge a field.
    let data = data.get().replace(['\n', '\r'], " ");
    let id = id.map(|id| format!("id: {id}\n")).unwrap_or_default();
    format!("event: {event}\n{id}data: {data}\n\n")
}
