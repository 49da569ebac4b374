//! Whether an `allow` rule takes in a command. It is read narrowly: the same words, though options may change places.

use super::args::takes_value;
use super::listed;
use super::overrules::fits;
use super::paths::program_name;
use super::value::is_known;

/// Programs of which it is known which options take a value. For any other, the word after an option may be its value.
const WELL_KNOWN: &str = "cp git mv rm";

/// An option, with the word after it if that may be its value.
#[derive(Debug)]
struct Setting<'a> {
    option: String,
    value: Option<&'a str>,
    /// Whether it comes after the first operand. One before that, such as `git -C`, can change what the rest means.
    is_late: bool,
}

#[derive(Default)]
struct Sorted<'a> {
    settings: Vec<Setting<'a>>,
    operands: Vec<&'a str>,
}

/// A last `*` in `wanted` stands for any further words.
pub fn takes_in(wanted: &[String], line: &[String]) -> bool {
    let (wanted, is_open) = match wanted.split_last() {
        Some((last, before)) if last == "*" => (before, true),
        _ => (wanted, false),
    };
    let climbs = |word: &String| word.split(['/', '\\']).any(|name| name == "..");
    let is_same_program = wanted.first().zip(line.first()).is_none_or(|(wanted, word)| fits(wanted, word));
    is_same_program
        && (in_order(wanted, line, is_open) || in_any_order(wanted, line, is_open))
        && line.iter().all(|word| is_known(word) && (!climbs(word) || wanted.contains(word)))
}

fn in_order<Word: AsRef<str>>(wanted: &[Word], given: &[Word], is_open: bool) -> bool {
    (given.len() == wanted.len() || (is_open && given.len() > wanted.len()))
        && wanted.iter().zip(given).all(|(wanted, word)| fits(wanted.as_ref(), word.as_ref()))
}

fn in_any_order(wanted: &[String], line: &[String], is_open: bool) -> bool {
    let wanted = sort(wanted);
    let Sorted { mut settings, operands } = sort(line);
    for setting in &wanted.settings {
        let has_value = |given: &Setting| match (setting.value, given.value) {
            (Some(wanted), Some(value)) => fits(wanted, value),
            (Some(_), None) => false,
            (None, value) => value.is_none() || is_open,
        };
        let is_it = |given: &Setting| fits(&setting.option, &given.option) && has_value(given);
        // Of an option that is given twice, the order matters.
        let Some(place) = settings.iter().position(|given| fits(&setting.option, &given.option)) else { return false };
        if !is_it(&settings.remove(place)) {
            return false;
        }
    }
    let may_be_added = |added: &Setting| {
        is_open && added.is_late && wanted.settings.iter().all(|setting| !fits(&setting.option, &added.option))
    };
    settings.iter().all(may_be_added) && in_order(&wanted.operands, &operands, is_open)
}

fn sort(line: &[String]) -> Sorted<'_> {
    let mut sorted = Sorted::default();
    let Some((program, words)) = line.split_first() else { return sorted };
    let program = program_name(program);
    let is_well_known = listed(WELL_KNOWN, &program);
    let mut words = words.iter().map(String::as_str).peekable();
    while let Some(word) = words.next() {
        let is_late = !sorted.operands.is_empty();
        if word == "--" {
            sorted.operands.push(word);
            sorted.operands.extend(&mut words);
        } else if word.len() < 2 || !word.starts_with('-') {
            sorted.operands.push(word);
        } else if takes_value(&program, sorted.operands.first().copied(), word) {
            sorted.settings.push(Setting { option: word.into(), value: words.next(), is_late });
        } else if program == "rm" && !word.starts_with("--") {
            let letters = word.chars().skip(1);
            sorted.settings.extend(letters.map(|letter| Setting {
                option: format!("-{letter}"),
                value: None,
                is_late,
            }));
        } else {
            let may_have_value = !is_well_known && !word.contains('=');
            let value = words.next_if(|next| may_have_value && !next.starts_with('-'));
            sorted.settings.push(Setting { option: word.into(), value, is_late });
        }
    }
    sorted
}
