//! Follows a parsed script as a shell would run it, passing along what each command writes.

use super::expand::{DOWNLOADED, PIPE, UNKNOWN, assignment, derived, is_known};
use super::parse::{self, Body, Command, Dialect, NESTING, Part, Redirect, Script, Word, is_name_char};
use super::paths::{self, Access};
use super::{Finding, ROUTINE, RUNS_DOWNLOAD, TOO_INVOLVED, high, notable};
use crate::limits::GRADED_BYTES;

/// The work allowed for one grade, in bytes handled. Variables, braces and `eval` can all multiply text.
const BUDGET: usize = 24 * GRADED_BYTES;
/// What looking a program up in the tables costs, in the same unit.
pub const PROGRAM_COST: usize = 256;
/// What matching one more argument costs.
pub const ARGUMENT_COST: usize = 24;
/// What checking a path costs. A wildcard is compared with every protected name, and costs more.
const PATH_COST: usize = 128;
/// Variables, and written files, that are remembered. Later ones are unknown.
const REMEMBERED: usize = 32;

/// Variables that make other programs run the command they hold.
const COMMAND_VARIABLES: &str = "EDITOR GIT_EDITOR GIT_EXTERNAL_DIFF GIT_PAGER GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND \
    PAGER PROMPT_COMMAND VISUAL";

pub fn grade(dialect: Dialect, source: &str) -> Finding {
    let mut walk = Walk {
        source,
        dialect,
        worst: ROUTINE,
        budget: BUDGET,
        depth: 0,
        variables: Vec::new(),
        files: Vec::new(),
        folder: String::new(),
        has_downloaded: false,
        has_cmdlet: false,
    };
    walk.run(dialect, source, "");
    // Options and paths read differently there: `-Recurse` is one option, and a backslash escapes nothing.
    if dialect == Dialect::Posix && walk.has_cmdlet {
        walk.run(Dialect::PowerShell, source, "");
    }
    walk.worst
}

pub struct Walk<'a> {
    source: &'a str,
    pub dialect: Dialect,
    worst: Finding,
    budget: usize,
    depth: usize,
    variables: Vec<(String, String)>,
    /// The names and contents of files written so far, so that running one later is graded.
    files: Vec<(String, String)>,
    /// Where `cd` last went.
    pub folder: String,
    pub has_downloaded: bool,
    /// Whether a POSIX command has named one of PowerShell's own, and so may have been meant for it.
    pub has_cmdlet: bool,
}

impl Walk<'_> {
    pub fn note(&mut self, finding: impl Into<Option<Finding>>) {
        if let Some(finding) = finding.into().filter(|finding| finding.tier > self.worst.tier) {
            self.worst = finding;
        }
    }

    /// Pays for some work. Once this is false, the grade is high and the rest can be skipped.
    pub fn spend(&mut self, cost: usize) -> bool {
        self.budget = self.budget.saturating_sub(cost);
        if self.budget == 0 {
            self.note(TOO_INVOLVED);
        }
        self.budget > 0
    }

    /// Does `work` one level down, unless that is too deep.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self) -> String) -> String {
        if self.depth >= NESTING {
            self.note(TOO_INVOLVED);
            return UNKNOWN.into();
        }
        self.depth += 1;
        let output = work(self);
        self.depth -= 1;
        output
    }

    /// Grades text that a shell is given to run. Like the functions below, it returns what that writes.
    pub fn run(&mut self, dialect: Dialect, text: &str, input: &str) -> String {
        if text.contains(DOWNLOADED) {
            self.note(RUNS_DOWNLOAD);
        }
        if !self.spend(text.len()) {
            return UNKNOWN.into();
        }
        let outer = std::mem::replace(&mut self.dialect, dialect);
        let output = match parse::parse(dialect, text, self.depth) {
            Ok(script) => self.script(&script, input),
            Err(finding) => {
                self.note(finding);
                UNKNOWN.into()
            }
        };
        self.dialect = outer;
        output
    }

    pub fn script(&mut self, script: &Script, input: &str) -> String {
        self.nested(|walk| {
            let mut outputs = Vec::new();
            for pipeline in script {
                let mut piped = None;
                for command in pipeline {
                    piped = Some(walk.command(command, piped.as_deref().unwrap_or(input)));
                }
                outputs.extend(piped.filter(|output| !output.is_empty()));
            }
            outputs.join("\n")
        })
    }

    fn command(&mut self, command: &Command, input: &str) -> String {
        if !self.spend(input.len() + 1) {
            return UNKNOWN.into();
        }
        let (mut input, mut targets) = (input.to_owned(), Vec::new());
        for redirect in &command.redirects {
            match redirect {
                Redirect::Write(word) => targets.push(self.value(word, &input)),
                Redirect::Text(text) => input = text.get().map(|word| self.value(word, &input)).unwrap_or_default(),
                Redirect::Read(word) => {
                    let path = self.value(word, &input);
                    self.touch(&path, Access::Read);
                    input = self.contents(&path).unwrap_or_else(|| UNKNOWN.into());
                }
            }
        }
        let output = self.body(&command.body, &input);
        for target in &targets {
            self.touch(target, Access::Write);
            self.write(target, &output);
        }
        output
    }

    fn body(&mut self, body: &Body, input: &str) -> String {
        match body {
            Body::Simple(words) => self.simple(words, input),
            Body::Group(words, script) => {
                for word in words {
                    self.value(word, input);
                }
                self.script(script, input)
            }
            Body::For(name, words, script) => self.for_loop(name, words, script, input),
            Body::Function(name, body) => {
                if calls_itself_twice(name, body) {
                    self.note(high("is a fork bomb"));
                }
                self.nested(|walk| walk.command(body, &String::from(UNKNOWN)));
                String::new()
            }
        }
    }

    /// Follows the body once with the variable unknown, and again for a protected file among the values.
    fn for_loop(&mut self, name: &str, words: &[Word], script: &Script, input: &str) -> String {
        let values: Vec<_> = words.iter().flat_map(|word| self.fields(word, input)).collect();
        let protected = values.iter().filter(|value| paths::grade(value, Access::Write).is_some());
        let wildcard = values.iter().find(|value| value.contains('*')).map(|_| super::expand::MANY);
        let any = wildcard.map_or_else(|| derived(values.iter().map(String::as_str)), String::from);
        let mut output = String::new();
        for value in protected.chain([&any]) {
            self.variables.push((name.into(), value.clone()));
            let place = self.variables.len() - 1;
            output = self.script(script, input);
            if let Some((_, value)) = self.variables.get_mut(place) {
                *value = UNKNOWN.into();
            }
        }
        output
    }

    fn simple(&mut self, words: &[Word], input: &str) -> String {
        let mut words = words.iter().peekable();
        while let Some(word) = words.next_if(|word| self.dialect == Dialect::Posix && is_assignment(word)) {
            let text = self.value(word, input);
            self.assign(&text);
        }
        let Some(first) = words.next() else { return String::new() };
        let mut argv = self.fields(first, input);
        let rest: Vec<_> = words.flat_map(|word| self.fields(word, input)).collect();
        // An assignment may not have taken effect, as in `false && X=echo; $X rm`. The variable is then empty.
        let is_assumed = |part: &Part| matches!(part, Part::Variable { name, .. } if self.remembered(name).is_some());
        if first.0.iter().any(is_assumed) {
            let name: String = first.0.iter().filter_map(Part::text).collect();
            let without: Vec<_> = [&name].into_iter().chain(&rest).filter(|word| !word.is_empty()).cloned().collect();
            if without.first().is_some_and(|program| is_known(program) && !program.contains('*')) {
                self.program(&without, input);
            }
        }
        argv.extend(rest);
        self.program(&argv, input)
    }

    /// Takes note of `NAME=value`. The value is trusted only if nothing else in the command could set that name.
    pub fn assign(&mut self, text: &str) {
        let Some((name, value)) = assignment(text) else { return };
        if paths::is_our_key(name) {
            self.note(paths::OUR_KEYS);
        } else if super::listed(COMMAND_VARIABLES, name) {
            self.run(Dialect::Posix, value, "");
        } else if super::listed("BASH_ENV DYLD_INSERT_LIBRARIES LD_PRELOAD", name) {
            self.note(notable("loads code into other programs"));
        }
        if self.variables.len() >= REMEMBERED {
            self.touch(value, Access::Use);
        } else if self.settings(name) == 1 {
            self.variables.push((name.into(), value.into()));
        } else {
            self.touch(value, Access::Use);
            self.variables.push((name.into(), derived([value])));
        }
    }

    /// How often the command has `name` as a word of its own, as every way of setting a variable does.
    pub fn settings(&mut self, name: &str) -> usize {
        if !self.spend(self.source.len() / 8) {
            return usize::MAX;
        }
        let is_setting = |(start, _): &(usize, &str)| {
            let before = self.source.get(..*start).unwrap_or_default();
            let after = self.source.get(start + name.len()..).unwrap_or_default();
            let is_read = before.ends_with('$') || before.ends_with("${");
            let is_inside =
                before.ends_with(|c| is_name_char(c) || "-./".contains(c)) || after.starts_with(is_name_char);
            !is_read && !is_inside
        };
        self.source.match_indices(name).filter(is_setting).count()
    }

    pub fn remembered(&self, name: &str) -> Option<&str> {
        self.variables.iter().rev().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The mark of downloaded text if anything has been downloaded so far, else nothing.
    pub fn downloads(&self) -> &'static str {
        if self.has_downloaded { "\u{2}" } else { "" }
    }

    pub fn touch(&mut self, path: &str, access: Access) {
        let wildcards = path.matches(['*', '?', '[']).count();
        if path.starts_with(PIPE) || !self.spend(path.len() + self.folder.len() + (1 + 2 * wildcards) * PATH_COST) {
            return;
        }
        self.note(paths::grade(&paths::resolve(&self.folder, path), access));
    }

    pub fn write(&mut self, path: &str, contents: &str) {
        let name = paths::file_name(path);
        if name == "null" || !self.spend(contents.len()) {
            return;
        }
        if let Some((_, earlier)) = self.files.iter_mut().find(|(known, _)| known == name) {
            earlier.push('\n');
            earlier.push_str(contents);
        } else if self.files.len() < REMEMBERED || contents.contains(DOWNLOADED) {
            self.files.push((name.into(), contents.into()));
        }
    }

    /// What reading `path` gives, if this command made it.
    pub fn contents(&mut self, path: &str) -> Option<String> {
        let name = paths::file_name(path);
        let written = || self.files.iter().find(|(known, _)| known == name).map(|(_, contents)| contents.as_str());
        let contents = path.strip_prefix(PIPE).or_else(written)?.to_owned();
        self.spend(contents.len()).then_some(contents)
    }
}

fn is_assignment(word: &Word) -> bool {
    let Some(Part::Bare(first)) = word.0.first() else { return false };
    let opens_index = first.split_once('[').is_some_and(|(name, _)| !name.is_empty() && name.chars().all(is_name_char));
    let closes_index = |part: &Part| matches!(part, Part::Bare(text) if text.contains("]="));
    assignment(first).is_some() || (opens_index && word.0.iter().any(closes_index))
}

fn calls_itself_twice(name: &str, function: &Command) -> bool {
    let is_call = |command: &&Command| match &command.body {
        Body::Simple(words) => words.first().and_then(Word::plain) == Some(name),
        _ => false,
    };
    let Body::Group(_, script) = &function.body else { return false };
    script.iter().any(|stages| stages.iter().filter(is_call).count() > 1)
}
