//! A card's payload, laid out to suit its kind.

use ratatui::{style::Style, text::Line};
use slopdeck_client::{marked_line, visible_line};
use slopdeck_core::{
    markdown,
    policy::{self, Bar, marking::Marking},
    wire::{Answer, Body, CardContent, Change, Field, Question},
};

use crate::{
    app::{Reading, questions},
    lines::{Lines, QUOTED, Run},
    plan,
    theme::{self, ATTENTION, DANGER, DONE, QUIET},
};

pub fn payload(content: &CardContent, reading: &Reading, width: u16) -> Vec<Line<'static>> {
    let mut out = Lines::new(width);
    if let Some(risk) = &content.risk {
        let (name, colour) = theme::tier(risk.tier);
        out.add(&format!("{name}: {}", risk.reason), colour);
        for effect in &risk.effects {
            out.add_under(["  ", "  "], &[Run::strict(&visible_line(effect), Style::new().fg(colour).bold())]);
        }
        out.gap();
    }
    body(&mut out, content, reading);
    fields(&mut out, &content.fields);
    if let Some(bar) = Bar::of(content) {
        out.gap();
        out.add(&format!("{}.", bar.sentence()), DANGER);
    }
    for (index, grant) in policy::grants(content).iter().enumerate().take(9) {
        if index == 0 {
            out.gap();
        }
        let words = match grant.answer {
            Answer::Approve { .. } => format!("Approve into {}", grant.words),
            Answer::Learn { scope } => format!("{}: {}", scope.name(), grant.words),
            _ => format!("Always allow: {}", visible_line(&grant.words)),
        };
        let line = format!("{}  {words}", index + 1);
        out.add_under(["", "  "], &[Run::strict(&line, QUIET)]);
    }
    out.lines
}

fn body(out: &mut Lines, content: &CardContent, reading: &Reading) {
    let bold = Style::new().bold();
    let input = |out: &mut Lines, json: &str| match &content.arguments {
        Some(arguments) if !arguments.is_empty() => fields(out, arguments),
        _ => out.quote(json, Style::new()),
    };
    match &content.body {
        Body::Command { command, description } => {
            out.quote(command, bold);
            if let Some(description) = description {
                out.gap();
                let claim = marked_line(description, Marking::Prose);
                let speaker = content.agent.as_deref().unwrap_or("Claude");
                out.add_under(["", "  "], &[Run::prose(&format!("{speaker} says: {claim}"), QUIET)]);
            }
        }
        Body::Diff { path, diff: text } => {
            file_heading(out, path, content.change.as_ref());
            diff(out, text, content.change.as_ref().unwrap_or(&Change::default()));
        }
        Body::Write { path, content: text } => {
            file_heading(out, path, content.change.as_ref());
            out.quote(text, Style::new());
        }
        Body::Fetch { url } => out.quote(url, bold),
        Body::Mcp { server, tool, arguments } => {
            out.add(&visible_line(&format!("{server}: {tool}")), bold);
            input(out, arguments);
        }
        Body::Input { input: json } => input(out, json),
        // The console has the parser itself, so it does not need the card's tree, which a very long plan lacks.
        Body::Plan { plan: source } => match markdown::parse(source) {
            Some(document) => plan::draw(out, &document),
            None => out.add_under(QUOTED, &[Run::prose(source, Style::new())]),
        },
        Body::Questions { .. } => {
            let all = questions(content);
            if let Some(current) = all.get(reading.answers.len()) {
                question(out, current, reading, all.len());
            }
        }
    }
}

/// A value of several lines is set off by a margin, so that none of its lines can pass for another field.
fn fields(out: &mut Lines, fields: &[Field]) {
    for Field { name, value } in fields {
        let name = Run::strict(&format!("{}: ", visible_line(name)), QUIET);
        if value.contains('\n') {
            out.add_under(["", "  "], &[name]);
            out.quote(value, Style::new());
        } else {
            out.add_under(["", "  "], &[name, Run::strict(value, Style::new())]);
        }
    }
}

fn file_heading(out: &mut Lines, path: &str, change: Option<&Change>) {
    out.add(&visible_line(path), Style::new().bold());
    let Some(Change { added, removed, scope, caveat, .. }) = change else { return };
    let scope = Run::strict(&visible_line(scope.as_deref().unwrap_or_default()), QUIET);
    out.add_under(
        ["", ""],
        &[Run::strict(&format!("+{added} "), DONE), Run::strict(&format!("−{removed} "), DANGER), scope],
    );
    if let Some(caveat) = caveat {
        out.add(&visible_line(caveat), QUIET);
    }
}

fn diff(out: &mut Lines, text: &str, change: &Change) {
    let digits = change.numbers.iter().max().map_or(0, |last| last.to_string().len() + 1);
    for (index, line) in text.split_terminator('\n').enumerate() {
        let style = match line.chars().next() {
            Some('+') => DONE.into(),
            Some('-') => DANGER.into(),
            Some('@') => QUIET.into(),
            _ => Style::new(),
        };
        let number = change.numbers.get(index).filter(|number| **number > 0).map(|number| format!("{number} "));
        let margins = [(number.unwrap_or_default(), QUOTED[0]), (String::new(), QUOTED[1])]
            .map(|(number, mark)| format!("{number:>digits$}{mark}"));
        let mut characters = line.chars();
        let mut runs = Vec::new();
        // The words' places do not count the sign.
        let mut taken = 0;
        for &(_, start, end) in change.words.iter().filter(|(line, ..)| *line == index) {
            for (edge, style) in [(start, style), (end, style.reversed())] {
                let count = edge.saturating_add(1).saturating_sub(taken);
                runs.push(Run::strict(&characters.by_ref().take(count).collect::<String>(), style));
                taken += count;
            }
        }
        runs.push(Run::strict(characters.as_str(), style));
        out.add_under([&margins[0], &margins[1]], &runs);
    }
}

fn question(out: &mut Lines, question: &Question, reading: &Reading, of: usize) {
    let place = format!("{} of {of}  {}", reading.answers.len() + 1, question.header);
    out.add_under(["", ""], &[Run::prose(place.trim_end(), QUIET)]);
    out.add_under(["", ""], &[Run::prose(&question.question, Style::new().bold())]);
    for (index, choice) in question.options.iter().enumerate() {
        let tick = match (question.multi_select, reading.ticked.contains(&choice.label)) {
            (false, _) => "",
            (true, false) => "[ ] ",
            (true, true) => "[x] ",
        };
        out.gap();
        let label = format!("{}  {tick}{}", index + 1, marked_line(&choice.label, Marking::Prose));
        out.add_under(["", ""], &[Run::prose(&label, ATTENTION)]);
        if !choice.description.is_empty() {
            out.add_under(["   ", "   "], &[Run::prose(&choice.description, QUIET)]);
        }
        if let Some(preview) = &choice.preview {
            out.add_under(["   │ ", "   ↳ "], &[Run::prose(preview, Style::new())]);
        }
    }
}
