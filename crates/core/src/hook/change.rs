//! What a call does to a file: a diff against the file where that can be shown, and otherwise what the call holds.

use serde_json::value::RawValue;

use super::{
    cut,
    diff::{Diff, count_lines},
    edit::Edit,
    json::{self, Object},
    machine::{File, Machine, Unread},
    place::file_name,
};
use crate::{
    limits::CARD_BYTES,
    wire::{Body, Change},
};

/// A diff against the file must leave this much of the card for its path, its fields and its suggestions.
const FRAME_BYTES: usize = 12 * 1024;
/// So much JSON holds more text than a card can, even if every character is a six-byte escape.
const OVERFULL_BYTES: usize = 7 * CARD_BYTES;
/// Each edit of a MultiEdit takes a pass over the file.
const MOST_APPLIED_EDITS: usize = 64;

/// Why a change is not shown against its file.
#[derive(Clone, Copy)]
enum Fallback {
    Unread(Unread),
    Protected,
    NoMatch,
    TooLong,
}

impl Fallback {
    fn sentence(self) -> String {
        let why = match self {
            Self::Unread(Unread::Missing) => "The file does not exist",
            Self::Unread(Unread::Binary) => "The file is not text",
            Self::Unread(Unread::Special) => "This is not a regular file",
            Self::Unread(Unread::TooLarge) => "The file is over 2 MB",
            Self::Unread(Unread::Failed) => "The file could not be read",
            Self::Unread(Unread::Elsewhere) => "A direct hook cannot read the file",
            Self::Protected => "The file may hold secrets",
            Self::NoMatch => "The change could not be placed in the file",
            Self::TooLong => "The whole diff is too long for a card",
        };
        format!("{why}, so only the call's own text is shown.")
    }
}

/// An Edit or a MultiEdit.
pub fn edit(path: String, edits: &[Object<'_>], machine: &dyn Machine) -> Option<(Body, Change)> {
    let edits: Vec<_> = edits.iter().map(Edit::of).collect::<Option<_>>()?;
    let mut scope = if edits.iter().any(|edit| edit.everywhere) { Some("every match".to_owned()) } else { None };
    let mut against_file = || {
        let file = match machine.read(&path) {
            Err(Unread::Missing) if edits.first().is_some_and(|edit| edit.old.is_empty()) => {
                scope = Some("new file".into());
                File { path: path.clone(), text: String::new() }
            }
            read => read.map_err(Fallback::Unread)?,
        };
        // Claude Code edits a file with Windows line ends as if it had plain ones, and then puts them back.
        let file = if file.text.contains('\r') { File { text: file.text.replace("\r\n", "\n"), ..file } } else { file };
        let (edited, places) = apply(&edits, &file.text).ok_or(Fallback::NoMatch)?;
        if places > 1 || edits.iter().any(|edit| edit.everywhere) {
            scope = Some(count(places, "place"));
        }
        compare(&path, &file, &file.text, &edited)
    };
    let (diff, caveat) = match against_file() {
        Ok(diff) => (diff, None),
        Err(fallback) => (own_diff(&edits), Some(fallback.sentence())),
    };
    Some((Body::Diff { path, diff: diff.text }, Change { scope, caveat, ..diff.change }))
}

fn apply(edits: &[Edit], text: &str) -> Option<(String, usize)> {
    if edits.len() > MOST_APPLIED_EDITS {
        return None;
    }
    let (first, rest) = edits.split_first()?;
    rest.iter().try_fold(first.apply(text)?, |(text, places), edit| {
        edit.apply(&text).map(|(edited, more)| (edited, places + more))
    })
}

/// The edits' own two sides, each under a heading if there are several.
fn own_diff(edits: &[Edit]) -> Diff {
    let mut diff = Diff::of_fragments();
    for (index, edit) in edits.iter().enumerate() {
        if edits.len() > 1 {
            let everywhere = if edit.everywhere { ", at every match" } else { "" };
            diff.remark(&format!("edit {} of {}{everywhere}", index + 1, edits.len()));
        }
        diff.add_fragments(&edit.old, &edit.new);
    }
    diff
}

/// A Write.
pub fn write(path: String, content: &RawValue, machine: &dyn Machine) -> Option<(Body, Option<Change>)> {
    let file = machine.read(&path);
    // Decoding megabytes only to cut them and count their lines would overrun the Worker's 10 ms.
    if file == Err(Unread::Elsewhere)
        && let Some(content) = json::start_of_text(content, OVERFULL_BYTES)
    {
        return Some((Body::Write { path, content }, None));
    }
    let content = json::text(content)?;
    let (scope, diff) = match file {
        Ok(file) => {
            let lines = count_lines(&file.text);
            let diff = compare(&path, &file, &file.text, &content).map_err(|fallback| (Some(fallback), lines));
            (Some(format!("replaces {}", count(lines, "line"))), diff)
        }
        Err(Unread::Missing) => (Some("new file".into()), Err((None, 0))),
        Err(unread) => {
            let scope = if matches!(unread, Unread::Binary | Unread::TooLarge) {
                Some("replaces the file".into())
            } else {
                None
            };
            (scope, Err((Some(Fallback::Unread(unread)), 0)))
        }
    };
    let (body, change) = replacement(path, content, scope, diff);
    Some((body, Some(change)))
}

/// A NotebookEdit, which inserts, replaces or deletes one cell.
pub fn cell(path: String, input: &Object<'_>, machine: &dyn Machine) -> Option<(Body, Change)> {
    let source = input.text("new_source")?;
    let mode = input.text("edit_mode").unwrap_or_default();
    if mode == "insert" {
        return Some(replacement(path, source, Some("new cell".into()), Err((None, 0))));
    }
    let (scope, new) = if mode == "delete" { ("deletes a cell", "") } else { ("replaces a cell", source.as_str()) };
    let diff = machine.read(&path).map_err(Fallback::Unread).and_then(|file| {
        let old = cell_source(&file.text, input).ok_or(Fallback::NoMatch)?;
        // A cell's last line has no line end, which is not worth a remark.
        let ended = |source: &str| if source.is_empty() { String::new() } else { format!("{source}\n") };
        compare(&path, &file, &ended(&old), &ended(new))
    });
    Some(replacement(path, source, Some(scope.into()), diff.map_err(|fallback| (Some(fallback), 0))))
}

fn cell_source(notebook: &str, input: &Object<'_>) -> Option<String> {
    let id = input.text("cell_id")?;
    let cells = serde_json::from_str::<Object<'_>>(notebook).ok()?.objects("cells")?;
    let cell = cells.iter().find(|cell| cell.text("id").as_ref() == Some(&id))?;
    match cell.items("source") {
        Some(lines) => lines.into_iter().map(json::text).collect(),
        None => cell.text("source"),
    }
}

/// The diff if there is one. Otherwise the new `content`, with why it stands alone and how many lines it replaces.
fn replacement(
    path: String,
    content: String,
    scope: Option<String>,
    diff: Result<Diff, (Option<Fallback>, usize)>,
) -> (Body, Change) {
    match diff {
        Ok(diff) => (Body::Diff { path, diff: diff.text }, Change { scope, ..diff.change }),
        Err((fallback, removed)) => {
            let added = count_lines(&content);
            let caveat = fallback.map(Fallback::sentence);
            (Body::Write { path, content }, Change { added, removed, scope, caveat, ..Change::default() })
        }
    }
}

/// The diff from `old`, which comes from `file`, to `new`.
fn compare(path: &str, file: &File, old: &str, new: &str) -> Result<Diff, Fallback> {
    if !old.is_empty() && (is_protected(path) || is_protected(&file.path) || file.text.contains("PRIVATE KEY")) {
        return Err(Fallback::Protected);
    }
    let fits = |diff: &Diff| cut::size(&diff.text) + FRAME_BYTES <= CARD_BYTES;
    Diff::of_files(old, new).filter(fits).ok_or(Fallback::TooLong)
}

/// Whether no line of a file may leave the workstation unless the call itself holds it. This errs toward yes, which
/// costs only the context.
pub fn is_protected(path: &str) -> bool {
    const NAMES: [&str; 5] = ["secret", "credential", "password", ".tfvars", ".tfstate"];
    let name = file_name(path).to_ascii_lowercase();
    [false, true].into_iter().any(|writes| slopdeck_grader::grade_file(path, writes).is_some())
        || name.rsplit_once('.').is_some_and(|(_, extension)| extension == "env")
        || NAMES.iter().any(|part| name.contains(part))
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
