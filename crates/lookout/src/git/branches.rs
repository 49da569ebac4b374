//! Git's ways to lose local commits.

use super::{Call, Checkout};
use crate::{Doubt, Look, Seen, harm::Harm, options::Options};

impl Look<'_> {
    pub(super) fn branch(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let options = Options::read(call.words, "-d -D -f -M -q --delete --force --quiet", "")?;
        let is_forced = options.has("-D -f -M --force");
        let (names, new_tip) = match options.operands[..] {
            // Without force, git refuses to delete a branch that is not merged.
            _ if !is_forced => return Err(Doubt),
            _ if options.has("-d -D --delete") => (options.operands.clone(), None),
            [from, to] if options.has("-M") => (vec![to], Some(from)),
            [name, start] => (vec![name], Some(start)),
            [name] => (vec![name], Some("HEAD")),
            _ => return Err(Doubt),
        };
        self.drop_refs(call, "refs/heads", &names, new_tip, harm)
    }

    pub(super) fn tag(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let options = Options::read(call.words, "-d --delete", "")?;
        self.drop_refs(call, "refs/tags", &options.operands, None, harm)
    }

    fn drop_refs(
        &self,
        call: &Call<'_>,
        kind: &str,
        names: &[&str],
        new_tip: Option<&str>,
        harm: &mut Harm,
    ) -> Seen<()> {
        if names.iter().any(|name| *name == "-" || name.contains(['@', '*', '?', '[', '{'])) {
            return Err(Doubt);
        }
        let checkout = self.git.open(call.repository.clone())?;
        let gone: Vec<_> = names.iter().map(|name| format!("{kind}/{name}")).collect();
        self.leave_behind(&checkout, &gone.iter().map(String::as_str).collect::<Vec<_>>(), &gone, new_tip, harm)
    }

    /// Notes the commits behind `dropped` that are lost once the refs that are `gone` give way to `new_tip`.
    pub(super) fn leave_behind(
        &self,
        checkout: &Checkout<'_>,
        dropped: &[&str],
        gone: &[String],
        new_tip: Option<&str>,
        harm: &mut Harm,
    ) -> Seen<()> {
        if !self.earlier.borrow().has_left_refs_alone() {
            harm.may_be_stale();
        }
        self.earlier.borrow_mut().note_moved_refs();
        let mut commits = Vec::new();
        for name in dropped {
            commits.extend(checkout.commit(name)?);
        }
        let mut kept = checkout.tips(gone)?;
        for start in self.earlier.borrow_mut().new_tips_without(&checkout.repository.top, gone) {
            kept.extend(checkout.commit(&start)?);
        }
        if let Some(name) = new_tip {
            kept.push(checkout.commit(name)?.ok_or(Doubt)?);
        }
        if commits.is_empty() { Ok(()) } else { checkout.strand(&commits, &kept, harm) }
    }
}
