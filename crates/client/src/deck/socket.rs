//! A deck's messages over a WebSocket.

use std::{
    io::{self, Read, Write},
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use slopdeck_core::{
    limits::REPORT_BYTES,
    wire::{PING, PONG, SOCKET_PROTOCOL},
};
use tungstenite::{
    ClientRequestBuilder, HandshakeError, Message, WebSocket, protocol::WebSocketConfig, stream::MaybeTlsStream,
};
use ureq::{
    Agent,
    unversioned::{
        resolver::DefaultResolver,
        transport::{ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport, TransportAdapter, time},
    },
};

use super::{Feed, Frame};
use crate::{Address, Key, agent, gateway::ErrorKind};

const ROUTE: &str = "/api/socket";
const PING_EVERY: Duration = Duration::from_secs(10);
/// How long a read waits, and so how soon a dropped deck closes its socket.
const TICK: Duration = Duration::from_millis(500);

pub(super) struct Socket {
    wire: WebSocket<MaybeTlsStream<Line>>,
    pinged: Instant,
    answered: bool,
}

impl Socket {
    pub fn open(address: &Address, key: &Key, deck: &str, last_event: Option<&str>) -> Result<Self, ErrorKind> {
        let url = format!("{address}{ROUTE}").replacen("http", "ws", 1);
        let offers = [
            Some(SOCKET_PROTOCOL.to_owned()),
            Some(format!("key.{}", URL_SAFE_NO_PAD.encode(key.reveal()))),
            Some(format!("deck.{deck}")),
            last_event.map(|id| format!("last.{id}")),
        ];
        let request = ClientRequestBuilder::new(url.parse().map_err(|error| ErrorKind::unreachable(&error))?);
        let request = offers.into_iter().flatten().fold(request, ClientRequestBuilder::with_sub_protocol);
        let limit = Some(2 * REPORT_BYTES);
        let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);

        match tungstenite::client_tls_with_config(request, Line::dial(address)?, Some(config), None) {
            Ok((mut socket, _)) => {
                if let Some(line) = line(socket.get_mut()) {
                    line.open = true;
                }
                Ok(Self { wire: socket, pinged: Instant::now(), answered: true })
            }
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => {
                Err(ErrorKind::of_refusal(&response, response.body().as_deref().unwrap_or_default()))
            }
            Err(error) => Err(ErrorKind::unreachable(&error)),
        }
    }
}

impl Feed for Socket {
    fn next(&mut self) -> Result<Option<Frame>, ErrorKind> {
        if self.pinged.elapsed() >= PING_EVERY {
            if !self.answered {
                return Err(ErrorKind::unreachable(&"it stopped answering"));
            }
            self.wire.send(Message::text(PING)).map_err(|error| ErrorKind::unreachable(&error))?;
            (self.pinged, self.answered) = (Instant::now(), false);
        }
        match self.wire.read() {
            Ok(Message::Text(text)) => {
                self.answered |= text == PONG;
                Ok(serde_json::from_str(&text).ok())
            }
            Ok(Message::Close(_)) => Err(ErrorKind::unreachable(&"the socket closed")),
            Ok(_) => Ok(None),
            Err(tungstenite::Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(ErrorKind::unreachable(&error)),
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        _ = self.wire.close(None);
    }
}

fn line(stream: &mut MaybeTlsStream<Line>) -> Option<&mut Line> {
    match stream {
        MaybeTlsStream::Plain(line) => Some(line),
        #[cfg(any(windows, target_os = "macos"))]
        MaybeTlsStream::NativeTls(tls) => Some(tls.get_mut()),
        #[cfg(not(any(windows, target_os = "macos")))]
        MaybeTlsStream::Rustls(tls) => Some(tls.get_mut()),
        _ => None,
    }
}

/// A connection to the gateway's port, through the proxy if there is one.
struct Line {
    adapter: TransportAdapter,
    /// Whether the handshake is over, after which silence is no error.
    open: bool,
}

impl Line {
    /// ureq offers no way to upgrade a request, so it starts one and its connection is taken before it sends a byte.
    fn dial(address: &Address) -> Result<Self, ErrorKind> {
        let (sender, taken) = mpsc::channel();
        let connector = DefaultConnector::new().chain(Take(sender));
        let agent = Agent::with_parts(agent::config(address), connector, DefaultResolver::default());
        let outcome = agent.get(format!("http://{}:{}{ROUTE}", address.host(), address.port())).call();
        match (taken.try_recv(), outcome) {
            (Ok(transport), _) => {
                Ok(Self { adapter: TransportAdapter::new(transport, Arc::new(time::Instant::now)), open: false })
            }
            (_, Err(error)) => Err(ErrorKind::unreachable(&error)),
            (_, Ok(_)) => Err(ErrorKind::Nonsense),
        }
    }

    fn wait(&mut self, at_most: Duration) {
        self.adapter.set_timeout(NextTimeout { after: time::Duration::Exact(at_most), ..NextTimeout::default() });
    }
}

impl Read for Line {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait(if self.open { TICK } else { PING_EVERY });
        self.adapter.read(buffer).map_err(|error| match ureq::Error::from(error) {
            // TLS and the socket both survive this kind of error, and no other.
            ureq::Error::Timeout(_) if self.open => io::ErrorKind::WouldBlock.into(),
            error => error.into_io(),
        })
    }
}

impl Write for Line {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait(PING_EVERY);
        self.adapter.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.adapter.flush()
    }
}

#[derive(Debug)]
struct Take(mpsc::Sender<Box<dyn Transport>>);

impl Connector<Box<dyn Transport>> for Take {
    type Out = Box<dyn Transport>;

    fn connect(&self, details: &ConnectionDetails, made: Option<Self::Out>) -> Result<Option<Self::Out>, ureq::Error> {
        match made {
            Some(transport) if details.uri.path() == ROUTE => {
                _ = self.0.send(transport);
                Err(ureq::Error::ConnectionFailed)
            }
            // The connection to a proxy passes through here first.
            other => Ok(other),
        }
    }
}
