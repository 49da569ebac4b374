//! A connection to the gateway's port, through the proxy if there is one, whose reader another thread can wake.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use ureq::{
    Agent, Timeout,
    unversioned::{
        resolver::DefaultResolver,
        transport::{
            Buffers, ConnectProxyConnector, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, Transport,
            TransportAdapter, time,
        },
    },
};

use super::ErrorKind;
use crate::{Address, http};

const DIALED: &str = "/line";
const CHUNK: usize = 16 * 1024;
const WRITE: Duration = Duration::from_secs(10);

#[cfg(any(windows, target_os = "macos"))]
type ProxyTls = ureq::unversioned::transport::NativeTlsConnector;
#[cfg(not(any(windows, target_os = "macos")))]
type ProxyTls = ureq::unversioned::transport::RustlsConnector;

/// What a read of the connection gave, or `None` to wake its reader.
type Arrival = Option<io::Result<Vec<u8>>>;

/// Makes a waiting read return at once.
#[derive(Clone, Debug)]
pub struct Waker(mpsc::SyncSender<Arrival>);

impl Waker {
    /// With a full queue the reader is not waiting anyway.
    pub fn wake(&self) {
        _ = self.0.try_send(None);
    }
}

pub struct Line {
    adapter: TransportAdapter,
    pub waker: Waker,
    /// How long a read waits before it fails with `WouldBlock`, the one error that TLS and a socket survive.
    pub patience: Duration,
}

impl Line {
    /// ureq offers no way to upgrade a request, so it starts one and its connection is taken before it sends a byte.
    pub fn dial(address: &Address, patience: Duration) -> Result<Self, ErrorKind> {
        let ((sender, taken), (arrivals, inbox)) = (mpsc::channel(), mpsc::sync_channel(16));
        let waker = Waker(arrivals);
        let tcp = Tcp { waker: waker.clone(), inbox: Mutex::new(Some(inbox)) };
        let connector = ().chain(ConnectProxyConnector::default()).chain(tcp).chain(ProxyTls::default());
        let client =
            Agent::with_parts(http::config(address), connector.chain(Take(sender)), DefaultResolver::default());
        let outcome = client.get(format!("http://{}:{}{DIALED}", address.host(), address.port())).call();
        match (taken.try_recv(), outcome) {
            (Ok(transport), _) => {
                Ok(Self { adapter: TransportAdapter::new(transport, Arc::new(time::Instant::now)), waker, patience })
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
        self.wait(self.patience);
        self.adapter.read(buffer).map_err(|error| match ureq::Error::from(error) {
            ureq::Error::Timeout(_) => io::ErrorKind::WouldBlock.into(),
            error => error.into_io(),
        })
    }
}

impl Write for Line {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait(WRITE);
        self.adapter.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.adapter.flush()
    }
}

#[derive(Debug)]
struct Take(mpsc::Sender<Box<dyn Transport>>);

impl<In: Transport> Connector<In> for Take {
    type Out = In;

    fn connect(&self, details: &ConnectionDetails, made: Option<In>) -> Result<Option<In>, ureq::Error> {
        match made {
            Some(transport) if details.uri.path() == DIALED => {
                _ = self.0.send(transport.boxed());
                Err(ureq::Error::ConnectionFailed)
            }
            // The connection to a proxy passes through here first.
            other => Ok(other),
        }
    }
}

/// Opens the one TCP connection of a line. A thread reads it into the queue that the waker also writes to.
#[derive(Debug)]
struct Tcp {
    waker: Waker,
    inbox: Mutex<Option<mpsc::Receiver<Arrival>>>,
}

impl<In: Transport> Connector<In> for Tcp {
    type Out = Either<In, Pumped>;

    fn connect(&self, details: &ConnectionDetails, made: Option<In>) -> Result<Option<Self::Out>, ureq::Error> {
        if made.is_some() {
            return Ok(made.map(Either::A));
        }
        let each = http::CONNECT / if details.addrs.len() > 1 { 2 } else { 1 };
        let mut tries = details.addrs.iter().map(|address| TcpStream::connect_timeout(address, each));
        let first = tries.next().ok_or(ureq::Error::HostNotFound)?;
        let stream = first.or_else(|error| tries.find(Result::is_ok).unwrap_or(Err(error)))?;
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(WRITE))?;

        let (mut reader, Waker(arrivals)) = (stream.try_clone()?, self.waker.clone());
        thread::spawn(move || {
            let mut buffer = [0; CHUNK];
            loop {
                let read = reader.read(&mut buffer).map(|length| buffer[..length].to_vec());
                let goes_on = read.as_ref().is_ok_and(|bytes| !bytes.is_empty());
                if arrivals.send(Some(read)).is_err() || !goes_on {
                    break;
                }
            }
        });
        let inbox = self.inbox.lock().ok().and_then(|mut inbox| inbox.take()).ok_or(ureq::Error::ConnectionFailed)?;
        let buffers = LazyBuffers::new(2 * CHUNK, 2 * CHUNK);
        Ok(Some(Either::B(Pumped { stream, buffers, inbox: Mutex::new(inbox), rest: Vec::new() })))
    }
}

#[derive(Debug)]
struct Pumped {
    stream: TcpStream,
    buffers: LazyBuffers,
    /// The lock only makes it `Sync`, which ureq asks for.
    inbox: Mutex<mpsc::Receiver<Arrival>>,
    /// What has arrived and did not fit in the buffers.
    rest: Vec<u8>,
}

impl Transport for Pumped {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, _: NextTimeout) -> Result<(), ureq::Error> {
        Ok(self.stream.write_all(&self.buffers.output()[..amount])?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        if self.rest.is_empty() {
            let inbox = self.inbox.get_mut().map_err(|_| ureq::Error::ConnectionFailed)?;
            self.rest =
                inbox.recv_timeout(*timeout.after).ok().flatten().ok_or(ureq::Error::Timeout(Timeout::Global))??;
        }
        let room = self.buffers.input_append_buf();
        let length = self.rest.len().min(room.len());
        room[..length].copy_from_slice(self.rest.drain(..length).as_slice());
        self.buffers.input_appended(length);
        Ok(length > 0)
    }

    fn is_open(&mut self) -> bool {
        true
    }
}

impl Drop for Pumped {
    fn drop(&mut self) {
        _ = self.stream.shutdown(Shutdown::Both);
    }
}
