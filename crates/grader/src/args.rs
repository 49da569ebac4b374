//! Matches a program's arguments against the patterns that the tables are written in.
//!
//! A pattern is terms separated by spaces, all of which must hold. A term is alternatives separated by `|`.
//!
//! | Term | Holds if |
//! | --- | --- |
//! | `push` | it is the next subcommand. `*` at either end of a word stands for any text |
//! | `-f`, `--force` | the option is given, in any position, cluster or abbreviation |
//! | `~main` | it is any operand |
//! | `FILE` | in place of a word: the operand looks like the name of a file |
//! | `!term` | the term does not |

use std::sync::LazyLock;

use super::{Index, listed};

/// Programs, a subcommand (if it matters), and the options that take a value. Such a value is never read as more
/// options or as a subcommand. An option that is not listed here may or may not have one.
const VALUED: &[(&str, &str, &str)] = &[
    ("git", "", "-C -c --git-dir --work-tree"),
    ("git", "checkout", "-b -B --conflict --orphan"),
    ("git", "switch", "-c -C --create --force-create --orphan"),
    ("git", "commit merge notes stash tag", "-m -F --author --file"),
    ("git", "branch", "-u --contains --format --merged --no-merged --set-upstream-to --sort"),
    ("git", "clean", "-e"),
    ("git", "push", "-o --push-option"),
    ("git", "restore", "-s --source"),
    ("git", "worktree", "-b -B --reason"),
    ("gh glab", "", "-b -B -H -l -q -R -S -t --body --jq --label --repo --search"),
    ("find", "", "-ilname -iname -ipath -iregex -iwholename -lname -name -newer -path -printf -regex -wholename"),
    ("docker docker-compose podman", "", "-e -p --format --label --project-name"),
    ("kubectl oc k helm", "", "-c -l -n -o --context --namespace --selector"),
    ("aws", "", "--output --profile --query --region"),
    ("curl", "", "-A -H -X -b -d -e -o -u -w"),
    ("rsync", "", "-e -f"),
    ("crontab", "", "-u"),
    ("make", "", "-C -f -I -o -W --directory --file"),
    ("gradle gradlew", "", "-x -P -D --exclude-task --tests"),
    ("mvn mvnw", "", "-D -P -pl --projects"),
    ("npm pnpm yarn bun turbo", "", "--cwd --prefix --workspace"),
    ("truncate", "", "-r -s --reference --size"),
    ("remove-item", "", "-ErrorAction -ea --ea --erroraction"),
];

static VALUED_BY_NAME: LazyLock<Index<(&str, &str)>> =
    LazyLock::new(|| VALUED.iter().map(|&(names, when, options)| (names, (when, options))).collect());

/// Options that take a value in every program that has them.
const ALWAYS_VALUED: &str =
    "--config --configuration --description --exclude --filter --grep --include --message --name --output --title";

/// A program's arguments, sorted into options and operands.
pub struct Args<'a> {
    pub words: &'a [String],
    options: Vec<&'a str>,
    operands: Vec<Operand<'a>>,
}

struct Operand<'a> {
    text: &'a str,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Positional,
    /// The value of the option before it.
    Value,
    /// It follows an option of which it is not known whether it takes a value.
    Either,
}

impl<'a> Args<'a> {
    pub fn new(program: &str, words: &'a [String]) -> Self {
        let mut args = Self { words, options: Vec::new(), operands: Vec::new() };
        let rows = VALUED_BY_NAME.rows(program);
        let mut role = Role::Positional;
        let mut ended = false;
        let mut subcommand = None;
        for word in words {
            if !ended && role != Role::Value && word.len() > 1 && word.starts_with('-') {
                let applies = |when: &str| when.is_empty() || subcommand.is_some_and(|given| listed(when, given));
                let mut valued = rows.iter().filter(|(when, _)| applies(when));
                let option = valued.find_map(|(.., valued)| up_to_value(valued, word));
                let option = if option.is_none() && listed(ALWAYS_VALUED, word) { Some(word.as_str()) } else { option };
                args.options.push(option.unwrap_or(word));
                ended = word == "--";
                role = match option {
                    Some(option) if option == word => Role::Value,
                    None if !ended && !word.contains('=') => Role::Either,
                    _ => Role::Positional,
                };
            } else {
                // `cargo +nightly publish`
                if args.operands.is_empty() && word.starts_with('+') {
                    role = Role::Either;
                }
                if subcommand.is_none() && role != Role::Value {
                    subcommand = Some(word.as_str());
                }
                args.operands.push(Operand { text: word, role });
                role = Role::Positional;
            }
        }
        args
    }

    /// Every word that is not an option.
    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().map(|operand| operand.text)
    }

    fn with_role(&self, wanted: impl Fn(Role) -> bool) -> impl Iterator<Item = &'a str> {
        self.operands.iter().filter(move |operand| wanted(operand.role)).map(|operand| operand.text)
    }

    /// The operands that are not known to be an option's value.
    pub fn positionals(&self) -> impl Iterator<Item = &'a str> {
        self.with_role(|role| role != Role::Value)
    }

    /// The operands that cannot be an option's value.
    pub fn sure_positionals(&self) -> impl Iterator<Item = &'a str> {
        self.with_role(|role| role == Role::Positional)
    }

    /// Whether the only argument asks for help or for the version.
    pub fn only_asks(&self) -> bool {
        matches!(self.words, [word] if listed("--help --version --usage -help -version -h -? /?", word))
    }

    /// Whether all that is asked for is a subcommand's help.
    pub fn asks_for_help(&self) -> bool {
        let is_last = |option: &str| self.words.last().is_some_and(|word| word == option);
        match self.options.as_slice() {
            ["--help"] => self.operands.iter().all(|operand| operand.role == Role::Positional),
            [option @ ("-h" | "-help")] => is_last(option),
            _ => false,
        }
    }

    pub fn matches(&self, pattern: &str) -> bool {
        // Where the next subcommand may start. There are several places when a word may be an option's value.
        let mut starts = None;
        pattern.split_ascii_whitespace().all(|term| {
            if let Some(term) = term.strip_prefix('!') {
                !term.split('|').any(|choice| self.surely_has(choice))
            } else if term.starts_with(['-', '~']) {
                term.split('|').any(|choice| self.has(choice))
            } else {
                let after = self.after_subcommand(starts.as_deref().unwrap_or(&[0]), term);
                !starts.insert(after).is_empty()
            }
        })
    }

    /// The places after each operand that fits `term` and could be the subcommand at one of `starts`.
    fn after_subcommand(&self, starts: &[usize], term: &str) -> Vec<usize> {
        let mut after = Vec::new();
        let mut reached = 0;
        for &start in starts {
            if start < reached {
                continue;
            }
            for (index, operand) in self.operands.iter().enumerate().skip(start) {
                reached = index + 1;
                if operand.role != Role::Value && term.split('|').any(|choice| fits(choice, operand.text)) {
                    after.push(reached);
                }
                if operand.role == Role::Positional {
                    break;
                }
            }
        }
        after
    }

    /// Whether the option is given. Each letter of a cluster such as `-rf` may be given on its own.
    pub fn has_option(&self, wanted: &str) -> bool {
        match wanted.strip_prefix('-').filter(|letters| !letters.is_empty() && letters.chars().all(char::is_alphabetic))
        {
            Some(letters) => letters.chars().all(|letter| self.has(&format!("-{letter}"))),
            None => self.has(wanted),
        }
    }

    fn has(&self, choice: &str) -> bool {
        match choice.strip_prefix('~') {
            Some(word) => self.positionals().any(|operand| fits(word, operand)),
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

/// Whether an option is known to take the next word as its value.
pub fn takes_value(program: &str, subcommand: Option<&str>, option: &str) -> bool {
    let applies = |when: &str| when.is_empty() || subcommand.is_some_and(|given| listed(when, given));
    VALUED_BY_NAME.rows(program).iter().any(|(when, valued)| applies(when) && listed(valued, option))
}

/// If `word` has one of the `valued` options, all of it up to where the value starts: `-qb` of `-qbfeature`.
fn up_to_value<'a>(valued: &str, word: &'a str) -> Option<&'a str> {
    if listed(valued, word) {
        return Some(word);
    }
    let letters = word.char_indices().skip(1).take_while(|(_, letter)| letter.is_ascii_alphabetic());
    let is_valued = |letter: char| valued.split(' ').any(|option| option.len() == 2 && option.ends_with(letter));
    letters.take(8).find(|(_, letter)| is_valued(*letter)).and_then(|(index, _)| word.get(..=index))
}

/// Whether a word looks like a file rather than a branch or a version: `a.txt`, `Makefile`, but not `v1.2` or `1.x`.
fn is_file_name(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let has_extension = name.rsplit_once('.').is_some_and(|(stem, extension)| {
        let is_version = stem.ends_with(|c: char| c.is_ascii_digit()) && (extension == "x" || extension.len() > 4);
        extension.starts_with(char::is_alphabetic) && !extension.contains('-') && !is_version && !stem.ends_with('.')
    });
    has_extension || listed("Dockerfile Gemfile Justfile LICENSE Makefile Procfile README Rakefile src", name)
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
    if pattern == "FILE" {
        is_file_name(word)
    } else if let Some(inner) = pattern.strip_prefix('*').and_then(|rest| rest.strip_suffix('*')) {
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
                if before.chars().skip(1).all(|c| c.is_ascii_alphabetic()) { Some(value) } else { None }
            }
            _ => word
                .strip_prefix(name)
                .and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('=') }),
        })?;
        if attached.is_empty() { words.get(index + 1).map(String::as_str) } else { Some(attached) }
    })
}
