//! Follows a parsed script as a shell would run it, passing along what each command writes.

use super::expand::{self, Shell};
use super::parse::{self, Body, Command, Dialect, Joint, Part, Pipeline, Redirect, Script, Word, is_name_char};
use super::paths::{self, Access};
use super::value::{DOWNLOADED, MANY, UNKNOWN, assignment, derived, is_known, unread};
use super::variables::{SETS_GATE, names_gate};
use super::walk::{ARGUMENT_COST, Context, Walk};
use super::{HIDDEN, RUNS_DOWNLOAD, high, is_hidden, listed, notable};

/// Variables that make other programs run the command they hold.
const COMMAND_VARIABLES: &str = "EDITOR GIT_EDITOR GIT_EXTERNAL_DIFF GIT_PAGER GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND \
    PAGER PROMPT_COMMAND VISUAL";

impl Shell for Walk<'_, '_> {
    fn variable(&mut self, name: &str) -> String {
        self.spend(ARGUMENT_COST);
        self.note(paths::grade_variable(name));
        self.variables.get(name).unwrap_or_else(|| UNKNOWN.into())
    }

    fn may_set(&self, name: &str) -> bool {
        self.variables.settings(name) > 0
    }

    fn substitute(&mut self, script: &Script, input: &str) -> String {
        self.script(script, input)
    }

    fn feed(&mut self, script: &Script, input: &str) {
        let written = if self.has_downloaded { DOWNLOADED.into() } else { derived([input]) };
        self.script(script, &written);
    }

    fn afford(&mut self, bytes: usize) -> bool {
        self.spend(bytes)
    }
}

impl Walk<'_, '_> {
    /// Grades all of the command that a tool is given.
    pub fn whole(&mut self, dialect: Dialect, command: &str) {
        if !self.fits(command) {
            return;
        } else if is_hidden(command) {
            return self.note(HIDDEN);
        }
        self.run(dialect, command, "");
        // Options and paths read differently there: `-Recurse` is one option, and a backslash escapes nothing.
        if dialect == Dialect::Posix && self.has_cmdlet {
            self.run(Dialect::PowerShell, command, "");
        }
    }

    /// Grades text that a shell is given to run. Like the functions below, it returns what that writes.
    pub fn run(&mut self, dialect: Dialect, text: &str, input: &str) -> String {
        if text.contains(DOWNLOADED) {
            self.note(RUNS_DOWNLOAD);
        }
        // PowerShell has many ways to set a variable, and all of them name it.
        if dialect == Dialect::PowerShell && names_gate(text) {
            self.note(SETS_GATE);
        }
        if !self.spend(text.len()) {
            return UNKNOWN.into();
        }
        let outer = std::mem::replace(&mut self.dialect, dialect);
        let output = match parse::parse(dialect, text, self.depth) {
            Ok(script) => self.within(Context { allowed: None, ..self.context }, |walk| walk.script(&script, input)),
            Err(finding) => {
                self.note(finding);
                UNKNOWN.into()
            }
        };
        self.dialect = outer;
        output
    }

    fn script(&mut self, script: &Script, input: &str) -> String {
        self.nested(|walk| {
            let mut outputs = Vec::new();
            let mut is_certain = false;
            for pipeline in script {
                if !walk.spend(1) {
                    break;
                }
                // Only `&&` shows that a `cd` has worked.
                is_certain &= pipeline.joint == Joint::OnSuccess;
                let moves = walk.folder.moves;
                let mut piped = None;
                for command in &pipeline.commands {
                    walk.folder.certain_after = if is_certain { Some(moves) } else { None };
                    piped = Some(walk.command(command, piped.as_deref().unwrap_or(input)));
                }
                if walk.folder.moves != moves {
                    is_certain = plain_cd(pipeline).is_some_and(|folder| is_certain || paths::is_absolute(&folder));
                }
                outputs.extend(piped.filter(|output| !output.is_empty()));
            }
            walk.folder.certain_after = None;
            outputs.join("\n")
        })
    }

    fn command(&mut self, command: &Command, input: &str) -> String {
        if !self.spend(input.len() + ARGUMENT_COST) {
            return UNKNOWN.into();
        }
        let mut input = input.to_owned();
        let mut targets = Vec::new();
        for redirect in &command.redirects {
            match redirect {
                Redirect::Write(word) => targets.push(expand::value(self, word, &input)),
                Redirect::Text(text) => {
                    input = text.get().map(|word| expand::value(self, word, &input)).unwrap_or_default();
                }
                Redirect::Read(word) => {
                    let path = expand::value(self, word, &input);
                    self.touch(&path, Access::Read);
                    input = self.contents(&path).unwrap_or_else(|| unread(&path));
                }
            }
        }
        let output = self.body(&command.body, &input);
        for target in &targets {
            self.touch(target, Access::Write);
            self.write(target, &output);
            if writes_nothing(&command.body) {
                self.empty(target);
            }
        }
        output
    }

    fn body(&mut self, body: &Body, input: &str) -> String {
        match body {
            Body::Simple(words) => self.simple(words, input),
            Body::Group(words, script) => {
                for word in words {
                    expand::value(self, word, input);
                }
                self.script(script, input)
            }
            Body::For(name, words, script) => self.for_loop(name, words, script, input),
            Body::Function(name, body) => {
                if calls_itself_twice(name, body) {
                    self.note(high("is a fork bomb"));
                }
                // It may be called from any folder.
                self.indirectly(|walk| walk.nested(|walk| walk.command(body, &String::from(UNKNOWN))));
                String::new()
            }
        }
    }

    /// Follows the body once with the variable unknown, and again for a protected file among the values.
    fn for_loop(&mut self, name: &str, words: &[Word], script: &Script, input: &str) -> String {
        let values: Vec<_> = words.iter().flat_map(|word| expand::fields(self, word, input)).collect();
        let is_protected = |value: &&String| self.pay_for_path(value) && paths::grade(value, Access::Write).is_some();
        let protected: Vec<_> = values.iter().filter(is_protected).collect();
        let wildcard = values.iter().find(|value| value.contains('*')).map(|_| MANY);
        let any = wildcard.map_or_else(|| derived(values.iter().map(String::as_str)), String::from);
        let mut output = String::new();
        for value in protected.into_iter().chain([&any]) {
            if !self.spend(script.len()) {
                break;
            }
            self.variables.set(name, value.clone());
            output = self.script(script, input);
        }
        self.variables.set(name, UNKNOWN.into());
        output
    }

    fn simple(&mut self, words: &[Word], input: &str) -> String {
        let count = words.iter().take_while(|word| self.dialect == Dialect::Posix && is_assignment(word)).count();
        let (assignments, words) = words.split_at_checked(count).unwrap_or_default();
        for word in assignments {
            let text = expand::value(self, word, input);
            self.assign(&text);
        }
        let Some((first, others)) = words.split_first() else { return String::new() };
        let mut argv = expand::fields(self, first, input);
        let rest: Vec<_> = others.iter().flat_map(|word| expand::fields(self, word, input)).collect();
        let is_computed = words.iter().flat_map(|word| &word.0).any(|part| part.text().is_none());
        self.within(Context { is_indirect: self.context.is_indirect || is_computed, ..self.context }, |walk| {
            // An assignment may not have taken effect, as in `false && X=echo; $X rm`. The variable is then empty.
            let is_assumed =
                |part: &Part| matches!(part, Part::Variable { name, .. } if walk.variables.is_assumed(name));
            if first.0.iter().any(is_assumed) {
                let name: String = first.0.iter().filter_map(Part::text).collect();
                let without: Vec<_> =
                    [&name].into_iter().chain(&rest).filter(|word| !word.is_empty()).cloned().collect();
                let could_run =
                    |program: &String| is_known(program) && !program.contains('*') && !program.starts_with('-');
                if without.first().is_some_and(could_run) {
                    walk.program(&without, input);
                }
            }
            argv.extend(rest);
            walk.program(&argv, input)
        })
    }

    /// Takes note of `NAME=value`. The value is trusted only if nothing else in the command could set that name.
    pub fn assign(&mut self, text: &str) {
        let Some((name, value)) = assignment(text) else { return };
        if !self.spend(ARGUMENT_COST) {
            return;
        }
        if paths::is_our_key(name) {
            self.note(paths::OUR_KEYS);
        } else if names_gate(name) {
            self.note(SETS_GATE);
        } else if listed(COMMAND_VARIABLES, name) {
            self.nested(|walk| walk.run(Dialect::Posix, value, ""));
        } else if listed("BASH_ENV DYLD_INSERT_LIBRARIES LD_PRELOAD", name) {
            self.note(notable("loads code into other programs"));
        }
        if self.variables.settings(name) == 1 {
            self.variables.set(name, value.into());
        } else {
            self.touch(value, Access::Use);
            self.variables.set(name, derived([value]));
        }
    }
}

fn literal_words(body: &Body) -> Option<Vec<String>> {
    let Body::Simple(words) = body else { return None };
    words.iter().map(Word::literal).collect()
}

/// Where the pipeline goes, if it is nothing but a `cd` whose success a later `&&` shows.
fn plain_cd(pipeline: &Pipeline) -> Option<String> {
    let ([command], Joint::Always | Joint::OnSuccess) = (pipeline.commands.as_slice(), pipeline.joint) else {
        return None;
    };
    let [program, folder] = literal_words(&command.body)?.try_into().ok()?;
    if program == "cd" && !folder.starts_with('-') { Some(folder) } else { None }
}

/// Whether the command is one of the usual ways to empty the file that it is redirected to.
fn writes_nothing(body: &Body) -> bool {
    matches!(body, Body::Simple(words) if words.len() < 3)
        && literal_words(body)
            .is_some_and(|words| ["", ":", "true", "cat /dev/null"].contains(&words.join(" ").as_str()))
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
    script.iter().any(|pipeline| pipeline.commands.iter().filter(is_call).count() > 1)
}
