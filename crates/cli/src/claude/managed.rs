//! The settings with which an organisation can keep Claude Code from running our hooks.
//!
//! Only the files are read. Policy that comes from a server, a device profile or the registry is not seen.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::settings;

/// A setting's name, and whether a value of it is in our way.
type Rule = (&'static str, fn(&Value) -> bool);

/// The built-in plugin that decides which mods load.
const GUARD: &str = "cc-plugin-sec-default@builtin";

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

/// The setting, and its file, that refuses every mod which is not the organisation's own.
pub fn against_mod() -> Option<String> {
    const NAME: &str = "allowManagedModsOnly";
    let option = |path: &Path| settings::read(path)["pluginConfigs"][GUARD]["options"][NAME].as_bool();
    let (path, is_on) = files().into_iter().rev().find_map(|path| Some((path.clone(), option(&path)?)))?;
    if is_on { Some(format!("\"{NAME}\" in {}", path.display())) } else { None }
}

/// The setting, and its file, that keeps Claude Code from sending an http hook to `url`. The lists of the managed files and
/// of the user's `own` are merged.
pub fn against_url(url: &str, own: &[PathBuf]) -> Option<String> {
    const NAME: &str = "allowedHttpHookUrls";
    let mut limiting = None;
    for path in files().iter().chain(own) {
        let Value::Array(patterns) = &settings::read(path)[NAME] else { continue };
        if patterns.iter().filter_map(Value::as_str).any(|pattern| fits(pattern, url)) {
            return None;
        }
        limiting.get_or_insert_with(|| format!("\"{NAME}\" in {}", path.display()));
    }
    limiting
}

/// Whether a pattern, in which `*` stands for any text, matches the whole of `text`.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).filter_map(|at| text.get(at..)).any(|end| fits(rest, end))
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
