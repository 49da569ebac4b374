//! Grades what a program does to the files that its arguments name.

use super::args::Args;
use super::parse::Dialect;
use super::paths::{self, Access};
use super::rules::{self, plain};
use super::site::Sight;
use super::value::MANY;
use super::walk::Walk;
use super::{Finding, high, listed, name_words, notable};

/// Programs that delete their operands, or empty them.
const DELETERS: &str = "del del-cli erase grm rd remove-item rimraf rm rmdir truncate unlink";
/// Programs after which their last operand holds, or leads to, something that was elsewhere.
const STOWERS: &str = "ln mount mv";
const DATABASE_FILES: &str = "db duckdb dump mdb rdb sqlite sqlite3 tfstate";
/// Words in the name of a file that is made to be thrown away.
const SCRATCH: &str = "cache dev scratch temp test tests tmp";

impl Walk<'_, '_> {
    /// Corrects what the tables say of a program that deletes, given what it deletes.
    pub fn weigh_deletion(
        &mut self,
        name: &str,
        args: &Args,
        input: &str,
        finding: Option<Finding>,
    ) -> Option<Finding> {
        if listed(STOWERS, name) {
            let target = if args.matches("-t|--target-directory") { None } else { args.operands().last() };
            self.folder.stow(target.unwrap_or(MANY));
        }
        if name == "dd" && args.operands().filter_map(|word| word.strip_prefix("of=")).all(|path| self.can_spare(path))
        {
            return finding.and(Some(notable("writes a temporary file")));
        } else if finding.is_none() || !listed(DELETERS, name) {
            return finding;
        }
        let is_switch =
            |word: &&str| listed("del erase rd remove-item rmdir", name) && listed("/f /q /s /F /Q /S", word);
        let targets: Vec<_> = args.positionals().filter(|word| !is_switch(word)).collect();
        // .NET builds into `bin` and `obj`. Alone, `bin` often holds scripts.
        let has_obj = targets.iter().any(|path| paths::file_name(path.trim_end_matches('/')) == "obj");
        let twin = |path: &str| match path.trim_end_matches('/').strip_suffix("bin") {
            Some(project) if has_obj => Some(format!("{project}obj")),
            _ => None,
        };
        // PowerShell also deletes the files that come down the pipeline.
        let is_fed = self.dialect == Dialect::PowerShell && !input.is_empty();
        if !targets.is_empty()
            && !is_fed
            && targets.iter().all(|path| self.can_spare(&twin(path).unwrap_or_else(|| (*path).into())))
        {
            Some(rules::CLEANS)
        } else if targets.iter().any(|path| is_database(path) && !self.can_spare(path)) {
            Some(high("deletes a database's file"))
        } else {
            finding
        }
    }

    /// Grades `: > path`.
    pub fn empty(&mut self, path: &str, sight: &Sight) {
        let name = paths::file_name(path);
        let is_meant_empty = path.starts_with("/dev/") || listed(".gitkeep .keep __init__.py py.typed", name);
        if !is_meant_empty {
            let is_spared = paths::has_extension(name, "log") || self.can_spare(path);
            let finding = if is_spared { rules::CLEANS } else { rules::EMPTIES };
            self.note(self.in_the_light_of(sight, &[path.into()], Some(finding)));
        }
    }

    /// Checks the arguments that may name a file, leaving out those that the program takes as text.
    pub fn files(&mut self, name: &str, words: &[String], args: &Args, input: &str) {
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
            let option = if word.starts_with('-') { word.split('=').next() } else { None };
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
        // A folder copied into another keeps its name: `cp -r slopdeck ~/.config`.
        if (is_copy || name == "mv")
            && let Some(target) = args.operands().skip(1).last()
        {
            for source in args.operands().filter(|source| source.contains("slopdeck")) {
                self.touch(&format!("{target}/{}", paths::file_name(source.trim_end_matches('/'))), Access::Look);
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

fn is_database(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| listed(DATABASE_FILES, extension))
        && !name_words(path).iter().any(|word| listed(SCRATCH, word))
}
