//! The last error of a hook or the station. They never print one, so they leave it here for `slopdeck status`.

use std::{fmt::Display, fs, io::Write};

use serde::{Deserialize, Serialize};
use slopdeck_core::Millis;

use crate::{Folders, files};

const CURRENT: &str = "error.json";
const PAST: &str = "past-error.json";

/// What last went wrong in a hook.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastError {
    version: u32,
    /// When.
    pub at: Millis,
    /// What failed and what to do. It holds no payload and no key.
    pub message: String,
    /// Whether a report has got through since.
    #[serde(skip)]
    pub over: bool,
}

/// The last error, if there ever was one.
pub fn read(folders: &Folders) -> Option<LastError> {
    let read = |name, over| {
        let error = serde_json::from_slice(&fs::read(folders.relay().join(name)).ok()?).ok()?;
        Some(LastError { over, ..error })
    };
    read(CURRENT, false).or_else(|| read(PAST, true))
}

/// Notes an error. Failing to has nowhere left to be told.
pub fn record(folders: &Folders, error: &dyn Display) {
    let error = LastError { version: 1, at: crate::now(), message: error.to_string(), over: false };
    // The data folder is not made here, so that a hook which outlives an uninstall does not bring it back.
    _ = fs::create_dir(folders.relay());
    // A hook may come here, so it does not wait for the disk.
    let file = files::private().create(true).truncate(true).open(folders.relay().join(CURRENT));
    _ = file.and_then(|mut file| file.write_all(&serde_json::to_vec(&error)?));
}

/// Has a panic noted instead of printed. Its message could quote a payload, so only its place is kept.
pub fn record_panics(folders: &Folders, who: &'static str) {
    let folders = folders.clone();
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        record(&folders, &format_args!("{who} crashed at {place}: please report this"));
    }));
}

/// Notes that a report got through.
pub fn mark_over(folders: &Folders) {
    _ = fs::rename(folders.relay().join(CURRENT), folders.relay().join(PAST));
}
