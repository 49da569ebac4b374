//! The one way to change the config and the workspaces: under a lock that every slopdeck program respects.
#![expect(clippy::missing_errors_doc, reason = "every change fails in the ways that `Error` lists")]

use std::{
    fs::{self, File, TryLockError},
    io,
    path::PathBuf,
};

use super::{
    file::{self, Error},
    in_use::Config,
    version1,
    workspace::Workspace,
    workspaces::{self, workspaces},
};
use crate::{Folders, files};

/// The right to change the config folder and the agents' settings. It lasts until it is dropped, or its process ends.
/// Take it first, then read, change and write, and ask a person nothing meanwhile.
pub struct Store {
    folders: Folders,
    _lock: File,
}

impl Store {
    /// Takes the lock. If another program has it, this calls `on_wait` and waits.
    pub fn lock(folders: &Folders, on_wait: impl FnOnce()) -> Result<Self, Error> {
        let take = || {
            files::create_private_dir(&folders.config)?;
            let file = files::private().create(true).truncate(false).open(lock_path(folders))?;
            // On Windows, locking a file a second time waits for ever, even through the same handle.
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    on_wait();
                    file.lock()?;
                }
                taken => taken?,
            }
            io::Result::Ok(file)
        };
        let lock = take().map_err(|error| Error::Io(lock_path(folders), error))?;
        Ok(Self { folders: folders.clone(), _lock: lock })
    }

    /// The folders that it is for.
    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    /// Whether the next change will rewrite files that an earlier release wrote, in a form which that cannot read.
    pub fn will_migrate(&self) -> bool {
        version1::is_present(&self.folders)
    }

    /// Writes the config, and its workspace.
    pub fn save(&self, config: &Config) -> Result<(), Error> {
        self.keep(&config.workspace)?;
        config.write(&self.folders)
    }

    /// Adds a workspace, or replaces the one with its id. A gateway serves one workspace of each kind.
    pub fn keep(&self, workspace: &Workspace) -> Result<(), Error> {
        self.change(|all| {
            all.retain(|other| other.id != workspace.id);
            for other in all.iter_mut().filter(|other| other.served_by == workspace.served_by) {
                other.served_by = None;
            }
            all.push(workspace.clone());
        })
    }

    /// Removes the config, and the keys of the workspaces that `is_forgotten` picks.
    pub fn forget(self, is_forgotten: impl Fn(&Workspace) -> bool) -> Result<(), Error> {
        self.change(|all| all.retain(|workspace| !is_forgotten(workspace)))?;
        file::remove(self.folders.config_file())?;
        _ = fs::remove_file(lock_path(&self.folders));
        Ok(())
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Workspace>)) -> Result<(), Error> {
        if self.will_migrate() {
            self.migrate()?;
        }
        let mut all = workspaces(&self.folders)?;
        change(&mut all);
        workspaces::write(&self.folders, all)
    }

    /// The keys are in their new place before they leave the old ones, so this may be cut short anywhere.
    fn migrate(&self) -> Result<(), Error> {
        workspaces::write(&self.folders, workspaces(&self.folders)?)?;
        // An old file that outlasted the config's rewriting would bring back what that had changed.
        version1::clear(&self.folders)?;
        match Config::load(&self.folders) {
            Ok(config) => config.write(&self.folders),
            // It is missing or damaged, and whoever needs it reports that.
            Err(_) => Ok(()),
        }
    }
}

fn lock_path(folders: &Folders) -> PathBuf {
    folders.config.join("config.lock")
}
