//! The store of workspaces: the one file that holds keys.

use serde::{Deserialize, Serialize};

use super::{
    file::{self, Error, VersionedFile},
    version1,
    workspace::Workspace,
};
use crate::Folders;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    workspaces: Vec<Workspace>,
}

/// Every workspace that this machine has keys for: the one in use, those that `slopdeck serve` runs, and those that it
/// has moved on from. The last may be the only copy, and an install that goes back finds its phones still paired.
///
/// # Errors
/// If the file is unreadable, malformed or from a later release.
pub fn workspaces(folders: &Folders) -> Result<Vec<Workspace>, Error> {
    let mut all = match VersionedFile::read(folders.workspaces_file(), VERSION) {
        Ok(file) => file.parse::<Stored>()?.workspaces,
        Err(Error::Missing(_)) => Vec::new(),
        Err(error) => return Err(error),
    };
    version1::merge(folders, &mut all);
    Ok(all)
}

pub fn write(folders: &Folders, workspaces: Vec<Workspace>) -> Result<(), Error> {
    if workspaces.is_empty() {
        return file::remove(folders.workspaces_file());
    }
    file::write(folders.workspaces_file(), &Stored { version: VERSION, workspaces })
}
