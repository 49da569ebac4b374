//! Reads OpenCode's requests for permission and its questions.

use serde::Deserialize;
use serde_json::{Map, Value};
use slopdeck_core::{
    hook::news::{Ask, FileChange, FileEdit, Requested},
    wire::{Choice, Field, Question, Terminal},
};

use super::{calls::Call, orders::Api};
use crate::adapter::other_fields;

/// The properties of `permission.asked`, with version 1's names as aliases.
#[derive(Deserialize)]
pub struct Permission {
    #[serde(alias = "permission")]
    action: String,
    #[serde(alias = "patterns")]
    resources: Vec<String>,
    /// What "always" grants.
    #[serde(alias = "always", default)]
    save: Vec<String>,
    #[serde(default)]
    metadata: Value,
    #[serde(default)]
    pub call: Call,
}

impl Permission {
    /// Whether it asks for the call itself, and not for something more, such as to leave the project.
    pub fn is_for_call(&self) -> bool {
        self.action == self.call.tool || (self.action == "edit" && matches!(&*self.call.name(), "Edit" | "Write"))
    }

    /// In a session whose project is `folder`.
    pub fn ask(&self, api: Api, folder: &str) -> Option<Ask> {
        let Self { action, resources, metadata, call, .. } = self;
        // Version 2's `resources` are only pieces of the command.
        let of_call = if call.name() == "Bash" { call.text("command") } else { None };
        let command = metadata["command"].as_str().map(Into::into).or(of_call);
        let (requested, fields) = match (action.as_str(), command) {
            ("bash" | "shell", None) => return None,
            // If commands need no permission, this is the only request that a command outside the project makes.
            ("bash" | "shell" | "external_directory", Some(command)) => {
                let (requested, mut fields) = call.command(command);
                fields.extend(other_fields(metadata, &["command", "description", "patterns"]));
                if action == "external_directory" && api == Api::Two {
                    fields.push(Field { name: "outside the project".into(), value: resources.join("\n") });
                }
                (requested, fields)
            }
            ("edit", _) if api == Api::One => (Requested::Patch(listed_files(metadata, call)?), Vec::new()),
            ("edit", _) if self.is_for_call() => self.change(folder)?,
            _ => (call.input(&self.input().into(), folder), Vec::new()),
        };
        let is_mcp = self.is_for_call() && call.name().starts_with("mcp__");
        Some(mirrored(if is_mcp { call.name() } else { action.clone() }, requested, fields, self.grant(api)))
    }

    /// In version 2 only the call says what becomes of each file, and the request has the diffs with their line numbers.
    fn change(&self, folder: &str) -> Option<(Requested, Vec<Field>)> {
        let (mut requested, fields) = self.call.change(folder)?;
        let diffs = self.metadata["files"].as_array()?;
        if let Requested::Patch(files) = &mut requested
            && files.len() == diffs.len()
        {
            for (file, diff) in files.iter_mut().zip(diffs) {
                file.hunks = hunks(&diff["patch"])?;
            }
        }
        Some((requested, fields))
    }

    fn input(&self) -> Map<String, Value> {
        let mut input = self.call.args.as_object().cloned().unwrap_or_default();
        input.extend(self.metadata.as_object().cloned().unwrap_or_default());
        if self.resources != ["*"] {
            input.insert("patterns".into(), self.resources.clone().into());
        }
        input
    }

    /// What "always" allows, in words.
    fn grant(&self, api: Api) -> Option<String> {
        let Self { action, save, .. } = self;
        if save.is_empty() {
            return None;
        }
        let rules = if save.iter().any(|pattern| pattern == "*") {
            format!("Every {action} request")
        } else {
            save.iter().map(|pattern| format!("{action}({pattern})")).collect::<Vec<_>>().join(", ")
        };
        Some(match api {
            Api::One => format!("{rules} until OpenCode restarts"),
            Api::Two => format!("{rules} in this project from now on, even after OpenCode restarts"),
        })
    }
}

fn mirrored(tool: String, requested: Requested, fields: Vec<Field>, grant: Option<String>) -> Ask {
    Ask { tool, requested, fields, grants: grant.into_iter().collect(), terminal: Terminal::Mirrors, can_stop: true }
}

/// What comes before a diff's first hunk only names the file again.
fn hunks(diff: &Value) -> Option<String> {
    Some(diff.as_str()?.split_once("\n@@").map(|(_, hunks)| format!("@@{hunks}")).unwrap_or_default())
}

/// In version 1, a patch lists its files. An edit or a write has only the one.
fn listed_files(metadata: &Value, call: &Call) -> Option<Vec<FileChange>> {
    let change =
        |path: &Value, edit, diff: &Value| Some(FileChange { path: path.as_str()?.into(), edit, hunks: hunks(diff)? });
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

/// Reads the properties of version 1's `question.asked`.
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
    Some(mirrored("question".into(), requested, Vec::new(), None))
}

/// One question of version 2's form.
#[derive(Deserialize)]
pub struct FormField {
    key: String,
    #[serde(default)]
    title: String,
    description: String,
    #[serde(rename = "type")]
    kind: FieldKind,
    options: Vec<FormOption>,
    #[serde(default)]
    custom: bool,
}

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum FieldKind {
    String,
    Multiselect,
}

#[derive(Deserialize)]
struct FormOption {
    value: String,
    #[serde(flatten)]
    choice: Choice,
}

pub fn form(fields: &[FormField]) -> Ask {
    let question = |field: &FormField| Question {
        question: field.description.clone(),
        header: field.title.clone(),
        options: field.options.iter().map(|option| option.choice.clone()).collect(),
        multi_select: field.kind == FieldKind::Multiselect,
    };
    let requested =
        Requested::Questions(fields.iter().map(question).collect(), fields.iter().all(|field| field.custom));
    mirrored("question".into(), requested, Vec::new(), None)
}

/// A form's answer, from the labels or the free text that a person has picked for each question.
pub fn filled(fields: &[FormField], answers: &[Vec<String>]) -> Map<String, Value> {
    let fill = |(field, picks): (&FormField, &Vec<String>)| {
        let value = |pick: &String| {
            let option = field.options.iter().find(|option| option.choice.label == *pick);
            Value::from(option.map_or(pick, |option| &option.value).as_str())
        };
        let answer = match field.kind {
            FieldKind::Multiselect => picks.iter().map(value).collect(),
            FieldKind::String => picks.first().map(value).unwrap_or_default(),
        };
        (field.key.clone(), answer)
    };
    fields.iter().zip(answers).map(fill).collect()
}
