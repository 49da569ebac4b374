//! A card's payload as lines of the terminal's width. All of a payload's text passes through [`Lines::add`].

use ratatui::{
    style::{Style, Stylize},
    text::{Line, Span},
};
use slopdeck_client::visible_line;
use slopdeck_core::wire::{Body, CardContent, Question};

use crate::{
    app::{Reading, questions},
    theme::{self, ATTENTION, DANGER, DONE, QUIET},
};

pub struct Lines {
    width: usize,
    pub lines: Vec<Line<'static>>,
}

impl Lines {
    pub fn new(width: u16) -> Self {
        Self { width: width.into(), lines: Vec::new() }
    }

    /// Adds text with its hidden characters spelled out. It breaks after a space where it can, and drops nothing.
    pub fn add(&mut self, text: &str, style: impl Into<Style>) {
        self.add_under(["", ""], text, style.into());
    }

    /// `margins` start each of the text's own lines, and each line that only continues one.
    fn add_under(&mut self, margins: [&str; 2], text: &str, style: Style) {
        let room = self.width.saturating_sub(Span::raw(margins[0]).width()).max(2);
        for line in text.split('\n') {
            for (index, row) in wrap(&visible_line(line), room).into_iter().enumerate() {
                let margin = margins[index.min(1)].to_owned();
                self.lines.push(Line::from(vec![margin.fg(QUIET), Span::styled(row, style)]));
            }
        }
    }

    /// A margin tells the payload from our own words, and a new line from a wrapped one.
    fn quote(&mut self, text: &str, style: impl Into<Style>) {
        self.add_under(["│ ", "↳ "], text, style.into());
    }

    fn label(&mut self, name: &str, value: &str) {
        self.add_under(["", "  "], &format!("{name}: {value}").replace('\n', "\\n"), QUIET.into());
    }

    fn gap(&mut self) {
        self.lines.push(Line::default());
    }
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let (mut rows, mut row, mut used) = (Vec::new(), String::new(), 0);
    for word in text.split_inclusive(' ') {
        let word = Span::raw(word);
        let fits_alone = word.width() <= width;
        for (index, grapheme) in word.styled_graphemes(Style::new()).enumerate() {
            let size = Span::raw(grapheme.symbol).width();
            if used + if index == 0 && fits_alone { word.width() } else { size } > width {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            // A mark with nothing to sit on would get no cell.
            if size == 0 {
                row.push('◌');
            }
            row.push_str(grapheme.symbol);
            used += size.max(1);
        }
    }
    rows.push(row);
    rows
}

pub fn payload(content: &CardContent, reading: &Reading, width: u16) -> Vec<Line<'static>> {
    let mut out = Lines::new(width);
    let bold = Style::new().bold();
    if let Some(risk) = &content.risk {
        let (name, colour) = theme::tier(risk.tier);
        out.add(&format!("{name}: {}", risk.reason), colour);
        out.gap();
    }
    match &content.body {
        Body::Command { command, description } => {
            out.quote(command, bold);
            if let Some(description) = description {
                out.gap();
                out.label("Claude says", description);
            }
        }
        Body::Diff { path, diff } => {
            out.add(&visible_line(path), bold);
            for line in diff.split_terminator('\n') {
                let colour =
                    [('+', DONE), ('-', DANGER), ('@', QUIET)].into_iter().find(|(mark, _)| line.starts_with(*mark));
                out.quote(line, colour.map_or_else(Style::new, |(_, colour)| colour.into()));
            }
        }
        Body::Write { path, content } => {
            out.add(&visible_line(path), bold);
            out.quote(content, Style::new());
        }
        Body::Fetch { url } => out.quote(url, bold),
        Body::Mcp { server, tool, arguments } => {
            out.add(&visible_line(&format!("{server}: {tool}")), bold);
            out.quote(arguments, Style::new());
        }
        Body::Plan { plan: text } | Body::Input { input: text } => out.quote(text, Style::new()),
        Body::Questions { .. } => {
            let all = questions(content);
            if let Some(current) = all.get(reading.answers.len()) {
                question(&mut out, current, reading, all.len());
            }
        }
    }
    for field in &content.fields {
        out.label(&field.name, &field.value);
    }
    if content.cut {
        out.gap();
        out.add("Cut: the rest is too long for a card. Read it in the terminal.", DANGER);
    } else if !content.suggestions.is_empty() {
        out.gap();
        for (index, rule) in content.suggestions.iter().enumerate().take(9) {
            out.label(&format!("{}  Always allow", index + 1), rule);
        }
    }
    out.lines
}

fn question(out: &mut Lines, question: &Question, reading: &Reading, of: usize) {
    out.add(format!("{} of {of}  {}", reading.answers.len() + 1, question.header).trim_end(), QUIET);
    out.add(&question.question, Style::new().bold());
    for (index, choice) in question.options.iter().enumerate() {
        let tick = match (question.multi_select, reading.ticked.contains(&choice.label)) {
            (false, _) => "",
            (true, false) => "[ ] ",
            (true, true) => "[x] ",
        };
        out.gap();
        out.add(&format!("{}  {tick}{}", index + 1, visible_line(&choice.label)), ATTENTION);
        if !choice.description.is_empty() {
            out.add_under(["   ", "   "], &choice.description, QUIET.into());
        }
    }
}
