//! Matches a program's arguments against the patterns that the tables are written in.
//!
//! A pattern is terms separated by spaces, all of which must hold. A term is alternatives separated by `|`.
//!
//! | Term | Holds if |
//! | --- | --- |
//! | `push` | it is the next subcommand. `*` at either end of a word stands for any text |
//! | `-f`, `--force` | the option is given, in any position, cluster or abbreviation |
//! | `~main` | it is any operand |
//! | `!term` | the term does not |

/// A program's arguments, sorted into options and operands.
pub struct Args<'a> {
    options: Vec<&'a str>,
    operands: Vec<Operand<'a>>,
}

struct Operand<'a> {
    text: &'a str,
    /// Without a table of every program's options, a word after one may be its value or a subcommand.
    follows_option: bool,
}

impl<'a> Args<'a> {
    pub fn new(words: &'a [String]) -> Self {
        let mut args = Self { options: Vec::new(), operands: Vec::new() };
        let (mut follows_option, mut ended) = (false, false);
        for word in words {
            if !ended && word.len() > 1 && word.starts_with('-') {
                args.options.push(word);
                ended = word == "--";
                follows_option = !ended && !word.contains('=');
            } else {
                // `cargo +nightly publish`
                let is_toolchain = args.operands.is_empty() && word.starts_with('+');
                args.operands.push(Operand { text: word, follows_option: follows_option || is_toolchain });
                follows_option = false;
            }
        }
        args
    }

    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().map(|operand| operand.text)
    }

    /// The operands that could be the first subcommand.
    pub fn subcommands(&self) -> impl Iterator<Item = &'a str> {
        self.candidates(0).map(|(_, text)| text)
    }

    fn candidates(&self, start: usize) -> impl Iterator<Item = (usize, &'a str)> {
        let mut open = true;
        let reachable = move |(_, operand): &(usize, &Operand)| std::mem::replace(&mut open, operand.follows_option);
        self.operands.iter().enumerate().skip(start).take_while(reachable).map(|(index, operand)| (index, operand.text))
    }

    /// Whether all that is asked for is a subcommand's help.
    pub fn asks_for_help(&self) -> bool {
        self.options == ["--help"] && self.operands.iter().all(|operand| !operand.follows_option)
    }

    pub fn matches(&self, pattern: &str) -> bool {
        let mut next = 0;
        pattern.split_ascii_whitespace().all(|term| {
            if let Some(term) = term.strip_prefix('!') {
                !term.split('|').any(|choice| self.surely_has(choice))
            } else if term.starts_with(['-', '~']) {
                term.split('|').any(|choice| self.has(choice))
            } else {
                let found = self.candidates(next).find(|(_, text)| term.split('|').any(|choice| fits(choice, text)));
                found.map(|(index, _)| next = index + 1).is_some()
            }
        })
    }

    fn has(&self, choice: &str) -> bool {
        match choice.strip_prefix('~') {
            Some(word) => self.operands().any(|operand| fits(word, operand)),
            None => self.options.iter().any(|option| could_be(choice, option)),
        }
    }

    /// An exception lowers a grade, so it takes no abbreviation, no `=false`, and no letter from an attached value.
    fn surely_has(&self, choice: &str) -> bool {
        if choice.starts_with('~') {
            return self.has(choice);
        }
        self.options.iter().any(|option| match option.split_once('=') {
            Some((name, value)) => name == choice && matches!(value, "true" | "client" | "server"),
            None => *option == choice || (choice.len() == 2 && option.len() <= 5 && could_be(choice, option)),
        })
    }
}

fn could_be(wanted: &str, option: &str) -> bool {
    let name = option.split('=').next().unwrap_or(option);
    if wanted == "--" || wanted.ends_with('*') {
        fits(wanted, option) && (wanted != "--" || option == "--")
    } else if wanted.starts_with("--") {
        name.len() > 2 && wanted.starts_with(name)
    } else if let (2, Some(letter)) = (wanted.len(), wanted.chars().last()) {
        option.chars().skip(1).take_while(char::is_ascii_alphanumeric).any(|c| c == letter)
    } else {
        name.trim_start_matches('-') == wanted.trim_start_matches('-')
    }
}

/// Compares without regard to case, which Windows, macOS and several clients ignore.
fn fits(pattern: &str, word: &str) -> bool {
    let same = |part: Option<&str>, text: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(text));
    if let Some(inner) = pattern.strip_prefix('*').and_then(|rest| rest.strip_suffix('*')) {
        // `***` finds a word with a wildcard in it.
        word.contains(inner)
    } else if let Some(prefix) = pattern.strip_suffix('*') {
        same(word.get(..prefix.len()), prefix)
    } else if let Some(suffix) = pattern.strip_prefix('*') {
        same(word.len().checked_sub(suffix.len()).and_then(|start| word.get(start..)), suffix)
    } else {
        pattern.eq_ignore_ascii_case(word)
    }
}

/// The values given to any of `names`, as `-o value`, `-so value`, `-ovalue` or `--output=value`.
pub fn values<'a>(words: &'a [String], names: &'a str) -> impl Iterator<Item = &'a str> {
    let is_option = |(_, word): &(usize, &String)| word.starts_with('-');
    words.iter().enumerate().filter(is_option).filter_map(move |(index, word)| {
        let attached = names.split(' ').find_map(|name| match name.strip_prefix('-') {
            Some(letter) if letter.len() == 1 && !word.starts_with("--") => {
                let (before, value) = word.split_once(letter)?;
                before.chars().skip(1).all(|c| c.is_ascii_alphabetic()).then_some(value)
            }
            _ => word
                .strip_prefix(name)
                .and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('=') }),
        })?;
        if attached.is_empty() { words.get(index + 1).map(String::as_str) } else { Some(attached) }
    })
}
