//! Reads Claude Code's status file. It is undocumented, so if it is missing or has a new shape, the station goes by
//! hooks alone.

use std::{fs, path::Path};

use serde::Deserialize;
use slopdeck_core::{Millis, tracker::Doing, wire::SessionId};

/// What a look at the file found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// What the session is doing, and the time of day at which that began.
    Doing(Doing, Millis),
    /// The process has moved on to another session, as after `/clear`, at this time of day.
    Elsewhere(Millis),
    /// Nothing new can be told: the file is being written, or a menu hides what the session was doing.
    Hidden,
    /// There is no status that we understand.
    Nothing,
}

pub fn look(path: &Path, session: &SessionId) -> Look {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File {
        session_id: SessionId,
        status: String,
        waiting_for: Option<String>,
        status_updated_at: Millis,
    }

    let Some(bytes) = read_small(path) else { return Look::Nothing };
    let file: File = match serde_json::from_slice(&bytes) {
        Ok(file) => file,
        Err(error) if error.is_eof() => return Look::Hidden,
        Err(_) => return Look::Nothing,
    };
    let doing = match (file.status.as_str(), file.waiting_for.as_deref()) {
        _ if file.session_id != *session => return Look::Elsewhere(file.status_updated_at),
        ("busy", _) => Doing::Working,
        ("waiting", Some("dialog open")) => return Look::Hidden,
        ("waiting", _) => Doing::Asking,
        // `shell` is idle with a command left running in the background.
        ("idle" | "shell", _) => Doing::Idle,
        _ => return Look::Nothing,
    };
    Look::Doing(doing, file.status_updated_at)
}

/// The session's title. A name that Claude Code derived from the folder is none.
pub fn title(path: &Path, session: &SessionId) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File {
        session_id: SessionId,
        name: String,
        name_source: Option<String>,
    }

    let File { session_id, name, name_source } = serde_json::from_slice(&read_small(path)?).ok()?;
    let is_a_title = name_source.as_deref() != Some("derived") && !name.is_empty();
    if session_id == *session && is_a_title { Some(name) } else { None }
}

/// Reads only a regular file, since opening a FIFO would block the station.
pub fn read_small(path: &Path) -> Option<Vec<u8>> {
    let is_plain = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() < 1 << 20);
    if is_plain { fs::read(path).ok() } else { None }
}
