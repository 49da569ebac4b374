//! Where the user's Claude Code keeps its settings, and which version it is.

pub mod managed;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// The version on which the hooks' behaviour was measured.
pub const TESTED: &str = "2.1.358";

/// Claude Code's config folder.
pub fn folder() -> Result<PathBuf> {
    slopdeck_client::claude_folder().context("cannot find your home folder: set HOME")
}

/// The settings file for every project.
pub fn user_settings() -> Result<PathBuf> {
    Ok(folder()?.join("settings.json"))
}

/// A project's personal settings file. Hooks name a path on this machine, so they are not for the shared one.
pub fn project_settings(project: &Path) -> PathBuf {
    project.join(".claude").join("settings.local.json")
}

/// How many sessions of a config folder are open. One that was killed counts until Claude Code tidies up.
pub fn open_sessions(folder: &Path) -> usize {
    let files = fs::read_dir(folder.join("sessions")).into_iter().flatten().flatten();
    files.filter(|file| file.path().extension().is_some_and(|ending| ending == "json")).count()
}

/// The version of the `claude` on the PATH, if it tells one soon.
pub fn version() -> Option<String> {
    crate::versions::on_path("claude").map(|version| version.to_string())
}

/// A project's folder, spelled the same however it was named.
pub fn project_folder(folder: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir());
    real.with_context(|| format!("there is no folder {}", folder.display()))
}
