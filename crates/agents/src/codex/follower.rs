//! The process that follows one Codex daemon, and how a hook starts it.

use std::{
    env,
    fs::{self, File},
    io::{self, Write},
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::Value;
use slopdeck_client::{
    Folders,
    agents::{self, Agent},
    background, files, hooks,
};
use slopdeck_core::keys::Key;
use tungstenite::{Message, WebSocket, protocol::Role};

use super::threads::Codex;
use crate::pump;

pub const FLAG: &str = "--follow";
const PATIENCE: Duration = Duration::from_secs(5);

/// A running daemon.
pub struct Daemon {
    home: PathBuf,
    pub pid: u32,
    /// Its follower keeps this file locked. One that gives up writes the daemon's `identity` in it.
    lock: PathBuf,
    /// Tells it from an earlier daemon with the same process id.
    identity: String,
}

impl Daemon {
    /// The one that Codex last started for a config folder.
    pub fn of(folders: &Folders, home: &Path) -> Option<Self> {
        let identity = fs::read_to_string(home.join("app-server-daemon/daemon.pid")).ok()?;
        let pid = serde_json::from_str::<Value>(&identity).ok()?["pid"].as_u64()?.try_into().ok()?;
        let lock = Agent::files(folders)
            .join(format!("codex-{}.lock", &Key::new(&home.to_string_lossy()).hash().as_str()[..8]));
        Some(Self { home: home.into(), pid, lock, identity })
    }

    /// Starts its follower unless that runs. Returns false if a follower has given up on this daemon.
    pub fn follow(&self) -> io::Result<bool> {
        if fs::read_to_string(&self.lock).is_ok_and(|identity| identity == self.identity) {
            return Ok(false);
        }
        if self.take_lock()?.is_some() {
            let words = [hooks::COMMAND, agents::FLAG, Agent::Codex.id(), FLAG].map(AsRef::as_ref);
            background::start(&env::current_exe()?, &[&words[..], &[self.home.as_os_str()]].concat())?;
        }
        Ok(true)
    }

    fn take_lock(&self) -> io::Result<Option<File>> {
        files::create_private_dir(self.lock.parent().unwrap_or(&self.lock))?;
        let file = files::private().create(true).truncate(false).open(&self.lock)?;
        Ok(if file.try_lock().is_ok() { Some(file) } else { None })
    }
}

/// A connection to Codex's daemon, which speaks JSON-RPC in WebSocket frames.
pub struct DaemonSocket(WebSocket<UnixStream>);

impl DaemonSocket {
    /// Sends one message.
    ///
    /// # Errors
    /// If the daemon has gone, or does not read.
    pub fn send(&mut self, message: &Value) -> io::Result<()> {
        self.0.send(Message::text(message.to_string())).map_err(io::Error::other)
    }
}

/// Joins the daemon of the config folder `home`, and gives where to write and the messages that come.
///
/// # Errors
/// If no daemon answers there.
pub fn connect_to_daemon(home: &Path) -> io::Result<(DaemonSocket, impl Iterator<Item = Value> + Send + use<>)> {
    // The link leads to a path that is short enough for a socket.
    let stream = UnixStream::connect(home.join("app-server-control/app-server-control.sock").canonicalize()?)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let (mut reader, _) = tungstenite::client("ws://localhost/", stream.try_clone()?).map_err(io::Error::other)?;
    stream.set_read_timeout(None)?;
    let frames = std::iter::from_fn(move || reader.read().ok());
    let messages = frames.filter_map(|frame| serde_json::from_slice(&frame.into_data()).ok());
    Ok((DaemonSocket(WebSocket::from_raw_socket(stream, Role::Client, None)), messages))
}

/// Follows the daemon of the config folder `home`, unless another process does.
pub fn run(folders: &Folders, home: &Path) -> io::Result<()> {
    background::leave_terminal();
    let Some(daemon) = Daemon::of(folders, home) else { return Ok(()) };
    let Some(mut lock) = daemon.take_lock()? else { return Ok(()) };
    let fault = match connect_to_daemon(home) {
        Err(error) => Some(format!("its daemon cannot be joined ({error})")),
        Ok((mut socket, messages)) => {
            let send = |message: &Value| socket.send(message);
            pump::run(folders, (Agent::Codex, daemon.pid), Codex::new(slopdeck_client::now), messages, send)?
        }
    };
    if let Some(fault) = fault {
        let fault = format!("{fault}, so its sessions are shown but cannot be answered or stopped");
        Agent::Codex.note_fault(folders, Some(&fault));
        lock.set_len(0).and_then(|()| lock.write_all(daemon.identity.as_bytes()))?;
    }
    Ok(())
}
