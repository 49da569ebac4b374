//! The settings with which an organisation can keep Claude Code from running our hooks.
//!
//! Only the files are read. Policy that comes from a server, a device profile or the registry is not seen.

use std::{fs, path::PathBuf};

use serde_json::Value;

use crate::settings;

/// A setting's name, and whether a value of it is in our way.
type Rule = (&'static str, fn(&Value) -> bool);

const AGAINST_HOOKS: [Rule; 3] = [
    ("disableAllHooks", |value| value == true),
    ("allowManagedHooksOnly", |value| value == true),
    ("strictPluginOnlyCustomization", |value| value == true || lists(value, |part| part == "hooks")),
];
const AGAINST_PLUGIN: [Rule; 3] = [
    ("strictKnownMarketplaces", |value| value.is_array() && !lists(value, is_skills_folder)),
    ("blockedMarketplaces", |value| lists(value, is_skills_folder)),
    ("strictPluginOnlyCustomization", |value| lists(value, |part| part == "skills")),
];

/// The setting, and its file, that turns off all of a user's hooks.
pub fn against_hooks() -> Option<String> {
    first_broken(&AGAINST_HOOKS)
}

/// The setting, and its file, that keeps a plugin in the `skills` folder from loading.
pub fn against_plugin() -> Option<String> {
    first_broken(&AGAINST_PLUGIN)
}

fn first_broken(rules: &[Rule]) -> Option<String> {
    let files: Vec<_> = files().into_iter().map(|path| (settings::read(&path), path)).collect();
    rules.iter().find_map(|(name, is_in_the_way)| {
        let (content, path) = files.iter().rfind(|(content, _)| content.get(name).is_some())?;
        is_in_the_way(&content[name]).then(|| format!("\"{name}\" in {}", path.display()))
    })
}

/// A later file overrides an earlier one.
fn files() -> Vec<PathBuf> {
    let folder = slopdeck_client::claude_managed_folder();
    let parts = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten().map(|part| part.path());
    let mut files: Vec<_> = parts.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}

fn lists(value: &Value, test: fn(&Value) -> bool) -> bool {
    value.as_array().is_some_and(|list| list.iter().any(test))
}

fn is_skills_folder(source: &Value) -> bool {
    source["source"] == "skills-dir"
}
