//! A workspace's sockets, which stay open while it sleeps. It saves its state in their attachments, which the
//! runtime keeps in memory, so no activity reaches storage.

use std::collections::HashMap;

use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use slopdeck_core::{
    Millis,
    gateway::{
        Access,
        sockets::{MOST_SENT, Peer, SocketUse},
    },
    wire::Opaque,
    workspace::ConnectionId,
};
use wasm_bindgen::prelude::*;
use worker::{
    Request, State, WebSocket, WebSocketPair, js_sys,
    worker_sys::{ext::WebSocketExt, web_sys},
};

use crate::http::{self, Refusal};

#[wasm_bindgen]
extern "C" {
    type Hibernation;

    #[wasm_bindgen(method, js_name = getWebSocketAutoResponseTimestamp)]
    fn last_ping(this: &Hibernation, socket: &web_sys::WebSocket) -> Option<js_sys::Date>;
}

/// What every socket of a workspace holds for it.
#[derive(Serialize, Deserialize)]
pub struct Attachment {
    /// Spares a query on waking. A rotation closes every socket, so only the standing workspace's can be out of date.
    pub access: Access,
    pub snapshot: Opaque,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Traffic {
    opened_at: Millis,
    sent: usize,
}

struct Socket {
    wire: WebSocket,
    traffic: Traffic,
    /// Whether its attachment has this traffic.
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
    pub fn recall(state: &State, closing: Option<&WebSocket>) -> (Self, Option<Attachment>) {
        let mut kept = closing.and_then(attachment).map(|(.., kept)| kept);
        let mut sockets = Self::default();
        let is_open = |socket: &WebSocket| socket.as_ref().ready_state() == web_sys::WebSocket::OPEN;
        for socket in state.get_websockets().into_iter().filter(is_open) {
            if let Some((peer, traffic, its)) = attachment(&socket) {
                sockets.open.insert(peer, Socket { wire: socket, traffic, is_kept: true });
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

    pub fn stations(&self) -> Vec<Peer> {
        self.open.keys().filter(|peer| matches!(peer, Peer::Station(_))).cloned().collect()
    }

    /// Adds a socket, in place of any that the peer had.
    pub fn insert(&mut self, now: Millis, peer: Peer, socket: WebSocket) {
        self.close(&peer);
        self.open.insert(peer, Socket { wire: socket, traffic: Traffic { opened_at: now, sent: 0 }, is_kept: false });
    }

    pub fn send(&mut self, peer: &Peer, frame: &str) {
        if let Some(Socket { wire, traffic, is_kept }) = self.open.get_mut(peer) {
            let sent = wire.send_with_str(frame).is_ok();
            traffic.sent = if sent { traffic.sent.saturating_add(frame.len()) } else { MOST_SENT };
            *is_kept = false;
        }
    }

    pub fn close(&mut self, peer: &Peer) {
        if let Some(socket) = self.open.remove(peer) {
            close(&socket.wire);
        }
    }

    pub fn close_all(&mut self) {
        for socket in std::mem::take(self).open.into_values() {
            close(&socket.wire);
        }
    }

    pub fn uses(&self, state: &State) -> Vec<SocketUse> {
        let describe = |(peer, socket): (&Peer, &Socket)| SocketUse {
            peer: peer.clone(),
            opened_at: socket.traffic.opened_at,
            seen_at: socket.seen_at(state),
            sent: socket.traffic.sent,
        };
        self.open.iter().map(describe).collect()
    }

    /// Writes the attachments that are out of date.
    pub fn keep(&mut self, kept: &Attachment) {
        let before = std::mem::replace(&mut self.kept, Opaque::new(kept));
        for (peer, socket) in self.open.iter_mut().filter(|(_, socket)| !socket.is_kept || before != self.kept) {
            // As bytes: one character outside Latin-1 would double a string's size.
            let bytes = js_sys::Uint8Array::from(Opaque::new(&(peer, socket.traffic, &self.kept)).as_str().as_bytes());
            let _closed_meanwhile = socket.wire.as_ref().serialize_attachment(bytes.into());
            socket.is_kept = true;
        }
    }
}

impl Socket {
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a date is a whole number of ms")]
    fn seen_at(&self, state: &State) -> Millis {
        let ping = state.as_raw().unchecked_ref::<Hibernation>().last_ping(self.wire.as_ref());
        ping.map_or(self.traffic.opened_at, |ping| ping.get_time() as Millis)
    }
}

/// The client's end of a new socket, and ours.
pub fn accept(state: &State, request: &Request) -> Result<(WebSocket, WebSocket), Refusal> {
    if !http::header(request, "upgrade").is_some_and(|upgrade| upgrade.eq_ignore_ascii_case("websocket")) {
        return Err(Refusal::new(426, "this route takes a WebSocket").with_header("upgrade", "websocket"));
    }
    let WebSocketPair { client, server } = WebSocketPair::new()?;
    state.accept_web_socket(&server);
    Ok((client, server))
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

fn attachment<K: DeserializeOwned>(socket: &WebSocket) -> Option<(Peer, Traffic, K)> {
    let bytes: js_sys::Uint8Array = socket.as_ref().deserialize_attachment().ok()?.dyn_into().ok()?;
    serde_json::from_slice(&bytes.to_vec()).ok()
}
