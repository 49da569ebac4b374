//! The one way to reach a station: connect, start one if none runs, and try again if it is just leaving.

use std::{
    env, io,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use interprocess::local_socket::Stream;

use super::{
    connection::Connection,
    messages::{Reply, Request, Starter},
    place::Place,
    start::start,
};
use crate::Folders;

/// How long a caller whose station has gone waits before it looks for the next. A station gives way for the sake of
/// another caller, which must be the one to start its successor.
pub const MAKING_WAY: Duration = Duration::from_millis(300);
/// How long a station may take to start.
const STARTING: Duration = Duration::from_secs(4);
/// A station that was started while the last one was still leaving has ended by now.
const START_AGAIN: Duration = Duration::from_secs(1);
/// How long a station may take to say that it has taken a request.
const TAKING: Duration = Duration::from_secs(5);
const TRIES: u32 = 5;
const BETWEEN_TRIES: Duration = Duration::from_millis(20);

/// A caller that starts this machine's station if none runs.
#[derive(Clone, Debug)]
pub struct Client {
    program: PathBuf,
    folders: Folders,
}

impl Client {
    /// It starts a station with the `slopdeck` that lies beside this program, or else with the installed one.
    ///
    /// # Errors
    /// If this program cannot tell where it is.
    pub fn new(folders: &Folders) -> io::Result<Self> {
        let installed = folders.program("slopdeck");
        let beside = env::current_exe()?.with_file_name(installed.file_name().unwrap_or_default());
        let program = if beside.exists() { beside } else { installed };
        Ok(Self { program, folders: folders.clone() })
    }

    pub(super) fn folders(&self) -> &Folders {
        &self.folders
    }

    /// Makes a request, with a hook's `payload` after it, and returns once a station has taken it.
    ///
    /// # Errors
    /// With the reason that no station takes it.
    pub fn connect(&self, request: &Request, payload: &[u8]) -> io::Result<Connection> {
        for tries_before in 0..TRIES {
            thread::sleep(BETWEEN_TRIES * tries_before);
            let mut station = Connection::new(self.reach()?, Some(Starter::this(&self.folders)), request);
            _ = station.writer().send_bytes(payload);
            match station.read(Some(TAKING)) {
                Ok(Reply::Ready) => return Ok(station),
                Ok(Reply::Full) => {
                    return Err(io::Error::other(
                        "too many sessions are open, so a deck cannot follow or steer them all",
                    ));
                }
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    return Err(io::Error::other("the station does not answer: if it is suspended, end its process"));
                }
                // That station is giving way, or was just leaving.
                Ok(_) | Err(_) => {}
            }
        }
        Err(io::Error::other("the station keeps closing its connections"))
    }

    fn reach(&self) -> io::Result<Stream> {
        let place = Place::here(&self.folders.data);
        let began = Instant::now();
        let mut started: Option<Instant> = None;
        loop {
            let error = match place.connect() {
                Ok(stream) => return Ok(stream),
                Err(error) => error,
            };
            if began.elapsed() > STARTING {
                let why = format!("the station was started but does not answer: {error}");
                return Err(io::Error::new(error.kind(), why));
            }
            if started.is_none_or(|at| at.elapsed() > START_AGAIN) {
                place.rehearse()?;
                start(&self.program, &self.folders)?;
                started = Some(Instant::now());
            }
            thread::sleep(Duration::from_millis(2).max(began.elapsed() / 8));
        }
    }
}

/// Makes one request of a station that runs, and waits for its reply. It starts none.
///
/// # Errors
/// `TimedOut` if the station does not answer within `patience`. Any other error means that none runs.
pub fn ask(place: &Place, request: &Request, patience: Duration) -> io::Result<Reply> {
    Connection::new(place.connect()?, None, request).read(Some(patience))
}
