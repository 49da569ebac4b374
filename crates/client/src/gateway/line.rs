//! The TCP connection under a socket. It goes through the proxy if there is one, and another thread can wake its reader.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpStream, ToSocketAddrs},
    sync::mpsc,
    thread,
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use ureq::Proxy;

use crate::{Address, http};

const CHUNK: usize = 16 * 1024;
const WRITE: Duration = Duration::from_secs(10);

/// What a read of the connection gave, or `None` to wake its reader.
type Arrival = Option<io::Result<Vec<u8>>>;

/// Makes a waiting read return at once.
#[derive(Clone, Debug)]
pub struct Waker(mpsc::SyncSender<Arrival>);

impl Waker {
    /// If the queue is full, the reader is not waiting anyway.
    pub fn wake(&self) {
        _ = self.0.try_send(None);
    }
}

/// A thread reads the connection into a queue, which the waker also writes to.
pub struct Line {
    stream: TcpStream,
    inbox: mpsc::Receiver<Arrival>,
    unread: VecDeque<u8>,
    pub waker: Waker,
    /// How long a read waits before it fails with `WouldBlock`, the one error that TLS and a socket survive.
    pub patience: Duration,
}

impl Line {
    pub fn dial(address: &Address, proxy: Option<&Proxy>, patience: Duration) -> io::Result<Self> {
        let target = format!("{}:{}", address.host(), address.port());
        let stream = match proxy {
            Some(proxy) => tunnel(proxy, &target)?,
            None => connect(&target)?,
        };
        let (mut reader, (arrivals, inbox)) = (stream.try_clone()?, mpsc::sync_channel(16));
        let waker = Waker(arrivals.clone());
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
        Ok(Self { stream, inbox, unread: VecDeque::new(), waker, patience })
    }
}

/// Tries each address of `target` in turn.
fn connect(target: &str) -> io::Result<TcpStream> {
    let addresses: Vec<_> = target.to_socket_addrs()?.collect();
    let each = http::CONNECT / if addresses.len() > 1 { 2 } else { 1 };
    let mut tries = addresses.iter().map(|address| TcpStream::connect_timeout(address, each));
    let first = tries.next().ok_or(io::ErrorKind::NotFound)?;
    let stream = first.or_else(|error| tries.find(Result::is_ok).unwrap_or(Err(error)))?;
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(WRITE))?;
    Ok(stream)
}

/// Asks a proxy for a connection to `target`. Our HTTP library cannot hand over a connection, so this is done here.
fn tunnel(proxy: &Proxy, target: &str) -> io::Result<TcpStream> {
    let mut stream = connect(&format!("{}:{}", proxy.host(), proxy.port()))?;
    let login =
        proxy.username().map(|name| STANDARD.encode(format!("{name}:{}", proxy.password().unwrap_or_default())));
    let login = login.map(|login| format!("proxy-authorization: Basic {login}\r\n")).unwrap_or_default();
    stream.write_all(format!("CONNECT {target} HTTP/1.1\r\nhost: {target}\r\n{login}\r\n").as_bytes())?;

    // The gateway says nothing until it is asked, so this reads only the proxy's reply.
    stream.set_read_timeout(Some(http::CONNECT))?;
    let lines = BufReader::new((&stream).take(CHUNK as u64)).lines();
    let head: Vec<_> = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty)).collect::<Result<_, _>>()?;
    stream.set_read_timeout(None)?;
    match head.first().and_then(|line| line.split(' ').nth(1)) {
        Some("200") => Ok(stream),
        status => Err(io::Error::other(format!("the proxy answered {}", status.unwrap_or("nothing")))),
    }
}

impl Read for Line {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            self.unread =
                self.inbox.recv_timeout(self.patience).ok().flatten().ok_or(io::ErrorKind::WouldBlock)??.into();
        }
        self.unread.read(buffer)
    }
}

impl Write for Line {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        _ = self.stream.shutdown(Shutdown::Both);
    }
}
