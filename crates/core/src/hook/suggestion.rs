//! Puts Claude Code's permission suggestions into words. One that cannot be described exactly is not offered.

use serde_json::value::RawValue;

use super::json::{self, Object};
use crate::wire::Mode;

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

/// Whether Claude Code will ignore a hook's allow, as it does for an MCP tool marked `requiresUserInteraction`. The
/// payload does not carry that mark, but only such a tool comes with an empty list of suggestions. Any other MCP tool
/// has a rule to suggest, or has no list at all because a rule or a hook said to ask.
pub fn needs_the_terminal(tool: &str, payload: &Object<'_>) -> bool {
    tool.starts_with("mcp__") && payload.items("permission_suggestions").is_some_and(|entries| entries.is_empty())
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
        // A mode that is not a `Mode`, such as bypass, is not offered.
        "setMode" => serde_json::from_value::<Mode>(entry.text("mode")?.into()).ok()?.name().into(),
        _ => return None,
    };
    Some(format!("{change} {scope}"))
}

/// A rule as settings.json spells it.
fn rule(rule: &Object<'_>) -> Option<String> {
    let tool = rule.text("toolName")?;
    Some(rule.text("ruleContent").map_or_else(|| format!("Every {tool} call"), |content| format!("{tool}({content})")))
}
