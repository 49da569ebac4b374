//! Reads a patch in the format that both Codex and OpenCode offer their models.

use std::path::Path;

use serde_json::Value;
use slopdeck_core::hook::news::{FileChange, FileEdit, Requested};

/// Every path that it may write or delete, even if it is malformed.
pub fn paths(text: &str) -> Vec<String> {
    let path = |line: &str| {
        let (kind, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
        if kind.ends_with(" File") || kind == "Move to" { Some(path.trim().to_owned()) } else { None }
    };
    text.lines().filter_map(path).collect()
}

/// What a call with this patch and this `input` asks for. One that is not understood is shown as it is.
pub fn requested(text: &str, cwd: &Path, input: &Value) -> Requested {
    if let Some(files) = parse(text, cwd).filter(|files| !files.is_empty()) {
        return Requested::Patch(files);
    }
    let writes = paths(text).iter().map(|path| cwd.join(path).to_string_lossy().into_owned()).collect();
    Requested::Input { input: input.to_string(), reads: None, writes }
}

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
