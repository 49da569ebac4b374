//! The user's `voice.json`.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use slopdeck_client::Folders;

use crate::failure::Failure;
use crate::language::Language;
use crate::model::Model;

const VERSION: u32 = 1;

/// What the Voice key does.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Local,
    Gui,
    Cli,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    version: u32,
    /// The other modes send audio to Anthropic, so only the user chooses them.
    #[serde(deserialize_with = "mode_or_local")]
    pub mode: Mode,
    pub model: String,
    pub language: String,
    pub auto_submit: bool,
    /// Claude Code's push-to-talk key, for `cli` mode.
    pub key: String,
}

/// A file may have `null` for a mode that was never chosen.
fn mode_or_local<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Mode, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(Mode::Local))
}

impl Default for Settings {
    fn default() -> Self {
        let [model, language, key] = ["small", "auto", "space"].map(str::to_owned);
        Self { version: VERSION, mode: Mode::Local, model, language, auto_submit: false, key }
    }
}

pub fn file(folders: &Folders) -> PathBuf {
    folders.config.join("voice.json")
}

impl Settings {
    pub fn load(folders: &Folders) -> Result<Self, Failure> {
        let file = file(folders);
        Self::parse(&read(&file)?).map_err(|cause| unreadable(&file, &cause))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let parsed = jsonc_parser::parse_to_serde_value::<Option<Self>>(text, &ParseOptions::default());
        match parsed.map_err(|error| error.to_string())?.unwrap_or_default() {
            settings if settings.version == VERSION => Ok(settings),
            Self { version, .. } => Err(format!("it is version {version}, and this slopdeck reads version {VERSION}")),
        }
    }
}

/// Changes one setting, and leaves the rest of the file as the user wrote it.
pub fn set(folders: &Folders, name: &str, value: &str) -> Result<(), Failure> {
    let file = file(folders);
    let root =
        CstRootNode::parse(&read(&file)?, &ParseOptions::default()).map_err(|error| unreadable(&file, &error))?;
    let object = root.object_value_or_set();
    if object.get("version").is_none() {
        object.append("version", CstInputValue::Number(VERSION.to_string()));
    }
    let typed = match (name, value) {
        ("autoSubmit", "true" | "on") => true.into(),
        ("autoSubmit", "false" | "off") => false.into(),
        ("model", _) => Model::named(value, folders)?.setting().into(),
        _ => value.into(),
    };
    match object.get(name) {
        Some(property) => property.set_value(typed),
        None => drop(object.append(name, typed)),
    }
    let text = root.to_string();
    Settings::parse(&text).map_err(|cause| {
        Failure::new("SETTINGS", format!("Cannot set {name} to {value:?} in {}: {cause}", file.display()))
    })?;
    slopdeck_client::files::write_private(&file, text.as_bytes()).map_err(Failure::on_file("write", &file))
}

/// Claude Code's user settings. They are only hints here, so a file that cannot be read is an empty one.
fn of_claude() -> Value {
    let folder = slopdeck_client::claude_folder();
    let text = folder.and_then(|folder| read(&folder.join("settings.json")).ok()).unwrap_or_default();
    jsonc_parser::parse_to_serde_value(&text, &ParseOptions::default()).unwrap_or_default()
}

/// The user's languages, the most telling first: our setting, Claude Code's, then the system's.
pub fn languages(setting: &str) -> Vec<Language> {
    let claude = of_claude();
    let named = [setting, claude["language"].as_str().unwrap_or_default()].map(str::to_owned);
    named.into_iter().chain(sys_locale::get_locales()).filter_map(|text| Language::parse(&text)).collect()
}

fn read(file: &Path) -> Result<String, Failure> {
    match std::fs::read_to_string(file) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(unreadable(file, &error)),
    }
}

fn unreadable(file: &Path, cause: &dyn Display) -> Failure {
    Failure::new("SETTINGS", format!("Cannot read {}: {cause}. Correct it or delete it.", file.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mode_that_was_never_chosen_is_local() {
        for text in ["", r#"{"version": 1, "mode": null}"#] {
            assert_eq!(Settings::parse(text).unwrap().mode, Mode::Local);
        }
    }

    #[test]
    fn nothing_is_submitted_unless_the_user_asks() {
        assert!(!Settings::parse("").unwrap().auto_submit);
        assert!(Settings::parse("{ autoSubmit: true, } // yes").unwrap().auto_submit);
        assert!(Settings::parse(r#"{"autosubmit": true}"#).unwrap_err().contains("autosubmit"));
    }
}
