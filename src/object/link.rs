//! A station's link: updates and receipts over a hibernating socket, or over plain requests where sockets are refused.

use std::{pin::pin, rc::Rc};

use futures::{channel::oneshot, future};
use slopdeck_core::{
    gateway::{Denial, pace, sockets::Peer},
    keys::Scope,
    limits::LINK_BYTES,
    settings::Settings,
    wire::{LINK_HEADER, Opaque, Receipt, STATION_HEADER, StationId, Update, Wait},
    workspace,
};
use worker::{Request, Response, WebSocket, WebSocketIncomingMessage, wasm_bindgen_futures::spawn_local};

use super::{Object, sockets};
use crate::{
    http::{self, Refusal, Reply},
    runtime,
};

fn station(request: &Request) -> Result<StationId, Refusal> {
    Denial::check_link(http::header(request, LINK_HEADER).as_deref())?;
    let id = http::header(request, STATION_HEADER).filter(|id| !id.is_empty());
    id.map(Into::into).ok_or_else(|| Refusal::new(400, "this route takes a station's id in Slopdeck-Station"))
}

impl Object {
    pub fn link_socket(&self, request: &Request) -> Reply {
        let station = station(request)?;
        let (client, server) = sockets::accept(&self.state, request)?;
        self.awake(|live, now| {
            live.sockets.insert(now, Peer::Station(station), server);
            live.drop_the_dead(now, &self.state);
        })?;
        Ok(Response::builder().with_status(101).with_websocket(client).empty())
    }

    pub fn link_post(self: &Rc<Self>, request: &Request, body: &[u8]) -> Reply {
        http::reply(200, &self.link_update(&station(request)?, body)?)
    }

    fn link_update(self: &Rc<Self>, station: &StationId, body: &[u8]) -> Result<Receipt, Refusal> {
        let update: Update = http::parse(body, "an update")?;
        workspace::check_update(&update).map_err(|why| Refusal::new(413, why))?;
        let receipt = self.tell(|workspace, now| workspace.sync(now, station, &update))?;
        self.mind_queue();
        Ok(receipt)
    }

    /// Replies when there is news, or when the station should not wait for any.
    pub async fn link_wait(&self, request: &Request, body: &[u8], settings: &Settings) -> Reply {
        let station = station(request)?;
        let wait: Wait = http::parse(body, r#"{"news": 0}"#)?;
        let (ring, news_came) = oneshot::channel();
        self.awake(|live, now| {
            if pace::station_waits(&live.hub.workspace().receipt(now, &station), wait, settings.transport) {
                live.waiting.insert(station.clone(), ring);
            }
        })?;
        future::select(news_came, pin!(runtime::sleep(pace::LONGEST_WAIT))).await;
        let receipt = self.awake(|live, now| {
            live.waiting.retain(|_, ring| !ring.is_canceled());
            live.hub.workspace().receipt(now, &station)
        })?;
        http::reply(200, &receipt)
    }

    /// Whatever is wrong with a message costs its socket, and the station is told why.
    pub async fn on_link_message(
        self: &Rc<Self>,
        station: &StationId,
        socket: &WebSocket,
        message: &WebSocketIncomingMessage,
    ) -> Result<(), Refusal> {
        self.wake(None, Some(socket)).await?;
        let outcome = self.take_link_message(station, message);
        let peer = Peer::Station(station.clone());
        let _removed = self.awake(|live, now| match outcome {
            Ok(receipt) => live.sockets.send(&peer, Opaque::new(&receipt).as_str()),
            Err(refusal) => {
                live.sockets.send(&peer, Opaque::new(&refusal.into_closing()).as_str());
                live.disconnect(now, &peer);
            }
        });
        self.check_in().await;
        self.touch().await
    }

    fn take_link_message(
        self: &Rc<Self>,
        station: &StationId,
        message: &WebSocketIncomingMessage,
    ) -> Result<Receipt, Refusal> {
        let now = runtime::now();
        let settings = runtime::settings(&self.env)?;
        self.live.borrow_mut().as_mut().ok_or_else(Refusal::unknown_key)?.access.count(now, Scope::Hook, &settings)?;
        match message {
            WebSocketIncomingMessage::String(text) if text.len() <= LINK_BYTES => {
                self.link_update(station, text.as_bytes())
            }
            _ => Err(Refusal::new(413, format!("an update must be text of at most {} KiB", LINK_BYTES >> 10))),
        }
    }

    /// Keeps the object awake, by a timer that is set, while a card's time-out runs or an answer is on its way.
    pub fn mind_queue(self: &Rc<Self>) {
        let has_deadline =
            self.live.borrow().as_ref().is_some_and(|live| live.hub.workspace().next_deadline().is_some());
        if has_deadline && !self.minding_queue.replace(true) {
            spawn_local(self.clone().follow_deadlines());
        }
    }

    async fn follow_deadlines(self: Rc<Self>) {
        while let Ok(Some(deadline)) = self.tick() {
            runtime::sleep(pace::queue_pause(runtime::now(), deadline)).await;
            self.check_in().await;
        }
        self.minding_queue.set(false);
    }
}
