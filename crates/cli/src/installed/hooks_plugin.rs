//! The Claude Code plugin that carries the hooks of an install for every project.
//!
//! Claude Code loads it from its `skills` folder, so a tool that rewrites settings.json cannot take the hooks away.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::json;
use slopdeck_client::Folders;

use crate::{
    claude::{self, managed},
    files,
    settings::hooks::{self, Entry},
    versions,
};

/// Claude Code's name for the plugin.
pub const ID: &str = "slopdeck-hooks@skills-dir";
/// The oldest Claude Code that is known to load a plugin from its `skills` folder.
const FIRST_VERSION: &str = "2.1.287";
const HOOKS: &str = "hooks/hooks.json";
/// How the plugin's entries name its own [`relay`].
pub const OWN_RELAY: &str = "${CLAUDE_PLUGIN_ROOT}/hooks/slopdeck-relay.exe";
const MANIFEST: &str = ".claude-plugin/plugin.json";

/// Where the plugin goes, given Claude Code's config folder.
pub fn path(claude: &Path) -> PathBuf {
    claude.join("skills").join("slopdeck-hooks")
}

/// The plugin's own copy of the relay, which it has on Windows. There no shell is sure to be at hand that could keep quiet
/// about a missing program, so the program goes wherever its entries go.
pub fn relay(claude: &Path) -> Option<PathBuf> {
    if cfg!(windows) { Some(path(claude).join("hooks").join("slopdeck-relay.exe")) } else { None }
}

/// Why Claude Code, of this version if that is known, would not load the plugin.
pub fn obstacle(version: Option<&str>) -> Option<String> {
    let too_old = version.filter(|version| versions::is_before(version, FIRST_VERSION));
    let too_old = too_old.map(|version| format!("Claude Code {version} may be too old to load our plugin"));
    too_old.or_else(|| managed::against_plugin().map(|setting| format!("{setting} forbids our plugin")))
}

/// The plugin's files, given its entries. The manifest is last, so that a session never finds half a plugin.
fn contents(claude: &Path, entries: &[Entry]) -> [(PathBuf, String); 2] {
    let manifest = json!({
        "name": "slopdeck-hooks",
        "description": "Shows this session on your deck. `slopdeck install` writes it, and `slopdeck uninstall` removes it.",
    });
    [(HOOKS, hooks::document(entries)), (MANIFEST, manifest)]
        .map(|(name, json)| (path(claude).join(name), format!("{json:#}\n")))
}

/// Whether the plugin is there as [`write`] would leave it.
pub fn is_current(claude: &Path, entries: &[Entry]) -> bool {
    contents(claude, entries).iter().all(|(file, text)| fs::read(file).is_ok_and(|bytes| bytes == text.as_bytes()))
}

/// Writes the plugin, and tells whether that changed it.
pub fn write(claude: &Path, entries: &[Entry]) -> Result<bool> {
    if is_current(claude, entries) {
        return Ok(false);
    }
    contents(claude, entries).iter().try_for_each(|(file, text)| files::replace(file, text))?;
    Ok(true)
}

/// Removes the plugin, and tells whether there was one.
pub fn remove(claude: &Path) -> Result<bool> {
    let root = path(claude);
    let was_there = root.join(HOOKS).exists();
    for name in [MANIFEST, HOOKS] {
        files::remove(&root.join(name))?;
    }
    let is_in_use = claude::open_sessions(claude) > 0;
    if let Some(relay) = relay(claude)
        && !is_in_use
    {
        _ = fs::remove_file(Folders::note_for(&relay));
        _ = fs::remove_file(relay);
    }
    // These go only if they are empty.
    for folder in [".claude-plugin", "hooks"] {
        _ = fs::remove_dir(root.join(folder));
    }
    // An open session keeps the hooks that it has loaded, and prints an error for each if their folder is gone.
    if !is_in_use {
        for folder in [root, claude.join("skills"), claude.join("plugins/data/slopdeck-hooks-skills-dir")] {
            _ = fs::remove_dir(folder);
        }
    }
    Ok(was_there)
}
