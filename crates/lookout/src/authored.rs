//! The files whose changes are all one session's own.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use slopdeck_grader::{Grader, Sight, Site, Step, Subject, Task};

use crate::{paths, tasks};

const MOST_FILES: usize = 512;
const MOST_VERSIONS: usize = 8;
const MOST_APPENDED_LINES: usize = 100;
const FILE_BYTES: u64 = 8 * 1024 * 1024;

/// What a session has written, as digests. It holds no file's content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authorship(Vec<Authored>);

/// One file that a session has written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authored {
    path: PathBuf,
    /// Earlier versions from which only the session's changes lead here. Empty if the session wrote all of it.
    before: Vec<String>,
    after: String,
}

impl Authored {
    /// A change from `before`, if anything of the file was kept, to `after`.
    pub fn new(path: &Path, before: Option<&[u8]>, after: &[u8]) -> Self {
        Self { path: paths::followed(path), before: before.map(digest).into_iter().collect(), after: digest(after) }
    }

    /// A file to which `command` has appended. Only last lines that the command spells out are known to be its own.
    fn appended(path: &Path, command: &str, after: &[u8]) -> Option<Self> {
        let is_spelled_out = |line: &&[u8]| str::from_utf8(line).is_ok_and(|line| command.contains(line.trim()));
        let lines = after.split_inclusive(|byte| *byte == b'\n').rev();
        let own: Vec<_> = lines.take(MOST_APPENDED_LINES).take_while(is_spelled_out).collect();
        let kept = after.len() - own.iter().map(|line| line.len()).sum::<usize>();
        let mut change = Self::new(path, None, after);
        if kept == 0 {
            return Some(change);
        }
        let mut start = Sha256::new_with_prefix(&after[..kept]);
        for line in own.iter().rev() {
            change.before.push(finish(start.clone()));
            start.update(line);
        }
        if own.is_empty() { None } else { Some(change) }
    }
}

impl Authorship {
    /// Takes the latest change.
    pub fn add(&mut self, mut change: Authored) {
        if let Some(mut last) = self.0.extract_if(.., |known| known.path == change.path).last()
            && change.before.contains(&last.after)
        {
            if !last.before.is_empty() {
                last.before.truncate(MOST_VERSIONS);
                last.before.insert(last.before.len().min(1), last.after);
            }
            change.before = last.before;
        }
        self.0.drain(..(self.0.len() + 1).saturating_sub(MOST_FILES));
        self.0.push(change);
    }

    /// Whether a file is as the session left it or a copy of that, and the session began from nothing or from what is
    /// `committed`.
    pub(crate) fn covers(&self, file: &Path, committed: impl FnOnce() -> Option<Vec<u8>>) -> bool {
        let Some(now) = paths::read(file, FILE_BYTES).map(|bytes| digest(&bytes)) else { return false };
        let alike: Vec<_> = self.0.iter().filter(|known| known.after == now).collect();
        if alike.iter().any(|known| known.before.is_empty()) {
            return true;
        }
        let Some(known) = alike.iter().find(|known| known.path == file) else { return false };
        committed().is_some_and(|bytes| known.before.contains(&digest(&bytes)))
    }
}

fn digest(bytes: &[u8]) -> String {
    finish(Sha256::new_with_prefix(bytes))
}

fn finish(hasher: Sha256) -> String {
    hex::encode(&hasher.finalize()[..16])
}

/// The files that a command, which has just run in `folder` for so long, has written with `>`, `>>` or `tee`.
pub fn outputs(grader: &Grader, command: &str, folder: &str, ran_for: Duration) -> Vec<Authored> {
    /// The hook comes a moment after the command has ended.
    const LATENESS: Duration = Duration::from_secs(2);

    let site = Outputs::default();
    grader.judge_in(Subject::Command(command), &site, folder);
    let began = SystemTime::now() - ran_for - LATENESS;
    // A branch of the command may not have run.
    let was_written = |path: &Path| path.metadata().and_then(|file| file.modified()).is_ok_and(|at| at >= began);
    let read = |(path, writing): &(PathBuf, Writing)| {
        let after = paths::read(path, FILE_BYTES)?;
        match writing {
            Writing::Whole => Some(Authored::new(path, None, &after)),
            Writing::End => Authored::appended(path, command, &after),
        }
    };
    site.0.take().iter().filter(|(path, _)| was_written(path)).filter_map(read).collect()
}

/// How much of a file a step writes.
enum Writing {
    Whole,
    End,
}

/// A site that only notes where a command writes.
#[derive(Default)]
struct Outputs(RefCell<Vec<(PathBuf, Writing)>>);

impl Site for Outputs {
    fn enter(&self, folder: &str, target: &str) -> Option<String> {
        paths::enter(folder, target)
    }

    fn task(&self, folder: &str, line: &[String]) -> Option<Task> {
        tasks::find(Path::new(folder), line).map(|(task, _)| task)
    }

    fn weigh(&self, folder: &str, step: Step<'_>) -> Sight {
        let (word, writing) = match step {
            Step::Overwrite(word) => (word, Writing::Whole),
            Step::Program([program, word]) if program == "tee" => (word.as_str(), Writing::Whole),
            Step::Append(word) => (word, Writing::End),
            Step::Program(_) | Step::Missing(_) => return Sight::Unknown,
        };
        if let Ok(path) = paths::one(Path::new(folder), word) {
            self.0.borrow_mut().push((path, writing));
        }
        Sight::Unknown
    }

    fn lose_track(&self) {}

    fn forget_successes(&self) {}

    fn is_in(&self, _: &str, _: &str) -> bool {
        false
    }
}
