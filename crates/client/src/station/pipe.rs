//! Reads and writes the local socket with a time-out, because the station may be suspended.

use std::{
    io::{self, Read, Write},
    sync::Arc,
    time::Duration,
};

use interprocess::local_socket::Stream;

const WRITING: Duration = Duration::from_secs(3);

/// One end of a connection. Clones share it.
#[derive(Clone)]
pub struct Pipe {
    stream: Arc<Stream>,
    /// How long a read waits before it fails with `TimedOut`.
    pub patience: Option<Duration>,
}

impl Pipe {
    pub fn new(stream: Stream) -> Self {
        Self { stream: stream.into(), patience: None }
    }
}

#[cfg(unix)]
impl Pipe {
    pub fn write_all(&self, bytes: &[u8]) -> io::Result<()> {
        interprocess::local_socket::traits::Stream::set_send_timeout(&*self.stream, Some(WRITING))?;
        (&*self.stream).write_all(bytes)
    }
}

#[cfg(unix)]
impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // macOS refuses this once the other end has closed, and then the read returns at once anyway.
        _ = interprocess::local_socket::traits::Stream::set_recv_timeout(&*self.stream, self.patience);
        let timed_out = |error: &io::Error| error.kind() == io::ErrorKind::WouldBlock;
        (&*self.stream)
            .read(buffer)
            .map_err(|error| if timed_out(&error) { io::ErrorKind::TimedOut.into() } else { error })
    }
}

/// Named pipes have no time-outs, so another thread does the waiting. On Unix that would double a hook's cost.
#[cfg(windows)]
impl Pipe {
    pub fn write_all(&self, bytes: &[u8]) -> io::Result<()> {
        let bytes = bytes.to_vec();
        self.within(WRITING, move |mut stream| stream.write_all(&bytes))
    }

    fn within<T: Send + 'static>(
        &self,
        patience: Duration,
        work: impl FnOnce(&Stream) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let stream = self.stream.clone();
        let (sender, outcome) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(work(&stream)));
        outcome.recv_timeout(patience).unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
    }
}

#[cfg(windows)]
impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = vec![0; buffer.len()];
        let read = move |mut stream: &Stream| stream.read(&mut bytes).map(|length| (length, bytes));
        let (length, bytes) = self.within(self.patience.unwrap_or(Duration::MAX), read)?;
        buffer.copy_from_slice(&bytes);
        Ok(length)
    }
}
