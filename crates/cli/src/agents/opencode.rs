//! Our plugin in OpenCode's config folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use slopdeck_client::{Folders, agents::AgentInstall};

use super::Job;
use crate::files;

/// The member of the record that lists the folders which we made for the plugin.
const MADE: &str = "madeFolders";

pub fn file(folder: &Path) -> PathBuf {
    folder.join("plugins").join("slopdeck.js")
}

pub fn carry_out(job: Job, program: &str, folders: &Folders, install: &mut AgentInstall) -> Result<bool> {
    let path = file(&install.folder);
    let wanted = slopdeck_agents::opencode_plugin(program, &path, folders);
    let present = files::read(&path)?;
    let is_ours = present.as_ref().is_some_and(|text| text.contains("`slopdeck install` writes this file"));
    if job == Job::Disconnect {
        if is_ours {
            files::remove(&path)?;
        }
        // These go only if they are empty.
        for folder in install.other.get(MADE).and_then(|made| made.as_array()).into_iter().flatten() {
            _ = folder.as_str().map(fs::remove_dir);
        }
        return Ok(is_ours);
    }
    ensure!(is_ours || present.is_none(), "{} is not slopdeck's plugin: give it another name", path.display());
    let differs = present.as_ref() != Some(&wanted);
    match job {
        Job::Rehearse if differs => files::check_writable(&path)?,
        Job::Connect if differs => {
            let missing = path.ancestors().skip(1).take(2).filter(|folder| !folder.exists());
            let missing: Vec<_> = missing.map(Path::to_string_lossy).collect();
            install.other.entry(MADE).or_insert(missing.into());
            files::replace(&path, wanted)?;
        }
        _ => {}
    }
    Ok(differs)
}
