//! What the earlier steps of a command will have done, since a look sees the files as they are before any of them.

use std::path::{Path, PathBuf};

use crate::paths;

#[derive(Default)]
pub struct Earlier {
    /// Whether a step may have changed any file or any branch.
    has_lost_track: bool,
    has_moved_refs: bool,
    written: Vec<PathBuf>,
    /// The paths that earlier programs were given.
    read: Vec<PathBuf>,
    copies: Vec<Copy>,
    /// What `git add` has been given.
    added: Vec<PathBuf>,
    saved: Vec<(PathBuf, Extent)>,
    new_refs: Vec<NewRef>,
    /// The repository and the number of a stash that has just been applied.
    applied: Option<(PathBuf, usize)>,
    /// Files whose absence is a condition of the step in hand.
    missing: Vec<PathBuf>,
}

/// A branch or a tag that has been made.
pub struct NewRef {
    /// The top of its repository.
    pub top: PathBuf,
    /// Its full name, such as `refs/tags/v1`.
    pub name: String,
    /// The commit that it was made at, as the command names it.
    pub start: String,
}

/// A file or a folder that has been copied or moved.
struct Copy {
    from: PathBuf,
    to: PathBuf,
    /// Whether the step in hand runs only if that has worked.
    is_sure: bool,
}

/// Which files a commit or a stash has taken in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Tracked,
    AllButIgnored,
}

impl Earlier {
    pub fn lose_track(&mut self) {
        self.has_lost_track = true;
        self.forget_successes();
    }

    pub fn forget_successes(&mut self) {
        self.copies.iter_mut().for_each(|copy| copy.is_sure = false);
        self.has_lost_track |= !self.added.is_empty() || !self.saved.is_empty();
        self.added.clear();
        self.saved.clear();
        self.new_refs.clear();
        self.missing.clear();
        self.forget_applied();
    }

    pub fn note_missing(&mut self, file: PathBuf) {
        self.missing.push(file);
    }

    pub fn is_missing(&self, path: &Path) -> bool {
        self.missing.iter().any(|file| file == path && file.is_file())
    }

    pub fn note_new_ref(&mut self, new_ref: NewRef) {
        self.new_refs.push(new_ref);
    }

    /// Forgets the new refs that are `gone`, and returns the commits at which the others of a repository were made.
    pub fn new_tips_without(&mut self, top: &Path, gone: &[String]) -> Vec<String> {
        self.new_refs.retain(|new_ref| !gone.contains(&new_ref.name));
        self.new_refs.iter().filter(|new_ref| new_ref.top == top).map(|new_ref| new_ref.start.clone()).collect()
    }

    pub fn note_applied(&mut self, top: &Path, stash: usize) {
        self.lose_track();
        self.applied = Some((top.into(), stash));
    }

    pub fn has_just_applied(&self, top: &Path, stash: usize) -> bool {
        self.applied == Some((top.into(), stash))
    }

    pub fn forget_applied(&mut self) {
        self.applied = None;
    }

    pub fn note_writing(&mut self, path: &Path) {
        self.saved.clear();
        self.written.push(path.into());
    }

    pub fn note_reading(&mut self, folder: &Path, words: &[String]) {
        self.read.extend(words.iter().filter_map(|word| paths::absolute(folder, word).ok()));
    }

    pub fn note_copy(&mut self, from: &Path, to: &Path) {
        self.note_writing(to);
        self.copies.push(Copy { from: from.into(), to: to.into(), is_sure: true });
    }

    pub fn note_moved_refs(&mut self) {
        self.has_moved_refs = true;
    }

    pub fn note_added(&mut self, paths: Vec<PathBuf>) {
        self.added.extend(paths);
    }

    pub fn note_commit(&mut self) {
        self.has_moved_refs = true;
        self.saved.extend(self.added.drain(..).map(|path| (path, Extent::AllButIgnored)));
    }

    pub fn note_saved(&mut self, top: &Path, extent: Extent) {
        self.forget_applied();
        self.saved.push((top.into(), extent));
    }

    /// Whether nothing at or beneath a path has been changed.
    pub fn has_left_alone(&self, path: &Path) -> bool {
        let overlaps = |other: &PathBuf| other.starts_with(path) || path.starts_with(other);
        !self.has_lost_track && !self.written.iter().chain(&self.added).any(overlaps)
    }

    pub fn has_left_refs_alone(&self) -> bool {
        !self.has_lost_track && !self.has_moved_refs
    }

    pub fn has_left_stashes_alone(&self) -> bool {
        self.has_left_refs_alone() && self.saved.is_empty()
    }

    pub fn has_read(&self, path: &Path) -> bool {
        self.read.iter().any(|read| read.file_name() == path.file_name() && paths::followed(read) == path)
    }

    /// Whether a commit or a stash will hold a file, which git follows if `extent` is `Tracked`.
    pub fn has_saved(&self, file: &Path, extent: Extent) -> bool {
        let takes_in = |saved: Extent| saved == Extent::AllButIgnored || extent == Extent::Tracked;
        self.saved.iter().any(|(path, saved)| file.starts_with(path) && takes_in(*saved))
    }

    pub fn has_copied(&self, file: &Path) -> bool {
        self.copies.iter().any(|copy| copy.is_sure && file.starts_with(&copy.from))
    }

    /// Notes that a path is destroyed. Returns what had been moved there, or had only its copy there.
    pub fn destroy(&mut self, path: &Path) -> Vec<PathBuf> {
        let lost = self.copies.extract_if(.., |copy| copy.to.starts_with(path) || path.starts_with(&copy.to));
        let sources: Vec<_> = lost.map(|copy| copy.from).collect();
        sources.into_iter().filter(|source| self.written.contains(source)).collect()
    }
}
