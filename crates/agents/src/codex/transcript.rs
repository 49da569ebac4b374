//! Follows a turn in Codex's own files, for what no hook tells. They are undocumented, so if they have a new shape, the
//! adapter goes by hooks alone.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Seek, SeekFrom},
    path::Path,
    thread,
    time::Duration,
};

use serde_json::Value;
use slopdeck_core::{
    hook::news::{Context, Event},
    wire::Outcome,
};

use super::requests;

const LOOK: Duration = Duration::from_millis(200);
/// A short turn may have ended before its hook starts to read, so reading starts this far from the end.
const OVERLAP_BYTES: u64 = 256 * 1024;

/// Gives the session's title whenever it changes, and last the end of the turn. It waits for as long as Codex `runs`.
pub fn follow(home: &Path, path: &Path, context: &Context, runs: impl Fn() -> bool) -> impl Iterator<Item = Event> {
    let open = || {
        let mut file = File::open(path).ok()?;
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(OVERLAP_BYTES))).ok()?;
        Some(BufReader::new(file))
    };
    let index = home.join("session_index.jsonl");
    let mut transcript = open();
    let mut line = Vec::new();
    let mut index_bytes = 0;
    std::iter::from_fn(move || {
        while runs() {
            let reader = transcript.as_mut()?;
            let bytes = fs::metadata(&index).map_or(0, |file| file.len());
            if std::mem::replace(&mut index_bytes, bytes) != bytes
                && let Some(title) = title(&index, &context.session)
            {
                return Some(Event::Titled(title));
            }
            // A line that is still being written stays in `line` until its end comes.
            while reader.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                if let Some(end) = ending(&std::mem::take(&mut line), context.turn.as_deref()?) {
                    transcript = None;
                    return Some(end);
                }
            }
            thread::sleep(LOOK);
        }
        None
    })
}

fn title(index: &Path, session: &str) -> Option<String> {
    let index = fs::read_to_string(index).ok()?;
    let entries = index.lines().rev().filter(|line| line.contains(session));
    let entry =
        entries.filter_map(|line| serde_json::from_str::<Value>(line).ok()).find(|entry| entry["id"] == session)?;
    entry["thread_name"].as_str().map(Into::into)
}

fn ending(line: &[u8], turn: &str) -> Option<Event> {
    let entry: Value = serde_json::from_slice(line).ok()?;
    let event = Some(&entry["payload"]).filter(|event| entry["type"] == "event_msg" && event["turn_id"] == turn)?;
    Some(match event["type"].as_str()? {
        "task_complete" if event["error"].is_null() => Event::Ended(Outcome::Done, None),
        "task_complete" => Event::Ended(Outcome::Failed, Some(requests::cause(&event["error"]["codex_error_info"]))),
        "turn_aborted" => Event::Ended(Outcome::Interrupted, None),
        _ => return None,
    })
}
