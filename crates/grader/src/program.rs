//! Grades one program with its arguments: what it is, what it runs in turn, and which files it is given.

use super::args::{Args, values};
use super::evidence;
use super::looking::Followed;
use super::parse::Dialect;
use super::paths::{self, Access, program_name};
use super::rules::{self, plain};
use super::site::{Sight, Step};
use super::value::{DOWNLOADED, MANY, UNKNOWN, assignment, derived, is_known, unread};
use super::variables::{SETS_GATE, SETTERS, names_gate};
use super::walk::{ARGUMENT_COST, Context, PROGRAM_COST, Walk};
use super::wrappers::{self, COMMAND_OPERANDS, Style};
use super::{RUNS_DOWNLOAD, RUNS_UNKNOWN, UNPARSED, listed, notable};
use crate::Tier;

/// How many words of its own a wrapper that no table lists may have before its command.
const MOST_OWN_WORDS: usize = 8;
/// What `env` writes, so that searching it for keys can be told from searching anything else.
const ENVIRONMENT: &str = "\u{1}environment";
/// A keyword in a program's place is one that the parser missed, such as one split by a line continuation.
const KEYWORDS: &str = "! { case coproc do elif else for function if select then until while";

impl Walk<'_, '_> {
    /// Grades a command that is already split into words, and returns what it writes.
    pub fn program(&mut self, line: &[String], input: &str) -> String {
        let Some(looking) = self.looking.as_mut().filter(|looking| looking.line.is_none()) else {
            return self.inner_program(line, input);
        };
        looking.line = Some(line.to_vec());
        let output = self.inner_program(line, input);
        self.looking.iter_mut().for_each(|looking| looking.line = None);
        output
    }

    fn inner_program(&mut self, line: &[String], input: &str) -> String {
        let Some((path, args)) = line.split_first() else { return String::new() };
        if let Some(output) = self.call_function(line, input) {
            return output;
        }
        if let ("pwd", [folder]) = (path.as_str(), self.folders().as_slice())
            && self.is_in_task()
        {
            return folder.clone();
        }
        // Long scripts are mostly made of these, which no table has anything to say about.
        if matches!(path.as_str(), ":" | "echo" | "false" | "printf" | "pwd" | "true") {
            self.spend(2 * ARGUMENT_COST);
            self.check_gates(line);
            return if matches!(path.as_str(), "echo" | "printf") { printed(path, args) } else { UNKNOWN.into() };
        }
        if !self.spend(PROGRAM_COST + line.iter().map(|word| word.len() + ARGUMENT_COST).sum::<usize>()) {
            return UNKNOWN.into();
        }
        let name = program_name(path);
        self.has_cmdlet |= self.dialect == Dialect::Posix && is_cmdlet(path);
        if path.contains(DOWNLOADED) {
            self.note(RUNS_DOWNLOAD);
        } else if !is_known(&name) || (name.contains(['*', '?', '[']) && name != "[" && name != "?") {
            self.note(RUNS_UNKNOWN);
        } else if self.dialect == Dialect::Posix && listed(KEYWORDS, path) {
            self.note(UNPARSED);
        }
        // A lone letter occurs in most lines of the tables, and each of those is then read word by word.
        if name.len() == 1 && name.starts_with(char::is_alphabetic) {
            self.spend(6 * PROGRAM_COST);
        }
        if path.contains(['/', '\\']) {
            self.made_here(path);
        }
        self.check_gates(line);
        self.within(self.context_for(line, input), |walk| walk.nested(|walk| walk.named(&name, line, input)))
    }

    fn named(&mut self, name: &str, line: &[String], input: &str) -> String {
        let args = line.get(1..).unwrap_or_default();
        if listed(SETTERS, name) && args.iter().any(|arg| names_gate(arg)) {
            self.note(SETS_GATE);
        }
        self.indirectly(|walk| walk.embedded_commands(name, args));
        if let Some(output) = self.enquiry(name, args).or_else(|| self.wrapper(name, args, input)) {
            return output;
        }
        let sight = match self.follow_task(line) {
            Followed::NoTask => self.look_at(Step::Program(line)),
            Followed::Partly => Sight::Unknown,
            Followed::Wholly => {
                self.touch_all(args, Access::Use);
                return derived([input]);
            }
        };
        self.shell_like(name, args, input)
            .or_else(|| self.interpreter(name, args, input))
            .unwrap_or_else(|| self.ordinary(name, args, input, &sight))
    }

    /// Grades running a file that an earlier part of the command wrote.
    fn made_here(&mut self, path: &str) {
        let Some(contents) = self.contents(path) else { return };
        let first_line = contents.lines().next().unwrap_or_default();
        if first_line.starts_with("#!") && !first_line.ends_with("sh") {
            self.code("", &contents, "");
        } else if is_known(&contents) || contents.contains(DOWNLOADED) {
            self.run(Dialect::Posix, &contents, "");
        }
    }

    /// Commands given as the value of an option or a setting.
    fn embedded_commands(&mut self, name: &str, args: &[String]) {
        let mut commands = wrappers::option_commands(name, args);
        let after_equals = |word| assignment(word).map(|(_, value)| value);
        match name {
            "trap" => commands.extend(args.iter().find(|arg| !arg.starts_with('-')).map(String::as_str)),
            "alias" => commands.extend(args.iter().map(String::as_str).filter_map(after_equals)),
            "git" if args.iter().any(|arg| arg == "rebase") => commands.extend(values(args, "-x")),
            _ if listed(COMMAND_OPERANDS, name) => {
                for arg in args {
                    self.maybe_shell(arg);
                }
                // The command may also be the words after `--`.
                if let Some(end) = args.iter().position(|arg| arg == "--") {
                    self.program(args.get(end + 1..).unwrap_or_default(), "");
                }
            }
            _ => {}
        }
        for command in commands {
            self.run(Dialect::Posix, command, "");
        }
        if name == "git" {
            for (key, value) in values(args, "-c").filter_map(|setting| setting.split_once('=')) {
                if key.starts_with("alias.") && !value.starts_with('!') {
                    self.maybe_shell(&format!("git {value}"));
                } else if !key.starts_with("user.") {
                    self.maybe_shell(value.trim_start_matches('!'));
                }
            }
        }
    }

    /// Commands that only tell about the shell, though some of them can also run a program.
    fn enquiry(&mut self, name: &str, args: &[String]) -> Option<String> {
        match (name, args) {
            ("env" | "printenv" | "set" | "export", []) => {
                self.note(notable("prints the environment"));
                Some(ENVIRONMENT.into())
            }
            ("command", [option, program, ..]) if option.eq_ignore_ascii_case("-v") => Some(program.clone()),
            ("which", [program]) => Some(program.clone()),
            ("dirname", [path]) if self.is_in_task() => path.rsplit_once('/').map(|(folder, _)| folder.into()),
            _ => None,
        }
    }

    /// Shells, and the built-ins that change what later commands mean.
    fn shell_like(&mut self, name: &str, args: &[String], input: &str) -> Option<String> {
        let operands = || args.iter().map(String::as_str).filter(|arg| !arg.starts_with('-'));
        Some(match (name, args) {
            ("sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "csh" | "tcsh" | "fish", _) => self.shell(args, input),
            ("powershell" | "pwsh", _) => self.powershell(args, input),
            ("cmd", [_, command @ ..]) => self.run(Dialect::PowerShell, &command.join(" "), input),
            ("source" | ".", [path, args @ ..]) => self.shell_file(path, args, input),
            ("eval", _) => self.run(Dialect::Posix, args.join(" ").trim_start_matches("-- "), input),
            ("at" | "batch", _) => self.run(Dialect::Posix, input, ""),
            ("invoke-expression" | "iex", _) => {
                let code: Vec<_> = operands().chain([input]).collect();
                self.run(Dialect::PowerShell, &code.join(" "), "")
            }
            // It is nearly always in a loop, which gives the variable one line after another.
            ("read", [.., variable]) if !input.contains(DOWNLOADED) => {
                self.variables.set(variable, MANY.into());
                String::new()
            }
            ("printenv", _) => {
                operands().for_each(|variable| self.note(paths::grade_variable(variable)));
                UNKNOWN.into()
            }
            ("export" | "declare" | "typeset" | "local" | "readonly", _) => {
                operands().for_each(|word| self.assign(word));
                String::new()
            }
            ("cd" | "pushd" | "popd", _) => {
                // Going back leads to a folder that the command has been in, so it is enough to count the move.
                let goes_back = name == "popd" || args == ["-"];
                let folder = if goes_back { "." } else { operands().next().unwrap_or("~") };
                self.touch(folder, Access::Look);
                self.pay_for_path(&self.folder.resolve(folder));
                self.folder.enter(folder);
                self.change_folder(if goes_back { None } else { Some(folder) });
                String::new()
            }
            _ => return None,
        })
    }

    fn wrapper(&mut self, name: &str, args: &[String], input: &str) -> Option<String> {
        let (wrapper, own, command) = wrappers::unwrap(name, args)?;
        for word in own {
            self.assign(word);
        }
        let mut context = self.context;
        context.is_indirect |= wrapper.leaves(own);
        context.is_away |= wrapper.leaves(own);
        let output = self.within(context, |walk| match wrapper.style {
            Style::Arguments => walk.program(&wrappers::with_entry_point(own, command), input),
            Style::Shell if command.is_empty() => walk.run(Dialect::Posix, input, ""),
            Style::Shell => walk.run(Dialect::Posix, &command.join(" "), input),
            Style::Batch => walk.xargs(own, command, input),
            Style::Parallel => walk.parallel(command, input),
            Style::Package => walk.package(own, command, input),
        });
        if name != "ssh" {
            self.touch_all(own, Access::Use);
        }
        self.note_own(rules::grade_listed(name, &Args::new(name, own)));
        Some(output)
    }

    fn package(&mut self, own: &[String], command: &[String], input: &str) -> String {
        let Some((package, args)) = command.split_first() else { return UNKNOWN.into() };
        let unversioned = package.rsplit_once('@').map(|(name, _)| name).filter(|name| !name.is_empty());
        let line: Vec<_> = [unversioned.unwrap_or(package).to_owned()].into_iter().chain(args.to_vec()).collect();
        let output = self.program(&line, input);
        if own.iter().chain([package]).any(|word| word.contains("://") || word.starts_with("github:")) {
            self.note(RUNS_DOWNLOAD);
        } else if !listed(plain::PROJECT_TOOLS, package) {
            self.note(notable("may fetch a package and run it"));
        }
        output
    }

    fn ordinary(&mut self, name: &str, words: &[String], input: &str, sight: &Sight) -> String {
        let args = Args::new(name, words);
        let finding = self.weigh_deletion(name, &args, input, rules::grade(name, &args));
        let finding = self.in_the_light_of(sight, words, finding);
        let is_local = !self.context.is_indirect && !self.is_fed(input);
        self.note_own(if is_local { evidence::weigh(name, words, &self.variables, finding) } else { finding });
        self.files(name, words, &args, input);
        match name {
            "find" | "fd" => self.search(words, name == "find" && args.matches("-delete"), sight),
            "awk" | "gawk" => {
                args.operands().filter(|code| code.contains("system")).for_each(|code| self.code(name, code, ""));
                // `print … | "sh"` runs what is printed.
                let feeds_shell = |code: &str| {
                    code.split('|')
                        .skip(1)
                        .any(|to| ["\"sh\"", "\"bash\""].iter().any(|shell| to.trim_start().starts_with(shell)))
                };
                if args.operands().any(feeds_shell) {
                    self.note(Some(RUNS_UNKNOWN));
                }
            }
            "deno" | "bun" if args.matches("~eval|-e|--eval") => {
                args.operands().for_each(|code| self.code(name, code, input));
            }
            // `yarn prisma migrate` runs a program that the project installed.
            "yarn" | "pnpm" | "bun" if args.matches("!~add|~remove|~why|~up|~update|~info|~view|~i|~install") => {
                let tool = args.positionals().take(3).find(|word| listed(plain::PROJECT_TOOLS, word));
                let start = words.iter().position(|word| Some(word.as_str()) == tool).unwrap_or(words.len());
                self.program(words.get(start..).unwrap_or_default(), input);
            }
            "go" | "cargo" | "dotnet" | "swift" if args.matches("run") => self.built_program(name, words),
            "redis-cli" | "valkey-cli" if !input.is_empty() => {
                let fed: Vec<_> = input.split_whitespace().map(String::from).collect();
                let finding = if self.spend(fed.len() * ARGUMENT_COST) {
                    Some(rules::grade_listed(name, &Args::new(name, &fed)))
                } else {
                    None
                };
                self.note(finding.flatten());
            }
            _ if listed(plain::DATABASE_CLIENTS, name) => self.database(name, &args, input),
            _ if plain::takes_things(name) || listed(plain::TAKE_PROSE, name) => {}
            _ => {
                self.console(name, words, input);
                self.stray_statements(words, input);
                if !rules::knows(name) {
                    self.unlisted_wrapper(words, input);
                }
            }
        }
        if input == ENVIRONMENT && args.matches("~slopdeck*|~^slopdeck*|~*token|~*secret|~*key") {
            self.note(paths::KEYS);
        }
        if listed(plain::DOWNLOADERS, name) {
            return self.download(words, &args);
        }
        self.output(name, words, &args, input)
    }

    /// A program that no table lists may run its arguments. They count only if they are a high command by themselves.
    fn unlisted_wrapper(&mut self, words: &[String], input: &str) {
        let starts_command = |word: &str| {
            let name = program_name(word);
            !word.starts_with('-') && (rules::knows(&name) || listed("bash find sh zsh", &name))
        };
        let before = self.worst;
        let context = Context { is_indirect: true, ..self.context };
        let leading = words.iter().take(MOST_OWN_WORDS).take_while(|word| !listed(rules::tasks::TAKES_NAMES, word));
        let start = leading.take(words.len().saturating_sub(1)).position(|word| starts_command(word));
        if let Some(command) = start.and_then(|start| words.get(start..)) {
            self.within(context, |walk| walk.program(command, input));
        } else if let Some(text) = words.iter().find(|word| *word != "-c" && *word != "--")
            && text.split_once(' ').is_some_and(|(first, _)| starts_command(first))
        {
            self.within(context, |walk| walk.maybe_shell(text));
        }
        if self.worst.tier < Tier::High {
            self.worst = before;
        }
    }

    /// `go run ./cmd/migrate down` and `cargo run --bin admin -- wipe` are graded as the program that they build.
    fn built_program(&mut self, builder: &str, words: &[String]) {
        let (name, args) = if builder == "go" {
            let mut rest =
                words.iter().skip_while(|word| *word != "run").skip(1).skip_while(|word| word.starts_with('-'));
            (rest.next().map(|package| package.split('@').next().unwrap_or(package)), rest.cloned().collect())
        } else {
            let args: Vec<_> = words.iter().skip_while(|word| *word != "--").skip(1).cloned().collect();
            (values(words, "--bin").next(), args)
        };
        let name = name.unwrap_or_default().trim_end_matches("/main.go").trim_end_matches('/');
        self.note_own(rules::grade_script(paths::file_name(name), &args));
    }

    fn output(&mut self, name: &str, words: &[String], args: &Args, input: &str) -> String {
        match name {
            "echo" | "printf" => printed(name, words),
            "tee" | "set-content" => {
                args.operands().for_each(|path| self.write(path, input));
                input.into()
            }
            "cat" if args.operands().all(|path| path == "-") => input.into(),
            "cat" | "cp" | "mv" | "install" => {
                let known: Vec<_> = args.operands().filter_map(|path| self.contents(path)).collect();
                let text = if known.is_empty() {
                    unread(args.operands().last().unwrap_or_default())
                } else {
                    known.join("\n")
                };
                if name != "cat"
                    && !known.is_empty()
                    && let Some(target) = args.operands().last()
                {
                    self.write(target, &text);
                }
                text
            }
            _ if plain::SHELL_SETUP.iter().any(|(names, pattern)| listed(names, name) && args.matches(pattern)) => {
                String::new()
            }
            _ if plain::LISTERS.iter().any(|(names, pattern)| listed(names, name) && args.matches(pattern)) => {
                MANY.into()
            }
            _ => derived(words.iter().map(String::as_str).chain([input])),
        }
    }

    fn download(&mut self, words: &[String], args: &Args) -> String {
        self.has_downloaded = true;
        let downloaded = String::from(DOWNLOADED);
        for target in values(words, "-o -O --output --output-document --outfile") {
            self.touch(target, Access::Write);
            self.write(target, &downloaded);
        }
        for url in args.operands().filter(|word| word.contains('/')) {
            let url = url.split(['?', '#']).next().unwrap_or(url);
            self.write(url, &downloaded);
            self.note(rules::grade_address(url));
        }
        let methods = values(words, "-X --request --method");
        self.note_own(super::worst(methods.filter_map(rules::grade_method)));
        downloaded
    }
}

/// What `echo` or `printf` writes.
fn printed(name: &str, words: &[String]) -> String {
    let is_format = |word: &&String| matches!(word.as_str(), "-n" | "-e" | "-ne" | "--" | "%s" | "%s\\n");
    let text: Vec<_> = words.iter().skip_while(is_format).map(String::as_str).collect();
    let text = text.join(" ").replace("\\n", "\n");
    // Other escapes and formats could spell anything.
    let is_coded = text.contains("\\x") || text.contains("\\0") || text.contains("\\1");
    if is_coded || (name == "printf" && text.contains('%')) { format!("{UNKNOWN}\n{text}") } else { text }
}

/// `Verb-Noun`, or a spelling in common use that no Unix program has.
fn is_cmdlet(word: &str) -> bool {
    let is_capitalised = |part: &str| part.starts_with(char::is_uppercase) && part.chars().all(char::is_alphabetic);
    word.split_once('-').is_some_and(|(verb, noun)| is_capitalised(verb) && is_capitalised(noun))
        || listed("del iex irm iwr rd remove-item ri", word)
}
