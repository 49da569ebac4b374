//! Builds a card's content and its offer from a call.

use serde_json::value::RawValue;

use super::{
    call::Call,
    cut, diff,
    json::{self, Object},
    place::Place,
    suggestion,
};
use crate::{
    decision::{Asked, Offer, Subject},
    limits::CARD_BYTES,
    wire::{Body, CardContent, Choice, Envelope, Field, Kind, Question, Terminal},
};

/// Past these, a list is not for a phone. They also keep a card's frame, without its texts, within the limit.
const MOST_FIELDS: usize = 32;
const MOST_QUESTIONS: usize = 16;
const MOST_CHOICES: usize = 32;

/// Who asks, and how.
pub struct Asker<'a> {
    pub payload: &'a Object<'a>,
    pub place: &'a Place,
    pub envelope: &'a Envelope,
    pub gated: bool,
    pub terminal: Terminal,
}

/// `None` if the call cannot be put to a deck.
pub fn make(call: &Call<'_>, asker: &Asker<'_>) -> Option<(Kind, CardContent, Offer)> {
    let (mut suggestions, mut fields) = (Vec::new(), Vec::new());
    let (kind, body, subject) = match call.tool.as_str() {
        // Their PermissionRequest follows anyway, so gating would show them twice.
        "AskUserQuestion" | "ExitPlanMode" if asker.gated => return None,
        "AskUserQuestion" => {
            let (questions, expected) = questions(&call.input)?;
            let raw = call.input.raw("questions")?.to_owned();
            (Kind::Question, Body::Questions { questions }, Subject::Questions { raw, asked: expected })
        }
        "ExitPlanMode" => (Kind::Plan, Body::Plan { plan: call.input.text("plan")? }, Subject::Plan),
        _ => {
            let body = if let Some((body, shown)) = known_body(call) {
                fields = other_fields(&call.input, &shown);
                body
            } else {
                whole_input(call, asker.payload)
            };
            if let (Body::Command { .. }, Some(directory)) = (&body, &asker.place.elsewhere) {
                fields.push(Field { name: "directory".into(), value: directory.clone() });
            }
            if asker.gated {
                (Kind::Gate, body, Subject::Gate)
            } else {
                let entries;
                (suggestions, entries) = suggestion::all(asker.payload).into_iter().unzip();
                (Kind::Permission, body, Subject::Call { suggestions: entries })
            }
        }
    };
    let subagent = || asker.payload.name("agent_type").map_or_else(|| "subagent".into(), |kind| cut::line(&kind, 64));
    let mut card = CardContent {
        project: asker.place.project.clone(),
        session: asker.envelope.session.to_string(),
        subagent: asker.envelope.agent.is_some().then(subagent),
        tool: call.tool.clone(),
        cut: fields.len() > MOST_FIELDS,
        body,
        fields,
        risk: call.risk(),
        suggestions,
        terminal: asker.terminal,
        challenge: None,
    };
    cut::fit(&mut card);
    let offer = Offer::new(subject, card.cut);
    Some((kind, card, offer))
}

/// The body for a tool that we know, and the keys of the input that it shows.
fn known_body(call: &Call<'_>) -> Option<(Body, Vec<&'static str>)> {
    let input = &call.input;
    let path = || input.text(call.file()?.0);
    Some(match call.tool.as_str() {
        "Bash" | "PowerShell" => {
            let description = input.text("description");
            let shown = if description.is_some() { vec!["command", "description"] } else { vec!["command"] };
            (Body::Command { command: call.command()?, description }, shown)
        }
        "Edit" => {
            let diff = diff::lines(&input.text("old_string")?, &input.text("new_string")?);
            (Body::Diff { path: path()?, diff }, vec!["file_path", "old_string", "new_string"])
        }
        "MultiEdit" => {
            (Body::Diff { path: path()?, diff: diff::edits(&input.objects("edits")?)? }, vec!["file_path", "edits"])
        }
        "Write" => (Body::Write { path: path()?, content: input.text("content")? }, vec!["file_path", "content"]),
        "NotebookEdit" => {
            (Body::Write { path: path()?, content: input.text("new_source")? }, vec!["notebook_path", "new_source"])
        }
        "WebFetch" => (Body::Fetch { url: input.text("url")? }, vec!["url"]),
        _ => return None,
    })
}

fn whole_input(call: &Call<'_>, payload: &Object<'_>) -> Body {
    let input = json::indent(&call.input.written(), CARD_BYTES);
    match call.tool.strip_prefix("mcp__").and_then(|name| name.split_once("__")) {
        Some((server, tool)) => {
            let named = payload.raw("mcp_server").and_then(Object::of).and_then(|server| server.name("name"));
            Body::Mcp { server: named.unwrap_or_else(|| server.into()), tool: tool.into(), arguments: input }
        }
        None => Body::Input { input },
    }
}

/// A switch that is off changes nothing, so it is left out.
fn other_fields(input: &Object<'_>, shown: &[&str]) -> Vec<Field> {
    let value = |raw: &RawValue| json::text(raw).unwrap_or_else(|| json::indent(raw.get(), CARD_BYTES));
    input
        .entries()
        .filter(|(key, raw)| !shown.contains(key) && !matches!(raw.get(), "false" | "null"))
        .take(MOST_FIELDS + 1)
        .map(|(key, raw)| Field { name: key.into(), value: value(raw) })
        .collect()
}

fn questions(input: &Object<'_>) -> Option<(Vec<Question>, Vec<Asked>)> {
    let questions = input.objects("questions").filter(|all| (1..=MOST_QUESTIONS).contains(&all.len()))?;
    let read = |object: &Object<'_>| {
        let choice = |choice: &Object<'_>| {
            Some(Choice { label: choice.name("label")?, description: choice.text("description").unwrap_or_default() })
        };
        let options = object.objects("options").unwrap_or_default();
        let question = Question {
            question: object.text("question")?,
            header: object.text("header").unwrap_or_default(),
            options: options.iter().map(choice).collect::<Option<_>>().filter(|_| options.len() <= MOST_CHOICES)?,
            multi_select: object.flag("multiSelect"),
        };
        let labels = question.options.iter().map(|choice| choice.label.clone()).collect();
        let asked = Asked { key: object.raw("question")?.to_owned(), labels, several: question.multi_select };
        Some((question, asked))
    };
    questions.iter().map(read).collect()
}
