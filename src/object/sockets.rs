//! Hibernating sockets, whose attachments are all that a sleeping workspace remembers. The runtime keeps those in
//! memory, so no activity reaches storage.

use std::{collections::BTreeMap, rc::Rc};

use serde::{Deserialize, Serialize};
use slopdeck_core::{
    Millis,
    keys::Lock,
    tenancy::Bucket,
    wire::{DECK_HEADER, Message, Opaque, PING, PONG, SOCKET_PROTOCOL},
    workspace::Link,
};
use wasm_bindgen::prelude::*;
use worker::{
    Request, Response, State, WebSocket, WebSocketPair, js_sys,
    worker_sys::{WebSocketRequestResponsePair, ext::WebSocketExt, web_sys},
};

use super::Object;
use crate::http::{self, Refusal, Reply};

/// Three pings.
const SILENCE: Millis = 30_000;
/// The runtime buffers without bound for a client that pings but never reads, and does not say how much. So a
/// socket is closed after this much, and a real deck opens another.
const MOST_SENT: usize = 16 * 1024 * 1024;

#[wasm_bindgen]
extern "C" {
    type Hibernation;

    #[wasm_bindgen(method, js_name = getWebSocketAutoResponseTimestamp)]
    fn last_ping(this: &Hibernation, socket: &web_sys::WebSocket) -> Option<js_sys::Date>;
}

/// What every socket of a workspace holds for it.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    /// Spares a query on waking. A rotation closes every socket, so it cannot be out of date.
    pub lock: Lock,
    pub buckets: [Bucket; 2],
    pub snapshot: Opaque,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Tally {
    opened_at: Millis,
    sent: usize,
}

type Attachment = (Link, Tally, Kept);

pub struct Socket {
    socket: WebSocket,
    tally: Tally,
}

impl Socket {
    pub fn send(&mut self, frame: &str) {
        let sent = self.socket.send_with_str(frame).is_ok();
        self.tally.sent = if sent { self.tally.sent.saturating_add(frame.len()) } else { MOST_SENT };
    }

    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a date is a whole number of ms")]
    pub fn seen_at(&self, state: &State) -> Millis {
        let ping = state.as_raw().unchecked_ref::<Hibernation>().last_ping(self.socket.as_ref());
        ping.map_or(self.tally.opened_at, |ping| ping.get_time() as Millis)
    }

    pub fn is_dead(&self, now: Millis, seen_at: Millis) -> bool {
        seen_at + SILENCE < now || self.tally.sent >= MOST_SENT
    }

    pub fn close(&self) {
        close(&self.socket);
    }
}

impl Object {
    pub fn socket(self: &Rc<Self>, request: &Request) -> Reply {
        if !http::header(request, "upgrade").is_some_and(|upgrade| upgrade.eq_ignore_ascii_case("websocket")) {
            return Err(Refusal::new(426, "this route takes a WebSocket").with_header("upgrade", "websocket"));
        }
        let deck = http::offered(request, "deck.").or_else(|| http::header(request, DECK_HEADER)).map(Into::into);
        let last_event = http::offered(request, "last.").or_else(|| http::header(request, "last-event-id"));
        let WebSocketPair { client, server } = WebSocketPair::new()?;
        self.state
            .set_websocket_auto_response(&WebSocketRequestResponsePair::new(PING, PONG).map_err(worker::Error::from)?);
        self.state.accept_web_socket(&server);
        self.awake(|live, now| {
            let link = live.workspace.connect(now, deck, last_event.as_deref());
            live.sockets.insert(link, Socket { socket: server, tally: Tally { opened_at: now, sent: 0 } });
        })?;
        let mut response = Response::builder().with_status(101).with_websocket(client);
        if http::offered(request, SOCKET_PROTOCOL).is_some_and(|rest| rest.is_empty()) {
            response = response.with_header("sec-websocket-protocol", SOCKET_PROTOCOL)?;
        }
        Ok(response.empty())
    }
}

/// A message as a socket's frame.
pub fn frame(message: &Message, id: Option<&str>) -> String {
    #[derive(Serialize)]
    struct Frame<'a> {
        #[serde(flatten)]
        message: &'a Message,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
    }
    serde_json::to_string(&Frame { message, id }).unwrap_or_default()
}

pub fn keep(sockets: &BTreeMap<Link, Socket>, kept: &Kept) {
    for (link, Socket { socket, tally }) in sockets {
        // As bytes: one character outside Latin-1 would double a string's size.
        let bytes = js_sys::Uint8Array::from(Opaque::new(&(link, tally, kept)).as_str().as_bytes());
        let _closed_meanwhile = socket.as_ref().serialize_attachment(bytes.into());
    }
}

/// The open sockets and what they kept. If the last one is just closing, it still knows.
pub fn recall(state: &State, closing: Option<&WebSocket>) -> (BTreeMap<Link, Socket>, Option<Kept>) {
    let mut kept = closing.and_then(attachment).map(|(.., kept)| kept);
    let mut sockets = BTreeMap::new();
    for socket in
        state.get_websockets().into_iter().filter(|socket| socket.as_ref().ready_state() == web_sys::WebSocket::OPEN)
    {
        if let Some((link, tally, its)) = attachment(&socket) {
            sockets.insert(link, Socket { socket, tally });
            kept = Some(its);
        }
    }
    (sockets, kept)
}

pub fn link_of(socket: &WebSocket) -> Option<Link> {
    attachment(socket).map(|(link, ..)| link)
}

/// A socket whose peer has vanished stays listed for a while, so it first forgets what it kept.
pub fn close(socket: &WebSocket) {
    let _closed_already = socket.as_ref().serialize_attachment(JsValue::NULL);
    let _closed_already = socket.close(Some(1000), None::<&str>);
}

fn attachment(socket: &WebSocket) -> Option<Attachment> {
    let bytes: js_sys::Uint8Array = socket.as_ref().deserialize_attachment().ok()?.dyn_into().ok()?;
    serde_json::from_slice(&bytes.to_vec()).ok()
}
