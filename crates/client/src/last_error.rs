//! The relay's last error. It never prints one, so it leaves it here for `slopdeck status`.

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
    // Every hook comes here while the gateway is down, so it does not wait for the disk.
    _ = files::create_private_dir(&folders.relay()).and_then(|()| {
        let mut file = files::private().create(true).truncate(true).open(folders.relay().join(CURRENT))?;
        file.write_all(&serde_json::to_vec(&error)?)
    });
}

/// Notes that a report got through.
pub fn mark_over(folders: &Folders) {
    _ = fs::rename(folders.relay().join(CURRENT), folders.relay().join(PAST));
}
