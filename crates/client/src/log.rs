//! A log file that stays small.

use std::{fmt::Display, fs, io::Write, path::Path, time::SystemTime};

use crate::{files, visible_line};

/// Past this a log becomes `NAME.1`, replacing the one before.
const MOST_BYTES: u64 = 512 * 1024;

/// Adds a line with the time. A log that cannot be written stops nothing.
pub fn append(path: &Path, text: impl Display) {
    if fs::metadata(path).is_ok_and(|file| file.len() > MOST_BYTES) {
        _ = fs::rename(path, path.with_added_extension("1"));
    }
    let line =
        format!("{} {}\n", humantime::format_rfc3339_seconds(SystemTime::now()), visible_line(&text.to_string()));
    _ = files::private().append(true).create(true).open(path).and_then(|mut file| file.write_all(line.as_bytes()));
}
