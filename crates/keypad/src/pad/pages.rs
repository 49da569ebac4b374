//! Lays a card out as the pages that Status steps through.

use slopdeck_core::wire::{Body, CardContent, Change, Field, Question, Terminal};

use crate::draw::{
    BODY_WIDTH, Colour, PAGE_LINES,
    text::{self, Line},
};

pub struct Pages {
    lines: Vec<Line>,
    /// How many must be seen before answering. The rest only explain.
    pub required: usize,
}

impl Pages {
    /// Everything that approval would let happen. The model's own description of a command is left out.
    pub fn of_call(card: &CardContent) -> Self {
        let path = |path: &str| text::exact(path, Some(Colour::YELLOW));
        let input = |json: &str| match &card.arguments {
            Some(arguments) if !arguments.is_empty() => arguments.iter().map(field).collect(),
            _ => vec![text::exact(json, None)],
        };
        let file = |file: &str| [path(file)].into_iter().chain(card.change.as_ref().map(summary));
        let mut blocks = match &card.body {
            // Only its name says what this input does, and the foot of a page has no room for a long one.
            Body::Input { input: json } if card.tool.len() > 5 => [vec![path(&card.tool)], input(json)].concat(),
            Body::Input { input: json } => input(json),
            Body::Command { command: payload, .. } | Body::Fetch { url: payload } => vec![text::exact(payload, None)],
            Body::Write { path, content } => file(path).chain([text::exact(content, None)]).collect(),
            Body::Mcp { server, tool, arguments } => {
                [vec![path(&format!("{server}/{tool}"))], input(arguments)].concat()
            }
            Body::Diff { path, diff } => file(path).chain(diff_lines(diff, card.change.as_ref())).collect(),
            Body::Plan { plan } => vec![text::prose(plan, None)],
            Body::Questions { .. } => Vec::new(),
        };
        blocks.extend(card.fields.iter().map(field));
        let effects = card.risk.iter().flat_map(|risk| &risk.effects);
        blocks.extend(effects.map(|effect| text::prose(&effect.replace('−', "-"), Some(Colour::RED))));
        let task = card.task.as_ref().map(|task| format!(": {task}")).unwrap_or_default();
        let asker = card.subagent.as_ref().map(|kind| format!("Asked by subagent {kind}{task}"));
        let caveat = card.change.as_ref().and_then(|change| change.caveat.as_deref());
        let terminal = match card.terminal {
            Terminal::Mirrors => None,
            Terminal::Later => Some("Not in the terminal"),
            Terminal::Never => Some("No terminal will ask"),
        };
        let notes = [caveat, asker.as_deref(), terminal]
            .into_iter()
            .flatten()
            .map(|note| text::prose(note, Some(Colour::GREY)));
        Self::new(&blocks, &notes.collect::<Vec<_>>())
    }

    pub fn of_question(question: &Question) -> Self {
        let described =
            question.options.iter().filter(|choice| !choice.description.is_empty() || choice.preview.is_some());
        let notes = described.flat_map(|choice| {
            let preview = text::prose(choice.preview.as_deref().unwrap_or_default(), Some(Colour::GREY));
            [text::prose(&choice.label, Some(Colour::YELLOW)), text::prose(&choice.description, None), preview]
        });
        Self::new(&[text::prose(&question.question, None)], &notes.collect::<Vec<_>>())
    }

    pub fn of_words(words: &str) -> Self {
        Self::new(&[text::prose(words, None)], &[])
    }

    fn new(required: &[Line], optional: &[Line]) -> Self {
        let wrap = |blocks: &[Line]| blocks.iter().flat_map(|block| text::wrap(block, BODY_WIDTH)).collect::<Vec<_>>();
        let mut lines = wrap(required);
        let required = lines.len().div_ceil(PAGE_LINES).max(1);
        lines.resize(required * PAGE_LINES, Line::new());
        lines.extend(wrap(optional));
        Self { lines, required }
    }

    pub fn count(&self) -> usize {
        self.lines.len().div_ceil(PAGE_LINES)
    }

    pub fn page(&self, number: usize) -> Vec<Line> {
        self.lines.chunks(PAGE_LINES).nth(number).unwrap_or_default().to_vec()
    }
}

fn field(Field { name, value }: &Field) -> Line {
    [text::exact(&format!("{name}:"), Some(Colour::PURPLE)), text::exact(value, None)].concat()
}

fn summary(Change { added, removed, scope, .. }: &Change) -> Line {
    text::prose(&format!("+{added} -{removed} {}", scope.as_deref().unwrap_or_default()), Some(Colour::PURPLE))
}

/// A page holds about forty characters, and every page must be seen. So where the lines have numbers, each run of
/// changed lines is placed by its number and the unchanged ones are left out.
fn diff_lines(diff: &str, change: Option<&Change>) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut in_run = false;
    for (index, line) in diff.split('\n').enumerate() {
        match change.and_then(|change| change.numbers.get(index)).filter(|number| **number > 0) {
            Some(_) if line.starts_with(' ') => in_run = false,
            Some(number) if !in_run => {
                lines.extend([text::prose(&format!("line {number}"), Some(Colour::GREY)), diff_line(line)]);
                in_run = true;
            }
            _ => lines.push(diff_line(line)),
        }
    }
    lines
}

fn diff_line(line: &str) -> Line {
    let colour = match line.chars().next() {
        Some('+') => Colour::GREEN,
        Some('-') => Colour::RED,
        _ => Colour::GREY,
    };
    text::exact(line, Some(colour))
}

/// A choice's label, if a key can show all of it.
pub fn choice_label(label: &str) -> Option<Vec<Line>> {
    Some(text::wrap(&text::prose(label, None), BODY_WIDTH)).filter(|lines| lines.len() <= PAGE_LINES)
}
