//! What the app calls its controls: built-in data that a user's file overrides.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::failure::Failure;

const BUILT_IN: &str = include_str!("names.json");
const VERSION: u32 = 1;

/// Something that is found by name.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Name {
    App,
    Composer,
    Model,
    Effort,
    Modes,
    Bypass,
    Usage,
    Context,
    Plan,
    Actions,
    Fork,
    Archive,
    Record,
    Recording,
    Stop,
    Sessions,
    Terminals,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a name in quotes, or a list of them")]
enum Patterns {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Overrides {
    version: Option<u32>,
    #[serde(default)]
    names: BTreeMap<Name, Patterns>,
}

/// The patterns for every [`Name`].
pub struct Names(BTreeMap<Name, Vec<String>>);

impl Names {
    /// The built-in names, with those of `file` laid over them if it exists.
    pub fn load(file: &Path) -> Result<Self, Failure> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            Failure::failed("BAD FILE", format!("Cannot read {}: {cause}. Correct it or delete it.", file.display()))
        };
        let text = match std::fs::read_to_string(file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| unreadable(&error))?,
        };
        Self::parse(&text).map_err(|cause| unreadable(&cause))
    }

    fn parse(text: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut names = Self(serde_json::from_str(BUILT_IN)?);
        let options = jsonc_parser::ParseOptions::default();
        let user: Option<Overrides> =
            jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &options)?;
        let Some(user) = user else { return Ok(names) };
        if let Some(version) = user.version.filter(|version| *version != VERSION) {
            return Err(format!("it is version {version}, and this slopdeck reads version {VERSION}").into());
        }
        for (name, patterns) in user.names {
            let known = names.0.entry(name).or_default();
            // A user can only add to what counts as Bypass permissions.
            if name != Name::Bypass {
                known.clear();
            }
            match patterns {
                Patterns::One(pattern) => known.push(pattern),
                Patterns::Many(patterns) => known.extend(patterns),
            }
        }
        Ok(names)
    }

    pub fn patterns(&self, name: Name) -> &[String] {
        self.0.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn matches(&self, name: Name, label: &str) -> bool {
        self.patterns(name).iter().any(|pattern| fits(pattern, label))
    }

    /// Whether a key or knob may pick this permission mode. Only listed modes are, so a renamed Bypass is not.
    pub fn is_safe_mode(&self, label: &str) -> bool {
        self.matches(Name::Modes, label) && !self.matches(Name::Bypass, label)
    }

    /// The percentage that follows one of `name`'s words, as in `context 42%`.
    pub fn percent(&self, name: Name, label: &str) -> Option<u8> {
        let label = label.to_lowercase();
        self.patterns(name).iter().find_map(|word| {
            let (_, rest) = label.split_once(&word.to_lowercase())?;
            let (number, _) = rest.split_once('%')?;
            let whole = number.trim_matches([' ', '\u{a0}', ':', '：']).split(['.', ',']).next()?;
            whole.parse::<u32>().ok().and_then(|percent| u8::try_from(percent.min(100)).ok())
        })
    }

    /// For a message: `composer ["Prompt"]`.
    pub fn describe(&self, name: Name) -> String {
        format!("{} {:?}", format!("{name:?}").to_lowercase(), self.patterns(name))
    }
}

/// Compares without regard to case; a `*` at either end stands for any text.
pub fn fits(pattern: &str, label: &str) -> bool {
    let pattern = pattern.trim().to_lowercase();
    let label = label.trim().to_lowercase();
    let core = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => label.contains(core),
        (true, false) => label.ends_with(core),
        (false, true) => label.starts_with(core),
        (false, false) => !label.is_empty() && label == core,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stop_is_not_the_microphone_under_its_other_name() {
        let names = Names::parse("").unwrap();
        assert!(names.matches(Name::Stop, "stop"));
        assert!(!names.matches(Name::Stop, "Stop dictation"));
    }

    #[test]
    fn a_file_as_notepad_saves_it_overrides_only_what_it_names() {
        let names = Names::parse("\u{feff}{\r\n// Chinese\r\n\"names\": {\"fork\": \"分叉*\",},}").unwrap();
        assert!(names.matches(Name::Fork, "分叉会话"));
        assert!(!names.matches(Name::Fork, "Fork"));
        assert!(names.matches(Name::Archive, "Archive"));
    }

    #[test]
    fn a_misspelt_control_or_a_later_version_is_named() {
        let cause = |text| Names::parse(text).err().unwrap().to_string();
        assert!(cause(r#"{"names": {"frok": ["Fork"]}}"#).contains("frok"));
        assert!(cause(r#"{"version": 2}"#).contains("version 2"));
    }

    #[test]
    fn no_override_makes_bypass_a_safe_mode() {
        let names = Names::parse(r#"{"names": {"modes": "*", "bypass": []}}"#).unwrap();
        assert!(names.is_safe_mode("Plan"));
        assert!(!names.is_safe_mode("Bypass permissions"));
    }

    #[test]
    fn a_missing_percentage_is_not_taken_from_its_neighbour() {
        let names = Names::parse("").unwrap();
        assert_eq!(names.percent(Name::Context, "Usage: context 42.5%, plan 7%"), Some(42));
        assert_eq!(names.percent(Name::Plan, "Usage: context 42%, plan: 107 %"), Some(100));
        assert_eq!(names.percent(Name::Context, "Usage: context unknown, plan 7%"), None);
    }
}
