//! Spells the rule that would allow a command from now on.

use super::value::is_known;

/// More rules than this are no longer easy to judge on a card.
const MOST_RULES: usize = 3;
const MOST_BYTES: usize = 300;

/// One `allow` line for each command, unless one of them cannot be spelt exactly.
pub fn rules_for(commands: &[Vec<String>]) -> Option<Vec<String>> {
    if commands.is_empty() || commands.len() > MOST_RULES {
        return None;
    }
    commands.iter().map(|line| rule_for(line)).collect()
}

fn rule_for(line: &[String]) -> Option<String> {
    // In a rule, a word that is nothing but a wildcard would stand for every path, and not for one folder's files.
    let is_too_wide = |word: &String| word.contains('*') && !word.contains(char::is_alphanumeric);
    if line.iter().any(|word| !is_known(word) || word.contains(char::is_control) || is_too_wide(word)) {
        return None;
    }
    let words: Vec<_> = line.iter().map(|word| quoted(word)).collect();
    Some(format!("allow {}", words.join(" "))).filter(|rule| rule.len() <= MOST_BYTES)
}

/// A word as it must be written for a shell or a rule to read it back.
pub fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "%*+,-./:=@^_~".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
