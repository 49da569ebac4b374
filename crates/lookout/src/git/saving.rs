//! Git's ways to put work away: in the index, a commit, a stash, a branch or a tag.

use super::{Call, stash};
use crate::{
    Doubt, Look, Seen,
    earlier::{Extent, NewRef},
    options::Options,
    paths,
};

impl Look<'_> {
    /// Notes what a subcommand puts away, for the steps that run only if they have worked.
    pub(super) fn note_saving(&self, subcommand: &str, call: &Call<'_>) -> Seen<()> {
        let top = &call.repository.top;
        let mut earlier = self.earlier.borrow_mut();
        match subcommand {
            "add" => {
                let options = Options::read(call.words, "-A -v --all", "")?;
                let mut added = Vec::new();
                for word in &options.operands {
                    added.extend(paths::expand(&call.folder, word)?.iter().map(|path| paths::itself(path)));
                }
                let takes_all = options.operands.is_empty() && options.has("-A --all");
                earlier.note_added(if takes_all { vec![top.clone()] } else { added });
            }
            "commit" => {
                let options = Options::read(call.words, "-a -n -q -s --all --no-verify --quiet", "-F -m --message")?;
                if !options.operands.is_empty() {
                    return Err(Doubt);
                }
                earlier.note_commit();
                if options.has("-a --all") {
                    earlier.note_saved(top, Extent::Tracked);
                }
            }
            "stash" => {
                let options = Options::read(call.words, "-q -u --include-untracked --quiet", "-m --message")?;
                let extent =
                    if options.has("-u --include-untracked") { Extent::AllButIgnored } else { Extent::Tracked };
                match options.operands.as_slice() {
                    [] | ["push"] => earlier.note_saved(top, extent),
                    ["apply", name @ ..] => earlier.note_applied(top, stash::number(name)?),
                    _ => return Err(Doubt),
                }
            }
            "branch" => earlier.note_new_ref(new_ref(call, "refs/heads", "", "")?),
            "tag" => earlier.note_new_ref(new_ref(call, "refs/tags", "-a -s", "-m --message")?),
            "checkout" | "switch" => {
                earlier.note_new_ref(new_ref(call, "refs/heads", "-b -c", "")?);
                // `HEAD` now stands for the new branch.
                earlier.note_moved_refs();
            }
            _ => return Err(Doubt),
        }
        Ok(())
    }
}

fn new_ref(call: &Call<'_>, kind: &str, switches: &str, valued: &str) -> Seen<NewRef> {
    let (name, start) = match Options::read(call.words, switches, valued)?.operands[..] {
        [name] => (name, "HEAD"),
        [name, start] => (name, start),
        _ => return Err(Doubt),
    };
    if !call.words.iter().all(|word| paths::is_known(word)) {
        return Err(Doubt);
    }
    Ok(NewRef { top: call.repository.top.clone(), name: format!("{kind}/{name}"), start: start.into() })
}
