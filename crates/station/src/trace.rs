//! The trace that `SLOPDECK_LOG` turns on: the station's inputs and each session's phase, for a bug report.
//!
//! It holds kinds, ids and times. No content, name, path or key is ever passed to it.

use std::{
    io,
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use slopdeck_client::{log, uptime};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Writes the trace to `path` from now on.
pub fn write_to(path: PathBuf) {
    let before = PATH.lock().unwrap_or_else(PoisonError::into_inner).replace(path);
    if before.is_none() {
        let lines = fmt::layer().without_time().with_level(false).with_target(false).with_writer(|| TraceFile);
        // The events of libraries name addresses and paths.
        let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
        tracing_subscriber::registry().with(lines).with(ours).init();
    }
}

pub fn path() -> Option<PathBuf> {
    PATH.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Each write is one event.
struct TraceFile;

impl io::Write for TraceFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if let Some(path) = path() {
            log::append(&path, format_args!("{} {}", uptime(), String::from_utf8_lossy(line).trim()));
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
