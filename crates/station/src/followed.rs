//! Notices that a file has been changed, replaced, made or removed.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

#[derive(Clone)]
pub struct Followed {
    path: PathBuf,
    mark: Option<Mark>,
}

/// When a file was made and last changed, and its length.
pub type Mark = (Option<SystemTime>, Option<SystemTime>, u64);

pub fn mark(path: &Path) -> Option<Mark> {
    fs::metadata(path).ok().map(|file| (file.created().ok(), file.modified().ok(), file.len()))
}

impl Followed {
    pub fn new(path: PathBuf) -> Self {
        Self { mark: mark(&path), path }
    }

    pub fn is_unchanged(&self) -> bool {
        mark(&self.path) == self.mark
    }

    pub fn is_replaced(&self) -> bool {
        mark(&self.path).is_some_and(|now| Some(now) != self.mark)
    }
}
