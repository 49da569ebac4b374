//! The log file. It says what was done and why something was not, and never holds a payload, prompt or key.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::SystemTime,
};

use slopdeck_client::{files, log};

static PATH: OnceLock<PathBuf> = OnceLock::new();

pub fn open(data: &Path) {
    let _ = files::create_private_dir(data);
    PATH.get_or_init(|| data.join("keypad.log"));
}

/// A log that cannot be written must not stop the keys.
pub fn line(text: impl Display) {
    if let Some(path) = PATH.get() {
        log::append(path, text);
    }
}

/// The time, as part of a file's name.
pub fn stamp() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace([':', '.'], "-")
}
