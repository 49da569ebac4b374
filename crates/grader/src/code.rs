//! Finds the code that a shell or an interpreter is given, and has it graded.

use super::args::values;
use super::parse::Dialect;
use super::paths::{self, Access};
use super::value::{DOWNLOADED, PIPE, UNKNOWN, derived};
use super::walk::Walk;
use super::{RUNS_DOWNLOAD, high, listed, rules};

/// Interpreters, their options that take code, and their other options that take a value.
const INTERPRETERS: &[(&str, &str, &str)] = &[
    ("python pypy py", "-c", "-W -X"),
    ("node nodejs tsx ts-node", "-e -p --eval --print", "-r --require --import --loader --env-file"),
    ("perl", "-e -E", "-I -M -m"),
    ("ruby", "-e", "-I -r"),
    ("php", "-r", "-d"),
    ("lua luajit osascript rscript julia elixir", "-e", ""),
];

/// Programs, their subcommands that run code with an application's database at hand, and the language.
const CONSOLES: &[(&str, &str, &str)] = &[
    ("manage.py django-admin flask", "shell shell_plus", "python"),
    ("rails", "c console r runner", "ruby"),
    ("artisan", "tinker", "php"),
];

impl Walk<'_, '_> {
    /// `sh`, `bash` and their kind.
    pub fn shell(&mut self, args: &[String], input: &str) -> String {
        let mut words = args.iter();
        let mut letters = String::new();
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
            let name = paths::file_name(path).to_ascii_lowercase();
            self.note_own(rules::grade_script(&name, args));
            self.console(&name, args, input);
            self.stray_statements(args, input);
            self.check_gates(&[&[path.to_owned()], args].concat());
        }
        self.contents(path)
    }

    /// Grades the code that a web framework's console is given.
    pub fn console(&mut self, name: &str, args: &[String], input: &str) {
        let opens = |subcommands| args.iter().take(3).any(|word| listed(subcommands, word));
        if let Some((.., language)) =
            CONSOLES.iter().find(|(names, subcommands, _)| listed(names, name) && opens(subcommands))
        {
            for code in args.iter().skip(1).map(String::as_str).chain([input]).filter(|code| code.contains(['.', '(']))
            {
                self.code(language, code, "");
            }
        }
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
                    self.code(name, &code, "");
                }
                break;
            } else if listed(valued, word) {
                words.next();
            } else if word.get(..2).is_some_and(|option| listed(valued, option)) {
                // The value is attached, and its letters are no options: `ruby -rfileutils`.
            } else if let Some(code) = values(from_here.get(..2).unwrap_or(from_here), inline).next() {
                // `node -pe code` names two options that take code.
                let code = if code.len() == 1 { words.as_slice().first().map_or(code, String::as_str) } else { code };
                self.code(name, code, input);
                let files: Vec<_> = words.filter(|word| *word != code).cloned().collect();
                self.touch_all(&files, Access::Use);
                break;
            }
        }
        Some(derived([input]))
    }
}
