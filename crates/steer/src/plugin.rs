//! Installs and removes the mod, and says why Claude Code would not load it.
//!
//! Claude Code loads any plugin that it finds in its `skills` folder, so no setting is edited.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use slopdeck_client::{Folders, files::write_private};

/// The first Claude Code that loads mods.
const FIRST_VERSION: [u32; 3] = [2, 1, 287];
/// Claude Code's name for the plugin.
const ID: &str = "slopdeck@skills-dir";
const BRIDGE: &str = "hooks/bridge.ts";
/// The manifest is last, so that a session never finds half a mod.
const FILES: [(&str, &str); 3] = [
    ("hooks/register.ts", include_str!("../mod/hooks/register.ts")),
    ("hooks/hooks.json", include_str!("../mod/hooks/hooks.json")),
    (".claude-plugin/plugin.json", include_str!("../mod/.claude-plugin/plugin.json")),
];

/// Which of Claude Code's config folders have the mod. A keypad does not see the user's `CLAUDE_CONFIG_DIR`.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    version: u32,
    folders: Vec<PathBuf>,
}

fn record_path(data: &Path) -> PathBuf {
    folder(data).join("installed.json")
}

fn folder(data: &Path) -> PathBuf {
    data.join("steer")
}

/// The config folders of Claude Code that the mod was installed in, given slopdeck's data folder.
pub fn installed(data: &Path) -> Vec<PathBuf> {
    let record = fs::read(record_path(data)).ok().and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
    record.unwrap_or_default().folders
}

/// Where the mod goes, given Claude Code's config folder.
pub fn path(claude: &Path) -> PathBuf {
    claude.join("skills").join("slopdeck-steering")
}

/// Whether the mod is in place, given slopdeck's data folder.
pub fn is_installed(data: &Path) -> bool {
    installed(data).iter().any(|claude| path(claude).join(BRIDGE).is_file())
}

/// Writes or updates the mod in Claude Code's config folder, and returns where. `program` is a lasting `slopdeck`.
///
/// # Errors
/// If a file cannot be written. The error names it.
pub fn install(folders: &Folders, claude: &Path, program: &Path) -> io::Result<PathBuf> {
    let claude = std::path::absolute(claude)?;
    let mut record = Record { version: 1, folders: installed(&folders.data) };
    if !record.folders.contains(&claude) {
        record.folders.push(claude.clone());
    }
    write(&record_path(&folders.data), &serde_json::to_string(&record)?)?;
    // The folders are spelt out because an app that hosts Claude Code may not have the shell's XDG variables.
    let argv = serde_json::to_string(&(program, "mod", "bridge", &folders.config, &folders.data))?;
    let bridge = format!("// Written by slopdeck.\nexport const BRIDGE: string[] = {argv};\n");
    let root = path(&claude);
    for (name, text) in [(BRIDGE, bridge.as_str())].into_iter().chain(FILES) {
        write(&root.join(name), text)?;
    }
    Ok(root)
}

/// Leaves a file that is already right alone, since a change makes running sessions reload the mod.
fn write(path: &Path, text: &str) -> io::Result<()> {
    if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return Ok(());
    }
    write_private(path, text.as_bytes()).map_err(|error| named("write", path, &error))
}

fn named(verb: &str, path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot {verb} {}: {error}", path.display()))
}

/// Removes the mod wherever it was installed, and the record of that. Returns whether there was a mod.
///
/// # Errors
/// If a file cannot be removed. The error names it.
pub fn remove(data: &Path) -> io::Result<bool> {
    let was_installed = is_installed(data);
    for claude in installed(data) {
        remove_copy(&claude)?;
    }
    remove_folder(&folder(data))?;
    Ok(was_installed)
}

/// Removes the mod from one of Claude Code's config folders, and the record if no other has it. Returns whether
/// there was a mod.
///
/// # Errors
/// If a file cannot be removed. The error names it.
pub fn remove_from(data: &Path, claude: &Path) -> io::Result<bool> {
    let was_installed = path(claude).exists();
    if was_installed {
        remove_copy(claude)?;
    }
    if !is_installed(data) {
        remove_folder(&folder(data))?;
    }
    Ok(was_installed)
}

fn remove_copy(claude: &Path) -> io::Result<()> {
    remove_folder(&path(claude))?;
    // These go only if they are empty.
    for made in ["skills", "plugins/data/slopdeck-skills-dir"] {
        let _ = fs::remove_dir(claude.join(made));
    }
    Ok(())
}

fn remove_folder(path: &Path) -> io::Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(named("remove", path, &error)),
        _ => Ok(()),
    }
}

/// Why Claude Code would not load the mod, given its version (as `claude --version` prints it) and its settings.
pub fn obstacle(version: Option<&str>, settings: &Value) -> Option<String> {
    let number = version.and_then(|version| version.split([' ', '-']).next());
    let parts = number.and_then(|number| number.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().ok());
    if let Some((number, _)) = number.zip(parts).filter(|(_, parts)| parts.as_slice() < FIRST_VERSION.as_slice()) {
        Some(format!("Claude Code {number} is too old to load mods: run `claude update`"))
    } else if settings["disableAllHooks"] == true {
        Some("Claude Code loads no mods while its settings have disableAllHooks: remove that".into())
    } else if settings["enabledPlugins"][ID] == false {
        Some(format!("the mod is switched off in Claude Code: run `claude plugin enable {ID}`"))
    } else {
        None
    }
}
