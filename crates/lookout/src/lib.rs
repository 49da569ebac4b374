//! Looks at real files and repositories, to tell what a command would destroy that cannot be had again.
//!
//! The grader follows a command, and asks a [`Look`] about each step. A look runs none of the project's code, changes
//! nothing, takes no git lock and uses no network. Whatever it is not sure of is a [`Doubt`], which lowers no grade.

mod authored;
mod earlier;
mod everyday;
mod files;
mod find;
mod git;
mod harm;
mod look;
mod made;
mod options;
mod paths;
mod tasks;
mod tree;
mod unsaved;

pub use self::{
    authored::{Authored, Authorship, outputs},
    git::Repository,
    look::{Look, PATIENCE},
};

/// Something could not be found out.
#[derive(Clone, Copy, Debug)]
struct Doubt;

type Seen<T> = Result<T, Doubt>;

impl From<std::io::Error> for Doubt {
    fn from(_: std::io::Error) -> Self {
        Self
    }
}

/// Whether `word` is among the words of `list`.
fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}
