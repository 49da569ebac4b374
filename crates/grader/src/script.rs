//! Follows a parsed script as a shell would run it, passing along what each command writes.

use std::rc::Rc;

use super::expand::{self, Shell};
use super::idioms::{self, literal_words};
use super::overrules::fits;
use super::parse::{self, Body, Command, Dialect, Joint, Part, Pipeline, Redirect, Script, Word, is_name_char};
use super::paths::{self, Access};
use super::site::Step;
use super::value::{DOWNLOADED, MANY, UNKNOWN, assignment, derived, is_known, unread};
use super::variables::{SETS_GATE, names_gate};
use super::walk::{ARGUMENT_COST, Context, Walk};
use super::{HIDDEN, RUNS_DOWNLOAD, high, is_hidden, listed, notable};

/// Variables that make other programs run the command they hold.
const COMMAND_VARIABLES: &str = "EDITOR GIT_EDITOR GIT_EXTERNAL_DIFF GIT_PAGER GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND \
    PAGER PROMPT_COMMAND VISUAL";

/// How many values of a loop are followed one by one, where the files can be looked at.
const MOST_VALUES: usize = 16;

/// Whether each list of a script runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Straight,
    /// It holds the branches of an `if` or the like, one after another.
    Branching,
}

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
        self.subshell(script, input)
    }

    fn feed(&mut self, script: &Script, input: &str) {
        let written = if self.has_downloaded { DOWNLOADED.into() } else { derived([input]) };
        self.subshell(script, &written);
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
        let before = self.folders();
        let output = match parse::parse(dialect, text, self.depth) {
            Ok(script) => self
                .within(Context { allowed: None, ..self.context }, |walk| walk.script(&script, input, Flow::Straight)),
            Err(finding) => {
                self.note(finding);
                UNKNOWN.into()
            }
        };
        self.dialect = outer;
        // `eval` moves its own shell, and `sh -c` does not.
        self.may_be_in(&before);
        output
    }

    fn subshell(&mut self, script: &Script, input: &str) -> String {
        let before = self.folders();
        let output = self.script(script, input, Flow::Straight);
        self.return_to(before);
        output
    }

    fn script(&mut self, script: &Script, input: &str, flow: Flow) -> String {
        self.nested(|walk| {
            let mut outputs = Vec::new();
            let mut is_certain = false;
            // Where the shell is if a `cd` of this list was skipped.
            let mut stayed: Vec<Vec<String>> = Vec::new();
            for (place, pipeline) in script.iter().enumerate() {
                if !walk.spend(1) {
                    break;
                }
                if pipeline.joint != Joint::OnSuccess && place > 0 {
                    stayed.drain(..).for_each(|folders| walk.may_be_in(&folders));
                    walk.forget_successes();
                }
                // Only `&&` shows that a `cd` has worked.
                is_certain &= pipeline.joint == Joint::OnSuccess;
                let moves = walk.folder.moves;
                let before = walk.folders();
                let previous = place.checked_sub(1).and_then(|place| script.get(place));
                let piped = walk.pipeline(pipeline, previous, input, is_certain);
                if pipeline.commands.len() > 1 || pipeline.joint == Joint::Otherwise {
                    walk.may_be_in(&before);
                    walk.forget_successes();
                } else if walk.folder.moves != moves && (pipeline.joint == Joint::OnSuccess || flow == Flow::Branching)
                {
                    stayed.push(before);
                }
                if walk.folder.moves != moves {
                    is_certain = plain_cd(pipeline).is_some_and(|folder| is_certain || paths::is_absolute(&folder));
                }
                outputs.extend(piped.filter(|output| !output.is_empty()));
            }
            for folders in &stayed {
                walk.may_be_in(folders);
            }
            if flow == Flow::Branching || script.iter().skip(1).any(|pipeline| pipeline.joint != Joint::OnSuccess) {
                walk.forget_successes();
            }
            walk.folder.certain_after = None;
            outputs.join("\n")
        })
    }

    /// `is_certain` tells whether the last `cd` is known to have worked.
    fn pipeline(
        &mut self,
        pipeline: &Pipeline,
        previous: Option<&Pipeline>,
        input: &str,
        is_certain: bool,
    ) -> Option<String> {
        let certain_after = if is_certain { Some(self.folder.moves) } else { None };
        if self.looking.is_some() && self.dialect == Dialect::Posix {
            if let Some(file) = previous.and_then(|test| idioms::must_be_missing(test, pipeline.joint)) {
                self.look_at(Step::Missing(&file));
            }
            if let Some(line) = idioms::as_one_find(pipeline) {
                self.folder.certain_after = certain_after;
                return Some(self.program(&line, input));
            }
        }
        let mut piped = None;
        for command in &pipeline.commands {
            self.folder.certain_after = certain_after;
            piped = Some(self.command(command, piped.as_deref().unwrap_or(input)));
        }
        piped
    }

    fn command(&mut self, command: &Command, input: &str) -> String {
        if !self.spend(input.len() + ARGUMENT_COST) {
            return UNKNOWN.into();
        }
        let mut input = input.to_owned();
        let mut targets = Vec::new();
        for redirect in &command.redirects {
            match redirect {
                Redirect::Write(word) | Redirect::Append(word) => {
                    let target = expand::value(self, word, &input);
                    let appends = matches!(redirect, Redirect::Append(_));
                    let sight = self.look_at(if appends { Step::Append(&target) } else { Step::Overwrite(&target) });
                    targets.push((target, sight));
                }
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
        for (target, sight) in &targets {
            self.touch(target, Access::Write);
            self.write(target, &output);
            if writes_nothing(&command.body) {
                self.empty(target, sight);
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
                self.script(script, input, Flow::Branching)
            }
            Body::Subshell(script) => self.subshell(script, input),
            Body::Case(subject, branches) => self.case(subject, branches, input),
            Body::For(name, words, script) => self.for_loop(name, words, script, input),
            Body::Function(name, body) => {
                if calls_itself_twice(name, body) {
                    self.note(high("is a fork bomb"));
                }
                if self.is_in_task()
                    && let Some(looking) = &mut self.looking
                {
                    looking.functions.insert(name.clone(), Rc::clone(body));
                } else {
                    // It may be called from any folder.
                    self.indirectly(|walk| walk.nested(|walk| walk.command(body, &String::from(UNKNOWN))));
                }
                String::new()
            }
        }
    }

    /// Follows a call of one of a task's own functions.
    pub fn call_function(&mut self, line: &[String], input: &str) -> Option<String> {
        let body = Rc::clone(self.looking.as_ref()?.functions.get(line.first()?)?);
        let mut arguments = line.to_vec();
        *arguments.first_mut()? = self.variables.get("0").unwrap_or_else(|| UNKNOWN.into());
        let outer = self.variables.set_arguments(&arguments);
        // The line to show is the one inside the function.
        self.looking.as_mut()?.line = None;
        let output = self.nested(|walk| walk.command(&body, input));
        self.variables.set_arguments(&outer);
        Some(output)
    }

    /// Every branch counts, except in a task that is given the word which picks one.
    fn case(&mut self, subject: &Word, branches: &[(Vec<Word>, Script)], input: &str) -> String {
        let subject = expand::value(self, subject, input);
        let picks_one = self.is_in_task() && is_known(&subject);
        let mut outputs = Vec::new();
        for (patterns, script) in branches {
            let patterns: Vec<_> = patterns.iter().map(|pattern| expand::value(self, pattern, input)).collect();
            let is_plain = picks_one && patterns.iter().all(|it| is_known(it) && !it.contains(['?', '[']));
            let matches = patterns.iter().any(|pattern| fits(pattern, &subject));
            if !is_plain || matches {
                outputs.push(self.script(script, input, Flow::Branching));
            }
            if is_plain && matches {
                break;
            }
        }
        outputs.retain(|output| !output.is_empty());
        outputs.join("\n")
    }

    /// Follows the body once with the variable unknown, and again for each value that is a protected file or can be
    /// looked at.
    fn for_loop(&mut self, name: &str, words: &[Word], script: &Script, input: &str) -> String {
        let values: Vec<_> = words.iter().flat_map(|word| expand::fields(self, word, input)).collect();
        let can_look = self.looking.is_some() && values.len() <= MOST_VALUES;
        let is_telling = |value: &&String| {
            (can_look && is_known(value)) || (self.pay_for_path(value) && paths::grade(value, Access::Write).is_some())
        };
        let telling: Vec<_> = values.iter().filter(is_telling).collect();
        let wildcard = values.iter().find(|value| value.contains('*')).map(|_| MANY);
        let any = wildcard.map_or_else(|| derived(values.iter().map(String::as_str)), String::from);
        let mut output = String::new();
        for value in telling.into_iter().chain([&any]) {
            if !self.spend(script.len()) {
                break;
            }
            self.variables.set(name, value.clone());
            output = self.script(script, input, Flow::Branching);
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
    let (Body::Group(_, script) | Body::Subshell(script)) = &function.body else { return false };
    script.iter().any(|pipeline| pipeline.commands.iter().filter(is_call).count() > 1)
}
