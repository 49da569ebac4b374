//! Follows `cd`, to tell where a relative path leads and whether what is there can be made again.

use super::disposable;
use super::paths;
use super::value::UNKNOWN;

/// The longest folder that `cd` is followed into, since it is joined to every later path.
const FOLDER_BYTES: usize = 256;

#[derive(Default)]
pub struct Folder {
    /// Where `cd` last went. It is empty at the start, which is taken to be in a project.
    path: String,
    /// How many times the folder has changed.
    pub moves: usize,
    /// The move that is known to have worked, if any. A `cd` may fail, be skipped, or run in a subshell.
    pub certain_after: Option<usize>,
    /// Whether any `cd` so far has left the places where projects are kept.
    has_strayed: bool,
    /// Whether something has been moved or linked to a disposable path, which then no longer is one.
    has_stowed: bool,
}

impl Folder {
    pub fn enter(&mut self, folder: &str) {
        let path = self.resolve(folder);
        self.moves += 1;
        self.path = if path.len() > FOLDER_BYTES { UNKNOWN.into() } else { path };
        self.has_strayed |= !disposable::may_be_project(&self.path) && !disposable::is_temporary_folder(&self.path);
    }

    pub fn resolve(&self, path: &str) -> String {
        if self.path.is_empty() || paths::is_absolute(path) { path.into() } else { format!("{}/{path}", self.path) }
    }

    /// Takes note that a file is moved, linked or mounted to `target`.
    pub fn stow(&mut self, target: &str) {
        self.has_stowed |= disposable::may_receive(&self.resolve(target));
    }

    /// Whether deleting `path` loses nothing, wherever the shell may be.
    pub fn can_spare(&self, path: &str) -> bool {
        let is_certain = self.certain_after == Some(self.moves);
        let holds_anywhere = paths::is_absolute(path) || is_certain || (!self.has_strayed && disposable::is(path));
        !self.has_stowed && !path.is_empty() && holds_anywhere && disposable::is(&self.resolve(path))
    }
}
