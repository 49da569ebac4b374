//! One look at the files around a command.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use slopdeck_grader::{Sight, Site, Step, Task};

use crate::{
    Authorship, Doubt, Repository, Seen,
    earlier::Earlier,
    everyday::{self, Habit},
    git::Git,
    harm::Harm,
    paths, tasks,
};

/// A look gives up after this long, so that its caller can keep to one second.
pub const PATIENCE: Duration = Duration::from_millis(900);

/// Answers the grader's questions about one command.
pub struct Look<'a> {
    /// The session's project. Its files are not temporary even if it is in the temp folder.
    pub(crate) project: PathBuf,
    pub(crate) git: Git,
    pub(crate) earlier: RefCell<Earlier>,
    /// Asked only when a file would otherwise count as lost.
    pub(crate) authorship: &'a dyn Fn() -> &'a Authorship,
    deadline: Instant,
}

impl<'a> Look<'a> {
    /// For a session whose project is in this folder.
    pub fn new(project: &Path, authorship: &'a dyn Fn() -> &'a Authorship) -> Self {
        let deadline = Instant::now() + PATIENCE;
        Self { project: project.into(), git: Git::new(deadline), earlier: RefCell::default(), authorship, deadline }
    }

    /// Makes it ready to follow the same command again. What git has said is not asked twice.
    pub fn start_over(&self) {
        self.earlier.take();
    }

    pub(crate) fn has_time(&self) -> Seen<()> {
        if Instant::now() < self.deadline { Ok(()) } else { Err(Doubt) }
    }

    /// Works out the harm that one step does.
    pub(crate) fn assess(&self, step: impl FnOnce(&mut Harm) -> Seen<()>) -> Sight {
        let mut harm = Harm::default();
        if self.has_time().and_then(|()| step(&mut harm)).is_err() {
            harm.doubt();
            self.lose_track();
        }
        self.earlier.borrow_mut().forget_applied();
        harm.sight()
    }

    fn program(&self, folder: &Path, line: &[String]) -> Sight {
        let Some((program, words)) = line.split_first() else { return Sight::Plain };
        let name = paths::system_program(program).unwrap_or_default();
        if let Some(step) = Self::file_step(name, words) {
            return self.assess(|harm| step(self, folder, words, harm));
        }
        match name {
            "git" => return self.git_step(folder, words),
            "find" => return self.find(folder, words),
            _ => {}
        }
        self.earlier.borrow_mut().note_reading(folder, words);
        match everyday::habit(name, words) {
            Habit::Reads => Sight::Plain,
            Habit::Builds => {
                self.lose_track();
                Sight::Plain
            }
            Habit::Unknown => {
                self.lose_track();
                Sight::Unknown
            }
        }
    }
}

impl Site for Look<'_> {
    fn enter(&self, folder: &str, target: &str) -> Option<String> {
        paths::enter(folder, target)
    }

    fn task(&self, folder: &str, line: &[String]) -> Option<Task> {
        let (mut task, file) = tasks::find(Path::new(folder), line)?;
        task.is_whole &= self.earlier.borrow().has_left_alone(&file);
        Some(task)
    }

    fn weigh(&self, folder: &str, step: Step<'_>) -> Sight {
        let folder = Path::new(folder);
        match step {
            Step::Program(line) => self.program(folder, line),
            Step::Overwrite(word) | Step::Append(word) if word.starts_with("/dev/") => Sight::Plain,
            Step::Missing(word) => {
                if let Ok(path) = paths::one(folder, word) {
                    self.earlier.borrow_mut().note_missing(paths::followed(&path));
                }
                Sight::Plain
            }
            Step::Overwrite(word) => self.assess(|harm| self.overwrite(&paths::one(folder, word)?, harm)),
            Step::Append(word) => self.assess(|harm| paths::one(folder, word).map(|path| self.append(&path, harm))),
        }
    }

    fn lose_track(&self) {
        self.earlier.borrow_mut().lose_track();
    }

    fn forget_successes(&self) {
        self.earlier.borrow_mut().forget_successes();
    }

    fn is_in(&self, folder: &str, repository: &str) -> bool {
        let main_of = |folder: PathBuf| Repository::around(&dunce::canonicalize(folder).ok()?).map(|it| it.main());
        let wanted = paths::absolute(Path::new(folder), repository).ok().and_then(main_of);
        wanted.is_some() && wanted == main_of(folder.into())
    }
}
