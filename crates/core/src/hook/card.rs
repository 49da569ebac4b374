//! Builds a card's content and its offer from a call.

use serde_json::value::RawValue;

use super::{
    arguments,
    call::Call,
    change, cut,
    json::{self, Object},
    machine::{self, Machine},
    place::Place,
    suggestion,
};
use crate::{
    decision::{Asked, Offer, Subject},
    limits::CARD_BYTES,
    markdown,
    policy::Bar,
    tracker::{Kind, Report},
    wire::{Body, CardContent, Change, Choice, Field, Mode, Question, Terminal},
};

/// Past these, a list is not for a phone. They also keep a card's frame, without its texts, within the limit.
pub const MOST_FIELDS: usize = 32;
pub const MOST_QUESTIONS: usize = 16;
pub const MOST_CHOICES: usize = 32;

/// Who asks, and how.
pub struct Asker<'a> {
    pub payload: &'a Object<'a>,
    pub place: &'a Place,
    pub report: &'a Report,
    pub gated: bool,
    pub terminal: Terminal,
    pub machine: &'a dyn Machine,
}

/// `None` if the call cannot be put to a deck.
pub fn make(call: &Call<'_>, asker: &Asker<'_>) -> Option<(Kind, CardContent, Offer)> {
    let mut suggestions = Vec::new();
    let mut fields = Vec::new();
    let mut modes = Vec::new();
    let mut change = None;
    let judged = call.judge(asker.machine, asker.place);
    let (risk, lessons) = judged.map_or((None, Vec::new()), |judged| (Some(judged.risk), judged.lessons));
    let scopes = lessons.iter().map(|lesson| lesson.scope).collect();
    let (kind, body, subject) = match call.tool.as_str() {
        // Their PermissionRequest follows anyway, so gating would show them twice.
        "AskUserQuestion" | "ExitPlanMode" if asker.gated => return None,
        "AskUserQuestion" => {
            let (questions, expected) = questions(&call.input)?;
            let raw = call.input.raw("questions")?.to_owned();
            (Kind::Question, Body::Questions { questions }, Subject::Questions { raw, asked: expected })
        }
        "ExitPlanMode" => {
            let no_auto = machine::disables_auto_mode(asker.machine, asker.payload, &asker.place.root);
            modes.extend(Mode::ALL.into_iter().filter(|mode| !(no_auto && *mode == Mode::Auto)));
            (Kind::Plan, Body::Plan { plan: call.input.text("plan")? }, Subject::Plan { modes: modes.clone() })
        }
        _ => {
            let body = if let Some(known) = known_body(call, asker.machine) {
                fields = other_fields(&call.input, known.keys);
                change = known.change;
                known.body
            } else {
                whole_input(call, asker.payload)
            };
            if let (Body::Command { .. }, Some(directory)) = (&body, &asker.place.elsewhere) {
                fields.push(Field { name: "directory".into(), value: directory.clone() });
            }
            if asker.gated {
                (Kind::Gate, body, Subject::Call { suggestions: Vec::new(), lessons: scopes })
            } else {
                let entries;
                (suggestions, entries) = suggestion::all(asker.payload).into_iter().unzip();
                (Kind::Permission, body, Subject::Call { suggestions: entries, lessons: scopes })
            }
        }
    };
    let subagent = || asker.payload.name("agent_type").map_or_else(|| "subagent".into(), |kind| cut::line(&kind, 64));
    let mut card = CardContent {
        project: asker.place.project.clone(),
        session: asker.report.session.to_string(),
        subagent: if asker.report.subagent.is_some() { Some(subagent()) } else { None },
        tool: call.tool.clone(),
        cut: fields.len() > MOST_FIELDS,
        body,
        fields,
        risk,
        suggestions,
        terminal: asker.terminal,
        challenge: None,
        task: machine::subagent_task(asker.machine, asker.payload),
        change,
        arguments: None,
        document: None,
        modes,
        lessons,
        terminal_only: suggestion::needs_the_terminal(&call.tool, asker.payload),
        agent: None,
    };
    // A tree and named fields repeat the body's text, so a longer body leaves no room for them.
    match &card.body {
        Body::Plan { plan } if plan.len() < CARD_BYTES / 2 => card.document = markdown::parse(plan),
        Body::Mcp { arguments: json, .. } | Body::Input { input: json } if json.len() < CARD_BYTES / 2 => {
            card.arguments = arguments::fields(&call.input);
        }
        _ => {}
    }
    cut::fit(&mut card);
    let offer = Offer::new(subject, Bar::of(&card));
    Some((kind, card, offer))
}

/// The body for a tool that we know.
struct Known {
    body: Body,
    change: Option<Change>,
    /// The keys of the input that these two show.
    keys: &'static [&'static str],
}

fn known_body(call: &Call<'_>, machine: &dyn Machine) -> Option<Known> {
    let input = &call.input;
    let path = || input.text(call.file()?.0);
    let plain = |body, keys| Known { body, change: None, keys };
    let changing = |(body, change), keys| Known { body, change: Some(change), keys };
    Some(match call.tool.as_str() {
        "Bash" | "PowerShell" => {
            let description = input.text("description");
            let keys: &[_] = if description.is_some() { &["command", "description"] } else { &["command"] };
            plain(Body::Command { command: call.command()?, description }, keys)
        }
        // `replace_all` stays among the fields, because a deck need not draw the change's heading.
        "Edit" => changing(
            change::edit(path()?, std::slice::from_ref(input), machine)?,
            &["file_path", "old_string", "new_string"],
        ),
        "MultiEdit" => changing(change::edit(path()?, &input.objects("edits")?, machine)?, &["file_path", "edits"]),
        "Write" => {
            let (body, change) = change::write(path()?, input.raw("content")?, machine)?;
            Known { body, change, keys: &["file_path", "content"] }
        }
        "NotebookEdit" => changing(change::cell(path()?, input, machine)?, &["notebook_path", "new_source"]),
        "WebFetch" => plain(Body::Fetch { url: input.text("url")? }, &["url"]),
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
            let description = choice.text("description").unwrap_or_default();
            Some(Choice { label: choice.name("label")?, description, preview: choice.name("preview") })
        };
        let options = object.objects("options").unwrap_or_default();
        let question = Question {
            question: object.text("question")?,
            header: object.text("header").unwrap_or_default(),
            options: if options.len() <= MOST_CHOICES {
                options.iter().map(choice).collect::<Option<_>>()?
            } else {
                return None;
            },
            multi_select: object.flag("multiSelect"),
        };
        let labels = question.options.iter().map(|choice| choice.label.clone()).collect();
        let asked = Asked { key: object.raw("question")?.to_owned(), labels, several: question.multi_select };
        Some((question, asked))
    };
    questions.iter().map(read).collect()
}
