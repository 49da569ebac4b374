//! What a session's transcript says of it and of one turn. The file is undocumented, so each fact has a default.

use std::{
    fs::File,
    io::{BufRead, BufReader, Seek, SeekFrom},
    os::unix::fs::FileExt,
    path::Path,
};

use memchr::memmem;
use serde::Deserialize;

/// A transcript is searched in pieces of this size.
const PIECE: usize = 16 * 1024;
/// What comes before a turn's settings. Within a JSON string its quotation marks would be escaped.
const SETTINGS: &str = r#""type":"turn_context","payload":"#;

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
struct FirstLine {
    payload: Session,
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
    serde_json::from_str(&line).ok().map(|line: FirstLine| line.payload)
}

/// A transcript grows to many megabytes, and the turn is at its end. Every call waits for this, so it reads backwards, and
/// each byte once.
fn settings(file: &File, turn: &str) -> Option<Turn> {
    let finder = memmem::FinderRev::new(SETTINGS);
    let mut buffer = [0; PIECE];
    let mut end = file.metadata().ok()?.len();
    loop {
        let start = end.saturating_sub(PIECE as u64);
        let piece = &mut buffer[..usize::try_from(end - start).ok()?];
        file.read_exact_at(piece, start).ok()?;
        let mut turns = finder.rfind_iter(piece).filter_map(|at| turn_at(file, start + (at + SETTINGS.len()) as u64));
        let found = turns.find(|settings| settings.id == turn);
        if found.is_some() || start == 0 {
            return found;
        }
        // The pieces overlap, since the words may lie across two.
        end = start + SETTINGS.len() as u64 - 1;
    }
}

fn turn_at(mut file: &File, offset: u64) -> Option<Turn> {
    file.seek(SeekFrom::Start(offset)).ok()?;
    serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter().next()?.ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_turn_is_found_however_much_follows_it() {
        let turn = |id, cwd| json!({ "type": "turn_context", "payload": { "turn_id": id, "cwd": cwd } }).to_string();
        let quoted = json!({ "output": turn("ours", "/quoted") });
        let transcript = tempfile::NamedTempFile::new().unwrap();
        for padding in (PIECE - 400..PIECE).chain([0, 50 * PIECE]) {
            let lines = [turn("ours", "/old"), turn("ours", "/new"), turn("other", "/other"), quoted.to_string()];
            std::fs::write(&transcript, lines.join("\n") + &"\n".repeat(padding)).unwrap();
            assert_eq!(Facts::read(transcript.path(), Some("ours")).folder.as_deref(), Some("/new"), "{padding}");
            assert_eq!(Facts::read(transcript.path(), Some("unknown")).folder, None);
        }
    }
}
