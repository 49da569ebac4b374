//! Shows an edit as a diff that hides no line of either side.

use similar::{Algorithm, ChangeTag, capture_diff_slices};

use super::json::Object;
use crate::limits::CARD_BYTES;

/// Matching lines up is quadratic, so past this many the old ones are all removed and the new ones all added.
const MOST_MATCHED_LINES: usize = 600;

/// Stops soon after the card's limit, which then cuts it.
pub fn lines(old: &str, new: &str) -> String {
    let (old, new) = (split(old), split(new));
    let signed: Vec<(char, &str)> = if old.len() + new.len() <= MOST_MATCHED_LINES {
        let sign = |tag| match tag {
            ChangeTag::Equal => ' ',
            ChangeTag::Delete => '-',
            ChangeTag::Insert => '+',
        };
        let steps = capture_diff_slices(Algorithm::Myers, &old, &new);
        steps
            .iter()
            .flat_map(|step| step.iter_changes(&old, &new))
            .map(|change| (sign(change.tag()), change.value()))
            .collect()
    } else {
        old.iter().map(|line| ('-', *line)).chain(new.iter().map(|line| ('+', *line))).collect()
    };
    let mut diff = String::new();
    for (sign, line) in signed {
        if diff.len() > CARD_BYTES {
            break;
        }
        diff.extend((!diff.is_empty()).then_some('\n'));
        diff.push(sign);
        diff.push_str(line);
    }
    diff
}

/// A final line break makes an empty last line, so that adding or dropping one shows.
fn split(text: &str) -> Vec<&str> {
    if text.is_empty() { Vec::new() } else { text.split('\n').take(CARD_BYTES).collect() }
}

/// The edits of a MultiEdit, each under a heading.
pub fn edits(edits: &[Object<'_>]) -> Option<String> {
    let mut parts = Vec::new();
    let mut size = 0;
    for (index, edit) in edits.iter().enumerate() {
        let everywhere = if edit.flag("replace_all") { ", at every match" } else { "" };
        let diff = lines(&edit.text("old_string")?, &edit.text("new_string")?);
        let part = format!("@ edit {} of {}{everywhere}\n{diff}", index + 1, edits.len());
        size += part.len();
        parts.push(part);
        if size > CARD_BYTES {
            break;
        }
    }
    Some(parts.join("\n"))
}
