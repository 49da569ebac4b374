//! A workspace's sockets, which stay open while it sleeps. It saves its state in their attachments, which the
//! runtime keeps in memory, so no activity reaches storage.

use std::{collections::HashMap, rc::Rc};

use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use slopdeck_core::{
    Millis,
    gateway::{
        Door,
        pace::{self, MOST_SENT},
    },
    wire::{DECK_HEADER, Message, Opaque, PING, PONG, SOCKET_PROTOCOL, StationId},
    workspace::ConnectionId,
};
use wasm_bindgen::prelude::*;
use worker::{
    Request, Response, State, WebSocket, WebSocketPair, js_sys,
    worker_sys::{WebSocketRequestResponsePair, ext::WebSocketExt, web_sys},
};

use super::Object;
use crate::http::{self, Refusal, Reply};

#[wasm_bindgen]
extern "C" {
    type Hibernation;

    #[wasm_bindgen(method, js_name = getWebSocketAutoResponseTimestamp)]
    fn last_ping(this: &Hibernation, socket: &web_sys::WebSocket) -> Option<js_sys::Date>;
}

/// Who is at the other end of a socket.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Peer {
    Deck(ConnectionId),
    Station(StationId),
}

/// What every socket of a workspace holds for it.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    /// Spares a query on waking. A rotation closes every socket, so it cannot be out of date.
    pub door: Door,
    pub snapshot: Opaque,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Tally {
    opened_at: Millis,
    sent: usize,
}

struct Socket {
    wire: WebSocket,
    tally: Tally,
    /// Whether its attachment has this tally.
    is_kept: bool,
}

/// A workspace's open sockets.
#[derive(Default)]
pub struct Sockets {
    open: HashMap<Peer, Socket>,
    /// What their attachments hold.
    kept: Opaque,
}

impl Sockets {
    /// The open sockets and what they kept. If the last one is just closing, it still knows.
    pub fn recall(state: &State, closing: Option<&WebSocket>) -> (Self, Option<Kept>) {
        let mut kept = closing.and_then(attachment).map(|(.., kept)| kept);
        let mut sockets = Self::default();
        let is_open = |socket: &WebSocket| socket.as_ref().ready_state() == web_sys::WebSocket::OPEN;
        for socket in state.get_websockets().into_iter().filter(is_open) {
            if let Some((peer, tally, its)) = attachment(&socket) {
                sockets.open.insert(peer, Socket { wire: socket, tally, is_kept: true });
                kept = Some(its);
            }
        }
        sockets.kept = Opaque::new(&kept);
        (sockets, kept)
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn decks(&self) -> impl Iterator<Item = ConnectionId> {
        self.open.keys().filter_map(|peer| if let Peer::Deck(connection) = peer { Some(*connection) } else { None })
    }

    /// Oldest first.
    pub fn stations(&self) -> Vec<Peer> {
        let mut stations: Vec<_> = self.open.iter().filter(|(peer, _)| matches!(peer, Peer::Station(_))).collect();
        stations.sort_by_key(|(_, socket)| socket.tally.opened_at);
        stations.into_iter().map(|(peer, _)| peer.clone()).collect()
    }

    /// Adds a socket, in place of any that the peer had.
    pub fn insert(&mut self, now: Millis, peer: Peer, socket: WebSocket) {
        self.close(&peer);
        self.open.insert(peer, Socket { wire: socket, tally: Tally { opened_at: now, sent: 0 }, is_kept: false });
    }

    pub fn send(&mut self, peer: &Peer, frame: &str) {
        if let Some(Socket { wire, tally, is_kept }) = self.open.get_mut(peer) {
            let sent = wire.send_with_str(frame).is_ok();
            (tally.sent, *is_kept) = (if sent { tally.sent.saturating_add(frame.len()) } else { MOST_SENT }, false);
        }
    }

    pub fn close(&mut self, peer: &Peer) {
        if let Some(socket) = self.open.remove(peer) {
            close(&socket.wire);
        }
    }

    /// The peers that are gone, and the last sign of life from any deck. A station's silence is the workspace's to judge.
    pub fn find_the_dead(&self, now: Millis, state: &State) -> (Vec<Peer>, Millis) {
        let too_much = pace::too_much_sent(self.open.values().map(|socket| socket.tally.sent));
        let (mut dead, mut deck_seen_at) = (Vec::new(), 0);
        for (peer, socket) in &self.open {
            let seen_at = matches!(peer, Peer::Deck(_)).then(|| socket.seen_at(state));
            deck_seen_at = deck_seen_at.max(seen_at.unwrap_or(0));
            if seen_at.is_some_and(|at| pace::socket_is_silent(now, at)) || too_much == Some(socket.tally.sent) {
                dead.push(peer.clone());
            }
        }
        (dead, deck_seen_at)
    }

    /// Writes the attachments that are out of date.
    pub fn keep(&mut self, kept: &Kept) {
        let before = std::mem::replace(&mut self.kept, Opaque::new(kept));
        for (peer, socket) in self.open.iter_mut().filter(|(_, socket)| !socket.is_kept || before != self.kept) {
            // As bytes: one character outside Latin-1 would double a string's size.
            let bytes = js_sys::Uint8Array::from(Opaque::new(&(peer, socket.tally, &self.kept)).as_str().as_bytes());
            let _closed_meanwhile = socket.wire.as_ref().serialize_attachment(bytes.into());
            socket.is_kept = true;
        }
    }
}

impl Socket {
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a date is a whole number of ms")]
    fn seen_at(&self, state: &State) -> Millis {
        let ping = state.as_raw().unchecked_ref::<Hibernation>().last_ping(self.wire.as_ref());
        ping.map_or(self.tally.opened_at, |ping| ping.get_time() as Millis)
    }
}

impl Object {
    pub fn socket(self: &Rc<Self>, request: &Request) -> Reply {
        let deck = http::offered(request, "deck.").or_else(|| http::header(request, DECK_HEADER)).map(Into::into);
        let last_event = http::offered(request, "last.").or_else(|| http::header(request, "last-event-id"));
        let (client, server) = self.accept_socket(request)?;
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

    /// The client's end of a new socket, and ours.
    pub fn accept_socket(&self, request: &Request) -> Result<(WebSocket, WebSocket), Refusal> {
        if !http::header(request, "upgrade").is_some_and(|upgrade| upgrade.eq_ignore_ascii_case("websocket")) {
            return Err(Refusal::new(426, "this route takes a WebSocket").with_header("upgrade", "websocket"));
        }
        let WebSocketPair { client, server } = WebSocketPair::new()?;
        self.state.accept_web_socket(&server);
        Ok((client, server))
    }
}

/// A message as a deck's frame.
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

/// `None` for a socket that we have closed.
pub fn peer_of(socket: &WebSocket) -> Option<Peer> {
    attachment(socket).map(|(peer, _, IgnoredAny)| peer)
}

/// A socket whose peer has vanished stays listed for a while, so it first forgets what it kept.
pub fn close(socket: &WebSocket) {
    let _closed_already = socket.as_ref().serialize_attachment(JsValue::NULL);
    let _closed_already = socket.close(Some(1000), None::<&str>);
}

fn attachment<K: DeserializeOwned>(socket: &WebSocket) -> Option<(Peer, Tally, K)> {
    let bytes: js_sys::Uint8Array = socket.as_ref().deserialize_attachment().ok()?.dyn_into().ok()?;
    serde_json::from_slice(&bytes.to_vec()).ok()
}
