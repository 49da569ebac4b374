//! Names a folder's repository and branch.

use std::path::Path;

use slopdeck_lookout::Repository;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    /// Such as `shop`, or `shop/api` for a folder below the top.
    pub repository: String,
    /// A worktree that is on no branch has its folder's name instead.
    pub branch: Option<String>,
}

impl Checkout {
    /// `None` outside a repository. One that is the whole `home` folder holds dotfiles, and names no project.
    pub fn of(folder: &Path, home: Option<&Path>) -> Option<Self> {
        let around = Repository::around(folder)?;
        if Some(around.top.as_path()) == home && folder != around.top {
            return None;
        }
        let mut repository = name(&around.main())?.trim_end_matches(".git").to_owned();
        if folder != around.top {
            repository = format!("{repository}/{}", name(folder)?);
        }
        let stand_in = if around.is_linked() { name(&around.top) } else { None };
        Some(Self { repository, branch: around.branch().or(stand_in) })
    }
}

fn name(folder: &Path) -> Option<String> {
    Some(folder.file_name()?.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use std::{fs, process::Command};

    use super::*;

    #[test]
    fn a_folder_is_known_by_the_repository_that_git_made_it_from() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        let git = |words: &str| {
            let mut command = Command::new("git");
            command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(words.split(' '));
            assert!(command.env("HOME", home).current_dir(home).output().unwrap().status.success(), "{words}");
        };
        git("init -b main ledger");
        git("-C ledger commit --allow-empty -m first");
        git("-C ledger worktree add -b worktree-otter .claude/worktrees/otter");
        git("-C ledger worktree add --detach ../review");
        git("clone --bare ledger books.git");
        git("-C books.git worktree add -b tax ../tax");
        git("init -b main .");
        fs::create_dir(home.join("ledger/api")).unwrap();
        fs::create_dir(home.join("notes")).unwrap();

        let read = |folder: &str| {
            let checkout = Checkout::of(&home.join(folder), Some(home))?;
            Some(format!("{} {}", checkout.repository, checkout.branch?))
        };
        assert_eq!(read("ledger").unwrap(), "ledger main");
        assert_eq!(read("ledger/api").unwrap(), "ledger/api main");
        assert_eq!(read("ledger/.claude/worktrees/otter").unwrap(), "ledger worktree-otter");
        assert_eq!(read("review").unwrap(), "ledger review");
        assert_eq!(read("tax").unwrap(), "books tax");
        assert_eq!(read("notes"), None);
    }
}
