//! The copy of this program that hooks run. It outlives a cleared npm cache or a moved checkout.

use std::{env, fs, path::PathBuf, process::Command};

use anyhow::{Context, Result};
use slopdeck_client::{Folders, files::create_private_dir};

use crate::files;

pub fn path(folders: &Folders) -> PathBuf {
    folders.data.join("bin").join(format!("slopdeck{}", env::consts::EXE_SUFFIX))
}

/// The same path, for a file that holds text.
pub fn text(folders: &Folders) -> Result<String> {
    let path = path(folders);
    path.to_str().map(Into::into).with_context(|| format!("{} is not Unicode", path.display()))
}

/// Makes the copy, unless it is there already, and tells whether it did. Hooks that are running keep the old one.
pub fn copy(folders: &Folders) -> Result<bool> {
    let source = env::current_exe()?;
    let target = path(folders);
    let bytes = fs::read(&source).with_context(|| format!("cannot read {}", source.display()))?;
    let permissions = fs::metadata(&source)?.permissions();
    create_private_dir(&folders.data).with_context(|| format!("cannot make {}", folders.data.display()))?;
    let note = Folders::note_for(&target);
    let noted = serde_json::to_string(folders)?;
    if files::read(&note)?.as_ref() != Some(&noted) {
        files::replace(&note, noted)?;
    }
    if fs::read(&target).is_ok_and(|copy| copy == bytes) && fs::metadata(&target)?.permissions() == permissions {
        return Ok(false);
    }
    step_aside(folders);
    files::write(&target, &bytes, Some(permissions)).map(|()| true)
}

/// The copy's version, if it starts.
pub fn version(folders: &Folders) -> Option<String> {
    let told = Command::new(path(folders)).arg("--version").output().ok().filter(|output| output.status.success())?;
    // A shell runs an empty file as a script that does nothing.
    Some(String::from_utf8_lossy(&told.stdout).strip_prefix("slopdeck")?.trim().into())
}

pub fn remove(folders: &Folders) -> Result<()> {
    step_aside(folders);
    // No later install may come to delete a copy that still runs, so that is left to the system's own cleaning.
    for copy in fs::read_dir(retired(folders)).into_iter().flatten().flatten() {
        _ = fs::rename(copy.path(), env::temp_dir().join(format!("slopdeck-{}", copy.file_name().display())));
    }
    _ = fs::remove_dir(retired(folders));
    files::remove(&Folders::note_for(&path(folders)))?;
    files::remove(&path(folders))
}

/// Where replaced copies wait until they have stopped running.
fn retired(folders: &Folders) -> PathBuf {
    folders.data.join("retired")
}

/// Windows can rename a running program, but not replace or remove it.
fn step_aside(folders: &Folders) {
    if cfg!(windows) {
        let retired = retired(folders);
        _ = fs::create_dir_all(&retired);
        _ = fs::rename(path(folders), retired.join(slopdeck_client::random_id()));
        _ = fs::remove_dir_all(&retired);
    }
}
