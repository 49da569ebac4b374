//! What a session's transcript says of it and of one turn. The file is undocumented, so each fact has a default.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use memchr::{memchr, memmem, memrchr};
use serde::Deserialize;

/// A turn's settings are looked for in this much of the transcript's end, and then in four times as much, and so on.
const FIRST_LOOK: u64 = 32 * 1024;
/// What marks the line of a turn's settings. Within a JSON string its quotation marks would be escaped.
const SETTINGS: &str = r#""type":"turn_context""#;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The version of the Codex that began the session. Empty if it is not known.
    pub version: String,
    /// Whether `codex exec` runs it.
    pub is_unattended: bool,
    /// The turn's project folder.
    pub folder: Option<String>,
    /// Whether Codex's automatic reviewer settles the turn's requests, and no person.
    pub is_reviewed: bool,
}

#[derive(Deserialize)]
struct Line<T> {
    payload: T,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Session {
    cli_version: String,
    originator: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Turn {
    #[serde(rename = "turn_id")]
    id: String,
    cwd: Option<String>,
    approvals_reviewer: Option<String>,
}

impl Facts {
    pub fn read(transcript: &Path, turn: Option<&str>) -> Self {
        let Ok(file) = File::open(transcript) else { return Self::default() };
        let session = session(&file).unwrap_or_default();
        let turn = turn.and_then(|turn| settings(&file, turn)).unwrap_or_default();
        Self {
            version: session.cli_version,
            is_unattended: session.originator == "codex_exec",
            folder: turn.cwd,
            is_reviewed: matches!(turn.approvals_reviewer.as_deref(), Some("auto_review" | "guardian_subagent")),
        }
    }
}

fn session(file: &File) -> Option<Session> {
    let line = BufReader::new(file).lines().next()?.ok()?;
    serde_json::from_str(&line).ok().map(|line: Line<Session>| line.payload)
}

/// A transcript grows to many megabytes, and the turn is at its end.
fn settings(mut file: &File, turn: &str) -> Option<Turn> {
    let length = file.metadata().ok()?.len();
    let mut look = FIRST_LOOK;
    loop {
        file.seek(SeekFrom::Start(length.saturating_sub(look))).ok()?;
        let mut end = Vec::with_capacity(look.min(length).try_into().ok()?);
        file.take(look).read_to_end(&mut end).ok()?;
        let mut lines = memmem::rfind_iter(&end, SETTINGS).map(|at| line_around(&end, at));
        let found = lines.find_map(|line| turn_in(line).filter(|settings| settings.id == turn));
        if found.is_some() || look >= length {
            return found;
        }
        look *= 4;
    }
}

fn line_around(text: &[u8], at: usize) -> &[u8] {
    let start = memrchr(b'\n', &text[..at]).map_or(0, |index| index + 1);
    let end = memchr(b'\n', &text[at..]).map_or(text.len(), |index| at + index);
    &text[start..end]
}

fn turn_in(line: &[u8]) -> Option<Turn> {
    serde_json::from_slice(line).ok().map(|line: Line<Turn>| line.payload)
}
