//! The socket to OpenDeck or Stream Deck, and the events that cross it.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, TcpStream},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket, protocol::Role};

/// How the host starts a plugin: `-port N -pluginUUID U -registerEvent E -info JSON`.
pub struct Launch {
    port: u16,
    uuid: String,
    register: String,
}

impl Launch {
    pub fn parse(arguments: &[String]) -> Result<Self> {
        let value = |flag: &str| {
            let pair = arguments.windows(2).find(|pair| pair[0] == flag);
            pair.map(|pair| pair[1].clone()).with_context(|| format!("the host gave no {flag}"))
        };
        let port = value("-port")?.parse().context("the host's -port is no port number")?;
        Ok(Self { port, uuid: value("-pluginUUID")?, register: value("-registerEvent")? })
    }
}

/// Something that happened to a key, dial or device.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Event {
    #[serde(rename = "event")]
    pub kind: Kind,
    pub action: String,
    /// Names one key or dial.
    pub context: String,
    pub device: String,
    pub payload: Payload,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    WillAppear,
    WillDisappear,
    DidReceiveSettings,
    KeyDown,
    KeyUp,
    DialRotate,
    DialDown,
    TouchTap,
    DeviceDidConnect,
    DeviceDidDisconnect,
    PropertyInspectorDidAppear,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Payload {
    pub settings: Value,
    pub ticks: i32,
    pub is_in_multi_action: bool,
}

/// One end of the connection. Reading and writing happen on different threads, and the reader answers pings, so
/// each write goes out whole under a lock.
struct Half {
    reader: TcpStream,
    writer: Arc<Mutex<TcpStream>>,
}

impl Read for Half {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl Write for Half {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner).write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What the host says, until it goes.
pub struct Events(WebSocket<Half>);

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        loop {
            match self.0.read().ok()? {
                Message::Text(text) => return Some(serde_json::from_str(&text).unwrap_or_default()),
                Message::Close(_) => return None,
                _ => {}
            }
        }
    }
}

/// The way to the host.
pub struct Host(WebSocket<Half>);

impl Host {
    pub fn connect(Launch { port, uuid, register }: &Launch) -> Result<(Self, Events)> {
        let address = format!("ws://127.0.0.1:{port}");
        let stream =
            TcpStream::connect((Ipv4Addr::LOCALHOST, *port)).with_context(|| format!("no host at {address}"))?;
        stream.set_nodelay(true)?;
        let writer = Arc::new(Mutex::new(stream.try_clone()?));
        let half = Half { reader: stream.try_clone()?, writer: Arc::clone(&writer) };
        let (reading, _) =
            tungstenite::client(&address, half).map_err(|error| anyhow!("{address} refused: {error}"))?;
        let mut host = Self(WebSocket::from_raw_socket(Half { reader: stream, writer }, Role::Client, None));
        host.send(&json!({ "event": register, "uuid": uuid }));
        Ok((host, Events(reading)))
    }

    pub fn tell(&mut self, event: &str, key: &str, payload: &Value) {
        self.send(&json!({ "event": event, "context": key, "payload": payload }));
    }

    /// A failure means that the host has gone, which the reader reports.
    pub fn send(&mut self, message: &Value) {
        let _ = self.0.send(Message::text(message.to_string()));
    }
}
