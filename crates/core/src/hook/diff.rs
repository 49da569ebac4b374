//! Lays out two texts as a diff: three lines of context, line numbers, changed words marked, unchanged runs folded.
//!
//! Core has no clock to stop a slow comparison, so the work is bounded by how many lines and words are compared.

use std::ops::Range;

use similar::{
    DiffOp, DiffTag,
    algorithms::{Capture, Compact, Replace, myers},
    group_diff_ops,
};

use crate::{limits::CARD_BYTES, wire::Change};

const CONTEXT: usize = 3;
/// The most lines, of both sides together, from a file's first change to its last.
const MOST_FILE_LINES: usize = 30_000;
/// The same for all of a call's own texts, which the Worker compares within its 10 ms. Past it, the old lines are all
/// removed and the new ones all added.
const MOST_FRAGMENT_LINES: usize = 800;
/// The most words that are compared in one run of changed lines, and in a whole diff.
const MOST_RUN_WORDS: usize = 600;
const MOST_WORDS: usize = 3000;
/// A file's unchanged line only shows where the change is, so a long one is shortened.
const CONTEXT_CHARS: usize = 160;

pub struct Diff {
    /// Stops growing soon after the card's limit, which then cuts it.
    pub text: String,
    pub change: Change,
    /// Whether the sides are whole files, so that their lines have numbers.
    of_files: bool,
    lines: usize,
    lines_to_compare: usize,
    words_to_compare: usize,
}

/// What is left of one side to compare.
struct Side<'a> {
    /// With their line ends.
    lines: Vec<&'a str>,
    /// The number of the first.
    first: usize,
}

impl Diff {
    /// `None` if too many lines would have to be compared.
    pub fn of_files(old: &str, new: &str) -> Option<Self> {
        let mut diff = Self { of_files: true, lines_to_compare: MOST_FILE_LINES, ..Self::of_fragments() };
        let (skipped, old, new) = trim(old, new);
        if count_lines(old) + count_lines(new) > MOST_FILE_LINES {
            return None;
        }
        let side = |text| Side { lines: str::split_inclusive(text, '\n').collect(), first: skipped + 1 };
        diff.add(&side(old), &side(new));
        Some(diff)
    }

    /// An empty diff, for pieces of a file whose place in it is unknown.
    pub fn of_fragments() -> Self {
        Self {
            text: String::new(),
            change: Change::default(),
            of_files: false,
            lines: 0,
            lines_to_compare: MOST_FRAGMENT_LINES,
            words_to_compare: MOST_WORDS,
        }
    }

    pub fn add_fragments(&mut self, old: &str, new: &str) {
        // A final line end makes an empty last line, so that adding or dropping one shows.
        let ended = |text: &str| if text.is_empty() { String::new() } else { format!("{text}\n") };
        let old = ended(old);
        let new = ended(new);
        let (_, old, new) = trim(&old, &new);
        // A line takes at least three bytes of a card's JSON, so the card will be cut whatever follows so many.
        let side = |text, most| Side { lines: str::split_inclusive(text, '\n').take(most).collect(), first: 1 };
        let removed = side(old, CARD_BYTES / 3);
        let added = side(new, CARD_BYTES / 3 - removed.lines.len());
        self.add(&removed, &added);
        self.change.removed += count_lines(old) - removed.lines.len();
        self.change.added += count_lines(new) - added.lines.len();
    }

    pub fn remark(&mut self, remark: &str) {
        self.line('@', &format!(" {remark}"), 0);
    }

    fn add(&mut self, old: &Side<'_>, new: &Side<'_>) {
        let old_len = old.lines.len();
        let new_len = new.lines.len();
        let steps = match self.lines_to_compare.checked_sub(old_len + new_len) {
            Some(left) => {
                self.lines_to_compare = left;
                compare(&old.lines, &new.lines)
            }
            None => vec![DiffOp::Replace { old_index: 0, old_len, new_index: 0, new_len }],
        };
        let mut shown_to = None;
        for step in group_diff_ops(steps, CONTEXT).iter().flatten() {
            let (tag, removed, added) = step.as_tag_tuple();
            if let Some(folded) = shown_to.map(|end| removed.start.saturating_sub(end)).filter(|folded| *folded > 0) {
                self.remark(&format!("{folded} unchanged line{}", if folded == 1 { "" } else { "s" }));
            }
            shown_to = Some(removed.end);
            if tag == DiffTag::Equal {
                self.run(' ', new, added, &[]);
                continue;
            }
            self.change.removed += removed.len();
            self.change.added += added.len();
            let [old_words, new_words] = self.changed_words(old.part(&removed), new.part(&added)).unwrap_or_default();
            self.run('-', old, removed, &old_words);
            self.run('+', new, added, &new_words);
        }
        if shown_to.is_none() {
            self.remark("nothing changes");
        }
    }

    fn run(&mut self, sign: char, side: &Side<'_>, range: Range<usize>, words: &[Span]) {
        for (index, line) in side.part(&range).iter().enumerate() {
            if self.text.len() > CARD_BYTES {
                return;
            }
            let here = words.iter().filter(|(line, ..)| *line == index);
            self.change.words.extend(here.map(|&(_, start, end)| (self.lines, start, end)));
            let text = line.strip_suffix('\n').unwrap_or(line);
            let number = side.first + range.start + index;
            let is_context = sign == ' ' && self.of_files;
            let cut_at = if is_context { text.char_indices().nth(CONTEXT_CHARS) } else { None };
            match cut_at {
                Some((end, _)) => self.line(sign, &format!("{}…", text.get(..end).unwrap_or_default()), number),
                None => self.line(sign, text, number),
            }
            if sign != ' ' && !line.ends_with('\n') {
                self.remark("no line end at the end of the file");
            }
        }
    }

    fn line(&mut self, sign: char, text: &str, number: usize) {
        if self.lines > 0 {
            self.text.push('\n');
        }
        self.text.push(sign);
        self.text.push_str(text);
        if self.of_files {
            self.change.numbers.push(number);
        }
        self.lines += 1;
    }

    /// The words that differ between removed lines and the lines that replace them. `None` if they have so little in
    /// common that marks would be noise.
    fn changed_words(&mut self, old: &[&str], new: &[&str]) -> Option<[Vec<Span>; 2]> {
        if old.is_empty() || new.is_empty() || self.words_to_compare == 0 {
            return None;
        }
        let [old, new] = [old, new]
            .map(|lines| lines.iter().flat_map(|line| words(line)).take(MOST_RUN_WORDS + 1).collect::<Vec<_>>());
        self.words_to_compare = self.words_to_compare.saturating_sub(old.len() + new.len());
        if old.len() + new.len() > MOST_RUN_WORDS {
            return None;
        }
        let steps = compare(&old, &new);
        let ink = |words: &[&str]| words.iter().map(|word| word.trim().len()).sum::<usize>();
        let equal = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
        let kept: usize = equal.filter_map(|step| old.get(step.old_range())).map(ink).sum();
        let changed = || steps.iter().filter(|step| step.tag() != DiffTag::Equal);
        let has_enough_in_common = kept > 0 && kept * 5 >= ink(&old).min(ink(&new)) * 2;
        if !has_enough_in_common {
            return None;
        }
        Some([spans(&old, changed().map(DiffOp::old_range)), spans(&new, changed().map(DiffOp::new_range))])
    }
}

impl<'a> Side<'a> {
    fn part(&self, range: &Range<usize>) -> &[&'a str] {
        self.lines.get(range.clone()).unwrap_or_default()
    }
}

/// A last line counts whether or not it has a line end.
pub fn count_lines(text: &str) -> usize {
    text.bytes().filter(|byte| *byte == b'\n').count() + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

/// Names the one algorithm, so that the Worker's bundle does not carry the library's others.
fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

/// Drops the lines that both texts start and end with, except for the context. Also says how many went from the start.
fn trim<'a>(old: &'a str, new: &'a str) -> (usize, &'a str, &'a str) {
    /// How many of some equal lines can go, and their bytes.
    fn surplus<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> (usize, usize) {
        let mut count = 0_usize;
        let mut bytes = 0;
        let mut last = [0; CONTEXT];
        for (line, _) in pairs.take_while(|(old, new)| old == new) {
            last.rotate_left(1);
            bytes += last.last_mut().map_or(0, |oldest| std::mem::replace(oldest, line.len()));
            count += 1;
        }
        (count.saturating_sub(CONTEXT), bytes)
    }
    let lines = |text: &'a str| text.split_inclusive('\n');
    let (skipped, start) = surplus(lines(old).zip(lines(new)));
    let [old, new] = [old, new].map(|text| text.get(start..).unwrap_or_default());
    // The context before the change must not be counted again as equal lines after it.
    let context: usize =
        lines(old).zip(lines(new)).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum();
    let [old_rest, new_rest] = [old, new].map(|text| text.get(context..).unwrap_or_default());
    let (_, end) = surplus(lines(old_rest).rev().zip(lines(new_rest).rev()));
    let [old, new] = [old, new].map(|text| text.get(..text.len() - end).unwrap_or_default());
    (skipped, old, new)
}

/// Splits a line into names and numbers, runs of spaces, and single other characters.
fn words(mut line: &str) -> impl Iterator<Item = &str> {
    let in_name = |char: char| char == '_' || (char.is_alphanumeric() && char < '\u{2e80}');
    std::iter::from_fn(move || {
        let first = line.chars().next()?;
        let end = match first {
            ' ' => line.find(|char| char != ' '),
            _ if in_name(first) => line.find(|char| !in_name(char)),
            _ => Some(first.len_utf8()),
        };
        let word;
        (word, line) = line.split_at_checked(end.unwrap_or(line.len()))?;
        Some(word)
    })
}

/// A line's index in its run, and a start and an end in its code points.
type Span = (usize, usize, usize);

/// Where the `changed` ranges of `words` lie in their lines. Two that only a space parts become one.
fn spans(words: &[&str], changed: impl Iterator<Item = Range<usize>>) -> Vec<Span> {
    let mut changed = changed.flatten().peekable();
    let mut spans = Vec::<Span>::new();
    let mut line = 0;
    let mut column = 0;
    let mut joins = false;
    for (index, word) in words.iter().enumerate() {
        let is_changed = changed.next_if_eq(&index).is_some();
        let end = column + word.chars().count();
        match spans.last_mut() {
            _ if *word == "\n" => {
                line += 1;
                column = 0;
                joins = false;
                continue;
            }
            Some(last) if is_changed && joins => last.2 = end,
            _ if is_changed => spans.push((line, column, end)),
            _ => {}
        }
        column = end;
        joins = is_changed || (joins && *word == " ");
    }
    spans
}
