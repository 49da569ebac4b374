//! Reads a program's options strictly. One that is not known here could change what the program does.

use crate::{Doubt, Seen, listed};

#[derive(Default)]
pub struct Options<'a> {
    given: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands come before `--`, if that is given.
    pub before_dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// `switches` and `valued` list the options that are understood.
    pub fn read(words: &'a [String], switches: &str, valued: &str) -> Seen<Self> {
        let mut options = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                options.before_dashes = Some(options.operands.len());
                options.operands.extend(&mut words);
            } else if word.starts_with("--") {
                let value = match word.split_once('=') {
                    Some((name, value)) if listed(valued, name) => Some(value),
                    None if listed(switches, word) => None,
                    None if listed(valued, word) => Some(words.next().ok_or(Doubt)?),
                    _ => return Err(Doubt),
                };
                options.given.push((word.split('=').next().unwrap_or(word).into(), value));
            } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                for (at, letter) in letters.char_indices() {
                    let name = format!("-{letter}");
                    if listed(valued, &name) {
                        let attached = Some(&letters[at + letter.len_utf8()..]).filter(|value| !value.is_empty());
                        options.given.push((name, Some(attached.or_else(|| words.next()).ok_or(Doubt)?)));
                        break;
                    } else if !listed(switches, &name) {
                        return Err(Doubt);
                    }
                    options.given.push((name, None));
                }
            } else {
                options.operands.push(word);
            }
        }
        Ok(options)
    }

    /// Whether any of these is given.
    pub fn has(&self, names: &str) -> bool {
        self.count(names) > 0
    }

    pub fn count(&self, names: &str) -> usize {
        self.given.iter().filter(|(name, _)| listed(names, name)).count()
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.given.iter().filter(|(name, _)| listed(names, name)).filter_map(|(_, value)| *value).collect()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }
}
