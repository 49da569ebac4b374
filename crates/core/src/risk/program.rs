//! Grades one program with its arguments: what it is, what it runs in turn, and which files it is given.

use super::args::{Args, values};
use super::expand::{DOWNLOADED, MANY, UNKNOWN, assignment, derived, is_known};
use super::parse::Dialect;
use super::paths::{self, Access};
use super::rules::{self, plain};
use super::walk::{ARGUMENT_COST, PROGRAM_COST, Walk};
use super::wrappers::{self, COMMAND_OPERANDS, COMMAND_OPTIONS, Style};
use super::{RUNS_DOWNLOAD, RUNS_UNKNOWN, UNPARSED, high, listed, notable, sql};

/// What `env` writes, so that searching it for keys can be told from searching anything else.
const ENVIRONMENT: &str = "\u{1}environment";
/// A keyword in a program's place is one that the parser missed, such as one split by a line continuation.
const KEYWORDS: &str = "! { case coproc do elif else for function if select then until while";
/// The longest folder that `cd` is followed into, since it is joined to every later path.
const FOLDER_BYTES: usize = 256;

impl Walk<'_> {
    /// Grades a command that is already split into words, and returns what it writes.
    pub fn program(&mut self, line: &[String], input: &str) -> String {
        let Some((path, args)) = line.split_first() else { return String::new() };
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
        self.nested(|walk| {
            walk.embedded_commands(&name, args);
            if let Some(output) = walk.shell_like(&name, args, input) {
                return output;
            }
            let output = walk.wrapper(&name, args, input).or_else(|| walk.interpreter(&name, args, input));
            output.unwrap_or_else(|| walk.ordinary(&name, args, input))
        })
    }

    /// Grades running a file that an earlier part of the command wrote.
    fn made_here(&mut self, path: &str) {
        let Some(contents) = self.contents(path) else { return };
        let first_line = contents.lines().next().unwrap_or_default();
        if first_line.starts_with("#!") && !first_line.ends_with("sh") {
            self.code(&contents, "");
        } else if is_known(&contents) || contents.contains(DOWNLOADED) {
            self.run(Dialect::Posix, &contents, "");
        }
    }

    /// Commands given as the value of an option or a setting.
    fn embedded_commands(&mut self, name: &str, args: &[String]) {
        let options = COMMAND_OPTIONS.iter().filter(|(names, _)| listed(names, name));
        let mut commands: Vec<_> = options.flat_map(|(_, options)| values(args, options)).collect();
        let after_equals = |word| assignment(word).map(|(_, value)| value);
        match name {
            "trap" => commands.extend(args.iter().find(|arg| !arg.starts_with('-')).map(String::as_str)),
            "alias" => commands.extend(args.iter().map(String::as_str).filter_map(after_equals)),
            "git" if args.iter().any(|arg| arg == "rebase") => commands.extend(values(args, "-x")),
            _ if listed(COMMAND_OPERANDS, name) => args.iter().for_each(|arg| self.maybe_shell(arg)),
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
            ("env" | "printenv" | "set" | "export", []) => {
                self.note(notable("prints the environment"));
                ENVIRONMENT.into()
            }
            ("printenv", _) => {
                operands().for_each(|variable| self.note(paths::grade_variable(variable)));
                UNKNOWN.into()
            }
            ("export" | "declare" | "typeset" | "local" | "readonly", _) => {
                operands().for_each(|word| self.assign(word));
                String::new()
            }
            ("cd" | "pushd", _) => {
                let folder = operands().next().unwrap_or("~");
                self.touch(folder, Access::Look);
                let folder = paths::resolve(&self.folder, folder);
                self.folder = if folder.len() > FOLDER_BYTES { UNKNOWN.into() } else { folder };
                String::new()
            }
            ("command", [option, program, ..]) if option.eq_ignore_ascii_case("-v") => program.clone(),
            ("which", [program]) => program.clone(),
            _ => return None,
        })
    }

    fn wrapper(&mut self, name: &str, args: &[String], input: &str) -> Option<String> {
        let (style, own, command) = wrappers::unwrap(name, args)?;
        let output = match style {
            Style::Arguments => self.program(command, input),
            Style::Shell if command.is_empty() => self.run(Dialect::Posix, input, ""),
            Style::Shell => self.run(Dialect::Posix, &command.join(" "), input),
            Style::Batch => self.batch(own, command, input),
            Style::Package => self.package(own, command, input),
        };
        for word in own {
            self.assign(word);
        }
        if name != "ssh" {
            self.touch_all(own, Access::Use);
        }
        self.note(rules::grade_listed(name, &Args::new(own)));
        Some(output)
    }

    /// `xargs` and `parallel` put what they read in place of a marker, or else at the end.
    fn batch(&mut self, own: &[String], command: &[String], input: &str) -> String {
        let marker = values(own, "-I -J --replace").next().unwrap_or("{}");
        let items = if input.contains(DOWNLOADED) { "\u{2}*" } else { MANY };
        let mut line: Vec<_> = command.iter().map(|word| word.replace(marker, items)).collect();
        match line.as_slice() {
            [] => return derived([input]),
            [text] if text.contains(' ') => return self.run(Dialect::Posix, &format!("{text} {items}"), ""),
            _ => {}
        }
        line.extend(input.split_whitespace().filter(|word| is_known(word)).map(String::from));
        line.push(items.into());
        self.program(&line, "")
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

    fn ordinary(&mut self, name: &str, words: &[String], input: &str) -> String {
        let args = Args::new(words);
        self.note(rules::grade(name, &args));
        self.files(name, words, &args, input);
        match name {
            "find" | "fd" => self.search(words),
            "awk" | "gawk" => {
                args.operands().filter(|code| code.contains("system")).for_each(|code| self.code(code, ""));
            }
            "deno" | "bun" if args.matches("~eval|-e|--eval") => {
                args.operands().for_each(|code| self.code(code, input));
            }
            // `yarn prisma migrate` runs a program that the project installed.
            "yarn" | "pnpm" | "bun" if words.first().is_some_and(|word| listed(plain::PROJECT_TOOLS, word)) => {
                self.program(words, input);
            }
            _ if listed(plain::DATABASE_CLIENTS, name) => self.database(words, input),
            _ => {}
        }
        if input == ENVIRONMENT && args.matches("~slopdeck*|~^slopdeck*|~*token|~*secret|~*key") {
            self.note(paths::KEYS);
        }
        if listed(plain::DOWNLOADERS, name) {
            return self.download(words, &args);
        }
        self.output(name, words, &args, input)
    }

    fn output(&mut self, name: &str, words: &[String], args: &Args, input: &str) -> String {
        match name {
            "echo" | "printf" => {
                let is_format = |word: &&String| matches!(word.as_str(), "-n" | "-e" | "-ne" | "--" | "%s" | "%s\\n");
                let text: Vec<_> = words.iter().skip_while(is_format).map(String::as_str).collect();
                let text = text.join(" ").replace("\\n", "\n");
                // Other escapes and formats could spell anything.
                let is_coded = text.contains("\\x") || text.contains("\\0") || text.contains("\\1");
                if is_coded || (name == "printf" && text.contains('%')) { format!("{UNKNOWN}\n{text}") } else { text }
            }
            "tee" | "set-content" => {
                args.operands().for_each(|path| self.write(path, input));
                input.into()
            }
            "cat" if args.operands().all(|path| path == "-") => input.into(),
            "cat" | "cp" | "mv" | "install" => {
                let known: Vec<_> = args.operands().filter_map(|path| self.contents(path)).collect();
                let text = if known.is_empty() { UNKNOWN.into() } else { known.join("\n") };
                if let Some(target) = args.operands().last().filter(|_| name != "cat" && !known.is_empty()) {
                    self.write(target, &text);
                }
                text
            }
            _ if plain::SHELL_SETUP.iter().any(|(names, pattern)| listed(names, name) && args.matches(pattern)) => {
                String::new()
            }
            _ => derived(words.iter().map(String::as_str).chain([input])),
        }
    }

    /// `find -exec` and `fd -x`.
    fn search(&mut self, words: &[String]) {
        let starts_command = |word: &String| listed("-exec -execdir -ok -okdir -x -X --exec --exec-batch", word);
        // Where the search starts, and the names that it looks for, are all that is known of what it finds.
        let start = words.first().map(String::as_str);
        let found: Vec<_> = start.into_iter().chain(values(words, "-name -iname -path")).chain([MANY]).collect();
        for command in words.split(starts_command).skip(1) {
            let command = command.iter().take_while(|word| *word != ";" && *word != "+");
            let mut line: Vec<_> = command.map(|word| word.replace("{}", MANY)).collect();
            line.extend(found.iter().map(|&word| word.to_owned()));
            self.program(&line, "");
        }
    }

    fn database(&mut self, words: &[String], input: &str) {
        for word in words {
            // `-cDROP TABLE t` has the statement attached to its option.
            let attached = word.strip_prefix("-c").or_else(|| word.strip_prefix("-e"));
            let text = self.contents(word);
            self.note(sql::grade(text.as_deref().or(attached).unwrap_or(word)));
        }
        self.note(sql::grade(input));
        let files: Vec<_> = values(words, "--file").chain(words.iter().map(String::as_str)).collect();
        let files = || files.iter().filter(|word| word.to_ascii_lowercase().rsplit('.').next() == Some("sql"));
        files().for_each(|file| self.note(rules::grade_task(file)));
        if input.contains(DOWNLOADED) {
            self.note(RUNS_DOWNLOAD);
        } else if files().next().is_some() || !is_known(input) {
            self.note(notable("runs SQL that is not shown"));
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
            if url.ends_with("/api/pause") || (url.contains("/api/cards/") && url.ends_with("/answer")) {
                self.note(high("answers or pauses the deck"));
            }
        }
        let methods = values(words, "-X --request --method");
        self.note(super::worst(methods.filter_map(rules::grade_method)));
        downloaded
    }

    /// Checks the arguments that may name a file, leaving out those that the program takes as text.
    fn files(&mut self, name: &str, words: &[String], args: &Args, input: &str) {
        if listed(plain::TAKE_TEXT, name) {
            return;
        }
        let edits = matches!(name, "sed" | "yq") && args.matches("-i|--in-place");
        let access = if edits { Access::Write } else { plain::access(name) };
        let mut pattern_is_due = listed(plain::TAKE_PATTERN, name) && !args.matches("-e|-f|--regexp|--file");
        let is_copy = listed(plain::COPY, name);
        // `cp .env.example .env` starts a project's settings.
        let is_from_template = is_copy && args.operands().next().is_some_and(|path| path.contains(".env."));
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let option = word.split('=').next().filter(|_| word.starts_with('-'));
            if option.is_some_and(|option| plain::takes_text(name, option)) {
                words.next_if(|_| !word.contains('='));
            } else if option.is_none() && pattern_is_due {
                pattern_is_due = word.parse::<u32>().is_ok();
            } else if name == "git" && listed("grep check-ignore", word) {
                pattern_is_due = true;
            } else if is_copy && words.peek().is_none() {
                self.touch_argument(word, if is_from_template { Access::Use } else { Access::Write });
            } else {
                self.touch_argument(word, if word.starts_with("of=") { Access::Write } else { access });
            }
        }
        // PowerShell passes files down a pipeline.
        if self.dialect == Dialect::PowerShell && access != Access::Use {
            self.touch_argument(input, access);
        }
    }

    pub fn touch_all(&mut self, words: &[String], access: Access) {
        for word in words {
            self.touch_argument(word, access);
        }
    }

    /// A path may be all of an argument, or follow `--file=`, `@` or `host:`. A sentence or a web address is not one.
    pub fn touch_argument(&mut self, word: &str, access: Access) {
        if word.starts_with("http://") || word.starts_with("https://") || word.contains('\n') {
            return;
        }
        if word.to_ascii_lowercase().starts_with("env:") {
            self.note(paths::grade_variable(&word.get(4..).unwrap_or_default().to_ascii_uppercase()));
        } else if paths::is_our_key(word) {
            self.note(paths::OUR_KEYS);
        }
        let has_drive = word.get(1..2) == Some(":");
        for path in word.split(|c| matches!(c, '=' | '@' | ',') || (c == ':' && !has_drive)) {
            let is_sentence = path.split(['/', '\\']).next().is_some_and(|first| first.contains(' '));
            if !path.is_empty() && !is_sentence && !path.starts_with("--") {
                self.touch(path, access);
            }
        }
    }
}

/// The name that the tables know a program by: no folder, no Windows extension, lower case.
fn program_name(path: &str) -> String {
    let name = paths::file_name(path).to_ascii_lowercase();
    let stem = [".exe", ".cmd", ".com"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(&name);
    let family = ["mkfs.", "newfs_", "pip3", "pip2"].iter().find(|family| stem.starts_with(**family));
    family.map_or(stem, |family| family.trim_end_matches(['.', '_', '2', '3'])).into()
}

/// `Verb-Noun`, or a spelling in common use that no Unix program has.
fn is_cmdlet(word: &str) -> bool {
    let is_capitalised = |part: &str| part.starts_with(char::is_uppercase) && part.chars().all(char::is_alphabetic);
    word.split_once('-').is_some_and(|(verb, noun)| is_capitalised(verb) && is_capitalised(noun))
        || listed("del iex irm iwr rd remove-item ri", word)
}
