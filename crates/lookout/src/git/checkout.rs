//! Asks git about one working tree: what it follows, what has changed, and what it ignores.

use std::{collections::HashSet, path::Path, rc::Rc};

use super::{
    Repository,
    run::{Git, Output},
};
use crate::{Doubt, Seen};

/// Past this many files, their lines are not counted.
const MOST_COUNTED: usize = 200;
/// It leaves out submodules, which have settings of their own, with filters that are not switched off.
const STATUS: [&str; 6] =
    ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all"];

pub struct Checkout<'a> {
    pub repository: Repository,
    git: &'a Git,
    /// Git's settings here, in their order.
    settings: Vec<(String, String)>,
}

/// What the index has for some paths.
#[derive(Default)]
pub struct Index {
    pub files: HashSet<String>,
    /// Those whose changes git has been told not to notice.
    pub unwatched: Vec<String>,
    pub has_submodule: bool,
}

/// A file that differs from the last commit.
pub struct Change {
    pub path: String,
    /// Whether the index has content that is not in the commit.
    pub is_staged: bool,
    /// Whether the file differs from the index.
    pub is_unstaged: bool,
}

/// A path from the top, as a pathspec in which no character is special.
pub fn literal(path: &str) -> String {
    format!(":(top,literal){path}")
}

fn with_specs<'a>(arguments: &[&'a str], specs: &'a [String]) -> Vec<&'a str> {
    let specs = specs.iter().map(String::as_str);
    arguments.iter().copied().chain(["--"]).chain(specs).collect()
}

impl<'a> Checkout<'a> {
    pub(super) fn new(git: &'a Git, repository: Repository) -> Seen<Self> {
        let mut checkout = Self { repository, git, settings: Vec::new() };
        let listed = checkout.text(&["config", "--null", "--list"], "")?;
        let settings = listed.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        checkout.settings = settings.map(|(name, value)| (name.into(), value.into())).collect();
        if checkout.filters().any(|filter| filter.contains('=')) { Err(Doubt) } else { Ok(checkout) }
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn filters(&self) -> impl Iterator<Item = &str> {
        self.settings.iter().filter_map(|(name, _)| Some(name.strip_prefix("filter.")?.rsplit_once('.')?.0))
    }

    /// Git would pass each file that it compares through its filter, which is a program. So all of them are switched off.
    fn without_filters(&self, arguments: &[impl AsRef<str>]) -> Vec<String> {
        let off = |filter| ["clean=", "process=", "required=false"].map(|setting| format!("filter.{filter}.{setting}"));
        let settings = self.filters().flat_map(off).flat_map(|setting| ["-c".into(), setting]);
        settings.chain(arguments.iter().map(|argument| argument.as_ref().into())).collect()
    }

    fn run(&self, folder: &Path, arguments: &[impl AsRef<str>], input: &str) -> Seen<Rc<Output>> {
        self.git.run(folder, &self.repository.top, self.without_filters(arguments), input)
    }

    /// What git prints in `folder`, if it succeeds.
    pub fn text_in(&self, folder: &Path, arguments: &[impl AsRef<str>], input: &str) -> Seen<String> {
        let output = self.run(folder, arguments, input)?;
        if output.code == 0 { String::from_utf8(output.bytes.clone()).map_err(|_| Doubt) } else { Err(Doubt) }
    }

    pub fn text(&self, arguments: &[&str], input: &str) -> Seen<String> {
        self.text_in(&self.repository.top, arguments, input)
    }

    /// The records that a command prints for some pathspecs.
    pub fn records(&self, arguments: &[&str], specs: &[String]) -> Seen<Vec<String>> {
        Ok(self.text(&with_specs(arguments, specs), "")?.split_terminator('\0').map(Into::into).collect())
    }

    /// The commit that a name stands for, if any.
    pub fn commit(&self, name: &str) -> Seen<Option<String>> {
        let name = format!("{}^{{commit}}", if name == "-" { "@{-1}" } else { name });
        let output = self.run(&self.repository.top, &["rev-parse", "--quiet", "--verify", &name], "")?;
        match output.code {
            0 => Ok(Some(String::from_utf8_lossy(&output.bytes).trim().into())),
            1 => Ok(None),
            _ => Err(Doubt),
        }
    }

    pub fn index(&self, specs: &[String]) -> Seen<Index> {
        let mut index = Index::default();
        for record in self.records(&["ls-files", "-z", "-v", "--stage"], specs)? {
            let (facts, path) = record.split_once('\t').ok_or(Doubt)?;
            if facts.starts_with(['h', 's', 'S']) {
                index.unwatched.push(path.into());
            }
            index.has_submodule |= facts.contains(" 160000 ");
            index.files.insert(path.into());
        }
        Ok(index)
    }

    /// Sets git to work on `changes`, which is its slowest answer.
    pub fn begin_changes(&self, specs: &[String]) -> Seen<()> {
        self.git.begin(&self.repository.top, self.without_filters(&with_specs(&STATUS, specs)))
    }

    /// The files that the commit named `source` has and the index has not.
    pub fn missing_from_index(&self, source: &str, specs: &[String]) -> Seen<Vec<String>> {
        let commit = self.commit(source)?.ok_or(Doubt)?;
        let diff = ["diff-index", "--cached", "-z", "--name-only", "--diff-filter=D", "--ignore-submodules", &commit];
        self.records(&diff, specs)
    }

    pub fn changes(&self, specs: &[String]) -> Seen<Vec<Change>> {
        let change = |record: &String| match record.as_bytes() {
            [staged, unstaged, b' ', ..] => Ok(Change {
                path: record[3..].into(),
                is_staged: !matches!(staged, b' ' | b'D' | b'U'),
                is_unstaged: *unstaged != b' ',
            }),
            _ => Err(Doubt),
        };
        self.records(&STATUS, specs)?.iter().map(change).collect()
    }

    pub fn ignored(&self, paths: &[String]) -> Seen<HashSet<String>> {
        if paths.is_empty() {
            return Ok(HashSet::new());
        }
        let input: String = paths.iter().flat_map(|path| ["./", path, "\0"]).collect();
        let output = self.run(&self.repository.top, &["check-ignore", "-z", "--stdin", "--no-index"], &input)?;
        let printed = String::from_utf8_lossy(&output.bytes);
        let ignored = printed.split_terminator('\0').map(|path| path.strip_prefix("./").unwrap_or(path).into());
        if output.code <= 1 { Ok(ignored.collect()) } else { Err(Doubt) }
    }

    /// What a file holds in the last commit.
    pub fn committed(&self, path: &str) -> Option<Vec<u8>> {
        let output = self.run(&self.repository.top, &["cat-file", "blob", &format!("HEAD:{path}")], "").ok()?;
        if output.code == 0 { Some(output.bytes.clone()) } else { None }
    }

    /// The lines that the changes to these files add and remove.
    pub fn count_lines(&self, paths: &[String]) -> Option<(u64, u64)> {
        if paths.len() > MOST_COUNTED {
            return None;
        }
        let specs: Vec<_> = paths.iter().map(|path| literal(path)).collect();
        let diff = ["diff-index", "--numstat", "-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules", "HEAD"];
        let records = self.records(&diff, &specs).ok()?;
        let sum =
            |column| records.iter().filter_map(|record| record.split('\t').nth(column)?.parse::<u64>().ok()).sum();
        Some((sum(0), sum(1))).filter(|counts| *counts != (0, 0))
    }
}
