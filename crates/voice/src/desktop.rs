//! Asks slopdeck-desktop, run as a child, for what needs Claude Desktop or a keystroke.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use crate::failure::Failure;

struct Running {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Running {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(slopdeck_client::companion::find("slopdeck-desktop")?);
        // Its failures come back in its replies.
        command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let replies = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { child, replies })
    }

    fn ask(&mut self, request: &Value) -> io::Result<Value> {
        writeln!(self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, "{request}")?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        serde_json::from_str(&line).map_err(|_| io::Error::other("slopdeck-desktop ended without an answer"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        drop(self.child.wait());
    }
}

/// The child starts when it is first needed, and again if it has died.
#[derive(Clone, Default)]
pub struct Desktop(Arc<Mutex<Option<Running>>>);

impl Desktop {
    fn exchange(&self, request: &Value) -> io::Result<Value> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut running = slot.take().map_or_else(Running::start, Ok)?;
        let reply = running.ask(request)?;
        *slot = Some(running);
        Ok(reply)
    }

    pub fn ask(&self, request: &Value) -> Result<Value, Failure> {
        let reply = self.exchange(request).map_err(|error| Failure::new("NO APP", error.to_string()))?;
        let text = |field: &str| reply[field].as_str().unwrap_or_default();
        if reply["ok"] == true { Ok(reply) } else { Err(Failure::new(text("brief"), text("message"))) }
    }

    /// Makes a request whose reply has a status, and says whether the microphone is on.
    pub fn microphone(&self, request: &Value) -> Result<bool, Failure> {
        Ok(self.ask(request)?["status"]["microphone"] == true)
    }
}
