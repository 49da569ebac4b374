//! Which characters a deck spells out, because they would otherwise be invisible or move their neighbours.

use std::ops::RangeInclusive;

/// A set of characters.
pub(super) type Class = &'static [RangeInclusive<char>];

/// Controls, formats, private use, whatever fonts draw as nothing, and every space but the plain one.
#[rustfmt::skip]
pub(super) const HIDDEN: Class = &[
    '\0'..='\u{1f}', '\u{7f}'..='\u{a0}', '\u{ad}'..='\u{ad}', '\u{34f}'..='\u{34f}', '\u{600}'..='\u{605}',
    '\u{61c}'..='\u{61c}', '\u{6dd}'..='\u{6dd}', '\u{70f}'..='\u{70f}', '\u{890}'..='\u{891}', '\u{8e2}'..='\u{8e2}',
    '\u{115f}'..='\u{1160}', '\u{1680}'..='\u{1680}', '\u{17b4}'..='\u{17b5}', '\u{180b}'..='\u{180f}',
    '\u{2000}'..='\u{200f}', '\u{2028}'..='\u{202f}', '\u{205f}'..='\u{206f}', '\u{2800}'..='\u{2800}',
    '\u{3000}'..='\u{3000}', '\u{3164}'..='\u{3164}', '\u{e000}'..='\u{f8ff}', '\u{fe00}'..='\u{fe0f}',
    '\u{feff}'..='\u{feff}', '\u{ffa0}'..='\u{ffa0}', '\u{fff0}'..='\u{fffb}', '\u{110bd}'..='\u{110bd}',
    '\u{110cd}'..='\u{110cd}', '\u{13430}'..='\u{1343f}', '\u{1bca0}'..='\u{1bca3}', '\u{1d173}'..='\u{1d17a}',
    '\u{e0000}'..='\u{e0fff}', '\u{f0000}'..='\u{10ffff}',
];

/// Spaces that take room, such as the no-break space of French and the ideographic space of Chinese.
pub(super) const SPACES: Class =
    &['\u{a0}'..='\u{a0}', '\u{2000}'..='\u{200a}', '\u{202f}'..='\u{202f}', '\u{3000}'..='\u{3000}'];
/// Variation selectors, which pick the emoji form or a variant of the character before them.
pub(super) const SELECTORS: Class = &['\u{180b}'..='\u{180f}', '\u{fe00}'..='\u{fe0f}', '\u{e0100}'..='\u{e01ef}'];
/// Marks that join emoji, shape Persian and Indic words, part Thai ones, or settle the direction of punctuation.
pub(super) const JOINERS: Class = &['\u{61c}'..='\u{61c}', '\u{200b}'..='\u{200f}'];
/// What follows a digit, `#` or `*` in a keycap emoji.
pub(super) const KEYCAP: &str = "\u{fe0f}\u{20e3}";
/// The flags of England, Scotland and Wales. Any other use of tag characters could spell an invisible sentence.
pub(super) const FLAGS: [&str; 3] = [
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// How strictly a text is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marking {
    /// For commands, paths, diffs and code: every hidden character is spelled out.
    Strict,
    /// For questions, plans and descriptions: one that is an ordinary part of an emoji or a script is left alone.
    Prose,
}

/// Whether a character is spelled out in strict text. Tabs and line ends are, unless a deck lays them out.
pub fn is_hidden(character: char) -> bool {
    !matches!(character, ' '..='~') && has(HIDDEN, character)
}

impl Marking {
    /// Each character of `text`, and whether to spell it out.
    pub fn apply(self, text: &str) -> impl Iterator<Item = (char, bool)> {
        let mut ordinary_to = 0;
        text.char_indices().map(move |(at, character)| {
            if self == Self::Prose && at >= ordinary_to {
                ordinary_to = at + ordinary_start(text.get(at..).unwrap_or_default());
            }
            (character, at >= ordinary_to && is_hidden(character))
        })
    }
}

/// The length of the ordinary sequence that `text` starts with, or 0. A character outside ASCII may carry one selector
/// and one joiner. Longer runs, and any after an ASCII letter, are how text is hidden.
fn ordinary_start(text: &str) -> usize {
    let mut characters = text.chars().peekable();
    match characters.next() {
        Some('0'..='9' | '#' | '*') if text.get(1..).is_some_and(|rest| rest.starts_with(KEYCAP)) => 1 + KEYCAP.len(),
        Some(space) if has(SPACES, space) => space.len_utf8(),
        Some(base) if !base.is_ascii() && !is_hidden(base) => {
            let carried = [SELECTORS, JOINERS].map(|class| characters.next_if(|next| has(class, *next)));
            let length = carried.into_iter().flatten().chain([base]).map(char::len_utf8).sum();
            FLAGS.iter().find(|flag| text.starts_with(**flag)).map_or(length, |flag| flag.len())
        }
        _ => 0,
    }
}

fn has(class: Class, character: char) -> bool {
    class.iter().any(|range| range.contains(&character))
}
