//! Text on a key: every character leaves a visible mark, and wrapping loses none.

use slopdeck_core::policy::marking::{self, Marking};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_width::UnicodeWidthChar;

use super::{
    Canvas, Colour,
    art::{self, BOLD, Bitmap, PLAIN},
};

/// One mark on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    character: char,
    /// Whether white space is drawn too. In a command, a space at the end of a line changes the meaning.
    exact: bool,
    /// `None` takes the line's ink.
    colour: Option<Colour>,
}

pub type Line = Vec<Cell>;

impl Cell {
    fn bitmap(self) -> Option<&'static Bitmap> {
        match self.character {
            ' ' if self.exact => PLAIN.get("dot"),
            '\n' if self.exact => PLAIN.get("newline"),
            '\t' if self.exact => PLAIN.get("tab"),
            '\n' | '\t' => PLAIN.glyph(' '),
            '…' => PLAIN.get("more"),
            other => PLAIN.glyph(other),
        }
    }

    fn advance(self) -> i32 {
        let borrowed = || if self.character.width() == Some(2) { 10 } else { 8 };
        self.bitmap().map_or_else(borrowed, |bitmap| art::size(bitmap).0 + 1)
    }

    fn is_blank(self) -> bool {
        !self.exact && self.character.is_ascii_whitespace()
    }
}

/// Whether a font can be trusted to draw something for it. A key's few pixels rule out more than the policy does.
fn is_visible(character: char) -> bool {
    let punctuation =
        matches!(character, '¡'..='¬' | '®'..='¿' | '\u{2010}'..='\u{2027}' | '←'..='⇿' | '、'..='〠' | '！'..='～');
    (punctuation || character.is_alphanumeric())
        && !marking::is_hidden(character)
        && character.width().is_some_and(|width| width > 0)
}

fn cells(text: &str, exact: bool, colour: Option<Colour>) -> Line {
    let odd = Some(Colour::CYAN).filter(|_| exact);
    let mut line = Vec::new();
    for (character, spelled) in if exact { Marking::Strict } else { Marking::Prose }.apply(text) {
        // What is ordinary in prose is a wide space, or a part of an emoji or a word that draws nothing by itself.
        let character = match character {
            _ if spelled || !marking::is_hidden(character) => character,
            _ if character.is_whitespace() => ' ',
            _ => continue,
        };
        // In a payload, only wide scripts are borrowed: a Cyrillic `а` would pass for the Latin one.
        let borrowed = is_visible(character) && (!exact || character.width() == Some(2));
        match character {
            ' ' | '\n' | '\t' => line.push(Cell { character, exact, colour: Some(Colour::GREY.dimmed(75)) }),
            '!'..='~' => line.push(Cell { character, exact, colour }),
            _ if borrowed => line.push(Cell { character, exact, colour: odd.or(colour) }),
            _ => line.extend(character.escape_unicode().map(|character| Cell { character, exact, colour: odd })),
        }
    }
    line
}

/// A payload, with its white space marked.
pub fn exact(text: &str, colour: Option<Colour>) -> Line {
    cells(text, true, colour)
}

/// A name or a sentence.
pub fn prose(text: &str, colour: Option<Colour>) -> Line {
    cells(text, false, colour)
}

pub fn width(line: &[Cell]) -> i32 {
    (line.iter().map(|cell| cell.advance()).sum::<i32>() - 1).max(0)
}

pub fn spell(line: &[Cell]) -> String {
    line.iter().map(|cell| cell.character).collect()
}

/// Breaks at newlines, between words where the word fits a line, and anywhere in a longer one.
pub fn wrap(cells: &[Cell], room: i32) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut line = Line::new();
    let mut used = 0;
    for word in cells.split_inclusive(|cell| cell.character.is_ascii_whitespace() || cell.character == '/') {
        let ink = width(
            word.strip_suffix(&[word[word.len() - 1]]).filter(|_| word[word.len() - 1].is_blank()).unwrap_or(word),
        );
        for (at, &cell) in word.iter().enumerate() {
            let needed = if at == 0 && ink <= room { ink } else { cell.advance() - 1 };
            if used + needed > room && !line.is_empty() && !cell.is_blank() {
                lines.push(std::mem::take(&mut line));
                used = 0;
            }
            line.push(cell);
            used += cell.advance();
            if cell.character == '\n' {
                lines.push(std::mem::take(&mut line));
                used = 0;
            }
        }
    }
    lines.extend(Some(line).filter(|line| !line.is_empty()));
    for line in &mut lines {
        while line.pop_if(|cell| cell.is_blank()).is_some() {}
    }
    lines
}

/// A name on one line. If it is too long its middle goes, since names often differ only at the end. Its first word,
/// which for a session is the repository, stays whole if two letters of the end still fit.
pub fn fit(text: &str, room: i32) -> Line {
    let whole = prose(text, None);
    if width(&whole) <= room {
        return whole;
    }
    let shortened =
        |head: usize, tail: usize| [&whole[..head], &prose("…", None), &whole[whole.len() - tail..]].concat();
    let fits = |line: &Line| width(line) <= room;
    let first_word = whole.iter().position(|cell| cell.is_blank()).unwrap_or(whole.len());
    let with_first_word = (2..whole.len() - first_word).map(|tail| shortened(first_word, tail)).take_while(fits).last();
    let in_proportion = (1..whole.len()).map(|kept| shortened(kept - kept / 3, kept / 3)).take_while(fits).last();
    with_first_word.or(in_proportion).unwrap_or_default()
}

/// The line from left to right. Hebrew and Arabic in prose run the other way, and a payload is never reordered.
fn in_visual_order(line: &[Cell]) -> Line {
    let text = spell(line);
    let info = ParagraphBidiInfo::new(&text, None);
    if !info.has_rtl() || line.iter().any(|cell| cell.exact) {
        return line.to_vec();
    }
    let levels: Vec<Level> = info.reordered_levels_per_char(0..text.len());
    ParagraphBidiInfo::reorder_visual(&levels).into_iter().map(|at| line[at]).collect()
}

impl Canvas {
    pub fn write(&mut self, line: &[Cell], left: i32, top: i32, ink: Colour) {
        let line = &in_visual_order(line);
        let mut x = left;
        for cell in line {
            let colour = cell.colour.unwrap_or(ink);
            match cell.bitmap() {
                Some(bitmap) => self.stamp(bitmap, x, top, 1, |_| Some(colour)),
                None => self.borrow(cell.character, x + cell.advance() / 2, top + 7, colour),
            }
            x += cell.advance();
        }
        self.words.extend(Some(spell(line)).filter(|words| !words.is_empty()));
    }

    pub fn write_centred(&mut self, line: &[Cell], top: i32, ink: Colour) {
        self.write(line, (self.width() - width(line)) / 2, top, ink);
    }

    /// Centred, in the largest type that fits `room`, within a band as high as bold type at `scale`.
    pub fn label(&mut self, text: &str, top: i32, scale: i32, room: i32, ink: Colour) {
        let glyphs: Vec<_> =
            text.chars().map(|character| BOLD.glyph(character)).collect::<Option<_>>().unwrap_or_default();
        let span = glyphs.iter().map(|bitmap| art::size(bitmap).0 + 1).sum::<i32>() - 1;
        let Some(fitting) = (1..=scale).rfind(|scale| (0..=room).contains(&(span * scale))) else {
            return self.write_centred(&fit(text, room), top + (scale - 1) * 7 / 2, ink);
        };
        let mut x = (self.width() - span * fitting) / 2;
        for bitmap in glyphs {
            self.stamp(bitmap, x, top + (scale - fitting) * 7 / 2, fitting, |_| Some(ink));
            x += (art::size(bitmap).0 + 1) * fitting;
        }
        self.words.push(text.into());
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn what_cannot_be_seen_or_could_be_mistaken_is_spelt_out() {
        let shown = spell(&exact("a\u{200b}\u{202e}\u{1b}\r\u{3164}\u{430}\u{a0}…中", None));
        assert_eq!(shown, r"a\u{200b}\u{202e}\u{1b}\u{d}\u{3164}\u{430}\u{a0}\u{2026}中");
    }

    #[test]
    fn prose_keeps_its_accents_and_breaks_between_words() {
        let lines: Vec<_> = wrap(&prose("Un café noir, merci", None), 56).iter().map(|line| spell(line)).collect();
        assert_eq!(lines, ["Un café", "noir, merci"]);
    }

    #[test]
    fn prose_in_other_scripts_is_not_spelt_out_and_reads_in_its_own_direction() {
        assert_eq!(spell(&prose("你\u{3000}好", None)), "你 好");
        assert_eq!(spell(&in_visual_order(&prose("שלום 12?", None))), "?12 םולש");
    }

    #[test]
    fn long_names_that_differ_at_the_end_stay_different() {
        assert_ne!(fit("storefront-checkout-api", 54), fit("storefront-checkout-web", 54));
        let named = spell(&fit("api Move the orders, part 2", 54));
        assert!(named.starts_with("api…") && named.ends_with("t 2"), "{named}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn a_wrapped_payload_loses_nothing_and_overflows_nowhere(text in "([ -~]|[ \n\t/]|\\PC|\\pC){0,120}") {
            let cells = exact(&text, None);
            let lines = wrap(&cells, 56);
            prop_assert!(lines.iter().all(|line| width(line) <= 56));
            prop_assert_eq!(lines.concat(), cells);
            prop_assert!(width(&fit(&text, 54)) <= 54);
        }
    }
}
