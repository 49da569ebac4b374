//! What one step would destroy, and how that is put to a person.

use slopdeck_grader::Sight;

const NAME_CHARS: usize = 48;

#[derive(Default)]
pub struct Harm {
    /// Files that git follows, whose changes are lost.
    pub changed: Vec<String>,
    /// The lines that those changes add and remove, if git has said.
    pub lines: Option<(u64, u64)>,
    /// Files that git does not follow.
    pub files: Vec<String>,
    pub fate: Fate,
    /// The author of each commit that is lost.
    pub commits: Vec<String>,
    /// The files of stashes that are lost.
    pub stashed: Vec<String>,
    certainty: Certainty,
}

#[derive(Clone, Copy, Default)]
pub enum Fate {
    #[default]
    Deleted,
    Overwritten,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    #[default]
    Sure,
    Stale,
    Doubtful,
}

impl Harm {
    /// Notes that more may be lost than was seen.
    pub fn doubt(&mut self) {
        self.certainty = Certainty::Doubtful;
    }

    /// Notes that what was seen may have changed by the time that the step runs.
    pub fn may_be_stale(&mut self) {
        self.certainty = self.certainty.max(Certainty::Stale);
    }

    pub fn sight(self) -> Sight {
        let work = [self.tell_changes(), self.tell_files(), self.tell_stash()];
        let loses_work = work.iter().any(Option::is_some);
        let effects: Vec<_> = work.into_iter().chain([self.tell_commits()]).flatten().collect();
        match self.certainty {
            _ if loses_work => Sight::Loss { reason: "loses work", effects },
            _ if !effects.is_empty() => Sight::Loss { reason: "loses commits", effects },
            Certainty::Sure => Sight::Safe,
            Certainty::Stale => Sight::Stale,
            Certainty::Doubtful => Sight::Unknown,
        }
    }

    fn tell_changes(&self) -> Option<String> {
        let lines = self.lines.map(|(added, removed)| format!(" (+{added} −{removed})")).unwrap_or_default();
        Some(format!("discards your changes to {}{lines}, which are in no commit", names(&self.changed)?))
    }

    fn tell_files(&self) -> Option<String> {
        let verb = match self.fate {
            Fate::Deleted => "deletes",
            Fate::Overwritten => "overwrites",
        };
        Some(match self.files.as_slice() {
            [] => return None,
            [only] => format!("{verb} {}, which is in no commit", short(only)),
            [_, _] => format!("{verb} {}, which are in no commit", names(&self.files)?),
            [first, ..] => format!("{verb} {} files that are in no commit, such as {}", self.files.len(), short(first)),
        })
    }

    fn tell_stash(&self) -> Option<String> {
        Some(format!("drops stashed changes to {}, which are nowhere else", names(&self.stashed)?))
    }

    fn tell_commits(&self) -> Option<String> {
        let mut authors = self.commits.clone();
        authors.sort();
        authors.dedup();
        let by = match authors.as_slice() {
            [] => return None,
            [only] => short(only),
            [one, other] => format!("{} and {}", short(one), short(other)),
            [first, others @ ..] => format!("{} and {} others", short(first), others.len()),
        };
        let count = self.commits.len();
        Some(format!("drops {count} commit{} by {by}", if count == 1 { "" } else { "s" }))
    }
}

fn names(files: &[String]) -> Option<String> {
    match files {
        [] => None,
        [only] => Some(short(only)),
        [one, other] => Some(format!("{} and {}", short(one), short(other))),
        several => Some(format!("{} files", several.len())),
    }
}

/// A name that fits in a line, and cannot move a terminal's cursor.
fn short(name: &str) -> String {
    let name: Vec<_> = name.chars().map(|c| if c.is_control() { '?' } else { c }).collect();
    match name.len().checked_sub(NAME_CHARS) {
        Some(over @ 1..) => ['…'].iter().chain(&name[over + 1..]).collect(),
        _ => name.into_iter().collect(),
    }
}
