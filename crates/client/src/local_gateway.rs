//! Starts this machine's gateway in the background. It outlives whoever started it, as a phone may be using it too.

use std::{
    io::{self, BufRead, BufReader, Write},
    process::{Command, Stdio},
    thread::{self, JoinHandle},
};

use slopdeck_core::Millis;

use crate::{Folders, Workspace, background, uptime};

/// The subcommand that runs a gateway with no terminal.
pub const COMMAND: &str = "gateway";
/// The least time between two attempts to revive it.
const PAUSE: Millis = 2000;

/// Runs `slopdeck` as a gateway with `options`, and gives the line that it prints once it answers.
///
/// With no options it runs as it last did. If it runs already, or `serve --stop` ended it, the line is then empty.
///
/// # Errors
/// If the gateway cannot start, with its own words for why.
pub fn start(mut slopdeck: Command, folders: &Folders, options: &[u8]) -> io::Result<String> {
    background::without_window(&mut slopdeck).arg(COMMAND).args([&folders.config, &folders.data]);
    let mut child = slopdeck.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().map(|mut input| input.write_all(options)).transpose()?;
    let mut line = String::new();
    child.stdout.take().map(|output| BufReader::new(output).read_line(&mut line)).transpose()?;
    if !line.is_empty() {
        child.stderr = None;
        thread::spawn(move || child.wait());
        return Ok(line);
    }
    let ended = child.wait_with_output()?;
    let words = String::from_utf8_lossy(&ended.stderr);
    match words.rsplit("slopdeck: ").next().map(str::trim) {
        _ if ended.status.success() => Ok(line),
        None | Some("") => Err(io::Error::other(format!("the gateway ended ({})", ended.status))),
        Some(why) => Err(io::Error::other(why)),
    }
}

/// Starts a local workspace's gateway again, for a program that cannot reach it.
#[derive(Default)]
pub struct Reviver {
    attempt: Option<JoinHandle<io::Result<String>>>,
    next_at: Millis,
    failure: Option<String>,
}

impl Reviver {
    /// Call this whenever the gateway cannot be reached. It does not wait, and gives why the last attempt failed.
    pub fn revive(
        &mut self,
        folders: &Folders,
        workspace: &Workspace,
        slopdeck: impl FnOnce() -> Option<Command>,
    ) -> Option<String> {
        if !workspace.is_local() {
            return None;
        }
        if let Some(attempt) = self.attempt.take_if(|attempt| attempt.is_finished()) {
            let error = attempt.join().ok().and_then(Result::err);
            self.failure = error.map(|error| format!("the local gateway did not start: {error}"));
        }
        if self.attempt.is_none() && uptime() >= self.next_at {
            let slopdeck = slopdeck();
            let folders = folders.clone();
            let missing = || io::Error::other("slopdeck was not found. Run `slopdeck install`");
            self.attempt = Some(thread::spawn(move || start(slopdeck.ok_or_else(missing)?, &folders, &[])));
            self.next_at = uptime() + PAUSE;
        }
        self.failure.clone()
    }
}
