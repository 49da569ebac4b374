//! One connection to a station, which carries lines of JSON.

use std::{
    io::{self, BufRead, BufReader, Read},
    time::Duration,
};

use interprocess::local_socket::Stream;
use serde::{Serialize, de::DeserializeOwned};
use slopdeck_core::wire::Opaque;

use super::{
    messages::{Greeting, LINE_BYTES, Request, Starter},
    pipe::Pipe,
};

/// A connection to a station.
pub struct Connection {
    reader: BufReader<Pipe>,
}

/// The writing end of a connection, which may be cloned into another thread.
#[derive(Clone)]
pub struct Writer(Pipe);

impl Connection {
    /// Makes a request. A caller that would start a station names itself as its `starter`.
    pub(super) fn new(stream: Stream, starter: Option<Starter>, request: &Request) -> Self {
        let writer = Writer(Pipe::new(stream));
        // If the station has closed the connection already, the first read says so.
        _ = writer.send(&Greeting { starter, request: Opaque::new(request) });
        Self { reader: BufReader::new(writer.0) }
    }

    /// Its writing end.
    pub fn writer(&self) -> Writer {
        Writer(self.reader.get_ref().clone())
    }

    /// The next message.
    ///
    /// # Errors
    /// `TimedOut` after `patience`, `UnexpectedEof` if the station has gone, and
    /// `InvalidData` for a message that this release does not know.
    pub fn read<T: DeserializeOwned>(&mut self, patience: Option<Duration>) -> io::Result<T> {
        self.reader.get_mut().patience = patience;
        let mut line = Vec::new();
        self.reader.by_ref().take(LINE_BYTES as u64).read_until(b'\n', &mut line)?;
        Ok(serde_json::from_slice(&line)?)
    }
}

impl Writer {
    /// Sends a message.
    ///
    /// # Errors
    /// If the station has gone.
    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        self.send_bytes(format!("{}\n", Opaque::new(message).as_str()).as_bytes())
    }

    pub(super) fn send_bytes(&self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }
}
