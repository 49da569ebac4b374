//! Searches code in a language other than the shell's for calls that delete or spawn, and for protected paths.

use std::collections::BTreeSet;

use super::literals::{self, Literal};
use super::parse::{self, Dialect, is_name_char};
use super::paths::{self, Access};
use super::value::{DOWNLOADED, is_known};
use super::variables::{SETS_GATE, names_gate};
use super::walk::Walk;
use super::{Finding, RUNS_DOWNLOAD, RUNS_UNKNOWN, listed, rules, sql};

/// Calls that delete a folder with all that is in it. The second kind does so when it is told to be recursive.
const DELETES_TREE: &str = "RemoveAll emptyDir emptyDirSync os_removedirs removeSync remove_dir remove_entry remove_tree removedirs rimraf rm_r rm_rf rmtree";
const DELETES_IF_RECURSIVE: &str = "remove rm rmSync rmdir rmdirSync";
const SPAWNS: &str = "Popen child_process exec execFileSync execSync execa execv execvp passthru popen shell_exec spawn \
    spawnSync subprocess system";
const EVALUATES: &str = "Function eval exec";
const FETCHES: &str = "fetch file_get_contents requests urlopen";
const QUERIES: &str =
    "exec exec_driver_sql execute executeRaw executeRawUnsafe executemany executescript prepare query raw sql";
/// Names after which what is printed may be run, since it goes to a process or `print` is another function.
const REROUTES: [&str; 8] = ["stdin", "file=", "file =", "print=", "print =", "as print", "log=", "log ="];
/// Languages that run what is between backticks.
const BACKTICKS_RUN: &str = "perl php ruby";

/// Findings for code that has a name from each of two lists.
const CALLS: &[(&str, &str, Finding)] = &[
    (
        "os_remove unlink unlinkSync rmSync",
        "glob iglob iterdir listdir readdirSync rglob scandir walk",
        rules::DELETES_MANY,
    ),
    (
        "deleteMany delete_all delete_many destroy_all dropDatabase drop_all drop_collection drop_database",
        "",
        sql::DESTROYS,
    ),
    ("drop_table flushall flushdb flushAll flushDb", "", sql::DESTROYS),
    ("delete", "objects query", sql::DESTROYS),
    ("truncate", "DB", sql::DESTROYS),
    (
        "delete_bucket delete_db_instance delete_objects delete_stack delete_table terminate_instances",
        "",
        rules::DESTROYS,
    ),
];

impl Walk<'_, '_> {
    /// Grades code. `language` is the interpreter's name, if that is known.
    pub fn code(&mut self, language: &str, code: &str, input: &str) {
        if !self.spend(6 * code.len() + 1024) {
            return;
        }
        if names_gate(code) {
            self.note(SETS_GATE);
        }
        let (outside, literals) = literals::split(code);
        // A list has a `remove` too.
        let outside = outside.replace("os.remove", "os_remove");
        let names: BTreeSet<_> = outside.split(|c| !is_name_char(c)).filter(|name| name.len() > 1).collect();
        let calls = |list: &str| list.split_ascii_whitespace().any(|call| names.contains(call));
        let evaluates = calls(EVALUATES) && !outside.contains(".exec(");
        if outside.contains(DOWNLOADED) || (evaluates && (input.contains(DOWNLOADED) || calls(FETCHES))) {
            self.note(RUNS_DOWNLOAD);
        } else if !is_known(code) && !code.contains(char::is_alphabetic) {
            self.note(RUNS_UNKNOWN);
        } else if names.iter().copied().chain(literals.iter().map(|literal| literal.text)).any(paths::is_our_key) {
            self.note(paths::OUR_KEYS);
        }
        let found = CALLS.iter().find(|(first, second, _)| calls(first) && (second.is_empty() || calls(second)));
        self.note(found.map(|row| row.2));
        // A module may be called without ever being given a name: `require('rimraf').sync(…)`.
        let requires_deleter =
            literals.iter().any(|literal| literal.call == "require" && listed("del rimraf", literal.text));
        if requires_deleter {
            self.note(Some(rules::DELETES_TREE));
        }
        let is_recursive = calls("recursive");
        self.tree_deletions(&outside, &literals, |name| {
            listed(DELETES_TREE, name) || (is_recursive && listed(DELETES_IF_RECURSIVE, name))
        });

        let spawns = calls(SPAWNS);
        let queries = calls(QUERIES);
        // Bun and zx run a template that follows `$`.
        let backticks_run = listed(BACKTICKS_RUN, language) || outside.contains("$ ");
        let only_prints = !REROUTES.iter().any(|mark| outside.contains(mark));
        // A string may be joined to others before it is used, so no path in one is known to be disposable.
        self.indirectly(|walk| {
            for literal in literals.iter().filter(|literal| !literal.text.is_empty()) {
                let text = literal.text;
                if literal.interpolates {
                    walk.interpolations(language, text, spawns);
                }
                if literal.quote == '`' && backticks_run {
                    walk.maybe_shell(text);
                }
                if (literal.is_inert && only_prints) || !walk.spend(text.len() + 16) {
                    continue;
                }
                if text.contains('/') || text.starts_with('.') {
                    walk.touch_argument(text, Access::Use);
                }
                if queries && sql::starts_statement(text) {
                    walk.query(text);
                }
                if evaluates && text.contains('(') {
                    walk.nested(|walk| walk.code(language, text, ""));
                }
                if spawns {
                    walk.maybe_shell(text);
                }
            }
            // A command given as several arguments: `run(["git", "push"])`.
            let groups = literals.chunk_by(|a, b| a.group.is_some() && a.group == b.group);
            for group in groups.filter(|group| spawns && group.len() > 1) {
                let used = group.iter().filter(|literal| !(literal.is_inert && only_prints));
                walk.program(
                    &used
                        .map(|literal| literal.text.to_owned())
                        .skip_while(|text| !is_program(text))
                        .collect::<Vec<_>>(),
                    "",
                );
            }
        });
    }

    /// Deleting a tree is high unless every call that does so is given a disposable path, and nothing else.
    fn tree_deletions(&mut self, outside: &str, literals: &[Literal], deletes: impl Fn(&str) -> bool) {
        let calls = outside.split(|c| !is_name_char(c)).filter(|name| name.len() > 1 && deletes(name)).count();
        if calls == 0 {
            return;
        }
        let targets = literals.iter().filter(|literal| literal.is_first_argument && deletes(literal.call));
        let spared = targets.filter(|target| self.can_spare(target.text)).count();
        self.note(if spared == calls && !outside.contains("chdir") { rules::CLEANS } else { rules::DELETES_TREE });
    }

    /// Grades the calls between braces in an f-string or a template, as part of the code around it.
    fn interpolations(&mut self, language: &str, text: &str, spawns: bool) {
        for piece in text.split('}').filter_map(|piece| piece.split_once('{')).filter(|(_, code)| code.contains('(')) {
            let code = format!("{} {}", if spawns { "system" } else { "" }, piece.1);
            self.nested(|walk| walk.code(language, &code, ""));
        }
    }

    /// Grades text that may be a shell command, or may be prose. Returns whether it was taken for a command.
    pub fn maybe_shell(&mut self, text: &str) -> bool {
        let text = text.trim_start();
        let could_be_command = text.starts_with(|c: char| c.is_ascii_alphabetic() || "./~(".contains(c));
        let is_command = could_be_command && self.spend(text.len()) && parse::parse(Dialect::Posix, text, 0).is_ok();
        if is_command {
            self.run(Dialect::Posix, text, "");
        }
        is_command
    }
}

fn is_program(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| is_name_char(c) || "./-".contains(c))
}
