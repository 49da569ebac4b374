//! Lays a card out as the pages that Status steps through.

use slopdeck_core::wire::{Body, CardContent, Question, Terminal};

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
        let mut blocks = match &card.body {
            // Only its name says what this input does, and the foot of a page has no room for a long one.
            Body::Input { input } if card.tool.len() > 5 => vec![path(&card.tool), text::exact(input, None)],
            Body::Command { command: payload, .. } | Body::Fetch { url: payload } | Body::Input { input: payload } => {
                vec![text::exact(payload, None)]
            }
            Body::Write { path: file, content } => vec![path(file), text::exact(content, None)],
            Body::Mcp { server, tool, arguments } => {
                vec![path(&format!("{server}/{tool}")), text::exact(arguments, None)]
            }
            Body::Diff { path: file, diff } => {
                [path(file)].into_iter().chain(diff.split('\n').map(diff_line)).collect()
            }
            Body::Plan { plan } => vec![text::prose(plan, None)],
            Body::Questions { .. } => Vec::new(),
        };
        for field in &card.fields {
            blocks.push(
                [text::exact(&format!("{}:", field.name), Some(Colour::PURPLE)), text::exact(&field.value, None)]
                    .concat(),
            );
        }
        let asker = card.subagent.as_ref().map(|kind| format!("Asked by subagent {kind}"));
        let terminal = match card.terminal {
            Terminal::Mirrors => None,
            Terminal::Later => Some("Not in the terminal"),
            Terminal::Never => Some("No terminal will ask"),
        };
        let notes = asker.as_deref().into_iter().chain(terminal).map(|note| text::prose(note, Some(Colour::GREY)));
        Self::new(&blocks, &notes.collect::<Vec<_>>())
    }

    pub fn of_question(question: &Question) -> Self {
        let described = question.options.iter().filter(|choice| !choice.description.is_empty());
        let notes = described.flat_map(|choice| {
            [text::prose(&choice.label, Some(Colour::YELLOW)), text::prose(&choice.description, None)]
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
