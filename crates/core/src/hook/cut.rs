//! Cuts text to fit, and says when it did.

use std::mem;

use crate::{
    limits::CARD_BYTES,
    wire::{Body, CardContent, Opaque},
};

/// Left free for the relay's challenge.
const CHALLENGE_BYTES: usize = 64;

/// The first line of `text`, of at most `most` characters, with an ellipsis if there was more.
pub(crate) fn line(text: &str, most: usize) -> String {
    let mut line: String = text.chars().take_while(|char| !matches!(char, '\n' | '\r')).take(most).collect();
    if line.len() < text.len() {
        line.push('…');
    }
    line
}

/// The first line of `text`, of at most `most` characters. Names often differ only at their ends, so the middle goes.
pub fn middle(text: &str, most: usize) -> String {
    let line: Vec<char> = text.chars().take_while(|char| !matches!(char, '\n' | '\r')).collect();
    if line.len() <= most {
        return line.into_iter().collect();
    }
    let tail = most.saturating_sub(1) / 2;
    let head = most.saturating_sub(tail + 1);
    line.iter().take(head).chain(&['…']).chain(line.iter().skip(line.len() - tail)).collect()
}

/// Brings a card's JSON within the limit. What only helps to draw the body goes first, since the card is whole
/// without it. Then the room is shared out shortest text first, so only the longest lose.
pub(crate) fn fit(card: &mut CardContent) {
    let mut taken: Vec<_> = texts(card).into_iter().map(mem::take).collect();
    let mut by_size: Vec<_> = taken.iter_mut().map(|text| (size(text), text)).collect();
    by_size.sort_by_key(|(size, _)| *size);
    let room_in = |card: &CardContent| CARD_BYTES.saturating_sub(Opaque::new(card).as_str().len() + CHALLENGE_BYTES);
    let mut room = room_in(card);
    if by_size.iter().map(|(size, _)| size).sum::<usize>() >= room {
        card.document = None;
        card.arguments = None;
        if let Some(change) = &mut card.change {
            change.numbers = Vec::new();
            change.words = Vec::new();
        }
        room = room_in(card);
    }
    let count = by_size.len();
    for (done, (_, text)) in by_size.into_iter().enumerate() {
        let (end, used) = prefix(text, room / (count - done));
        card.cut |= end < text.len();
        text.truncate(end);
        room -= used;
    }
    for (slot, text) in texts(card).into_iter().zip(taken) {
        *slot = text;
    }
}

/// The bytes that `text` takes as JSON, or about as many as a whole card has if it takes more.
pub(crate) fn size(text: &str) -> usize {
    prefix(text, CARD_BYTES).1
}

/// The length of the longest start of `text` that takes at most `room` bytes as JSON, and the bytes it takes.
fn prefix(text: &str, room: usize) -> (usize, usize) {
    let mut used = 0;
    for (at, char) in text.char_indices() {
        let size = match char {
            '"' | '\\' | '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => 2,
            '\0'..='\u{1f}' => 6,
            _ => char.len_utf8(),
        };
        if used + size > room {
            return (at, used);
        }
        used += size;
    }
    (text.len(), used)
}

/// Every text of a card that has no bound of its own.
fn texts(card: &mut CardContent) -> Vec<&mut String> {
    let mut texts = match &mut card.body {
        Body::Command { command, description } => [command].into_iter().chain(description).collect(),
        Body::Diff { path, diff: text } | Body::Write { path, content: text } => vec![path, text],
        Body::Fetch { url: text } | Body::Plan { plan: text } | Body::Input { input: text } => vec![text],
        Body::Mcp { server, tool, arguments } => vec![server, tool, arguments],
        Body::Questions { questions } => questions
            .iter_mut()
            .flat_map(|question| {
                let choices = question.options.iter_mut().flat_map(|choice| {
                    [&mut choice.label, &mut choice.description].into_iter().chain(&mut choice.preview)
                });
                [&mut question.question, &mut question.header].into_iter().chain(choices)
            })
            .collect(),
    };
    texts.push(&mut card.tool);
    texts.extend(card.risk.as_mut().map(|risk| &mut risk.reason));
    texts.extend(card.fields.iter_mut().flat_map(|field| [&mut field.name, &mut field.value]));
    texts
}
