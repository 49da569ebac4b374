//! Reads a folder's repository and branch from Git's own files.

use std::path::{Component, Path, PathBuf};

use crate::claude::read_small;

#[derive(Debug, PartialEq, Eq)]
pub struct Checkout {
    /// Such as `shop`, or `shop/api` for a folder below the top.
    pub repository: String,
    /// A worktree that is on no branch has its folder's name instead.
    pub branch: Option<String>,
}

impl Checkout {
    /// `None` outside a repository. One that is the whole `home` folder holds dotfiles, and names no project.
    pub fn of(folder: &Path, home: Option<&Path>) -> Option<Self> {
        let top = folder.ancestors().find(|folder| folder.join(".git").exists())?;
        if Some(top) == home && folder != top {
            return None;
        }
        // In a worktree, `.git` is a file that names the folder which holds `HEAD`. That in turn names the shared one.
        let link = text(&top.join(".git"));
        let git = top.join(link.as_deref().and_then(|link| link.strip_prefix("gitdir:")).map_or(".git", str::trim));
        let shared = text(&git.join("commondir")).map(|shared| plain(&git.join(shared)));

        let mut repository = shared.as_deref().map_or_else(|| name(top), name_of_shared)?;
        if folder != top {
            repository = format!("{repository}/{}", name(folder)?);
        }
        let head = text(&git.join("HEAD"))?;
        let branch = match head.strip_prefix("ref: refs/heads/") {
            Some(branch) => Some(branch.into()),
            None if shared.is_some() => name(top),
            None => None,
        };
        Some(Self { repository, branch })
    }
}

/// The shared folder is `shop/.git`, `shop/.bare` or `shop.git`.
fn name_of_shared(shared: &Path) -> Option<String> {
    let own = name(shared)?;
    if own.starts_with('.') { name(shared.parent()?) } else { Some(own.trim_end_matches(".git").into()) }
}

fn name(folder: &Path) -> Option<String> {
    Some(folder.file_name()?.to_string_lossy().into_owned())
}

fn text(file: &Path) -> Option<String> {
    Some(String::from_utf8(read_small(file)?).ok()?.trim().into())
}

/// The path without its `..` parts.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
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
