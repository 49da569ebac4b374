//! A session's project, and its working directory if that is another folder.

use super::{Spot, cut, json::Object};

pub const SEPARATORS: [char; 2] = ['/', '\\'];
/// No system has longer paths.
const PATH_BYTES: usize = 4096;

pub struct Place {
    pub project: String,
    /// The project's folder.
    pub root: String,
    /// The working directory, if it is not the project's.
    pub elsewhere: Option<String>,
}

impl Place {
    pub fn of(payload: &Object<'_>, project_dir: Option<&str>) -> Self {
        let cwd = payload.name("cwd");
        let here = cwd.as_deref().unwrap_or_default();
        let root = project_dir.or_else(|| root_by_transcript(here, &payload.text("transcript_path")?)).unwrap_or(here);
        let away = root.trim_end_matches(SEPARATORS) != here.trim_end_matches(SEPARATORS);
        let project = cut::line(file_name(root), 64);
        let root = root.into();
        Self { project, root, elsewhere: if away { cwd } else { None } }
    }

    /// Where a call of this tool is made.
    pub fn spot<'a>(&'a self, tool: &'a str) -> Spot<'a> {
        Spot { project: &self.root, folder: self.elsewhere.as_ref().unwrap_or(&self.root), tool }
    }
}

/// The last part of a Unix or Windows path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).find(|part| !part.is_empty()).unwrap_or(path)
}

/// `cwd` follows every `cd`, but the transcript lies in a folder named after the project's path, with a dash for
/// each character that is no letter or digit.
fn root_by_transcript<'a>(cwd: &'a str, transcript: &str) -> Option<&'a str> {
    let folder = transcript.rsplit(SEPARATORS).nth(1).filter(|folder| folder.len() <= PATH_BYTES)?;
    let mut spelled = String::new();
    for (at, char) in cwd.char_indices() {
        if spelled.len() >= folder.len() {
            return if spelled == folder && SEPARATORS.contains(&char) { cwd.get(..at) } else { None };
        }
        let letter = if char.is_ascii_alphanumeric() { char } else { '-' };
        spelled.extend(std::iter::repeat_n(letter, char.len_utf16()));
    }
    None
}
