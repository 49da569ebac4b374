//! Asks git what its branches, tags and stashes hold, and what would be stranded without some of them.

use std::collections::HashSet;

use super::Checkout;
use crate::{Doubt, Seen, harm::Harm};

/// Past this many, commits are taken to be lost without a search for their content.
const MOST_COMPARED: usize = 200;

/// A file as some commit has it.
pub struct Version {
    pub blob: String,
    pub path: String,
}

impl Checkout<'_> {
    /// The commits at the tips of all branches and tags, but for the refs that are `gone`.
    pub fn tips(&self, gone: &[String]) -> Seen<Vec<String>> {
        let format = "--format=%(objectname) %(refname) %(symref)";
        let refs = self.text(&["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"], "")?;
        let kept = refs.lines().filter_map(|line| {
            let (commit, names) = line.split_once(' ')?;
            let is_gone = names.split_whitespace().any(|name| gone.iter().any(|gone| gone == name));
            if is_gone { None } else { Some(commit.into()) }
        });
        Ok(kept.collect())
    }

    /// The stashes, latest first.
    pub fn stashes(&self) -> Seen<Vec<String>> {
        if self.commit("refs/stash")?.is_none() {
            return Ok(Vec::new());
        }
        Ok(self.text(&["rev-list", "--walk-reflogs", "refs/stash", "--"], "")?.lines().map(Into::into).collect())
    }

    /// Those of the `blobs` that are in the files of one of the `commits`.
    pub fn held_by(&self, commits: &[String], blobs: &[&str]) -> Seen<HashSet<String>> {
        let objects = self.text(&["rev-list", "--objects", "--no-walk", "--stdin"], &lines(commits, ""))?;
        let wanted: HashSet<_> = blobs.iter().copied().collect();
        let ids = objects.lines().filter_map(|line| line.split(' ').next());
        Ok(ids.filter(|id| wanted.contains(id)).map(Into::into).collect())
    }

    /// The ids that git would give these files' content.
    pub fn blobs_of(&self, paths: &[String]) -> Seen<Vec<String>> {
        let arguments = ["hash-object", "--no-filters", "--"].into_iter().chain(paths.iter().map(String::as_str));
        Ok(self.text(&arguments.collect::<Vec<_>>(), "")?.lines().map(Into::into).collect())
    }

    /// Those of the files whose very content is at the tip of a branch or a tag, or in a stash.
    pub fn with_kept_content(&self, paths: &[String]) -> Seen<HashSet<String>> {
        if paths.is_empty() {
            return Ok(HashSet::new());
        }
        let blobs = self.blobs_of(paths)?;
        // New content is unknown to git, which is quick to find out.
        let known = self.text(&["cat-file", "--batch-check"], &lines(&blobs, ""))?;
        if known.lines().all(|line| line.ends_with("missing")) {
            return Ok(HashSet::new());
        }
        let commits = [self.tips(&[])?, self.stashes()?].concat();
        let held = self.held_by(&commits, &blobs.iter().map(String::as_str).collect::<Vec<_>>())?;
        Ok(paths.iter().zip(&blobs).filter(|(_, blob)| held.contains(*blob)).map(|(path, _)| path.clone()).collect())
    }

    /// The versions of files that these commits bring in.
    pub fn versions(&self, commits: &[String]) -> Seen<Vec<Version>> {
        let diff = ["diff-tree", "--stdin", "-r", "-m", "-z", "--root", "--no-commit-id", "--diff-filter=d"];
        let printed = self.text(&diff, &lines(commits, ""))?;
        let fields: Vec<_> = printed.split_terminator('\0').collect();
        let version = |pair: &[&str]| {
            Some(Version { blob: pair.first()?.split(' ').nth(3)?.into(), path: (*pair.get(1)?).into() })
        };
        fields.chunks(2).map(|pair| version(pair).ok_or(Doubt)).collect()
    }

    /// The commits behind `dropped` that are behind none of `kept`, each with its author's address and name.
    pub fn only_behind(&self, dropped: &[String], kept: &[String]) -> Seen<Vec<[String; 3]>> {
        let input = lines(dropped, "") + &lines(kept, "^");
        let listed = self.text(&["rev-list", "--stdin", "--format=%H%x00%ae%x00%an"], &input)?;
        let commits =
            listed.lines().filter_map(|line| line.split('\0').map(String::from).collect::<Vec<_>>().try_into().ok());
        Ok(commits.collect())
    }

    /// Notes the commits that are lost if only `kept` are left. One whose every file is elsewhere, as after a rewording
    /// or a cherry-pick, is not lost.
    pub fn strand(&self, dropped: &[String], kept: &[String], harm: &mut Harm) -> Seen<()> {
        let stranded = self.only_behind(dropped, kept)?;
        let ids: Vec<_> = stranded.iter().map(|[id, ..]| id.clone()).collect();
        if !ids.is_empty() && (ids.len() > MOST_COMPARED || !self.are_held_by(&ids, kept).unwrap_or(false)) {
            harm.commits.extend(stranded.into_iter().map(|[.., author]| author));
        }
        Ok(())
    }

    /// Notes the commits that are lost with the repository itself, since no remote is known to have them.
    pub fn strand_unpushed(&self, harm: &mut Harm) -> Seen<()> {
        let listed = self.text(&["rev-list", "--format=%x00%an", "--all", "--not", "--remotes"], "")?;
        harm.commits.extend(listed.lines().filter_map(|line| line.strip_prefix('\0')).map(Into::into));
        Ok(())
    }

    pub fn are_held_by(&self, commits: &[String], kept: &[String]) -> Seen<bool> {
        let versions = self.versions(commits)?;
        let blobs: Vec<_> = versions.iter().map(|version| version.blob.as_str()).collect();
        let held = self.held_by(kept, &blobs)?;
        Ok(blobs.iter().all(|blob| held.contains(*blob)))
    }
}

fn lines(items: &[String], before: &str) -> String {
    items.iter().flat_map(|item| [before, item, "\n"]).collect()
}
