//! Reads the workstation's files, so that a card can show a change as a diff against the file.

use std::{
    fs,
    io::{self, Read},
    path::{Component, Path, PathBuf, Prefix},
    time::Duration,
};

use slopdeck_core::{
    hook::{File, Machine, Unread},
    limits::FILE_BYTES,
};

use crate::within;

/// A network drive that has gone away blocks a read for minutes. The card then goes up without the file.
const PATIENCE: Duration = Duration::from_secs(1);

/// The machine that this program runs on. Give it to [`slopdeck_core::hook::read_on`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Machine for Disk {
    fn read(&self, path: &str) -> Result<File, Unread> {
        let path = PathBuf::from(path);
        if !is_local(&path) {
            return Err(Unread::Failed);
        }
        within(PATIENCE, move || read(&path)).unwrap_or(Err(Unread::Failed))
    }
}

/// A relative path would be read from our folder and not the session's. Opening `\\host\share` on Windows would sign
/// in to a host that the model chose, before anyone has allowed the call.
fn is_local(path: &Path) -> bool {
    path.is_absolute()
        && match path.components().next() {
            Some(Component::Prefix(prefix)) => matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_)),
            _ => true,
        }
}

fn read(path: &Path) -> Result<File, Unread> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Unread::Missing,
        _ => Unread::Failed,
    };
    let real = dunce::canonicalize(path).map_err(failed)?;
    // Opening a FIFO would wait for a writer, so the kind is checked first.
    let metadata = fs::metadata(&real).map_err(failed)?;
    if !metadata.is_file() {
        return Err(Unread::Special);
    }
    let size = usize::try_from(metadata.len()).ok().filter(|size| *size <= FILE_BYTES).ok_or(Unread::TooLarge)?;
    let mut bytes = Vec::with_capacity(size + 1);
    fs::File::open(&real).and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(failed)?;
    if bytes.len() > FILE_BYTES {
        return Err(Unread::TooLarge);
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or(Unread::Binary)?;
    Ok(File { path: real.to_string_lossy().into_owned(), text })
}
