//! The log file. It says what was done and why something was not, and never holds a payload, prompt or key.

use std::{
    fmt::Display,
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::SystemTime,
};

use slopdeck_client::{files, visible_line};

/// Past this the log becomes `keypad.log.1`, replacing the one before.
const MOST_BYTES: u64 = 512 * 1024;

static PATH: OnceLock<PathBuf> = OnceLock::new();

pub fn open(data: &Path) {
    let _ = files::create_private_dir(data);
    PATH.get_or_init(|| data.join("keypad.log"));
}

/// A log that cannot be written must not stop the keys.
pub fn line(text: impl Display) {
    let Some(path) = PATH.get() else { return };
    if fs::metadata(path).is_ok_and(|file| file.len() > MOST_BYTES) {
        let _ = fs::rename(path, path.with_extension("log.1"));
    }
    let line =
        format!("{} {}\n", humantime::format_rfc3339_seconds(SystemTime::now()), visible_line(&text.to_string()));
    let _ = files::private().append(true).create(true).open(path).and_then(|mut file| file.write_all(line.as_bytes()));
}

/// The time, as part of a file's name.
pub fn stamp() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace([':', '.'], "-")
}
