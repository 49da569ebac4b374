//! The copies of this program and of the relay that hooks run. They outlive a cleared npm cache or a moved checkout.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use slopdeck_client::{Folders, files::create_private_dir, hooks::RELAY};

use crate::{files, versions};

pub fn path(folders: &Folders) -> PathBuf {
    folders.program("slopdeck")
}

pub fn relay_path(folders: &Folders) -> PathBuf {
    folders.program(RELAY)
}

/// A program's path, for a file that holds text.
pub fn text(path: &Path) -> Result<String> {
    path.to_str().map(Into::into).with_context(|| format!("{} is not Unicode", path.display()))
}

/// Makes the copies, unless they are there already, and tells whether it did. Hooks that are running keep the old ones.
pub fn copy(folders: &Folders) -> Result<bool> {
    let copied_relay = copy_relay(folders, &relay_path(folders))?;
    let copied_command = copy_file(folders, &env::current_exe()?, &path(folders))?;
    Ok(copied_relay || copied_command)
}

/// Copies the relay that came with this program, and notes beside it where slopdeck's folders are.
pub fn copy_relay(folders: &Folders, target: &Path) -> Result<bool> {
    // macOS reports the symlink that was run, not its target.
    let own = dunce::canonicalize(env::current_exe()?)?;
    let beside = own.with_file_name(format!("{RELAY}{}", env::consts::EXE_SUFFIX));
    // A `slopdeck` that was copied somewhere by itself does the relay's work too, only more slowly.
    let source = if version(&beside).as_deref() == Some(versions::OURS) { beside } else { own };
    create_private_dir(&folders.data).with_context(|| format!("cannot make {}", folders.data.display()))?;
    let note = Folders::note_for(target);
    let noted = serde_json::to_string(folders)?;
    if files::read(&note)?.as_ref() != Some(&noted) {
        files::replace(&note, noted)?;
    }
    copy_file(folders, &source, target)
}

fn copy_file(folders: &Folders, source: &Path, target: &Path) -> Result<bool> {
    let bytes = fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
    let permissions = fs::metadata(source)?.permissions();
    if fs::read(target).is_ok_and(|copy| copy == bytes) && fs::metadata(target)?.permissions() == permissions {
        return Ok(false);
    }
    step_aside(folders, target);
    files::write(target, &bytes, Some(permissions)).map(|()| true)
}

/// A copy's version, if it starts.
pub fn version(copy: &Path) -> Option<String> {
    let told = Command::new(copy).arg("--version").output().ok().filter(|output| output.status.success())?;
    // A shell runs an empty file as a script that does nothing.
    Some(String::from_utf8_lossy(&told.stdout).strip_prefix("slopdeck")?.trim().into())
}

/// A copy that does not start, if there is one.
pub fn broken(folders: &Folders) -> Option<PathBuf> {
    [path(folders), relay_path(folders)].into_iter().find(|copy| version(copy).is_none())
}

pub fn remove(folders: &Folders) -> Result<()> {
    let copies = [path(folders), relay_path(folders)];
    for copy in &copies {
        step_aside(folders, copy);
    }
    // No later install may come to delete a copy that still runs, so that is left to the system's own cleaning.
    for copy in fs::read_dir(retired(folders)).into_iter().flatten().flatten() {
        _ = fs::rename(copy.path(), env::temp_dir().join(format!("slopdeck-{}", copy.file_name().display())));
    }
    _ = fs::remove_dir(retired(folders));
    files::remove(&Folders::note_for(&path(folders)))?;
    copies.iter().try_for_each(|copy| files::remove(copy))
}

/// Where replaced copies wait until they have stopped running.
fn retired(folders: &Folders) -> PathBuf {
    folders.data.join("retired")
}

/// Windows can rename a running program, but not replace or remove it.
fn step_aside(folders: &Folders, copy: &Path) {
    if cfg!(windows) {
        let retired = retired(folders);
        _ = fs::create_dir_all(&retired);
        _ = fs::rename(copy, retired.join(slopdeck_client::random_id()));
        _ = fs::remove_dir_all(&retired);
    }
}
