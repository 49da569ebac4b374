//! Tells our hooks from others', and brings a settings file's hooks to what an install wants.

use anyhow::Result;
use serde_json::{Value, json};
use slopdeck_client::{
    Config,
    hooks::{self, HOLD, HOLD_SECONDS, Options},
};

use super::{Edit, Step};

/// A group of hooks, and the event that runs it.
pub type Entry = (&'static str, Value);

/// The variable from which the Node slopdeck's hooks took their key.
pub const OLD_TOKEN: &str = "SLOPDECK_HOOK_TOKEN";
/// The header that marks a direct hook as ours.
const MARK: &str = "slopdeck-hook";
/// An http hook always blocks, so one that only tells gives up soon.
const TELL_SECONDS: u64 = 5;

/// The relay's entries as http hooks, so that both modes hear and hold the same calls.
pub fn direct(config: &Config, options: &Options) -> Vec<Entry> {
    let mut entries = hooks::relay("", options);
    // An http hook blocks and uploads the call's whole result, which is too much to pay for each read.
    for (_, group) in entries.iter_mut().filter(|(event, _)| event.starts_with("PostToolUse")) {
        *group = json!({ "matcher": hooks::NOT_READS, "hooks": group["hooks"] });
    }
    // With no station to watch the session, this is the only sign that the terminal has answered a read or said No.
    entries.push(("PostToolBatch", json!({ "hooks": [{}] })));
    for hook in entries.iter_mut().filter_map(|(_, group)| group["hooks"].as_array_mut()).flatten() {
        let holds = hook["args"].as_array().is_some_and(|args| args.contains(&HOLD.into()));
        let (route, timeout) = if holds { ("permission", HOLD_SECONDS) } else { ("events", TELL_SECONDS) };
        *hook = json!({
            "type": "http",
            "url": format!("{}/api/{route}", config.gateway),
            "headers": { "Authorization": format!("Bearer {}", config.hook_key.reveal()), MARK: "direct" },
            "timeout": timeout,
        });
    }
    entries
}

/// Whether `slopdeck install` wrote this hook.
pub fn is_ours(hook: &Value) -> bool {
    let program = hook["command"].as_str().and_then(|path| path.rsplit(['/', '\\']).next());
    let is_relay = matches!(program, Some("slopdeck" | "slopdeck.exe")) && hook["args"][0] == hooks::COMMAND;
    is_relay || hook["headers"][MARK].is_string()
}

/// Whether this is one of the Node slopdeck's hooks.
pub fn is_old(hook: &Value) -> bool {
    let url = hook["url"].as_str().unwrap_or_default().trim_end_matches('/');
    let has_token = |header: &Value| {
        header.as_str().is_some_and(|text| text.replace(['{', '}'], "").ends_with(&format!("${OLD_TOKEN}")))
    };
    hook["type"] == "http"
        && ["/api/events", "/api/permission", "/api/question"].iter().any(|route| url.ends_with(route))
        && hook["headers"].as_object().is_some_and(|headers| headers.values().any(has_token))
}

/// How many of the file's hooks pass `test`.
pub fn count(settings: &Value, test: fn(&Value) -> bool) -> usize {
    groups(settings).flat_map(|(_, _, group)| members(&group["hooks"])).filter(|hook| test(hook)).count()
}

/// Whether a file has the hooks of an earlier release: none that is not `wanted`, and all that cards and turns need.
/// They may be for other tools, and later releases add events that only tell more.
pub fn are_earlier(present: &Value, wanted: &Value) -> bool {
    const NEEDED: [&str; 3] = ["UserPromptSubmit", "PostToolUse", "Stop"];
    let ours = |settings| {
        let hooks =
            groups(settings).flat_map(|(event, _, group)| members(&group["hooks"]).map(move |hook| (event, hook)));
        hooks.filter(|(_, hook)| is_ours(hook)).collect::<Vec<_>>()
    };
    let (present, wanted) = (ours(present), ours(wanted));
    let holds = |hook: &Value| members(&hook["args"]).any(|argument| argument == HOLD);
    let mut needed =
        wanted.iter().filter(|(event, hook)| NEEDED.contains(event) || holds(hook) || hook["type"] == "http");
    present.iter().all(|hook| wanted.contains(hook)) && needed.all(|hook| present.contains(hook))
}

/// Leaves exactly `wanted` of the hooks that pass `test`. One that is already there keeps its place.
pub fn replace(edit: &mut Edit, test: fn(&Value) -> bool, wanted: &[Entry]) -> Result<()> {
    // Adding comes first, so that a list that is only changing never empties and moves.
    for (event, group) in wanted {
        if !members(&edit.value()["hooks"][event]).any(|present| present == group) {
            edit.push(&["hooks", event], group)?;
        }
    }
    let before = edit.value().clone();
    let mut unseen = wanted.to_vec();
    let mut unwanted = Vec::new();
    for (event, index, group) in groups(&before) {
        if let Some(seen) = unseen.iter().position(|entry| entry.0 == event && entry.1 == *group) {
            unseen.remove(seen);
            continue;
        }
        let path = [Step::Key("hooks"), Step::Key(event), Step::Index(index)];
        let hooks: Vec<_> = members(&group["hooks"]).enumerate().filter(|(_, hook)| test(hook)).collect();
        if !hooks.is_empty() && hooks.len() == members(&group["hooks"]).count() {
            unwanted.push(path.to_vec());
        } else {
            unwanted.extend(hooks.iter().map(|(at, _)| [&path[..], &[Step::Key("hooks"), Step::Index(*at)]].concat()));
        }
    }
    unwanted.iter().rev().try_for_each(|path| edit.take(path))
}

fn groups(settings: &Value) -> impl Iterator<Item = (&str, usize, &Value)> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    events.flat_map(|(event, list)| members(list).enumerate().map(move |(index, group)| (event.as_str(), index, group)))
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
