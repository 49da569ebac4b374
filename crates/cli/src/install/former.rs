//! Keeps the keys of the workspaces that this machine used before. They may be the only copy, and an install that goes
//! back to such a workspace then finds its phones still paired.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use slopdeck_client::{Config, Folders, files::write_private};
use slopdeck_core::keys::Key;

fn folder(folders: &Folders) -> PathBuf {
    folders.config.join("former")
}

pub fn keep(folders: &Folders, workspace: &Config) -> Result<()> {
    let name = Key::new(workspace.deck_key.reveal()).hash();
    let path = folder(folders).join(format!("{}.json", &name.as_str()[..12]));
    write_private(&path, &serde_json::to_vec_pretty(workspace)?)
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn all(folders: &Folders) -> Vec<Config> {
    let files = fs::read_dir(folder(folders)).into_iter().flatten().flatten();
    files.filter_map(|file| serde_json::from_slice(&fs::read(file.path()).ok()?).ok()).collect()
}

pub fn forget(folders: &Folders) {
    _ = fs::remove_dir_all(folder(folders));
}
