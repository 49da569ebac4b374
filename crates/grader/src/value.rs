//! Text of which some parts are only known when the command runs.
//!
//! A control character marks each such part. So the grader does not follow a command that holds control characters of
//! its own.

use super::parse::is_name_char;

/// Text that is not known until the command runs.
pub const UNKNOWN: char = '\u{1}';
/// Text that comes from the network.
pub const DOWNLOADED: char = '\u{2}';
/// Starts the name of a process substitution. What can be read from it follows.
pub const PIPE: char = '\u{3}';
/// Any number of unknown words, as `xargs` and `"$@"` supply.
pub const MANY: &str = "\u{1}*";

pub fn is_known(text: &str) -> bool {
    !text.contains([UNKNOWN, DOWNLOADED, PIPE])
}

/// Unknown text made from `sources`. It still counts as downloaded if any of them does.
pub fn derived<'a>(sources: impl IntoIterator<Item = &'a str>) -> String {
    if sources.into_iter().any(|source| source.contains(DOWNLOADED)) { DOWNLOADED } else { UNKNOWN }.into()
}

/// What is in a file that the command did not write. A file of SQL leaves its name, which says what it does.
pub fn unread(path: &str) -> String {
    let is_sql = path.rsplit('.').next() == Some("sql") && is_known(path) && !path.contains(char::is_whitespace);
    format!("{UNKNOWN}{}", if is_sql { path.replace('/', "-") } else { String::new() })
}

/// Splits `NAME=value` or `NAME+=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=')?;
    let name = name.trim_end_matches('+');
    let variable = name.strip_suffix(']').and_then(|name| name.split('[').next()).unwrap_or(name);
    if !variable.is_empty() && variable.chars().all(is_name_char) { Some((variable, value)) } else { None }
}
