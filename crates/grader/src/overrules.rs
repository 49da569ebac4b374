//! A person's own rules: commands and MCP tools to refuse, to always gate, and not to gate.

use super::allowance;
use super::args::Args;
use super::parse::{self, Body, Dialect, Word};
use super::paths::{is_absolute, program_name};
use super::value::assignment;

/// The rules of one file, in its order.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    rules: Vec<Rule>,
    malformed: Vec<MalformedRule>,
}

/// One line of a rules file.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The line's number, from 1. A rule that holds for one session is in no file, and has 0.
    pub line: usize,
    /// The line as it was written.
    pub text: String,
    pub(super) verb: Verb,
    /// The repository in which it holds, unless it holds everywhere.
    pub(super) scope: Option<String>,
    /// The command's words as each shell reads them. A gate has the program's name without its folder.
    posix: Vec<String>,
    powershell: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Allow,
    Gate,
    Deny,
}

/// A line that is not a rule, a comment or blank.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct MalformedRule {
    /// The line's number, from 1.
    pub line: usize,
    /// What is wrong with the line, and how to put it right.
    pub problem: &'static str,
    /// Whether it was to gate or to deny, so that a call which the person meant to stop may run.
    pub is_gate: bool,
}

impl Rules {
    /// Reads the text of a rules file. A malformed line costs no other line.
    pub fn parse(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut rules = Self::default();
        for (line, text) in (1..).zip(text.split(['\n', '\r']).map(str::trim)) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            match Rule::parse(line, text) {
                Ok(rule) => rules.rules.extend(rule),
                Err(problem) => rules.take_malformed(line, text, problem),
            }
        }
        rules
    }

    /// The rules that could be read, in their order.
    pub fn all(&self) -> &[Rule] {
        &self.rules
    }

    /// Adds a rule that is in no file.
    pub(super) fn add_for_session(&mut self, text: &str) {
        self.rules.extend(Rule::parse(0, text).ok().flatten());
    }

    /// The lines that could not be read, in their order.
    pub fn malformed(&self) -> &[MalformedRule] {
        &self.malformed
    }

    fn take_malformed(&mut self, line: usize, text: &str, problem: &'static str) {
        let visible = text.replace(|c: char| c.is_control() && c != '\t', "");
        let after = |keyword: &str| {
            let (start, command) = visible.split_at_checked(keyword.len())?;
            if start.eq_ignore_ascii_case(keyword) { Some(command.trim_start_matches(':')) } else { None }
        };
        // If its repository cannot be made out, it gates everywhere.
        let scoped = after("in ").and_then(|rest| rest.split_once(" gate ").or_else(|| rest.split_once(" deny ")));
        let gated = after("gate").or_else(|| after("deny")).or(scoped.map(|(_, command)| command));
        self.rules.extend(gated.and_then(|command| Rule::salvage(line, text, command)));
        self.malformed.push(MalformedRule { line, problem, is_gate: gated.is_some() });
    }

    /// What comparing one command with every rule costs, in the unit of the walk's budget.
    pub(super) fn cost(&self, words: usize) -> usize {
        self.rules.len() * (2 + words / 4)
    }

    /// The first rule that denies a line, or else the first that gates it.
    pub(super) fn gating(&self, dialect: Dialect, line: &[String], holds: impl Fn(&Rule) -> bool) -> Option<&Rule> {
        if self.rules.is_empty() {
            return None;
        }
        let (path, args) = line.split_first()?;
        let name = program_name(path);
        let catches = |rule: &&Rule| rule.verb != Verb::Allow && rule.catches(dialect, &name, args) && holds(rule);
        self.rules.iter().filter(catches).min_by_key(|rule| rule.verb != Verb::Deny)
    }

    pub(super) fn allowing(&self, dialect: Dialect, line: &[String], holds: impl Fn(&Rule) -> bool) -> Option<&Rule> {
        let allows = |rule: &&Rule| rule.verb == Verb::Allow && allowance::takes_in(rule.words(dialect), line);
        self.rules.iter().filter(allows).find(|rule| holds(rule))
    }
}

impl Rule {
    /// `None` for the line that names the file's version.
    fn parse(line: usize, text: &str) -> Result<Option<Self>, &'static str> {
        if text.contains(|c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && c != '\t')) {
            return Err("this is not plain text: save the file as UTF-8");
        }
        // Text that is pasted from a web page or a word processor has other spaces and quotes.
        let plain = text.replace(char::is_whitespace, " ").replace(['‘', '’'], "'").replace(['“', '”'], "\"");
        let (scope, plain) = split_scope(&plain)?;
        let (keyword, command) = plain.split_once(' ').unwrap_or((plain, ""));
        let verb = match (keyword.to_ascii_lowercase().as_str(), command.trim()) {
            ("gate", _) => Verb::Gate,
            ("allow", _) => Verb::Allow,
            ("deny", _) => Verb::Deny,
            ("version", "1") => return Ok(None),
            ("version", _) => return Err("this slopdeck reads only `version 1`: update it"),
            _ if scope.is_some() => {
                return Err("`gate`, `allow` or `deny` follows the folder: quote one that has a space");
            }
            _ => return Err("a rule starts with `gate`, `allow` or `deny`, then a space and a command"),
        };
        let mut posix = words(Dialect::Posix, command)?;
        match posix.first() {
            Some(first) if assignment(first).is_some() => Err("a rule starts with the program: leave out NAME=value"),
            Some(first) if first.contains(' ') => Err("the whole command is in quotes: leave them out"),
            Some(first) if first.starts_with("mcp__") && posix.len() > 1 => {
                Err("a rule for an MCP tool takes its name and nothing more")
            }
            _ => {
                let mut powershell = words(Dialect::PowerShell, command).unwrap_or_else(|_| posix.clone());
                if verb != Verb::Allow {
                    for program in [posix.first_mut(), powershell.first_mut()].into_iter().flatten() {
                        *program = program_name(program);
                    }
                }
                Ok(Some(Self { line, text: text.into(), verb, scope, posix, powershell }))
            }
        }
    }

    /// What can be made out of a `gate` or `deny` line that is malformed: its plain words, up to the first that is not plain.
    /// It gates at least what the line meant to, so no `allow` line can lower a call that this line was to keep high.
    fn salvage(line: usize, text: &str, command: &str) -> Option<Self> {
        let unquoted = command.replace(['\'', '"', '‘', '’', '“', '”'], " ");
        let (plain, _) = unquoted.split_once([';', '&', '|', '<', '>', '#']).unwrap_or((&unquoted, ""));
        let is_plain = |word: &&str| !word.contains(['$', '`', '(', ')', '\\', char::REPLACEMENT_CHARACTER]);
        let mut words = plain.split_whitespace().skip_while(|word| assignment(word).is_some()).take_while(is_plain);
        let mut wanted = vec![program_name(words.next()?)];
        if !plain.trim_start().starts_with("mcp__") {
            wanted.extend(words.map(String::from));
        }
        Some(Self { line, text: text.into(), verb: Verb::Gate, scope: None, posix: wanted.clone(), powershell: wanted })
    }

    fn words(&self, dialect: Dialect) -> &[String] {
        if dialect == Dialect::Posix { &self.posix } else { &self.powershell }
    }

    /// Whether the rule has no wildcard, so that the person has seen every word that it allows.
    pub(super) fn is_exact(&self) -> bool {
        !self.posix.iter().any(|word| word.contains('*'))
    }

    /// Whether the rule spells out the program that its own program runs, as `npx prisma *` does.
    pub(super) fn names(&self, program: &str) -> bool {
        self.posix.iter().skip(1).any(|word| word == program)
    }

    /// A gate is read widely: the program in any folder, its options anywhere, and other words in between.
    fn catches(&self, dialect: Dialect, name: &str, words: &[String]) -> bool {
        let Some((program, wanted)) = self.words(dialect).split_first() else { return false };
        if !fits(program, name) {
            return false;
        }
        let args = Args::new(name, words);
        let mut rest = words.iter();
        wanted.iter().filter(|wanted| *wanted != "*").all(|wanted| {
            if wanted.starts_with('-') {
                words.iter().any(|word| fits(wanted, word)) || args.has_option(wanted)
            } else {
                rest.any(|word| {
                    fits(wanted, word) || word.split_once('=').is_some_and(|(_, value)| fits(wanted, value))
                })
            }
        })
    }
}

/// Takes `in FOLDER` off the start of a rule. A backslash in the folder is itself, as on Windows.
fn split_scope(rule: &str) -> Result<(Option<String>, &str), &'static str> {
    let Some((_, rest)) = rule.split_at_checked(3).filter(|(start, _)| start.eq_ignore_ascii_case("in ")) else {
        return Ok((None, rule));
    };
    let rest = rest.trim_start();
    let parts = match rest.chars().next() {
        Some(quote @ ('"' | '\'')) => rest.get(1..).and_then(|quoted| quoted.split_once(quote)),
        _ => rest.split_once(' '),
    };
    let (folder, rule) = parts.ok_or("`in` takes a folder and then a rule: check its quotes")?;
    if !is_absolute(folder) {
        return Err("the folder after `in` is a full path, or starts with `~`");
    }
    Ok((Some(folder.into()), rule.trim_start()))
}

/// The words of one plain command.
fn words(dialect: Dialect, command: &str) -> Result<Vec<String>, &'static str> {
    const ONE_COMMAND: &str = "a rule names one command, with no `;`, `&&`, `|`, `<` or `>`: give each command a line";
    let script =
        parse::parse(dialect, command, 0).map_err(|_| "the command is not complete: check its quotes and brackets")?;
    let commands: Vec<_> = script.iter().flat_map(|pipeline| &pipeline.commands).collect();
    match commands.as_slice() {
        [] => Err("the rule names no command: add one, as in `gate git push`"),
        [command] if command.redirects.is_empty() => match &command.body {
            Body::Simple(words) => words
                .iter()
                .map(Word::literal)
                .collect::<Option<_>>()
                .ok_or("a rule cannot hold a variable or a substitution: write out the value"),
            _ => Err(ONE_COMMAND),
        },
        _ => Err(ONE_COMMAND),
    }
}

/// Whether `word` is `pattern`, in which each `*` stands for any text.
pub fn fits(pattern: &str, word: &str) -> bool {
    let word = word.strip_prefix("./").unwrap_or(word);
    let mut pieces = pattern.strip_prefix("./").unwrap_or(pattern).split('*');
    let Some(rest) = pieces.next().and_then(|first| word.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}
