//! Works out what a word expands to, as far as the command itself tells.
//!
//! A value is text in which a control character marks each part that is only known at run time. A command that holds
//! control characters of its own never gets this far.

use super::parse::{Part, Word, is_name_char};
use super::paths;
use super::walk::Walk;

/// Text that is not known until the command runs.
pub const UNKNOWN: char = '\u{1}';
/// Text that comes from the network.
pub const DOWNLOADED: char = '\u{2}';
/// Starts the name of a process substitution. What can be read from it follows.
pub const PIPE: char = '\u{3}';
/// Any number of unknown words, as `xargs` and `"$@"` supply.
pub const MANY: &str = "\u{1}*";
/// Where unquoted text splits into words.
const SPLIT: char = '\u{4}';

/// Variables whose usual value says which files or program a command means.
const WELL_KNOWN: &[(&str, &str)] = &[
    ("@", MANY),
    ("*", MANY),
    ("HOME", "~"),
    ("USERPROFILE", "~"),
    ("ZDOTDIR", "~"),
    ("IFS", " "),
    ("SHELL", "sh"),
    ("CLAUDE_CONFIG_DIR", "~/.claude"),
    ("XDG_CONFIG_HOME", "~/.config"),
    ("XDG_DATA_HOME", "~/.local/share"),
    ("XDG_STATE_HOME", "~/.local/state"),
    ("APPDATA", "~/AppData/Roaming"),
    ("LOCALAPPDATA", "~/AppData/Local"),
    ("SLOPDECK_DIR", "~/.config/slopdeck"),
    ("PROFILE", "~/profile.ps1"),
];

pub fn is_known(text: &str) -> bool {
    !text.contains([UNKNOWN, DOWNLOADED, PIPE])
}

/// Unknown text made from `sources`. It still counts as downloaded if any of them does.
pub fn derived<'a>(sources: impl IntoIterator<Item = &'a str>) -> String {
    if sources.into_iter().any(|source| source.contains(DOWNLOADED)) { DOWNLOADED } else { UNKNOWN }.into()
}

/// Splits `NAME=value` or `NAME+=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=')?;
    let name = name.trim_end_matches('+');
    let variable = name.strip_suffix(']').and_then(|name| name.split('[').next()).unwrap_or(name);
    (!variable.is_empty() && variable.chars().all(is_name_char)).then_some((variable, value))
}

impl Walk<'_> {
    /// The word as one value, as an assignment or a redirection takes it.
    pub fn value(&mut self, word: &Word, input: &str) -> String {
        self.join(word, input).replace(SPLIT, " ")
    }

    /// The arguments that the word becomes.
    pub fn fields(&mut self, word: &Word, input: &str) -> Vec<String> {
        let text = self.join(word, input);
        let has = |c| word.0.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(c)));
        let texts = if has('{') && has(',') { self.braces(text) } else { vec![text] };
        let quoted = word.0.iter().any(|part| matches!(part, Part::Quoted(_)));
        let fields = texts.iter().flat_map(|text| text.split(SPLIT));
        fields.filter(|field| quoted || !field.is_empty()).map(|field| field.trim_end_matches('\r').into()).collect()
    }

    fn join(&mut self, word: &Word, input: &str) -> String {
        let splitting = |text: String, quoted| if quoted { text } else { text.replace([' ', '\t', '\n'], "\u{4}") };
        let mut joined = String::new();
        for part in &word.0 {
            let text = match part {
                Part::Bare(text) | Part::Quoted(text) => text.clone(),
                Part::Variable { name, quoted } => splitting(self.variable(name), *quoted),
                Part::Default(name, default) => {
                    let (value, default) = (self.variable(name), self.value(default, input));
                    let is_set_here = self.settings(name) > 0 || !name.starts_with(char::is_alphabetic);
                    splitting(if is_known(&value) || is_set_here { value } else { default }, false)
                }
                Part::Output { script, quoted } => splitting(self.script(script, input).trim_end().into(), *quoted),
                Part::Pipe { script, fed: false } => format!("{PIPE}{}", self.script(script, input)),
                Part::Pipe { script, fed: true } => {
                    let written = derived([input, self.downloads()]);
                    self.script(script, &written);
                    PIPE.into()
                }
                Part::Opaque(words) => {
                    let values: Vec<_> = words.iter().map(|word| self.value(word, input)).collect();
                    derived(values.iter().map(String::as_str))
                }
            };
            if !self.spend(text.len()) {
                break;
            }
            joined.push_str(&text);
        }
        joined
    }

    fn variable(&mut self, name: &str) -> String {
        self.note(paths::grade_variable(name));
        let usual = || WELL_KNOWN.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
        self.remembered(name).or_else(usual).map_or(UNKNOWN.into(), String::from)
    }

    /// Expands `a{b,c}`, innermost braces first.
    fn braces(&mut self, text: String) -> Vec<String> {
        let (mut done, mut pending) = (Vec::new(), vec![text]);
        while let Some(text) = pending.pop() {
            let Some((before, choices, after)) = innermost_braces(&text) else {
                done.push(text);
                continue;
            };
            for choice in choices.rsplit(',') {
                if !self.spend(text.len()) {
                    return done;
                }
                pending.push(format!("{before}{choice}{after}"));
            }
        }
        done
    }
}

fn innermost_braces(text: &str) -> Option<(&str, &str, &str)> {
    let (mut open, mut has_comma) = (None, false);
    for (index, c) in text.char_indices() {
        match (c, open) {
            ('{', _) => (open, has_comma) = (Some(index), false),
            (',', _) => has_comma = true,
            ('}', Some(open)) if has_comma => {
                return Some((text.get(..open)?, text.get(open + 1..index)?, text.get(index + 1..)?));
            }
            ('}', _) => open = None,
            _ => {}
        }
    }
    None
}
