//! A deck's messages over a WebSocket.

use std::time::{Duration, Instant};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use slopdeck_core::wire::{PING, PONG, SOCKET_PROTOCOL};
use tokio::{
    runtime::{self, Runtime},
    time::timeout,
};
use tokio_tungstenite::tungstenite::ClientRequestBuilder;

use super::frame::{Feed, Frame};
use crate::gateway::{self, ErrorKind, Unopened};
use slopdeck_client::{Address, Key};

const PING_EVERY: Duration = Duration::from_secs(10);
/// How long a read waits, and so how soon a dropped deck closes its socket.
const TICK: Duration = Duration::from_millis(500);

pub(super) struct Socket {
    wire: gateway::Socket,
    /// A deck reads on a thread of its own, which drives the socket with this.
    runtime: Runtime,
    pinged: Instant,
    answered: bool,
}

impl Socket {
    pub fn open(address: &Address, key: &Key, deck: &str, last_event: Option<&str>) -> Result<Self, ErrorKind> {
        let offers = [
            Some(SOCKET_PROTOCOL.to_owned()),
            Some(format!("key.{}", URL_SAFE_NO_PAD.encode(key.reveal()))),
            Some(format!("deck.{deck}")),
            last_event.map(|id| format!("last.{id}")),
        ];
        let offer = |request| offers.into_iter().flatten().fold(request, ClientRequestBuilder::with_sub_protocol);
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| ErrorKind::unreachable(&error))?;
        match runtime.block_on(gateway::Socket::open(address, "/api/socket", offer)) {
            Ok(wire) => Ok(Self { wire, runtime, pinged: Instant::now(), answered: true }),
            Err(Unopened::Unreached(why) | Unopened::Declined(why)) => Err(why),
        }
    }
}

impl Feed for Socket {
    fn next(&mut self) -> Result<Option<Frame>, ErrorKind> {
        if self.pinged.elapsed() >= PING_EVERY {
            if !self.answered {
                return Err(ErrorKind::unreachable(&"it stopped answering"));
            }
            self.runtime.block_on(self.wire.send(PING))?;
            self.pinged = Instant::now();
            self.answered = false;
        }
        let Ok(read) = self.runtime.block_on(async { timeout(TICK, self.wire.read()).await }) else { return Ok(None) };
        let text = read?;
        self.answered |= text == PONG;
        Ok(serde_json::from_str(&text).ok())
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.runtime.block_on(self.wire.close());
    }
}
