//! The part of the walk that asks a site about real files, and follows the project's own tasks.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::parse::{Command, Dialect};
use super::paths::{KEYS, program_name};
use super::site::{Sight, Site, Step, Task};
use super::value::is_known;
use super::walk::{Context, Walk};
use super::{Finding, HIDDEN, RUNS_UNKNOWN, TOO_INVOLVED, TOO_LONG, UNPARSED, high, notable, rules};
use crate::Tier;

const MOST_NESTED_TASKS: usize = 4;
const MOST_TASKS: usize = 32;
/// Past this many folders in which the shell may be, nothing is looked at.
const MOST_FOLDERS: usize = 8;
const RECIPE_CHARS: usize = 100;

const LOSES_NOTHING: Finding = notable("loses nothing that cannot be had again");
/// Most scripts have such parts, and use the project's secrets. Inside a task they only keep its grade from being lowered.
const USUAL_IN_TASKS: [Finding; 6] = [TOO_LONG, TOO_INVOLVED, HIDDEN, UNPARSED, RUNS_UNKNOWN, KEYS];
const CLEAN_UPS: [Finding; 3] = [rules::DELETES_TREE, rules::DELETES_MANY, rules::EMPTIES];

pub struct Looking<'t> {
    pub site: &'t dyn Site,
    /// Each folder in which the shell may be. It is empty if that is not known.
    pub folders: Vec<String>,
    /// Each folder in which it has been.
    visited: Vec<String>,
    pub effects: Vec<String>,
    /// The lines of the tasks that made the grade high.
    pub recipes: Vec<String>,
    /// The command that is being followed, with its wrappers.
    pub line: Option<Vec<String>>,
    /// Each such command that was high.
    pub culprits: Vec<Vec<String>>,
    /// How many tasks lie around this walk, and how many have been followed.
    depth: usize,
    followed: usize,
    /// Whether every step so far is known to do no more than its grade says.
    is_understood: bool,
    /// A task's functions, which count only when they are called.
    pub functions: BTreeMap<String, Rc<Command>>,
}

impl<'t> Looking<'t> {
    pub fn new(site: &'t dyn Site, folder: &str) -> Self {
        Self {
            site,
            folders: vec![folder.into()],
            visited: vec![folder.into()],
            effects: Vec::new(),
            recipes: Vec::new(),
            line: None,
            culprits: Vec::new(),
            depth: 0,
            followed: 0,
            is_understood: true,
            functions: BTreeMap::new(),
        }
    }

    /// Takes a high finding, and returns whether it counts.
    pub fn admits(&mut self, finding: Finding) -> bool {
        if self.depth > 0 && USUAL_IN_TASKS.contains(&finding) {
            self.is_understood = false;
            self.site.lose_track();
            return false;
        }
        true
    }

    pub fn has_been_in(&self, repository: &str) -> bool {
        self.visited.iter().any(|folder| self.site.is_in(folder, repository))
    }

    pub fn blame(&mut self) {
        if let Some(line) = &self.line
            && !self.culprits.contains(line)
        {
            self.culprits.push(line.clone());
        }
    }
}

impl Walk<'_, '_> {
    pub fn is_in_task(&self) -> bool {
        self.looking.as_ref().is_some_and(|looking| looking.depth > 0)
    }

    pub fn folders(&self) -> Vec<String> {
        self.looking.as_ref().map(|looking| looking.folders.clone()).unwrap_or_default()
    }

    pub fn return_to(&mut self, folders: Vec<String>) {
        if let Some(looking) = &mut self.looking {
            looking.folders = folders;
        }
    }

    /// Notes that the shell may as well be in one of `others`.
    pub fn may_be_in(&mut self, others: &[String]) {
        let Some(Looking { folders, .. }) = &mut self.looking else { return };
        let is_unknown = folders.is_empty() || others.is_empty();
        folders.extend_from_slice(others);
        folders.sort();
        folders.dedup();
        if is_unknown || folders.len() > MOST_FOLDERS {
            folders.clear();
        }
    }

    /// Follows a `cd`. With no `target` it goes back to some earlier folder.
    pub fn change_folder(&mut self, target: Option<&str>) {
        let Some(looking) = &mut self.looking else { return };
        if self.context.is_away {
            return looking.site.lose_track();
        }
        let Some(target) = target else {
            let visited = looking.visited.clone();
            return self.may_be_in(&visited);
        };
        let entered: Option<Vec<_>> = looking.folders.iter().map(|folder| looking.site.enter(folder, target)).collect();
        looking.folders = entered.unwrap_or_default();
        looking.visited.extend_from_slice(&looking.folders);
    }

    pub fn forget_successes(&self) {
        if let Some(looking) = &self.looking {
            looking.site.forget_successes();
        }
    }

    /// Asks what a step would do, and makes the grade high if it loses something.
    pub fn look_at(&mut self, step: Step<'_>) -> Sight {
        let Some(looking) = &mut self.looking else { return Sight::Unknown };
        let is_here = !self.context.is_away && self.dialect == Dialect::Posix;
        let folders = if is_here { looking.folders.as_slice() } else { &[] };
        let mut worst = None;
        for folder in folders {
            worst = worst.max(Some(looking.site.weigh(folder, step)));
            // A copy that is made in one of several folders saves nothing for certain.
            if folders.len() > 1 {
                looking.site.forget_successes();
            }
        }
        let sight = worst.unwrap_or_else(|| {
            looking.site.lose_track();
            Sight::Unknown
        });
        looking.is_understood &= sight <= Sight::Plain;
        if let Sight::Loss { reason, effects } = &sight {
            for effect in effects {
                if !looking.effects.contains(effect) {
                    looking.effects.push(effect.clone());
                }
            }
            match step {
                Step::Program(_) => self.note_own(high(reason)),
                Step::Overwrite(_) | Step::Append(_) | Step::Missing(_) => self.note(high(reason)),
            }
        }
        sight
    }

    /// Corrects what the words alone say of a step, given what was seen.
    pub fn in_the_light_of(&self, sight: &Sight, words: &[String], finding: Option<Finding>) -> Option<Finding> {
        let finding = finding?;
        // A variable may be empty after all, or point git at another repository.
        let is_as_written = !self.context.is_indirect && !self.variables.any_is_set();
        let is_clean_up = self.is_in_task() && CLEAN_UPS.contains(&finding);
        let is_harmless = match sight {
            Sight::Safe => is_as_written || self.is_in_task(),
            // Scripts delete what they have made, under names that they work out. That is no reason to raise their grade.
            Sight::Stale => is_clean_up,
            Sight::Unknown => is_clean_up && !words.iter().all(|word| is_known(word)),
            Sight::Plain | Sight::Loss { .. } => false,
        };
        Some(if is_harmless && finding.tier == Tier::High && !finding.is_firm { LOSES_NOTHING } else { finding })
    }

    /// Follows the task that a line names, if it names one.
    pub fn follow_task(&mut self, line: &[String]) -> Followed {
        let Some(looking) = &mut self.looking else { return Followed::NoTask };
        if self.context.is_away || looking.depth >= MOST_NESTED_TASKS || looking.followed >= MOST_TASKS {
            return Followed::NoTask;
        }
        let tasks: Vec<_> = looking.folders.iter().filter_map(|folder| looking.site.task(folder, line)).collect();
        if tasks.is_empty() {
            return Followed::NoTask;
        }
        looking.followed += tasks.len();
        let is_sourced = line.first().is_some_and(|program| matches!(program_name(program).as_str(), "source" | "."));
        let mut is_whole = tasks.len() == looking.folders.len() && !is_sourced;
        for task in &tasks {
            is_whole &= task.is_whole;
            for command in &task.commands {
                is_whole &= self.follow_command(task, command);
            }
        }
        // A variable can make the same commands do something else.
        if is_whole && !self.context.is_indirect && !self.variables.any_is_set() {
            return Followed::Wholly;
        }
        if let Some(looking) = &mut self.looking {
            looking.is_understood = false;
            looking.site.lose_track();
        }
        Followed::Partly
    }

    /// Grades one of a task's commands in a shell of its own. Returns whether all of it was understood.
    fn follow_command(&mut self, task: &Task, command: &str) -> bool {
        let Some(looking) = &self.looking else { return false };
        let mut inner = self.another(command);
        inner.looking = Some(Looking {
            depth: looking.depth + 1,
            followed: looking.followed,
            ..Looking::new(looking.site, &task.folder)
        });
        // A person who allows a task allows what is in it.
        inner.context = Context { covered: self.context.covered.or(self.context.allowed), ..Context::default() };
        inner.variables.set_arguments(&task.arguments);
        inner.whole(Dialect::Posix, command);
        inner.forget_successes();

        self.note_unless(None, Some(inner.worst));
        self.gated_by = Walk::stricter(self.gated_by, inner.gated_by);
        self.allowed_by = self.allowed_by.or(inner.allowed_by);
        let (Some(looking), Some(seen)) = (&mut self.looking, inner.looking) else { return false };
        looking.followed = seen.followed;
        looking.effects.extend(seen.effects);
        if !seen.recipes.is_empty() {
            looking.recipes.extend(seen.recipes);
        } else if inner.worst.tier == Tier::High {
            let culprit = seen.culprits.first().map_or_else(|| command.trim().into(), |line| line.join(" "));
            looking.recipes.push(format!("{}: {}", task.file, one_line(&culprit)));
        }
        seen.is_understood
    }
}

/// How much of a task was followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Followed {
    NoTask,
    /// Its name still counts.
    Partly,
    /// What is inside decides.
    Wholly,
}

fn one_line(text: &str) -> String {
    let plain = text.chars().map(|c| if c.is_control() { '…' } else { c });
    let mut line: String = plain.take(RECIPE_CHARS).collect();
    if text.chars().count() > RECIPE_CHARS {
        line.push('…');
    }
    line
}
