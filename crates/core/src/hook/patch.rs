//! Lays out a change to any number of files as one diff, with every file named above it and again at its own lines.

use serde::{Deserialize, Serialize};

use super::{
    change::{count, is_protected},
    machine::{Machine, Unread},
};
use crate::wire::{Body, Change, Field};

/// The lines of a deleted file that is larger than this are only counted, so that they do not cut the card.
const DELETED_BYTES: usize = 8 * 1024;
const PROTECTED: &str = "A file may hold secrets, so only its new lines are shown.";

/// What a patch does to one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// The file's full path.
    pub path: String,
    /// What becomes of it.
    pub edit: FileEdit,
    /// The hunks of a unified diff. A hunk's `@@` line need not give line numbers.
    pub hunks: String,
}

/// What becomes of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileEdit {
    /// It is written whole, whether or not it exists.
    Write,
    /// Some of its lines change.
    Update,
    /// The same, and it moves to this path.
    Move(String),
    /// It is deleted.
    Delete,
}

pub struct Shown {
    pub body: Body,
    pub change: Change,
    /// Every file on a line of its own, if there are several.
    pub list: Option<Field>,
}

impl FileChange {
    /// Every path that it writes or deletes.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let target = if let FileEdit::Move(target) = &self.edit { Some(target.as_str()) } else { None };
        [self.path.as_str()].into_iter().chain(target)
    }

    fn fate(&self, machine: &dyn Machine) -> String {
        let is_new = |path: &str| machine.read(path) == Err(Unread::Missing);
        match &self.edit {
            FileEdit::Write if is_new(&self.path) => "new file".into(),
            FileEdit::Write => "replaces the file".into(),
            FileEdit::Update => "changed".into(),
            FileEdit::Move(target) if is_new(target) => format!("moves to {}", one_line(target)),
            FileEdit::Move(target) => format!("moves over {}", one_line(target)),
            FileEdit::Delete => "deletes the file".into(),
        }
    }
}

#[derive(Default)]
struct Sheet {
    lines: Vec<String>,
    change: Change,
}

/// `None` if there is no file, or a line that is not of a diff.
pub fn show(files: &[FileChange], machine: &dyn Machine) -> Option<Shown> {
    let mut sheet = Sheet::default();
    let fates: Vec<_> = files.iter().map(|file| file.fate(machine)).collect();
    let headings: Vec<_> =
        files.iter().zip(&fates).map(|(file, fate)| format!("{} ({fate})", one_line(&file.path))).collect();
    for (file, heading) in files.iter().zip(&headings) {
        if files.len() > 1 || !matches!(file.edit, FileEdit::Write | FileEdit::Update) {
            sheet.remark(heading);
        }
        sheet.add(file)?;
    }
    let (path, scope, list) = match files {
        [] => return None,
        [only] => {
            let is_brief = matches!(only.edit, FileEdit::Write | FileEdit::Delete);
            let scope = if is_brief { fates.into_iter().next() } else { None };
            (only.path.clone(), scope, None)
        }
        _ => {
            let all = count(files.len(), "file");
            (all.clone(), Some(format!("in {all}")), Some(Field { name: "files".into(), value: headings.join("\n") }))
        }
    };
    let body = Body::Diff { path, diff: sheet.lines.join("\n") };
    Some(Shown { body, change: Change { scope, ..sheet.change }, list })
}

impl Sheet {
    fn add(&mut self, file: &FileChange) -> Option<()> {
        let old_text_is_secret = |line: &str| !line.starts_with('+') && line.contains("PRIVATE KEY");
        let is_secret = is_protected(&file.path) || file.hunks.lines().any(old_text_is_secret);
        let hides_old = is_secret || (file.edit == FileEdit::Delete && file.hunks.len() > DELETED_BYTES);
        let mut numbers = None;
        let mut hidden = 0;
        let first = self.lines.len();
        for line in file.hunks.split_terminator('\n') {
            let sign = line.chars().next().unwrap_or(' ');
            let (old, new) = numbers.unwrap_or_default();
            match sign {
                '@' => {
                    numbers = starts(line);
                    let place = line.trim_start_matches('@').trim();
                    if numbers.is_none() && !place.is_empty() {
                        self.remark(&format!("after {place}"));
                    } else if self.lines.len() > first {
                        self.remark("further on");
                    }
                    continue;
                }
                '\\' => {
                    self.remark("no line end at the end of the file");
                    continue;
                }
                '+' => self.change.added += 1,
                '-' => self.change.removed += 1,
                ' ' => {}
                _ => return None,
            }
            numbers = numbers
                .map(|_| (old.saturating_add(usize::from(sign != '+')), new.saturating_add(usize::from(sign != '-'))));
            if sign == '+' || !hides_old {
                self.lines.push(if line.is_empty() { " ".into() } else { line.into() });
                self.change.numbers.push(if sign == '-' { old } else { new });
            } else {
                hidden += usize::from(sign == '-');
                if is_secret && self.change.caveat.is_none() {
                    self.change.caveat = Some(PROTECTED.into());
                }
            }
        }
        if hidden > 0 {
            self.remark(&format!("{} removed and not shown", count(hidden, "line")));
        }
        Some(())
    }

    fn remark(&mut self, remark: &str) {
        self.lines.push(format!("@ {remark}"));
        self.change.numbers.push(0);
    }
}

/// The first line numbers of a hunk's two sides, from a line such as `@@ -3,2 +3,4 @@`.
fn starts(header: &str) -> Option<(usize, usize)> {
    let mut words = header.split(' ').skip(1);
    let mut start = |sign| words.next()?.strip_prefix(sign)?.split(',').next()?.parse().ok();
    Some((start('-')?, start('+')?))
}

/// A line end in a path must not let its rest pass for another file or for a line of the diff.
fn one_line(path: &str) -> String {
    if path.contains(char::is_control) { serde_json::Value::from(path).to_string() } else { path.into() }
}
