//! Makes a payload's invisible characters visible, so that what is approved is what was shown.

use std::fmt::Write;

use slopdeck_core::policy::marking::Marking;

/// The text on one line, with every hidden character spelled out: `\n`, `\t`, `\r`, `\e`, or as `<U+202E>`.
pub fn visible_line(text: &str) -> String {
    marked_line(text, Marking::Strict)
}

/// As [`visible_line`], but spelling out only the characters that `marking` names.
pub fn marked_line(text: &str, marking: Marking) -> String {
    let mut shown = String::with_capacity(text.len());
    for (character, spelled) in marking.apply(text) {
        match character {
            _ if !spelled => shown.push(character),
            '\n' => shown.push_str("\\n"),
            '\t' => shown.push_str("\\t"),
            '\r' => shown.push_str("\\r"),
            '\x1b' => shown.push_str("\\e"),
            _ => _ = write!(shown, "<U+{:04X}>", u32::from(character)),
        }
    }
    shown
}
