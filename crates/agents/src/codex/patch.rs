//! Reads the text of an `apply_patch` call.

use std::path::Path;

use slopdeck_core::hook::news::{FileChange, FileEdit};

/// `None` unless every line is understood, since Codex might find a file in it that the card would not name.
pub fn parse(text: &str, cwd: &Path) -> Option<Vec<FileChange>> {
    let body = text.trim().strip_prefix("*** Begin Patch")?.strip_suffix("*** End Patch")?;
    let full = |path: &str| cwd.join(path.trim()).to_string_lossy().into_owned();
    let mut files: Vec<FileChange> = Vec::new();
    for line in body.lines().skip(1) {
        let Some(heading) = line.strip_prefix("*** ") else {
            // Codex also takes a heading that is indented.
            if line.trim_start().starts_with("***") {
                return None;
            }
            let file = files.last_mut()?;
            file.hunks.extend([line, "\n"]);
            continue;
        };
        let (edit, path) = match heading.split_once(": ") {
            Some(("Add File", path)) => (FileEdit::Write, path),
            Some(("Update File", path)) => (FileEdit::Update, path),
            Some(("Delete File", path)) => (FileEdit::Delete, path),
            Some(("Move to", path)) => {
                files.last_mut().filter(|file| file.edit == FileEdit::Update)?.edit = FileEdit::Move(full(path));
                continue;
            }
            _ if heading == "End of File" => continue,
            _ => return None,
        };
        files.push(FileChange { path: full(path), edit, hunks: String::new() });
    }
    Some(files)
}
