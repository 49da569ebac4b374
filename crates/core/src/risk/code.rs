//! Finds the code that a shell or an interpreter is given, and grades it.
//!
//! Shell code is parsed. Other languages are only searched, for calls that delete or spawn and for protected paths.

use super::args::values;
use super::expand::{DOWNLOADED, PIPE, UNKNOWN, derived, is_known};
use super::parse::{self, Dialect, is_name_char};
use super::paths::{self, Access};
use super::walk::Walk;
use super::{RUNS_DOWNLOAD, RUNS_UNKNOWN, high, listed, rules, sql};

/// Interpreters, their options that take code, and their other options that take a value.
const INTERPRETERS: &[(&str, &str, &str)] = &[
    ("python pypy py", "-c", "-W -X"),
    ("node nodejs tsx ts-node", "-e -p --eval --print", "-r --require --import --loader --env-file"),
    ("perl", "-e -E", "-I"),
    ("ruby", "-e", "-I -r"),
    ("php", "-r", "-d"),
    ("lua luajit osascript rscript julia elixir", "-e", ""),
];

const DELETING_CALLS: &str = "rmtree rm_rf rm_r remove_tree rimraf removedirs";
const SPAWNING_CALLS: &str = "system popen Popen subprocess child_process execSync spawnSync shell_exec passthru";
const EVALUATING_CALLS: &str = "eval exec Function";
const FETCHING_CALLS: &str = "urlopen requests fetch file_get_contents";

impl Walk<'_> {
    /// `sh`, `bash` and their kind.
    pub fn shell(&mut self, args: &[String], input: &str) -> String {
        let (mut words, mut letters) = (args.iter(), String::new());
        let operand = loop {
            match words.next().map(String::as_str) {
                Some("--version" | "--help") => return UNKNOWN.into(),
                Some("--rcfile" | "--init-file") => drop(words.next()),
                Some("--command") => letters.push('c'),
                Some(option) if option.starts_with("--") => {}
                Some(option) if option.starts_with(['-', '+']) => {
                    letters.push_str(option);
                    if option.ends_with(['o', 'O']) {
                        words.next();
                    }
                }
                operand => break operand,
            }
        };
        match operand {
            _ if letters == "-n" => String::new(),
            Some(code) if letters.contains('c') => {
                self.touch_all(words.as_slice(), Access::Use);
                self.run(Dialect::Posix, code, input)
            }
            Some(path) if !letters.contains('s') => self.shell_file(path, words.as_slice(), input),
            _ => self.run(Dialect::Posix, input, ""),
        }
    }

    /// A shell script, run or sourced.
    pub fn shell_file(&mut self, path: &str, args: &[String], input: &str) -> String {
        if let Some(code) = self.script_file(path, args, input) {
            self.run(Dialect::Posix, &code, "");
        }
        derived([input])
    }

    /// Grades running a file by its name and arguments, and returns its code if the command itself supplies that.
    fn script_file(&mut self, path: &str, args: &[String], input: &str) -> Option<String> {
        if matches!(path, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") {
            return Some(input.into());
        }
        if path.contains(DOWNLOADED) || path.contains("://") {
            self.note(RUNS_DOWNLOAD);
        }
        if !path.starts_with(PIPE) {
            let is_dot_env = paths::file_name(path).starts_with(".env");
            self.touch(path, if is_dot_env { Access::Use } else { Access::Read });
            self.touch_all(args, Access::Use);
            self.note(rules::grade_script(paths::file_name(path), args));
        }
        self.contents(path)
    }

    /// `powershell` and `pwsh`, whose options can be cut to any prefix.
    pub fn powershell(&mut self, args: &[String], input: &str) -> String {
        let mut words = args.iter();
        loop {
            let rest = words.as_slice();
            let Some(word) = words.next() else { return self.run(Dialect::PowerShell, input, "") };
            let option = word.to_ascii_lowercase().replacen('/', "-", 1);
            let is = |name: &str| option.len() > 1 && name.starts_with(&option);
            if is("-encodedcommand") || option == "-ec" {
                self.note(high("runs encoded code"));
                return UNKNOWN.into();
            } else if is("-executionpolicy") || is("-windowstyle") || is("-workingdirectory") || option == "-ep" {
                words.next();
            } else if !option.starts_with('-') {
                return self.run(Dialect::PowerShell, &rest.join(" "), input);
            }
        }
    }

    /// Grades the program if it is an interpreter.
    pub fn interpreter(&mut self, name: &str, args: &[String], input: &str) -> Option<String> {
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let (_, inline, valued) = INTERPRETERS.iter().find(|(names, ..)| listed(names, name))?;
        let mut words = args.iter();
        loop {
            let from_here = words.as_slice();
            let word = words.next().map_or("-", String::as_str);
            if word == "-m" {
                return Some(self.program(words.as_slice(), input));
            } else if matches!(word, "--test" | "--check" | "--version") {
                break;
            } else if word == "-" || !word.starts_with('-') {
                if let Some(code) = self.script_file(word, words.as_slice(), input) {
                    self.code(&code, "");
                }
                break;
            } else if listed(valued, word) {
                words.next();
            } else if let Some(code) = values(from_here.get(..2).unwrap_or(from_here), inline).next() {
                // `node -pe code` names two options that take code.
                let code = if code.len() == 1 { words.as_slice().first().map_or(code, String::as_str) } else { code };
                self.code(code, input);
                let files: Vec<_> = words.filter(|word| *word != code).cloned().collect();
                self.touch_all(&files, Access::Use);
                break;
            }
        }
        Some(derived([input]))
    }

    /// Grades code in a language other than the shell's.
    pub fn code(&mut self, code: &str, input: &str) {
        if !self.spend(2 * code.len()) {
            return;
        }
        let (outside, literals) = split_literals(code);
        let names: Vec<_> = outside.split(|c| !is_name_char(c)).filter(|name| name.len() > 3).collect();
        let calls = |list: &str| list.split(' ').any(|call| names.contains(&call));
        let is_foreign = input.contains(DOWNLOADED) || calls(FETCHING_CALLS);
        if outside.contains(DOWNLOADED) || (is_foreign && calls(EVALUATING_CALLS) && !outside.contains(".exec(")) {
            self.note(RUNS_DOWNLOAD);
        } else if !is_known(code) && !code.contains(char::is_alphabetic) {
            self.note(RUNS_UNKNOWN);
        } else if calls(DELETING_CALLS) || (calls("rmSync rmdirSync") && calls("recursive")) {
            self.note(rules::DELETES_TREE);
        } else if names.iter().chain(&literals).any(|name| paths::is_our_key(name)) {
            self.note(paths::OUR_KEYS);
        }
        let (spawns, queries) = (calls(SPAWNING_CALLS), calls("execute executescript query"));
        for literal in &literals {
            if literal.contains('/') || literal.starts_with('.') {
                self.touch_argument(literal, Access::Use);
            }
            if queries {
                self.note(sql::grade(literal));
            }
            if spawns {
                self.maybe_shell(literal);
            }
        }
        if spawns {
            // A command given as a list of arguments: `run(["git", "push"])`.
            for list in code.split('[').skip(1).filter_map(|rest| rest.split_once(']')) {
                self.maybe_shell(&split_literals(list.0).1.join(" "));
            }
        }
    }

    /// Grades text that may be a shell command, or may be prose.
    pub fn maybe_shell(&mut self, text: &str) {
        let could_be_command = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == '/');
        if could_be_command && self.spend(text.len()) && parse::parse(Dialect::Posix, text, 0).is_ok() {
            self.run(Dialect::Posix, text, "");
        }
    }
}

/// Separates code from the strings quoted in it.
fn split_literals(code: &str) -> (String, Vec<&str>) {
    let (mut outside, mut literals, mut rest) = (String::new(), Vec::new(), code);
    while let Some((before, from_quote)) = rest.find(['"', '\'', '`']).and_then(|index| rest.split_at_checked(index)) {
        outside.push_str(before);
        outside.push(' ');
        let (quote, inside) = from_quote.split_at_checked(1).unwrap_or_default();
        // A string ends with its line, so that an apostrophe in a comment cannot swallow the code after it.
        let end = inside.find(|c| c == '\n' || quote.contains(c)).unwrap_or(inside.len());
        literals.extend(inside.get(..end).filter(|literal| !literal.is_empty()));
        rest = inside.get(end + 1..).unwrap_or_default();
    }
    outside.push_str(rest);
    (outside, literals)
}
