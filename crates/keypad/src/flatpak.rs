//! OpenDeck as a Flatpak, whose sandbox hides slopdeck's folders from the plugin until the user lets it in.

use std::{env, fs, path::Path};

use slopdeck_client::Folders;

/// Flatpak's name for OpenDeck.
pub const APP: &str = "me.amankhanna.opendeck";

/// Whether this program runs inside the sandbox.
pub fn is_inside() -> bool {
    env::var_os("FLATPAK_ID").is_some_and(|id| id == APP)
}

/// Whether the user's overrides for OpenDeck already name both folders.
pub fn is_let_in(folders: &Folders) -> bool {
    let overrides = dirs::data_dir().and_then(|data| fs::read_to_string(data.join("flatpak/overrides").join(APP)).ok());
    let listed = overrides.iter().flat_map(|text| text.lines()).filter_map(|line| line.strip_prefix("filesystems="));
    let listed: Vec<_> = listed.flat_map(|list| list.split(';')).map(Path::new).collect();
    [&folders.config, &folders.data].iter().all(|folder| listed.contains(&folder.as_path()))
}

/// Says what is wrong, with the command that mends it.
pub fn advice(folders: &Folders) -> String {
    let flag = |folder: &Path| format!("--filesystem='{}'", folder.to_string_lossy().replace('\'', r"'\''"));
    format!(
        "This OpenDeck is a Flatpak, which cannot read slopdeck's pairing. Run this, then restart OpenDeck: \
         flatpak override --user {} {} {APP}",
        flag(&folders.config),
        flag(&folders.data)
    )
}
