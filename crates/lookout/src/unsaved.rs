//! Finds which of the files that a step destroys hold something that cannot be had again.

use std::{
    collections::{BTreeMap, HashSet},
    env, fs,
    path::{Path, PathBuf},
};

use slopdeck_grader::{is_disposable, is_rewritten, is_temporary_folder};

use crate::{
    Doubt, Look, Repository, Seen,
    earlier::Extent,
    git::{Checkout, literal},
    harm::Harm,
    made::{self, Standing},
    paths,
    tree::Beneath,
};

const MOST_TARGETS: usize = 2000;
/// Past this many, files are taken to be lost without a search for their content.
const MOST_COMPARED: usize = 200;
const COMPARED_BYTES: u64 = 8 * 1024 * 1024;

/// A file or a folder that is destroyed, with every link before it followed.
#[derive(Clone)]
pub struct Target {
    pub path: PathBuf,
    /// Whether the command spells out its name.
    pub is_named: bool,
}

impl Target {
    pub fn among_many(path: PathBuf) -> Self {
        Self { path, is_named: false }
    }
}

impl Look<'_> {
    pub(crate) fn destroy(&self, mut targets: Vec<Target>, harm: &mut Harm) -> Seen<()> {
        if targets.len() > MOST_TARGETS {
            return Err(Doubt);
        }
        targets.retain(|target| !self.earlier.borrow().is_missing(&target.path));
        for target in targets.clone() {
            let mut earlier = self.earlier.borrow_mut();
            if !earlier.has_left_alone(&target.path) {
                harm.may_be_stale();
            }
            targets.extend(earlier.destroy(&target.path).into_iter().map(Target::among_many));
        }
        let mut by_repository: BTreeMap<Option<Repository>, Vec<Target>> = BTreeMap::new();
        for target in targets {
            let repository = target.path.parent().and_then(Repository::around);
            by_repository.entry(repository).or_default().push(target);
        }
        for (repository, mut targets) in by_repository {
            // Only a repository can vouch that something can be had again.
            if repository.is_none() {
                harm.doubt();
            }
            targets.retain(|target| target.path.symlink_metadata().is_ok_and(|found| !found.is_symlink()));
            match repository {
                _ if targets.is_empty() => {}
                Some(repository) => self.destroy_in(&self.git.open(repository)?, &targets, harm)?,
                None => self.destroy_outside(&targets, harm)?,
            }
            // If one of these had been copied, that copy is now the only one.
            let mut earlier = self.earlier.borrow_mut();
            for target in &targets {
                if earlier.has_copied(&target.path) {
                    earlier.note_writing(&target.path);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn destroy_in(&self, checkout: &Checkout<'_>, targets: &[Target], harm: &mut Harm) -> Seen<()> {
        let relative = |path: &Path| checkout.repository.relative(path);
        let specs: Vec<_> = targets.iter().map(|target| Ok(literal(&relative(&target.path)?))).collect::<Seen<_>>()?;
        if targets.iter().any(|target| target.path.components().any(|name| name.as_os_str() == ".git")) {
            return Err(Doubt);
        }
        checkout.begin_changes(&specs)?;
        let index = checkout.index(&specs)?;
        if index.has_submodule {
            harm.doubt();
        }
        // The folders are listed while git works. The changes are told even if a listing fails.
        let listings: Vec<_> = targets.iter().map(|target| self.beneath(&target.path, harm)).collect();
        let mut changed = index.unwatched;
        if !index.files.is_empty() {
            changed.extend(checkout.changes(&specs)?.into_iter().map(|change| change.path));
        }
        self.lose_changes(checkout, changed, targets, harm);

        let mut untracked = Vec::new();
        for (target, listing) in targets.iter().zip(listings) {
            let start = format!("{}/", relative(&target.path)?);
            let has_sources = index.files.iter().any(|file| file.starts_with(&start));
            for file in self.destroy_beneath(listing?, harm)? {
                let name = relative(&file)?;
                if !index.files.contains(&name) {
                    untracked.push((name, if has_sources { Standing::AmongSources } else { Standing::Alone }));
                }
            }
        }
        self.lose_untracked(checkout, untracked, targets, harm)
    }

    /// Notes what the repositories in a listing would lose, and returns its other files.
    fn destroy_beneath(&self, beneath: Beneath, harm: &mut Harm) -> Seen<Vec<PathBuf>> {
        for repository in beneath.repositories {
            let checkout = self.git.open(repository)?;
            self.destroy_in(&checkout, &checkout.repository.contents()?, harm)?;
            if checkout.repository.holds_its_history() {
                checkout.strand_unpushed(harm)?;
            }
        }
        Ok(beneath.files)
    }

    /// Takes files that git follows and that have changes, by their paths from the top.
    pub(crate) fn lose_changes(
        &self,
        checkout: &Checkout<'_>,
        mut changed: Vec<String>,
        targets: &[Target],
        harm: &mut Harm,
    ) {
        let top = &checkout.repository.top;
        changed.retain(|name| {
            !is_rewritten(name.rsplit('/').next().unwrap_or(name))
                && !self.earlier.borrow().has_saved(&top.join(name), Extent::Tracked)
        });
        let lost = self.nowhere_else(checkout, changed, targets);
        if !lost.is_empty() {
            harm.changed.extend(lost);
            harm.lines = checkout.count_lines(&harm.changed);
        }
    }

    pub(crate) fn lose_untracked(
        &self,
        checkout: &Checkout<'_>,
        mut untracked: Vec<(String, Standing)>,
        targets: &[Target],
        harm: &mut Harm,
    ) -> Seen<()> {
        let top = &checkout.repository.top;
        untracked
            .retain(|(name, standing)| self.has_time().is_err() || !made::is_made(&top.join(name), name, *standing));
        self.has_time()?;
        let names: Vec<_> = untracked.into_iter().map(|(name, _)| name).collect();
        let ignored = checkout.ignored(&names)?;
        let is_spare = |name: &String| {
            let file = top.join(name);
            if ignored.contains(name) {
                made::is_made(&file, name, Standing::Ignored)
            } else {
                self.earlier.borrow().has_saved(&file, Extent::AllButIgnored)
            }
        };
        let mut lost =
            self.nowhere_else(checkout, names.iter().filter(|name| !is_spare(name)).cloned().collect(), targets);
        lost.sort_by_key(|name| !made::is_database(name));
        harm.files.extend(lost);
        Ok(())
    }

    /// Those of the files whose content is in no branch, tag or stash, and is not spare for another reason.
    fn nowhere_else(&self, checkout: &Checkout<'_>, mut names: Vec<String>, targets: &[Target]) -> Vec<String> {
        let top = &checkout.repository.top;
        names.sort();
        names.dedup();
        names.retain(|name| has_content(&top.join(name)));
        if names.len() > MOST_COMPARED {
            return names;
        }
        names.retain(|name| !self.is_spare(&top.join(name), targets, || checkout.committed(name)));
        let is_small = |name: &&String| fs::metadata(top.join(name)).is_ok_and(|file| file.len() <= COMPARED_BYTES);
        let small: Vec<_> = names.iter().filter(is_small).cloned().collect();
        let kept: HashSet<_> = checkout.with_kept_content(&small).unwrap_or_default();
        names.retain(|name| !kept.contains(name));
        names
    }

    fn is_spare(&self, file: &Path, targets: &[Target], committed: impl FnOnce() -> Option<Vec<u8>>) -> bool {
        let is_named = targets.iter().any(|target| target.is_named && target.path == file);
        let has_copy = self.earlier.borrow().has_copied(file);
        has_copy || (is_named && ((self.authorship)().covers(file, committed) || is_backup_of_twin(file, targets)))
    }

    fn destroy_outside(&self, targets: &[Target], harm: &mut Harm) -> Seen<()> {
        let own = [Some(self.project.clone()), env::home_dir()].map(|folder| folder.map(|it| paths::followed(&it)));
        for target in targets {
            let base = own.iter().flatten().find(|own| target.path.starts_with(own));
            let text = target.path.to_string_lossy();
            if base.is_none() && (is_temporary_folder(&text) || is_disposable(&text)) {
                continue;
            }
            let listing = self.beneath(&target.path, harm)?;
            for file in self.destroy_beneath(listing, harm)? {
                self.has_time()?;
                let name = base.and_then(|base| file.strip_prefix(base).ok()).unwrap_or(&file).to_string_lossy();
                let is_cache = !is_temporary_folder(&text) && is_disposable(&text) && !made::is_database(&name);
                let is_made = is_cache || made::is_made(&file, &name, Standing::Alone);
                if has_content(&file) && !is_made && !self.is_spare(&file, targets, || None) {
                    harm.files.push(name.into_owned());
                }
            }
        }
        Ok(())
    }
}

fn has_content(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

/// Whether a file such as `a.js.bak` is the same as the `a.js` beside it, which stays.
fn is_backup_of_twin(file: &Path, targets: &[Target]) -> bool {
    let twin = file.with_extension("");
    let stays = twin != file && !twin.is_symlink() && !targets.iter().any(|target| twin.starts_with(&target.path));
    stays && paths::read(&twin, COMPARED_BYTES).is_some_and(|bytes| Some(bytes) == paths::read(file, COMPARED_BYTES))
}
