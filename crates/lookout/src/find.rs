//! `find`, where it deletes what it finds.

use std::{
    fs,
    path::{Path, PathBuf},
};

use glob::{MatchOptions, Pattern};
use slopdeck_grader::{Sight, Site};

use crate::{Doubt, Look, Seen, harm::Harm, listed, paths, unsaved::Target};

const ACTIONS: &str = "-delete -exec -execdir -fls -fprint -fprint0 -fprintf -ok -okdir";
/// Tests that only narrow the search. Leaving them out finds more, and never less.
const NARROWING: &str = "-amin -atime -cmin -ctime -mmin -mtime -newer -perm -size -user";
const MOST_VISITED: usize = 100_000;

enum Test {
    Name(Pattern, MatchOptions),
    Path(Pattern),
    IsFile,
    IsFolder,
    IsEmpty,
}

#[derive(Default)]
struct Search {
    /// Each with whether it must hold or must not.
    tests: Vec<(Test, bool)>,
    least_depth: usize,
    most_depth: Option<usize>,
    /// Whether a folder that is found goes with all that is in it.
    takes_folders: bool,
}

impl Look<'_> {
    pub(crate) fn find(&self, folder: &Path, words: &[String]) -> Sight {
        if !words.iter().any(|word| listed(ACTIONS, word)) {
            return Sight::Plain;
        }
        let tests = words.iter().position(|word| word.starts_with(['-', '!', '('])).unwrap_or(words.len());
        let (starts, tests) = words.split_at(tests);
        let Ok(search) = Search::read(tests) else {
            self.lose_track();
            return Sight::Unknown;
        };
        self.assess(|harm| {
            let here = [".".to_owned()];
            let starts = if starts.is_empty() { &here } else { starts };
            starts.iter().try_for_each(|start| self.delete_found(folder, start, &search, harm))
        })
    }

    fn delete_found(&self, folder: &Path, start: &str, search: &Search, harm: &mut Harm) -> Seen<()> {
        if paths::has_wildcard(start) {
            return Err(Doubt);
        }
        let root = paths::itself(&paths::absolute(folder, start)?);
        if crate::Repository::around(&root).is_none() {
            harm.doubt();
        } else if !self.earlier.borrow().has_left_alone(&root) {
            harm.may_be_stale();
        }
        let mut found = Vec::new();
        let mut pending = vec![(root, PathBuf::from(start), 0)];
        let mut visited = 0;
        while let Some((path, spelt, depth)) = pending.pop() {
            visited += 1;
            if visited > MOST_VISITED {
                return Err(Doubt);
            }
            let Ok(metadata) = path.symlink_metadata() else { continue };
            let is_found = depth >= search.least_depth && search.finds(&spelt, &metadata);
            if is_found && (search.takes_folders || !metadata.is_dir()) {
                found.push(Target::among_many(path));
            } else if metadata.is_dir() && search.most_depth.is_none_or(|most| depth < most) {
                self.has_time()?;
                for entry in fs::read_dir(&path)? {
                    let name = entry?.file_name();
                    pending.push((path.join(&name), spelt.join(&name), depth + 1));
                }
            }
        }
        self.destroy(found, harm)
    }
}

impl Search {
    /// Only tests that must all hold, followed by one deletion.
    fn read(words: &[String]) -> Seen<Self> {
        let mut search = Self::default();
        let mut holds = true;
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let mut value =
                || words.next().filter(|value| paths::is_known(value) && !value.contains('\\')).ok_or(Doubt);
            let pattern =
                |text: &str| if text.contains("[^") { Err(Doubt) } else { Pattern::new(text).map_err(|_| Doubt) };
            let test = match word {
                "!" | "-not" => {
                    holds = !holds;
                    continue;
                }
                "-name" | "-iname" => {
                    let options = MatchOptions { case_sensitive: word == "-name", ..MatchOptions::new() };
                    Some(Test::Name(pattern(value()?)?, options))
                }
                "-path" => Some(Test::Path(pattern(value()?)?)),
                "-type" => match value()? {
                    "f" => Some(Test::IsFile),
                    "d" => Some(Test::IsFolder),
                    _ => return Err(Doubt),
                },
                "-empty" if holds => Some(Test::IsEmpty),
                "-mindepth" | "-maxdepth" => {
                    let depth = value()?.parse().map_err(|_| Doubt)?;
                    if word == "-mindepth" {
                        search.least_depth = depth;
                    } else {
                        search.most_depth = Some(depth);
                    }
                    None
                }
                "-depth" | "-print" | "-prune" => None,
                _ if listed(NARROWING, word) => value().map(|_| None)?,
                "-delete" | "-exec" => {
                    search.takes_folders = deletes_folders(word, &words.collect::<Vec<_>>())?;
                    return Ok(search);
                }
                _ => return Err(Doubt),
            };
            search.tests.extend(test.map(|test| (test, holds)));
            holds = true;
        }
        Err(Doubt)
    }

    fn finds(&self, spelt: &Path, metadata: &fs::Metadata) -> bool {
        let name = spelt.file_name().unwrap_or(spelt.as_os_str()).to_string_lossy();
        self.tests.iter().all(|(test, must_hold)| {
            let holds = match test {
                Test::Name(pattern, options) => pattern.matches_with(&name, *options),
                Test::Path(pattern) => pattern.matches_path(spelt),
                Test::IsFile => metadata.is_file(),
                Test::IsFolder => metadata.is_dir(),
                // An empty folder has nothing to lose, so it need not be found.
                Test::IsEmpty => metadata.is_file() && metadata.len() == 0,
            };
            holds == *must_hold
        })
    }
}

/// Whether an action, with all the words after it, also deletes folders that are not empty.
fn deletes_folders(action: &str, rest: &[&str]) -> Seen<bool> {
    match (action, rest) {
        ("-delete", [] | ["-print"]) | ("-exec", ["rm", "{}", ";" | "+"] | ["rm", "-f", "{}", ";" | "+"]) => Ok(false),
        ("-exec", ["rm", "-r" | "-rf" | "-fr", "{}", ";" | "+"]) => Ok(true),
        _ => Err(Doubt),
    }
}
