//! Finds a folder's repository from git's own files.

use std::path::{Path, PathBuf};

use crate::{Doubt, Seen, paths, unsaved::Target};

const LINK_BYTES: u64 = 4096;

/// One working tree of a repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Repository {
    /// The working tree's folder.
    pub top: PathBuf,
}

impl Repository {
    /// The nearest one at or above a path.
    pub fn around(path: &Path) -> Option<Self> {
        path.ancestors().find(|folder| folder.join(".git").exists()).map(|top| Self { top: top.into() })
    }

    /// Whether it is a worktree that was made from another.
    pub fn is_linked(&self) -> bool {
        self.shared_folder().is_some()
    }

    /// The folder that the repository and all of its worktrees are known by, such as `shop` or a bare `shop.git`.
    pub fn main(&self) -> PathBuf {
        let Some(shared) = self.shared_folder() else { return self.top.clone() };
        let is_hidden = shared.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if is_hidden { shared.parent().unwrap_or(&shared).into() } else { shared }
    }

    /// The branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        Some(text(&self.own_folder().join("HEAD"))?.strip_prefix("ref: refs/heads/")?.into())
    }

    /// Whether its commits are kept in the working tree's folder. Those of a worktree or a submodule are not.
    pub(crate) fn holds_its_history(&self) -> bool {
        self.top.join(".git").is_dir()
    }

    /// All that is in the working tree's folder, but for `.git`.
    pub(crate) fn contents(&self) -> Seen<Vec<Target>> {
        let mut targets = Vec::new();
        for entry in self.top.read_dir()? {
            let path = entry?.path();
            if !path.ends_with(".git") {
                targets.push(Target::among_many(path));
            }
        }
        Ok(targets)
    }

    /// A path from the top, as git spells it.
    pub(crate) fn relative(&self, path: &Path) -> Seen<String> {
        let names = path.strip_prefix(&self.top).map_err(|_| Doubt)?.iter().map(|name| name.to_str().ok_or(Doubt));
        Ok(names.collect::<Seen<Vec<_>>>()?.join("/"))
    }

    /// In a worktree, `.git` is a file that names the folder which holds `HEAD`.
    fn own_folder(&self) -> PathBuf {
        let link = text(&self.top.join(".git"));
        self.top.join(link.as_deref().and_then(|link| link.strip_prefix("gitdir:")).map_or(".git", str::trim))
    }

    fn shared_folder(&self) -> Option<PathBuf> {
        let own = self.own_folder();
        dunce::canonicalize(own.join(text(&own.join("commondir"))?)).ok()
    }
}

fn text(file: &Path) -> Option<String> {
    Some(String::from_utf8(paths::read(file, LINK_BYTES)?).ok()?.trim().into())
}
