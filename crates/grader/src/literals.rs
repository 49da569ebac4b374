//! Separates code in Python, JavaScript, Ruby, Perl or PHP from its strings, and says which call each string is in.

use super::listed;
use super::parse::is_name_char;

/// Calls that do nothing with a string but show it, or look for it.
const INERT_CALLS: &str = "count debug echo endsWith endswith error findall includes indexOf info log match pprint print \
    printf println puts say search startsWith startswith warn warning";

pub struct Literal<'a> {
    pub text: &'a str,
    pub quote: char,
    /// Whether code between braces in it is run, as in an f-string or a template.
    pub interpolates: bool,
    /// The name of the innermost call that it is an argument of, if any.
    pub call: &'a str,
    /// Tells that call, or else the list that the string is in, from any other.
    pub group: Option<usize>,
    /// Whether it is all of that call's first argument.
    pub is_first_argument: bool,
    /// Whether it is only compared, or every call around it only prints or searches.
    pub is_inert: bool,
}

#[derive(Clone, Copy)]
struct Bracket<'a> {
    call: &'a str,
    group: usize,
    is_inert: bool,
}

/// Returns the code outside strings, and the strings.
pub fn split(code: &str) -> (String, Vec<Literal<'_>>) {
    let mut outside = String::new();
    let mut literals = Vec::new();
    let mut rest = code;
    let mut brackets: Vec<Bracket> = Vec::new();
    let marks = ['"', '\'', '`', '(', ')', '[', ']'];
    while let Some((before, from_mark)) = rest.find(marks).and_then(|index| rest.split_at_checked(index)) {
        let Some((mark, after)) = from_mark.split_at_checked(1) else { break };
        let name = last_name(before.trim_end());
        let outer = brackets.last().copied();
        let follows_bracket = outside.ends_with('(');
        outside.push_str(before);
        rest = after;
        match mark {
            "(" => {
                let is_inert = listed(INERT_CALLS, name) && outer.is_none_or(|outer| outer.is_inert);
                brackets.push(Bracket { call: name, group: rest.len(), is_inert });
            }
            "[" => brackets.push(outer.unwrap_or(Bracket { call: "", group: rest.len(), is_inert: false })),
            ")" | "]" => drop(brackets.pop()),
            // An escaped quote opens no string. If it did, each one in a long run would be read to the end.
            _ if before.ends_with('\\') => {}
            _ => {
                // An apostrophe in a comment starts no string.
                let line = before.rsplit('\n').next().unwrap_or_default();
                let is_comment = line.contains('#') || line.contains("//");
                let (text, after) = string(from_mark, is_comment);
                let quote = mark.chars().next().unwrap_or_default();
                literals.push(Literal {
                    text,
                    quote,
                    interpolates: quote == '`' || listed("f F rf fr", last_name(before)) || text.contains("#{"),
                    call: outer.map_or("", |outer| outer.call),
                    group: outer.map(|outer| outer.group),
                    is_first_argument: follows_bracket && before.is_empty() && after.starts_with([',', ')']),
                    // Ruby, Perl and PHP print without brackets.
                    is_inert: is_compared(before, after)
                        || outer.map_or_else(|| listed(INERT_CALLS, name), |outer| outer.is_inert),
                });
                rest = after;
                outside.push(' ');
                continue;
            }
        }
        outside.push_str(mark);
    }
    outside.push_str(rest);
    (outside, literals)
}

fn is_compared(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    let after = after.trim_start_matches(' ');
    ["==", "!="].iter().any(|sign| before.ends_with(sign))
        || ["in ", "not in ", "==", "!="].iter().any(|sign| after.starts_with(sign))
}

fn last_name(text: &str) -> &str {
    text.rsplit(|c| !is_name_char(c)).next().unwrap_or_default()
}

/// The string that `text` starts with, and what follows it.
fn string(text: &str, is_comment: bool) -> (&str, &str) {
    let triple = ["\"\"\"", "'''"].into_iter().find(|quotes| text.starts_with(quotes));
    let (quote, inside) = text.split_at_checked(triple.map_or(1, str::len)).unwrap_or_default();
    // Any other string ends with its line, so that a stray quote cannot swallow the code after it.
    let spans_lines = !is_comment && (triple.is_some() || quote == "`");
    let mut is_escaped = false;
    for (index, c) in inside.char_indices() {
        let (text, rest) = inside.split_at_checked(index).unwrap_or_default();
        if c == '\n' && !spans_lines {
            return (text, rest);
        } else if !is_escaped && let Some(rest) = rest.strip_prefix(quote) {
            return (text, rest);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    // The quote is never closed, so what follows it is still code.
    ("", inside)
}
