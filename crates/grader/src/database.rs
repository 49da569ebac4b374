//! Finds the SQL that a database client is given: in its arguments, in files, and on its input.

use super::args::{Args, values};
use super::rules::tasks;
use super::value::{DOWNLOADED, is_known};
use super::walk::{Context, Walk};
use super::{RUNS_DOWNLOAD, notable, paths, sql};

impl Walk<'_, '_> {
    /// Grades SQL that the program is given as an argument.
    pub fn query(&mut self, text: &str) {
        if self.spend(6 * text.len() + 32) {
            self.note_own(sql::grade(text));
        }
    }

    /// Grades whole statements that any other program is given, since it may pass them on to a database.
    pub fn stray_statements(&mut self, args: &[String], input: &str) {
        let is_statement = |text: &str| text.contains(' ') && sql::starts_statement(text);
        let values = args.iter().map(|word| match word.split_once('=') {
            Some((_, value)) if word.starts_with('-') => value,
            _ => word.as_str(),
        });
        values.filter(|text| is_statement(text)).for_each(|text| self.query(text));
        if is_statement(input) {
            self.within(Context { allowed: None, ..self.context }, |walk| walk.query(input));
        }
    }

    pub fn database(&mut self, name: &str, args: &Args, input: &str) {
        let written: Vec<_> = args.words.iter().filter_map(|word| self.contents(word)).collect();
        let fed = || written.iter().map(String::as_str).chain([input]);
        // `-cDROP TABLE t` has the statement attached to its option.
        let given = || {
            args.words.iter().map(|word| word.strip_prefix("-c").or_else(|| word.strip_prefix("-e")).unwrap_or(word))
        };
        let is_scratch = matches!(name, "duckdb" | "sqlite3")
            && args.operands().next().is_some_and(|path| path == ":memory:" || self.can_spare(path));
        if is_scratch && given().chain(fed()).all(|text| is_known(text) && sql::stays_inside(text)) {
            return;
        }
        given().for_each(|text| self.query(text));
        self.within(Context { allowed: None, ..self.context }, |walk| fed().for_each(|text| walk.query(text)));

        let unknown_input = if is_known(input) { None } else { Some(input) };
        let names = values(args.words, "--file").chain(given()).chain(unknown_input);
        let files: Vec<_> = names.filter(|word| paths::has_extension(word, "sql")).collect();
        for file in &files {
            if self.pay_for_path(file) {
                let finding = tasks::grade_name(file);
                if *file == input { self.note(finding) } else { self.note_own(finding) }
            }
        }
        if input.contains(DOWNLOADED) {
            self.note(RUNS_DOWNLOAD);
        } else if !files.is_empty() || !is_known(input) {
            self.note(notable("runs SQL that is not shown"));
        }
    }
}
