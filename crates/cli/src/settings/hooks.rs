//! Tells our hooks from others', and brings a settings file's hooks to what an install wants.

use anyhow::Result;
use serde_json::{Map, Value, json};
pub use slopdeck_client::hooks::{Entry, is_ours};
use slopdeck_client::{
    Folders, Workspace,
    hooks::{self, HOLD_SECONDS, Options, TIMED_HOLD_SECONDS},
};
use slopdeck_core::gate::{self, Need, Person};

use super::{Edit, Step};

/// The variable from which the Node slopdeck's hooks took their key.
pub const OLD_TOKEN: &str = "SLOPDECK_HOOK_TOKEN";
/// An http hook always blocks, so one that only tells gives up soon.
const TELL_SECONDS: u64 = 5;
/// Claude Code reports a broken pipe if its payload is left unread.
const DRAIN: &str = "cat >/dev/null 2>&1";

/// The relay's entries as http hooks, so that both modes hear and hold the same calls.
pub fn direct(workspace: &Workspace, options: &Options) -> Vec<Entry> {
    let mut entries = hooks::relay("", options);
    // An http hook blocks and uploads the whole payload. So none tells what only a station uses, or a read's result.
    entries.retain(|(event, _)| !matches!(*event, "PreToolUse" | "PreCompact" | "PostCompact" | "SubagentStart"));
    for (_, group) in entries.iter_mut().filter(|(event, _)| event.starts_with("PostToolUse")) {
        *group = json!({ "matcher": hooks::NOT_READS, "hooks": group["hooks"] });
    }
    for hook in each_hook(&mut entries) {
        let (route, timeout) = if holds(hook) { ("permission", TIMED_HOLD_SECONDS) } else { ("events", TELL_SECONDS) };
        *hook = json!({
            "type": "http",
            "url": format!("{}/api/{route}", workspace.gateway),
            "headers": { "Authorization": format!("Bearer {}", workspace.hook_key.reveal()), hooks::DIRECT_HEADER: "direct" },
            "timeout": timeout,
        });
    }
    entries
}

/// The entries as they are written, with `flags` for the relay.
///
/// Each becomes one shell command, which is silent where the program is missing and loses nothing in a client that
/// drops `args`. Windows has no shell that is sure to be there, so its entries keep their `args`.
pub fn guarded(entries: &[Entry], flags: &[&str]) -> Vec<Entry> {
    in_shell(entries, flags, |program, args| format!("[ -x {program} ] && exec {program} {args}; {DRAIN}; exit 0"))
}

/// The gate's entries as they are written.
///
/// The gate always prints a reply, so the shell command can tell that the program is missing, cannot start or has
/// crashed. It then asks in the gate's place, if one of the gate's records shows that this machine has a gate.
pub fn guarded_gate(entries: &[Entry], flags: &[&str], folders: &Folders) -> Vec<Entry> {
    let broken = Need::Broken("its program is missing or does not run".into());
    let ask = quote(&gate::rule(&broken, &Person::AtTerminal).json(None));
    let [first, second] = folders.gate_records().map(|record| quote(&record.to_string_lossy()));
    let has_gate = format!(r#"{{ [ -e {first} ] || [ -e {second} ]; }} && [ "${}" != {} ]"#, gate::VARIABLE, gate::OFF);
    in_shell(entries, flags, |program, args| {
        let run = format!("[ -x {program} ] && reply=$(exec {program} {args} 2>/dev/null) || reply=");
        let print = r#"printf '%s\n' "$reply""#;
        let stand_in = format!(r"{DRAIN}; {has_gate} && printf '%s\n' {ask}");
        format!("{run}; case $reply in '{{}}') ;; '{{'*'}}') {print};; *) {stand_in};; esac; exit 0")
    })
}

/// Turns each entry into the shell command that `command` makes of its quoted program and its arguments.
fn in_shell(entries: &[Entry], flags: &[&str], command: impl Fn(&str, &str) -> String) -> Vec<Entry> {
    let mut entries = entries.to_vec();
    for hook in each_hook(&mut entries).filter_map(Value::as_object_mut) {
        let Some(given) = hook.shift_remove("args") else { continue };
        let args: Vec<_> = members(&given).filter_map(Value::as_str).chain(flags.iter().copied()).collect();
        if cfg!(windows) {
            hook.insert("args".into(), args.into());
        } else if let Some(Value::String(program)) = hook.get_mut("command") {
            *program = command(&quote(program), &args.join(" "));
        }
    }
    entries
}

pub fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A settings file, or a plugin's `hooks.json`, that holds nothing but these entries.
pub fn document(entries: &[Entry]) -> Value {
    let mut events = Map::new();
    for (event, group) in entries {
        if let Value::Array(groups) = events.entry(*event).or_insert(json!([])) {
            groups.push(group.clone());
        }
    }
    json!({ "hooks": events })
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

fn holds(hook: &Value) -> bool {
    hook["timeout"] == HOLD_SECONDS
}

fn each_hook(entries: &mut [Entry]) -> impl Iterator<Item = &mut Value> {
    entries.iter_mut().filter_map(|(_, group)| group["hooks"].as_array_mut()).flatten()
}

fn groups(settings: &Value) -> impl Iterator<Item = (&str, usize, &Value)> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    events.flat_map(|(event, list)| members(list).enumerate().map(move |(index, group)| (event.as_str(), index, group)))
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
