//! Git: how it is asked, and what its subcommands would lose.

mod branches;
mod checkout;
mod history;
mod push;
mod repository;
mod run;
mod saving;
mod stash;
mod working_tree;

use std::path::{Path, PathBuf};

use slopdeck_grader::{Sight, Site};

pub use self::repository::Repository;
pub(crate) use self::{
    checkout::{Checkout, literal},
    run::Git,
};
use crate::{Doubt, Look, Seen, harm::Harm, listed, paths};

const READS: &str = "blame cat-file check-ignore describe diff grep log ls-files ls-tree merge-base rev-list rev-parse \
    shortlog show show-ref status";

/// One run of git.
pub(crate) struct Call<'a> {
    /// Where it runs, with every link followed.
    pub folder: PathBuf,
    pub repository: Repository,
    /// The words after the subcommand.
    pub words: &'a [String],
}

type GitStep<'a> = fn(&Look<'a>, &Call<'_>, &mut Harm) -> Seen<()>;

impl<'a> Look<'a> {
    pub(crate) fn git_step(&self, folder: &Path, words: &[String]) -> Sight {
        let Ok((subcommand, call)) = read_call(folder, words) else {
            self.lose_track();
            return Sight::Unknown;
        };
        let only_lists = listed("branch stash tag worktree remote", subcommand)
            && call.words.iter().all(|word| listed("-a -l -r -v -vv --all --list --show-current list", word))
            && (subcommand != "stash" || !call.words.is_empty());
        if listed(READS, subcommand) || only_lists {
            return Sight::Plain;
        }
        match Self::destroyer(subcommand, &call) {
            Some(step) if call.words.iter().all(|word| paths::is_known(word)) => {
                self.assess(|harm| step(self, &call, harm))
            }
            _ => {
                if self.note_saving(subcommand, &call).is_err() {
                    self.lose_track();
                }
                Sight::Unknown
            }
        }
    }

    /// How to look at a subcommand that can lose something.
    fn destroyer(subcommand: &str, call: &Call<'_>) -> Option<GitStep<'a>> {
        let first = call.words.first().map_or("", String::as_str);
        let has = |list: &str| call.words.iter().any(|word| listed(list, word));
        Some(match subcommand {
            "reset" if has("--hard") => Self::reset,
            "checkout" | "switch" if !listed("-b -c", first) || call.words.len() != 2 => Self::check_out,
            "restore" => Self::restore,
            "rm" if !has("--cached") => Self::git_remove,
            "clean" => Self::clean,
            "branch" | "tag" if call.words.iter().any(|word| word.starts_with('-')) && !has("-a -s") => {
                if subcommand == "tag" { Self::tag } else { Self::branch }
            }
            "stash" if listed("drop clear", first) => Self::drop_stash,
            "worktree" if first == "remove" => Self::remove_worktree,
            "push" if call.words.iter().any(|word| push::is_forceful(word)) => Self::push,
            _ => return None,
        })
    }
}

/// Any option before the subcommand but `-C` and the pager's may change what the rest means.
fn read_call<'a>(folder: &Path, mut words: &'a [String]) -> Seen<(&'a str, Call<'a>)> {
    let mut folder = paths::followed(folder);
    loop {
        match words {
            [option, rest @ ..] if listed("-P --no-pager", option) => words = rest,
            [option, other, rest @ ..] if option == "-C" => {
                folder = dunce::canonicalize(paths::one(&folder, other)?)?;
                words = rest;
            }
            [subcommand, words @ ..] if !subcommand.starts_with('-') => {
                let repository = Repository::around(&folder).ok_or(Doubt)?;
                return Ok((subcommand, Call { folder, repository, words }));
            }
            _ => return Err(Doubt),
        }
    }
}
