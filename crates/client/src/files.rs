//! Replaces files in one step, and keeps them from other users. On Windows the profile folder's permissions do the latter.

use std::{
    fs::{self, DirBuilder, OpenOptions, Permissions},
    io::{self, Write},
    path::{Path, PathBuf},
};

/// Creates a folder and its missing parents.
///
/// # Errors
/// If the file system refuses.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options under which a created file is private from its first moment.
pub fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Replaces a file in one step with one for the user alone, and creates its folder. A symlink stays one.
///
/// # Errors
/// If the file system refuses. The old file is then untouched.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = follow(path);
    create_private_dir(path.parent().unwrap_or(&path))?;
    replace(&path, bytes, None, Flush::Now)
}

/// When a new file must be on the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flush {
    /// Before it takes the old one's place, so that a power cut leaves one of the two.
    Now,
    /// Whenever the system likes, for a file that is of no use after a restart.
    Later,
}

/// Replaces a file in one step, in a folder that exists. With no `permissions`, it is for the user alone.
///
/// # Errors
/// If the file system refuses.
pub fn replace(path: &Path, bytes: &[u8], permissions: Option<Permissions>, flush: Flush) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(bytes)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    if flush == Flush::Now {
        draft.as_file().sync_all()?;
    }
    match draft.persist(path).map_err(|failure| failure.error) {
        // A file that is mounted by itself, as into a container, can be written but not replaced.
        Err(error) if error.kind() == io::ErrorKind::ResourceBusy => fs::write(path, bytes),
        persisted => persisted.map(drop),
    }
}

/// Where a chain of symlinks ends. Unlike `canonicalize`, it takes a link whose target does not exist yet.
pub fn follow(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(40).last().unwrap_or_default()
}
