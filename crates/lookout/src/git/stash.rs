//! `git stash drop` and `git stash clear`.

use super::{Call, Checkout, history::Version};
use crate::{Doubt, Look, Seen, harm::Harm, options::Options};

impl Look<'_> {
    pub(super) fn drop_stash(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let top = &call.repository.top;
        let number = match Options::read(call.words, "-q --quiet", "")?.operands.as_slice() {
            ["clear"] => None,
            ["drop", name @ ..] => Some(number(name)?),
            _ => return Err(Doubt),
        };
        // Together, the two steps are `git stash pop`.
        if number.is_some_and(|number| self.earlier.borrow().has_just_applied(top, number)) {
            return Ok(());
        }
        if !self.earlier.borrow().has_left_stashes_alone() || !self.earlier.borrow().has_left_alone(top) {
            harm.may_be_stale();
        }
        let checkout = self.git.open(call.repository.clone())?;
        let mut kept = checkout.stashes()?;
        let dropped = match number {
            None => std::mem::take(&mut kept),
            Some(number) if number < kept.len() => vec![kept.remove(number)],
            Some(_) => Vec::new(),
        };
        // The files may now be the only place that has these changes.
        self.earlier.borrow_mut().lose_track();

        let mut versions = Vec::new();
        for stash in &dropped {
            versions.extend(versions_in(&checkout, stash)?);
        }
        let on_disk: Vec<_> =
            versions.iter().map(|it| it.path.clone()).filter(|path| top.join(path).is_file()).collect();
        let in_files = checkout.blobs_of(&on_disk)?;
        versions.retain(|version| !in_files.contains(&version.blob));
        if versions.is_empty() {
            return Ok(());
        }
        kept.extend(checkout.tips(&[])?);
        let held =
            checkout.held_by(&kept, &versions.iter().map(|version| version.blob.as_str()).collect::<Vec<_>>())?;
        harm.stashed = versions.into_iter().filter(|version| !held.contains(&version.blob)).map(|it| it.path).collect();
        harm.stashed.sort();
        harm.stashed.dedup();
        Ok(())
    }
}

/// The stash that the operands after `apply` or `drop` name, counted from the latest.
pub fn number(operands: &[&str]) -> Seen<usize> {
    match operands {
        [] => Ok(0),
        [name] => name.trim_start_matches("stash@{").trim_end_matches('}').parse().map_err(|_| Doubt),
        _ => Err(Doubt),
    }
}

/// A stash's first parent is the commit that it was made on, its second the index, and its third any untracked files.
fn versions_in(checkout: &Checkout<'_>, stash: &str) -> Seen<Vec<Version>> {
    let parents = checkout.text(&["rev-parse", &format!("{stash}^@")], "")?;
    let mut parents = parents.lines().map(String::from);
    let changes = format!("{stash} {}", parents.next().ok_or(Doubt)?);
    checkout.versions(&[changes].into_iter().chain(parents).collect::<Vec<_>>())
}
