//! Puts Claude Code's permission suggestions into words. One that cannot be described exactly is not offered.

use serde_json::value::RawValue;

use super::json::{self, Object};

const MOST: usize = 6;
const MOST_BYTES: usize = 1024;

const DESTINATIONS: [(&str, &str); 4] = [
    ("session", "for this session"),
    ("localSettings", "in this project, for you"),
    ("projectSettings", "in this project, for everyone"),
    ("userSettings", "in all your projects"),
];

/// Each suggestion in words, with the entry to hand back.
pub fn all(payload: &Object<'_>) -> Vec<(String, Box<RawValue>)> {
    let entries = payload.items("permission_suggestions").unwrap_or_default().into_iter();
    let small = entries.filter(|entry| entry.get().len() <= MOST_BYTES);
    small.filter_map(|entry| Some((describe(&Object::of(entry)?)?, entry.to_owned()))).take(MOST).collect()
}

fn describe(entry: &Object<'_>) -> Option<String> {
    let destination = entry.text("destination")?;
    let (_, scope) = DESTINATIONS.iter().find(|(name, _)| *name == destination)?;
    let list = |items: Option<Vec<String>>| items.filter(|items| !items.is_empty()).map(|items| items.join(", "));
    let change = match entry.text("type")?.as_str() {
        "addRules" if entry.text("behavior")? == "allow" => list(entry.objects("rules")?.iter().map(rule).collect())?,
        "addDirectories" => {
            format!("Access to {}", list(entry.items("directories")?.into_iter().map(json::text).collect())?)
        }
        "setMode" => format!("Mode {}", entry.text("mode")?),
        _ => return None,
    };
    Some(format!("{change} {scope}"))
}

/// A rule as settings.json spells it.
fn rule(rule: &Object<'_>) -> Option<String> {
    let tool = rule.text("toolName")?;
    Some(rule.text("ruleContent").map_or_else(|| format!("Every {tool} call"), |content| format!("{tool}({content})")))
}
