//! Text as lines of the terminal's width. All of a card's text passes through here, which spells out what is hidden.

use ratatui::{
    style::{Style, Stylize},
    text::{Line, Span},
};
use slopdeck_client::marked_line;
use slopdeck_core::policy::marking::Marking;

use crate::theme::QUIET;

/// A margin tells the payload from our own words, and a new line from a wrapped one.
pub const QUOTED: [&str; 2] = ["│ ", "↳ "];

/// Text in one style, which may hold line ends.
#[derive(Clone)]
pub struct Run {
    pub text: String,
    pub style: Style,
    pub marking: Marking,
}

impl Run {
    pub fn strict(text: &str, style: impl Into<Style>) -> Self {
        Self { text: text.into(), style: style.into(), marking: Marking::Strict }
    }

    pub fn prose(text: &str, style: impl Into<Style>) -> Self {
        Self { marking: Marking::Prose, ..Self::strict(text, style) }
    }

    /// The cells that it takes on one line.
    pub fn width(&self) -> usize {
        Span::raw(marked_line(&self.text, self.marking)).width()
    }
}

pub struct Lines {
    pub width: usize,
    pub lines: Vec<Line<'static>>,
}

impl Lines {
    pub fn new(width: u16) -> Self {
        Self { width: width.into(), lines: Vec::new() }
    }

    pub fn add(&mut self, text: &str, style: impl Into<Style>) {
        self.add_under(["", ""], &[Run::strict(text, style)]);
    }

    pub fn quote(&mut self, text: &str, style: impl Into<Style>) {
        self.add_under(QUOTED, &[Run::strict(text, style)]);
    }

    pub fn gap(&mut self) {
        self.lines.push(Line::default());
    }

    /// Breaks after a space where it can, and drops nothing. `margins` start each of the text's own lines, and each
    /// line that only continues one.
    pub fn add_under(&mut self, margins: [&str; 2], runs: &[Run]) {
        let mut line = Vec::new();
        for run in runs {
            for (index, part) in run.text.split('\n').enumerate() {
                if index > 0 {
                    self.wrap(margins, &std::mem::take(&mut line));
                }
                line.push(Span::styled(marked_line(part, run.marking), run.style));
            }
        }
        self.wrap(margins, &line);
    }

    fn wrap(&mut self, margins: [&str; 2], line: &[Span<'_>]) {
        // A margin that leaves no room for one wide character gives way, since the text must never be clipped.
        let margins = if Span::raw(margins[0]).width() + 2 > self.width { ["", ""] } else { margins };
        let room = self.width.saturating_sub(Span::raw(margins[0]).width()).max(2);
        let start = |margin: &str| Line::from(margin.to_owned().fg(QUIET));
        let cells: Vec<_> = line.iter().flat_map(|span| span.styled_graphemes(Style::new())).collect();
        let mut row = start(margins[0]);
        let mut used = 0;
        for word in cells.split_inclusive(|cell| cell.symbol == " ") {
            let sizes: Vec<_> = word.iter().map(|cell| Span::raw(cell.symbol).width()).collect();
            let whole = sizes.iter().sum::<usize>();
            for (index, (cell, size)) in word.iter().zip(sizes).enumerate() {
                if used + if index == 0 && whole <= room { whole } else { size }.max(1) > room {
                    self.lines.push(std::mem::replace(&mut row, start(margins[1])));
                    used = 0;
                }
                // A mark with nothing to sit on would get no cell.
                let symbol = [if size == 0 { "◌" } else { "" }, cell.symbol].concat();
                match row.spans.last_mut().filter(|last| last.style == cell.style) {
                    Some(last) => last.content.to_mut().push_str(&symbol),
                    None => row.spans.push(Span::styled(symbol, cell.style)),
                }
                used += size.max(1);
            }
        }
        self.lines.push(row);
    }
}
