//! Reads the daemon's items and requests, and says what to answer them with.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use slopdeck_core::{
    hook::news::{Ask, CallSummary, FileChange, FileEdit, Requested},
    wire::{Answer, Field, Question, Terminal},
};

use crate::adapter::{failure, other_fields};

/// The members of a request that only say where and when it was made.
const PLACE: [&str; 6] = ["threadId", "turnId", "itemId", "approvalId", "startedAtMs", "reason"];
/// The members of a command's request that its card shows in another way, or that only offer a rule.
const COMMAND: [&str; 8] = [
    "kind",
    "command",
    "commandActions",
    "cwd",
    "environmentId",
    "availableDecisions",
    "proposedExecpolicyAmendment",
    "proposedNetworkPolicyAmendments",
];

/// What an answer to a request is made from.
#[derive(Debug, PartialEq)]
pub enum Replies {
    /// The decision for each of the card's grants.
    Decisions(Vec<Value>),
    /// The id of each question.
    Answers(Vec<String>),
}

impl Replies {
    /// The result for a person's answer.
    pub fn result(&self, answer: &Answer) -> Option<Value> {
        Some(match (self, answer) {
            (Self::Decisions(_), Answer::Allow) => json!({ "decision": "accept" }),
            (Self::Decisions(grants), Answer::Always { suggestion }) => json!({ "decision": grants.get(*suggestion)? }),
            // `cancel`, which the terminal offers, would also end the turn.
            (Self::Decisions(_), Answer::Deny { .. }) => json!({ "decision": "decline" }),
            (Self::Answers(ids), Answer::Choose { answers }) => {
                let each = ids.iter().zip(answers).map(|(id, picks)| (id.clone(), json!({ "answers": picks })));
                json!({ "answers": each.collect::<Map<_, _>>() })
            }
            (Self::Answers(_), Answer::Deny { .. }) => json!({ "answers": {} }),
            _ => return None,
        })
    }
}

fn ask(tool: &str, requested: Requested, fields: Vec<Field>, grants: Vec<(String, Value)>) -> (Ask, Replies) {
    let (grants, decisions) = grants.into_iter().unzip();
    let ask = Ask { tool: tool.into(), requested, fields, grants, terminal: Terminal::Mirrors, can_stop: true };
    (ask, Replies::Decisions(decisions))
}

/// Reads `item/commandExecution/requestApproval`, in a session whose project is `folder`.
pub fn command(request: &Value, folder: &str) -> Option<(Ask, Replies)> {
    let offered = request["availableDecisions"].as_array().filter(|offered| offered.contains(&json!("accept")))?;
    let is_local = request["environmentId"].as_str().is_none_or(|environment| environment == "local");
    let requested = Requested::Command {
        command: script(request["command"].as_str()?),
        description: request["reason"].as_str().map(Into::into),
        folder: if is_local { request["cwd"].as_str().map(Into::into) } else { None },
    };
    let mut fields = other_fields(request, &[&PLACE[..], &COMMAND].concat());
    for (member, name, usual) in [("cwd", "directory", folder), ("environmentId", "environment", "local")] {
        let unusual = request[member].as_str().filter(|value| *value != usual);
        fields.extend(unusual.map(|value| Field { name: name.into(), value: value.into() }));
    }
    let grant = |decision: &Value| {
        let words =
            Vec::<String>::deserialize(&decision["acceptWithExecpolicyAmendment"]["execpolicy_amendment"]).ok()?;
        let start = shlex::try_join(words.iter().map(String::as_str)).ok()?;
        Some((
            format!("Commands that start with {start} run unasked and outside the sandbox, in all your projects"),
            decision.clone(),
        ))
    };
    Some(ask("Bash", requested, fields, offered.iter().filter_map(grant).collect()))
}

/// Codex wraps a command, as in `/bin/bash -lc 'ls'`. The model can name the shell, so only the system's are left out.
fn script(command: &str) -> String {
    let is_shell = |path: &Path| {
        ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"]
            .iter()
            .any(|folder| path.parent() == Some(folder.as_ref()))
            && ["bash", "zsh", "sh"].iter().any(|name| path.ends_with(name))
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if is_shell(shell.as_ref()) && matches!(&**flag, "-lc" | "-c") => script.clone(),
        _ => command.into(),
    }
}

/// Reads `item/fileChange/requestApproval`, which leaves the `changes` to its item.
pub fn patch(request: &Value, changes: &Value) -> Option<(Ask, Replies)> {
    let file = |change: &Value| {
        let diff = change["diff"].as_str()?;
        let whole = |sign| diff.split_inclusive('\n').flat_map(|line| [sign, line]).collect();
        let (edit, hunks) = match (change["kind"]["type"].as_str()?, change["kind"]["move_path"].as_str()) {
            ("add", _) => (FileEdit::Write, whole("+")),
            ("delete", _) => (FileEdit::Delete, whole("-")),
            ("update", None) => (FileEdit::Update, diff.into()),
            ("update", Some(target)) => {
                let hunks = diff.strip_suffix(&format!("\n\nMoved to: {target}")).unwrap_or(diff);
                (FileEdit::Move(target.into()), hunks.into())
            }
            _ => return None,
        };
        Some(FileChange { path: change["path"].as_str()?.into(), edit, hunks })
    };
    let files = changes.as_array()?.iter().map(file).collect::<Option<_>>()?;
    let grant = ("Every change to these files for this session".into(), json!("acceptForSession"));
    let grants = if request["grantRoot"].is_null() { vec![grant] } else { Vec::new() };
    Some(ask("Edit", Requested::Patch(files), other_fields(request, &PLACE), grants))
}

/// Reads `item/tool/requestUserInput`.
pub fn questions(request: &Value) -> Option<(Ask, Replies)> {
    let read = |asked: &Value| {
        let mut asked = asked.as_object()?.clone();
        asked.retain(|_, value| !value.is_null());
        let id = asked.get("id")?.as_str()?.to_owned();
        Some((id, Question::deserialize(Value::from(asked)).ok()?))
    };
    let (ids, questions) = request["questions"].as_array()?.iter().map(read).collect::<Option<(Vec<_>, Vec<_>)>>()?;
    Some((ask("Question", Requested::Questions(questions, true), Vec::new(), Vec::new()).0, Replies::Answers(ids)))
}

/// What an item does, if it is a call.
pub fn summary(item: &Value) -> Option<CallSummary> {
    let path = |change: &Value| change["path"].as_str().map(Into::into);
    Some(match item["type"].as_str()? {
        "commandExecution" => CallSummary::Run(script(item["command"].as_str()?)),
        "fileChange" => CallSummary::Edit(item["changes"].as_array()?.iter().filter_map(path).collect()),
        "mcpToolCall" | "dynamicToolCall" => CallSummary::Use(item["tool"].as_str()?.into()),
        "webSearch" => CallSummary::Use("WebSearch".into()),
        _ => return None,
    })
}

/// The word that decks know for an error. The transcript spells its names in snake case, and the daemon in camel case.
pub fn cause(info: &Value) -> String {
    let details = info.as_object().into_iter().flatten().filter_map(|(_, details)| details.as_object());
    let status = details.flat_map(Map::values).find_map(Value::as_u64);
    failure(match info.as_str().unwrap_or_default().replace('_', "").to_lowercase().as_str() {
        "usagelimitexceeded" | "ratelimitexceeded" => Some(429),
        "unauthorized" => Some(401),
        "serveroverloaded" | "internalservererror" => Some(500),
        _ => status,
    })
}
