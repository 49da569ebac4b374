//! Works out what Claude Code's Edit tool will leave in a file.

use super::json::Object;
use crate::limits::FILE_BYTES;

/// An Edit, or one of a MultiEdit's edits.
pub struct Edit {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl Edit {
    pub fn of(input: &Object<'_>) -> Option<Self> {
        let everywhere = input.flag("replace_all");
        Some(Self { old: input.text("old_string")?, new: input.text("new_string")?, everywhere })
    }

    /// The edited text, and in how many places it changed. `None` if the text to replace is not there, is there twice
    /// when it must be there once, or the result is too large to compare.
    pub fn apply(&self, text: &str) -> Option<(String, usize)> {
        if self.old.is_empty() {
            return if text.is_empty() { Some((self.new.clone(), 1)) } else { None };
        }
        if !self.everywhere && text.matches(&self.old).nth(1).is_some() {
            return None;
        }
        // Deleting text that ends a line deletes that line's end too, and then matches elsewhere are left alone.
        let with_end = format!("{}\n", self.old);
        let takes_end = self.new.is_empty() && !self.old.ends_with('\n') && text.contains(&with_end);
        let mut parts = text.split(if takes_end { &with_end } else { &self.old });
        let mut edited = parts.next()?.to_owned();
        let mut places = 0;
        for part in parts {
            edited.extend([&self.new, part]);
            places += 1;
            if edited.len() > 2 * FILE_BYTES {
                return None;
            }
        }
        if places > 0 { Some((edited, places)) } else { None }
    }
}
