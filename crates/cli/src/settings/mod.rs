//! Claude Code's settings files and Codex's `hooks.json`, edited so that only our own entries ever change.

mod document;
mod edit;
pub mod hooks;
#[cfg(test)]
mod tests;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use slopdeck_client::config::Install;

pub use self::{document::Step, edit::Edit};
use crate::files;

/// The member of an [`Install`] that holds its [`edit::Traces`].
const TRACES: &str = "traces";

/// One settings file, with edits that are not saved yet.
pub struct Settings {
    path: PathBuf,
    original: Option<String>,
    pub edit: Edit,
}

impl Settings {
    /// Opens the file at `path`, knowing what the earlier ones of `installs` did to it.
    pub fn open(path: &Path, installs: &[Install]) -> Result<Self> {
        Self::with_record(path, installs.iter().find(|install| install.settings == path).map(|old| &old.other))
    }

    /// The same, given what [`Self::record_in`] noted.
    pub fn with_record(path: &Path, record: Option<&Map<String, Value>>) -> Result<Self> {
        let traces = record.and_then(|record| record.get(TRACES));
        let traces = traces.and_then(|traces| serde_json::from_value(traces.clone()).ok()).unwrap_or_default();
        let original = files::read(path)?;
        let edit = Edit::open(original.as_deref(), traces).with_context(|| malformed(path))?;
        Ok(Self { path: path.to_owned(), original, edit })
    }

    /// Makes an edit, naming the file if its shape does not allow it.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Edit) -> Result<T>) -> Result<T> {
        change(&mut self.edit).with_context(|| malformed(&self.path))
    }

    /// Whether saving would change the file's text.
    pub fn is_changed(&self) -> bool {
        self.edit.file() != self.original
    }

    /// Fails if there is something to save and the file would not take it.
    pub fn check_writable(&self) -> Result<()> {
        if self.is_changed() { files::check_writable(&self.path) } else { Ok(()) }
    }

    /// Notes in an install's record what a later edit needs to know.
    pub fn record_in(&self, record: &mut Map<String, Value>) {
        record.insert(TRACES.into(), json!(self.edit.traces));
    }

    /// Writes the file if it changed. While it `holds_key` only its owner may read it, and then its mode comes back.
    pub fn save(&mut self, holds_key: bool) -> Result<()> {
        let target = files::follow(&self.path);
        let old = fs::metadata(&target).ok().map(|file| file.permissions());
        let permissions = old.as_ref().map(|old| guard(old, holds_key, &mut self.edit.traces.mode));
        match self.edit.file() {
            _ if !self.is_changed() && permissions == old => Ok(()),
            Some(text) => files::write(&target, text.as_bytes(), permissions),
            None => files::remove(&target),
        }
    }
}

/// A settings file's content, or null if it has none that can be read.
pub fn read(path: &Path) -> Value {
    Settings::open(path, &[]).map(|settings| settings.edit.value().clone()).unwrap_or_default()
}

fn malformed(path: &Path) -> String {
    format!("{} is malformed and was left as it is; mend it and try again", path.display())
}

#[cfg(unix)]
fn guard(permissions: &fs::Permissions, holds_key: bool, former: &mut Option<u32>) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;

    const OTHERS: u32 = 0o077;
    let mode = permissions.mode();
    if holds_key && mode & OTHERS != 0 {
        *former = Some(mode);
    }
    fs::Permissions::from_mode(if holds_key { mode & !OTHERS } else { former.take().unwrap_or(mode) })
}

/// The profile folder's own permissions keep others out.
#[cfg(not(unix))]
fn guard(permissions: &fs::Permissions, _holds_key: bool, _former: &mut Option<u32>) -> fs::Permissions {
    permissions.clone()
}
