//! Writes a running gateway's messages to its log, and to the terminal if it has one.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use slopdeck_client::log;

/// The least time between two looks at the disk.
const PAUSE: Duration = Duration::from_secs(1);

pub struct Journal {
    state: PathBuf,
    pub path: PathBuf,
    looked_at: Option<Instant>,
    is_full: bool,
}

impl Journal {
    pub fn new(state: &Path) -> Self {
        Self { state: state.to_owned(), path: state.join("gateway.log"), looked_at: None, is_full: false }
    }

    /// Logs a line of workerd's. It prints only when something fails, and a full disk is a cause that it does not name.
    pub fn note(&mut self, line: &str) {
        log::append(&self.path, line);
        if self.looked_at.is_none_or(|at| at.elapsed() > PAUSE) {
            self.looked_at = Some(Instant::now());
            let advice = full_disk(&self.state);
            if let Some(advice) = advice.as_ref().filter(|_| !self.is_full) {
                self.warn(format_args!("The gateway cannot save changes, because {advice}."));
            }
            self.is_full = advice.is_some();
        }
    }

    pub fn warn(&self, text: impl Display) {
        log::append(&self.path, &text);
        // This must not panic, even if the terminal has closed or the output is a file on the full disk.
        _ = writeln!(io::stderr(), "{}  {text}", console::style("!").yellow().for_stderr());
    }
}

/// Says so, if the disk has no room for the gateway's database to grow.
pub fn full_disk(state: &Path) -> Option<String> {
    let written = tempfile::tempfile_in(state).and_then(|mut trial| trial.write_all(&vec![1; 256 * 1024]));
    written.is_err_and(|error| is_full(&error)).then(|| advice(state))
}

/// Puts a full disk first in an error that it may have caused.
pub fn blame_disk(state: &Path, error: anyhow::Error) -> anyhow::Error {
    let is_cause = error.chain().filter_map(|cause| cause.downcast_ref()).any(is_full);
    match is_cause.then(|| advice(state)).or_else(|| full_disk(state)) {
        Some(advice) => anyhow::anyhow!("the gateway cannot start, because {advice}.\n{error:#}"),
        None => error,
    }
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

fn advice(state: &Path) -> String {
    format!("the disk is full. Free some space for {}", state.display())
}
