//! Works out what a word expands to, as far as the command itself tells.

use super::parse::{Part, Script, Word};
use super::value::{PIPE, derived, is_known};

/// Where unquoted text splits into words.
const SPLIT: char = '\u{4}';

/// What expanding a word needs from the shell that it is expanded in.
pub trait Shell {
    /// Reads a variable.
    fn variable(&mut self, name: &str) -> String;
    /// Whether anything in the command could set the variable.
    fn may_set(&self, name: &str) -> bool;
    /// Runs a substitution, and returns what it writes.
    fn substitute(&mut self, script: &Script, input: &str) -> String;
    /// Runs `>(script)`, which reads what the command writes.
    fn feed(&mut self, script: &Script, input: &str);
    /// Pays for handling some text. Once this is false, the rest can be skipped.
    fn afford(&mut self, bytes: usize) -> bool;
}

/// The word as one value, as an assignment or a redirection takes it.
pub fn value(shell: &mut impl Shell, word: &Word, input: &str) -> String {
    join(shell, word, input).replace(SPLIT, " ")
}

/// The arguments that the word becomes.
pub fn fields(shell: &mut impl Shell, word: &Word, input: &str) -> Vec<String> {
    let text = join(shell, word, input);
    let has = |c| word.0.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(c)));
    let texts = if has('{') && has(',') { braces(shell, text) } else { vec![text] };
    let quoted = word.0.iter().any(|part| matches!(part, Part::Quoted(_)));
    let fields = texts.iter().flat_map(|text| text.split(SPLIT));
    fields.filter(|field| quoted || !field.is_empty()).map(|field| field.trim_end_matches('\r').into()).collect()
}

fn join(shell: &mut impl Shell, word: &Word, input: &str) -> String {
    let splitting = |text: String, quoted| if quoted { text } else { text.replace([' ', '\t', '\n'], "\u{4}") };
    let mut joined = String::new();
    for part in &word.0 {
        let text = match part {
            Part::Bare(text) | Part::Quoted(text) => text.clone(),
            Part::Variable { name, quoted } => splitting(shell.variable(name), *quoted),
            Part::Default(name, default) => {
                let held = shell.variable(name);
                let default = value(shell, default, input);
                let is_missing_argument = held.is_empty() && name.starts_with(char::is_numeric);
                let is_set_here =
                    !is_missing_argument && (shell.may_set(name) || !name.starts_with(char::is_alphabetic));
                // A guess at the value must not hide the default: `${CC:-rm -rf x}`.
                let is_usual = is_known(&held) && held.starts_with('~');
                splitting(
                    if is_usual || is_set_here || default.is_empty() && is_known(&held) { held } else { default },
                    false,
                )
            }
            Part::Output { script, quoted } => splitting(shell.substitute(script, input).trim_end().into(), *quoted),
            Part::Pipe { script, fed: false } => format!("{PIPE}{}", shell.substitute(script, input)),
            Part::Pipe { script, fed: true } => {
                shell.feed(script, input);
                PIPE.into()
            }
            Part::Opaque(words) => {
                let values: Vec<_> = words.iter().map(|word| value(shell, word, input)).collect();
                derived(values.iter().map(String::as_str))
            }
        };
        if !shell.afford(text.len()) {
            break;
        }
        joined.push_str(&text);
    }
    joined
}

/// Expands `a{b,c}`, innermost braces first.
fn braces(shell: &mut impl Shell, text: String) -> Vec<String> {
    let mut done = Vec::new();
    let mut pending = vec![text];
    while let Some(text) = pending.pop() {
        let Some((before, choices, after)) = innermost_braces(&text) else {
            done.push(text);
            continue;
        };
        for choice in choices.rsplit(',') {
            if !shell.afford(text.len()) {
                return done;
            }
            pending.push(format!("{before}{choice}{after}"));
        }
    }
    done
}

fn innermost_braces(text: &str) -> Option<(&str, &str, &str)> {
    let mut open = None;
    let mut has_comma = false;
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
