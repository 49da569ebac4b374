//! Reads and replaces files that belong to the user.

use std::{fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result, anyhow};
use slopdeck_client::files::Flush;
pub use slopdeck_client::files::follow;

/// A file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Replaces a file in one step, keeping its mode and any symlink to it. A new file is for its owner only.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let target = follow(path);
    write(&target, bytes.as_ref(), fs::metadata(&target).ok().map(|old| old.permissions()))
}

/// Like [`replace`], but the file ends up with `permissions`, or for its owner only.
pub fn write(target: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))
        .and_then(|()| slopdeck_client::files::replace(target, bytes, permissions, Flush::Now))
        .with_context(|| format!("cannot write {}", target.display()))
}

/// Fails if [`replace`] would, or if the file's owner has made it read-only.
pub fn check_writable(path: &Path) -> Result<()> {
    let target = follow(path);
    if let Ok(file) = fs::metadata(&target) {
        let opened = fs::OpenOptions::new().write(true).open(&target).map_err(anyhow::Error::from);
        let allowed = if file.permissions().readonly() { Err(anyhow!("it is read-only")) } else { opened };
        allowed.with_context(|| format!("cannot write {}", target.display()))?;
    }
    target.parent().map_or(Ok(()), check_folder)
}

/// Fails if no file could be made in a folder, which need not exist yet.
pub fn check_folder(folder: &Path) -> Result<()> {
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    tempfile::tempfile_in(nearest).map(drop).with_context(|| format!("cannot write in {}", nearest.display()))
}

/// Removes a file that may not exist.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}
