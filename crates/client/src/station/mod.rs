//! The caller's end of the station's local socket, which hooks, bridges and commands share.

mod messages;
mod pipe;
mod place;
mod start;

use std::{
    io::{self, BufRead, BufReader, Read},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use interprocess::local_socket::Stream;
use serde::{Serialize, de::DeserializeOwned};
use slopdeck_core::wire::Opaque;

use self::pipe::Pipe;
pub use self::{
    messages::*,
    place::Place,
    start::{COMMAND, start},
};
use crate::Folders;

/// How long a station may take to start.
const STARTING: Duration = Duration::from_secs(4);
/// A station that was started while the last one was still leaving has ended by now.
const START_AGAIN: Duration = Duration::from_secs(1);

/// A connection to a station.
pub struct Connection {
    reader: BufReader<Pipe>,
}

/// The writing end of a connection, which may be cloned into another thread.
#[derive(Clone)]
pub struct Writer(Pipe);

impl Connection {
    /// Makes a request of the station at `place`.
    ///
    /// # Errors
    /// If none runs there.
    pub fn open(place: &Place, request: &Request) -> io::Result<Self> {
        Ok(Self::greet(place.connect()?, None, request))
    }

    /// Makes a request of this machine's station, and first starts one with `program` if none runs.
    ///
    /// # Errors
    /// With the reason that none can start.
    pub fn open_or_start(program: &Path, folders: &Folders, request: &Request) -> io::Result<Self> {
        let (place, began) = (Place::here(&folders.data), Instant::now());
        let mut started: Option<Instant> = None;
        loop {
            let error = match place.connect() {
                Ok(stream) => return Ok(Self::greet(stream, Some(Starter::this(folders)), request)),
                Err(error) => error,
            };
            if began.elapsed() > STARTING {
                return Err(io::Error::new(
                    error.kind(),
                    format!("the station was started but does not answer: {error}"),
                ));
            }
            if started.is_none_or(|at| at.elapsed() > START_AGAIN) {
                place.rehearse()?;
                start(program, folders)?;
                started = Some(Instant::now());
            }
            thread::sleep(Duration::from_millis(2).max(began.elapsed() / 8));
        }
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

    fn greet(stream: Stream, starter: Option<Starter>, request: &Request) -> Self {
        let writer = Writer(Pipe::new(stream));
        // If the station has closed the connection already, the first read says so.
        _ = writer.send(&Greeting { starter, request: Opaque::new(request) });
        Self { reader: BufReader::new(writer.0) }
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

    /// Sends a hook's payload.
    ///
    /// # Errors
    /// If the station has gone.
    pub fn send_bytes(&self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }
}

/// Makes one request of a station that runs, and waits for its reply. It starts none.
///
/// # Errors
/// `TimedOut` if the station does not answer within `patience`. Any other error means that none runs.
pub fn ask(place: &Place, request: &Request, patience: Duration) -> io::Result<Reply> {
    Connection::open(place, request)?.read(Some(patience))
}
