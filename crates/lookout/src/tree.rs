//! Lists what a folder holds.

use std::{
    fs,
    path::{Path, PathBuf},
};

use slopdeck_grader::{is_disposable, is_made_by_tools};

use crate::{Doubt, Look, Repository, Seen, harm::Harm};

const MOST_FILES: usize = 100_000;
/// How deep a build's folder is searched for a database. It can hold a hundred thousand files.
const BUILD_DEPTH: usize = 3;

#[derive(Default)]
pub struct Beneath {
    /// The regular files, but for those of the `repositories`.
    pub files: Vec<PathBuf>,
    pub repositories: Vec<Repository>,
}

impl Look<'_> {
    /// What is at or beneath a path, but for what is in the folders that only tools fill.
    pub(crate) fn beneath(&self, root: &Path, harm: &mut Harm) -> Seen<Beneath> {
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut found = Beneath::default();
        let mut pending = vec![(root.to_owned(), root.symlink_metadata()?.file_type(), 0)];
        while let Some((path, kind, depth)) = pending.pop() {
            let is_special = !kind.is_dir() && !kind.is_symlink();
            if kind.is_file() {
                found.files.push(path);
            } else if is_special || (kind.is_dir() && depth >= BUILD_DEPTH) {
                harm.doubt();
            } else if kind.is_dir() && !is_made_by_tools(&name_of(&path)) {
                self.has_time()?;
                if found.files.len() + pending.len() > MOST_FILES {
                    return Err(Doubt);
                }
                if path.join(".git").exists() {
                    harm.doubt();
                    found.repositories.push(Repository { top: path });
                    continue;
                }
                // Only inside a build's folder does the depth count.
                let is_build = depth > 0 || (path == root && is_disposable(&name_of(&path)));
                for entry in fs::read_dir(&path)? {
                    let entry = entry?;
                    pending.push((entry.path(), entry.file_type()?, depth + usize::from(is_build)));
                }
            }
        }
        Ok(found)
    }
}
