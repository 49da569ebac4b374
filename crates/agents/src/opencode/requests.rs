//! Reads OpenCode's calls, requests for permission and questions.

use serde::Deserialize;
use serde_json::{Map, Value};
use slopdeck_core::{
    hook::news::{Ask, CallSummary, FileChange, FileEdit, Requested},
    wire::{Choice, Field, Question, Terminal},
};

use crate::adapter::other_fields;

/// A call, as the plugin saw it begin.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    pub id: String,
    tool: String,
    args: Map<String, Value>,
}

impl Call {
    pub fn summary(&self) -> CallSummary {
        match (self.tool.as_str(), self.text("command"), self.text("filePath"), self.text("patchText")) {
            ("bash", Some(command), ..) => CallSummary::Run(command),
            ("edit" | "multiedit" | "write", _, Some(path), _) => CallSummary::Edit(vec![path]),
            ("apply_patch", .., Some(patch)) => CallSummary::of_patch(&patch),
            _ => CallSummary::Use(self.tool.clone()),
        }
    }

    fn text(&self, name: &str) -> Option<String> {
        self.args.get(name)?.as_str().map(Into::into)
    }
}

/// Reads the properties of `permission.asked`.
pub fn permission(properties: &Value) -> Option<Ask> {
    #[derive(Deserialize)]
    struct Asked {
        permission: String,
        patterns: Vec<String>,
        always: Vec<String>,
        metadata: Value,
        #[serde(default)]
        call: Call,
    }

    let Asked { permission, patterns, always, metadata, call } = Asked::deserialize(properties).ok()?;
    let (requested, fields) = match (permission.as_str(), metadata["command"].as_str()) {
        ("bash", None) => return None,
        // If commands need no permission, this is the only request that a command outside the project makes.
        ("bash" | "external_directory", Some(command)) => {
            let mut fields = other_fields(&metadata, &["command", "description", "patterns"]);
            fields.extend(call.text("workdir").map(|value| Field { name: "directory".into(), value }));
            let folder = Some(call.text("workdir").unwrap_or_default());
            (Requested::Command { command: command.into(), description: call.text("description"), folder }, fields)
        }
        ("edit", _) => (Requested::Patch(files(&metadata, &call)?), Vec::new()),
        _ => {
            let read = if call.tool == "read" { call.text("filePath") } else { None };
            let mut input = call.args;
            input.extend(metadata.as_object()?.clone());
            if patterns != ["*"] {
                input.insert("patterns".into(), patterns.into());
            }
            (Requested::Input(Value::from(input).to_string(), read), Vec::new())
        }
    };
    let grants = grant(&permission, &always).into_iter().collect();
    Some(Ask { tool: permission, requested, fields, grants, terminal: Terminal::Mirrors, can_stop: true })
}

/// What "always" allows, in words.
fn grant(permission: &str, patterns: &[String]) -> Option<String> {
    let rules = if patterns.iter().any(|pattern| pattern == "*") {
        format!("Every {permission} request")
    } else {
        patterns.iter().map(|pattern| format!("{permission}({pattern})")).collect::<Vec<_>>().join(", ")
    };
    if patterns.is_empty() { None } else { Some(format!("{rules} until OpenCode restarts")) }
}

/// A patch lists its files. An edit or a write has only the one.
fn files(metadata: &Value, call: &Call) -> Option<Vec<FileChange>> {
    let change = |path: &Value, edit, diff: &Value| {
        // What comes before the first hunk only names the file again.
        let hunks = diff.as_str()?.split_once("\n@@").map(|(_, hunks)| format!("@@{hunks}")).unwrap_or_default();
        Some(FileChange { path: path.as_str()?.into(), edit, hunks })
    };
    let Some(files) = metadata.get("files") else {
        let edit = if call.tool == "write" { FileEdit::Write } else { FileEdit::Update };
        return Some(vec![change(&metadata["filepath"], edit, &metadata["diff"])?]);
    };
    let listed = |file: &Value| {
        let edit = match file["type"].as_str()? {
            "add" => FileEdit::Write,
            "update" => FileEdit::Update,
            "delete" => FileEdit::Delete,
            "move" => FileEdit::Move(file["movePath"].as_str()?.into()),
            _ => return None,
        };
        change(&file["filePath"], edit, &file["patch"])
    };
    files.as_array()?.iter().map(listed).collect()
}

/// Reads the properties of `question.asked`.
pub fn questions(properties: &Value) -> Option<Ask> {
    #[derive(Deserialize)]
    struct Asked {
        question: String,
        #[serde(default)]
        header: String,
        options: Vec<Choice>,
        #[serde(default)]
        multiple: bool,
        custom: Option<bool>,
    }

    let asked = Vec::<Asked>::deserialize(&properties["questions"]).ok()?;
    let takes_free_text = asked.iter().any(|asked| asked.custom != Some(false));
    let question = |Asked { question, header, options, multiple, .. }| Question {
        question,
        header,
        options,
        multi_select: multiple,
    };
    let requested = Requested::Questions(asked.into_iter().map(question).collect(), takes_free_text);
    let fields = Vec::new();
    let grants = Vec::new();
    Some(Ask { tool: "question".into(), requested, fields, grants, terminal: Terminal::Mirrors, can_stop: true })
}
