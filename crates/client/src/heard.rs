//! The versions of each agent under which our hooks or our plugin have run, for `slopdeck status`.
//!
//! Each is an empty file, written once. Nothing says when or how often an agent is used.

use std::{fs, path::PathBuf};

use semver::Version;

use crate::{Folders, files};

/// Claude Code's word in flags and files.
pub const CLAUDE: &str = "claude";

/// Notes that an agent has run our code. `agent` is its word in flags and files.
pub fn note(folders: &Folders, agent: &str, version: &str) {
    let Ok(version) = version.parse::<Version>() else { return };
    let file = folder(folders).join(agent).join(version.to_string());
    // A hook that outlives an uninstall must not bring its folders back.
    if !file.exists() && folders.config_file().exists() {
        _ = files::write_private(&file, b"");
    }
}

/// Whether this version of an agent has run our code.
pub fn has(folders: &Folders, agent: &str, version: &Version) -> bool {
    folder(folders).join(agent).join(version.to_string()).exists()
}

/// Forgets what was heard from an agent, since our code in it has changed.
pub fn forget(folders: &Folders, agent: &str) {
    _ = fs::remove_dir_all(folder(folders).join(agent));
}

/// The folder that holds them.
pub fn folder(folders: &Folders) -> PathBuf {
    folders.data.join("heard")
}
