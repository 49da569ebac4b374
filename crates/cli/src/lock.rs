//! Keeps two commands from changing the config and Claude Code's settings at once.

use std::{
    fs::{File, TryLockError},
    path::PathBuf,
};

use anyhow::{Context, Result};
use slopdeck_client::{Folders, files};

use crate::ui;

/// Held until it is dropped, or its process ends. Take it first, then read, change and write, and ask nothing meanwhile.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn path(folders: &Folders) -> PathBuf {
        folders.config.join("config.lock")
    }

    pub fn take(folders: &Folders) -> Result<Self> {
        let attempt = || {
            files::create_private_dir(&folders.config)?;
            let file = files::private().create(true).truncate(false).open(Self::path(folders))?;
            // On Windows, locking a file a second time waits for ever, even through the same handle.
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    ui::warn("Waiting for another slopdeck command to finish its changes.");
                    file.lock()?;
                }
                taken => taken?,
            }
            std::io::Result::Ok(Self { _file: file })
        };
        attempt().with_context(|| format!("cannot write {}", Self::path(folders).display()))
    }
}
