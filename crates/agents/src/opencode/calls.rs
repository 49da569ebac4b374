//! A call of one of OpenCode's tools, under the names of either version.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use slopdeck_core::{
    hook::news::{Ask, CallSummary, FileChange, FileEdit, Requested},
    wire::Field,
};

use crate::{
    adapter::{other_fields, plain_input},
    patch,
};

/// OpenCode's tools, with the name that Claude Code gives the same tool.
const NAMES: [(&str, &str); 16] = [
    ("bash", "Bash"),
    ("shell", "Bash"),
    ("edit", "Edit"),
    ("multiedit", "Edit"),
    ("patch", "Edit"),
    ("apply_patch", "Edit"),
    ("write", "Write"),
    ("read", "Read"),
    ("grep", "Grep"),
    ("glob", "Glob"),
    ("webfetch", "WebFetch"),
    ("websearch", "WebSearch"),
    ("task", "Agent"),
    ("subagent", "Agent"),
    ("skill", "Skill"),
    ("todowrite", "TodoWrite"),
];

/// A call, as the plugin saw it begin.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    pub id: String,
    pub tool: String,
    pub args: Value,
    /// The names of OpenCode's MCP servers.
    servers: Vec<String>,
}

impl Call {
    pub fn summary(&self) -> CallSummary {
        match (self.name().as_str(), self.text("command"), self.text("patchText"), self.path()) {
            ("Bash", Some(command), ..) => CallSummary::Run(command),
            ("Edit", _, Some(text), _) => CallSummary::Edit(patch::paths(&text)),
            ("Edit" | "Write", .., Some(path)) => CallSummary::Edit(vec![path]),
            _ => CallSummary::Use(self.tool.clone()),
        }
    }

    /// The call as the gate takes it, in a session whose project is `folder`. `None` if its shape is unknown.
    pub fn gated(&self, folder: &str) -> Option<Ask> {
        let name = self.name();
        let (requested, fields) = match name.as_str() {
            "Bash" => self.command(self.text("command")?),
            "Edit" | "Write" => self.change(folder)?,
            _ => (self.input(&self.args, folder), Vec::new()),
        };
        Some(Ask::gated(&name, requested, fields))
    }

    /// A question is put to a person anyway.
    pub fn is_question(&self) -> bool {
        self.tool == "question"
    }

    /// The tool's name in Claude Code. OpenCode joins an MCP tool's server and name with one `_`, which either may hold.
    pub fn name(&self) -> String {
        if let Some((_, name)) = NAMES.iter().find(|(own, _)| *own == self.tool) {
            return (*name).into();
        }
        let is_odd = |character: char| !character.is_ascii_alphanumeric() && character != '-';
        let split = |server: &String| {
            let server = server.replace(is_odd, "_");
            let tool = self.tool.strip_prefix(&server)?.strip_prefix('_')?;
            Some((server, tool))
        };
        let longest = self.servers.iter().filter_map(split).max_by_key(|(server, _)| server.len());
        longest.map_or_else(|| self.tool.clone(), |(server, tool)| format!("mcp__{server}__{tool}"))
    }

    /// A request to run `command`, with the call's other arguments.
    pub fn command(&self, command: String) -> (Requested, Vec<Field>) {
        let mut fields = other_fields(&self.args, &["command", "description", "workdir"]);
        fields.extend(self.text("workdir").map(|value| Field { name: "directory".into(), value }));
        let folder = Some(self.text("workdir").unwrap_or_default());
        (Requested::Command { command, description: self.text("description"), folder }, fields)
    }

    /// A request that shows `input` as it is.
    pub fn input(&self, input: &Value, folder: &str) -> Requested {
        match (self.name().as_str(), self.full_path(folder)) {
            ("Read" | "Grep", Some(path)) => {
                Requested::Input { input: input.to_string(), reads: Some(path), writes: Vec::new() }
            }
            _ if input.is_object() => plain_input(input),
            _ => plain_input(&Value::Object(serde_json::Map::new())),
        }
    }

    /// The change to files that the arguments spell out.
    pub fn change(&self, folder: &str) -> Option<(Requested, Vec<Field>)> {
        if let Some(text) = self.text("patchText") {
            return Some((patch::requested(&text, folder.as_ref(), &self.args), Vec::new()));
        }
        let path = self.full_path(folder)?;
        let marked = |sign: char, text: &str| -> String {
            text.lines().flat_map(|line| [sign.into(), line.to_owned(), "\n".into()]).collect()
        };
        let (edit, hunks) = match (self.text("content"), self.text("oldString"), self.text("newString")) {
            (Some(content), ..) if self.tool == "write" => (FileEdit::Write, marked('+', &content)),
            (_, Some(old), Some(new)) => (FileEdit::Update, marked('-', &old) + &marked('+', &new)),
            _ => {
                return Some((
                    Requested::Input { input: self.args.to_string(), reads: None, writes: vec![path] },
                    Vec::new(),
                ));
            }
        };
        let fields = other_fields(&self.args, &["path", "filePath", "content", "oldString", "newString"]);
        Some((Requested::Patch(vec![FileChange { path, edit, hunks }]), fields))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.args[name].as_str().map(Into::into)
    }

    fn path(&self) -> Option<String> {
        self.text("filePath").or_else(|| self.text("path"))
    }

    fn full_path(&self, folder: &str) -> Option<String> {
        Some(Path::new(folder).join(self.path()?).to_string_lossy().into_owned())
    }
}
