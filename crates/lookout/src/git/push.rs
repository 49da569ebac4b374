//! Forced pushes, and the remote's commits that they drop. Only what has been fetched can be seen.

use std::collections::HashSet;

use super::{Call, Checkout};
use crate::{Doubt, Look, Seen, harm::Harm, listed, options::Options};

/// Branches that others build on, so that even a rewording does harm.
const SHARED: &str = "dev develop development main master prod production release staging trunk";

pub fn is_forceful(word: &str) -> bool {
    word.starts_with(['+', ':']) || word.starts_with("--force") || listed("-d -f -fu -uf --delete", word)
}

/// One branch that is pushed.
struct Update {
    /// What it is to become. `None` deletes it.
    source: Option<String>,
    /// The ref under which the remote's branch was last fetched.
    tracking: String,
}

impl Look<'_> {
    pub(super) fn push(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let switches = "-d -f -q -u -v --delete --force --force-if-includes --force-with-lease --no-verify --quiet \
            --set-upstream";
        let options = Options::read(call.words, switches, "")?;
        // Only a lease refuses the push if the remote has commits that have not been fetched.
        let overrides_lease =
            options.has("-d -f --delete --force") || options.operands.iter().any(|it| it.starts_with(['+', ':']));
        if overrides_lease {
            harm.doubt();
        }
        if !self.earlier.borrow().has_left_refs_alone() {
            harm.may_be_stale();
        }
        self.earlier.borrow_mut().note_moved_refs();
        let checkout = self.git.open(call.repository.clone())?;
        for update in updates(&checkout, &options)? {
            weigh(&checkout, &update, harm)?;
        }
        Ok(())
    }
}

fn updates(checkout: &Checkout<'_>, options: &Options<'_>) -> Seen<Vec<Update>> {
    let branch = checkout.repository.branch();
    let of_branch = |key: &str| checkout.setting(&format!("branch.{}.{key}", branch.as_ref()?));
    let usual = of_branch("pushremote").or(checkout.setting("remote.pushdefault")).or(of_branch("remote"));
    let remote = options.operands.first().copied().or(usual).unwrap_or("origin");
    let of_remote = |key: &str| checkout.setting(&format!("remote.{remote}.{key}"));
    let is_ordinary = of_remote("fetch") == Some(&format!("+refs/heads/*:refs/remotes/{remote}/*"))
        && ["push", "mirror"].iter().all(|key| of_remote(key).is_none())
        && checkout.setting("push.default").is_none_or(|default| listed("current simple", default));
    if !is_ordinary {
        return Err(Doubt);
    }

    let specs = options.operands.get(1..).filter(|specs| !specs.is_empty()).unwrap_or(&["HEAD"]);
    let update = |spec: &&str| {
        let spec = spec.trim_start_matches('+');
        let (source, name) = spec.split_once(':').unwrap_or((spec, spec));
        let name =
            if name == "HEAD" { branch.as_deref().ok_or(Doubt)? } else { name.trim_start_matches("refs/heads/") };
        let is_tag = checkout.commit(&format!("refs/tags/{name}"))?.is_some();
        if is_tag || name.is_empty() || name.starts_with("refs/") || name.contains(['*', '@', '{']) {
            return Err(Doubt);
        }
        let deletes = source.is_empty() || options.has("-d --delete");
        let source = if deletes { None } else { Some(source.into()) };
        Ok(Update { source, tracking: format!("refs/remotes/{remote}/{name}") })
    };
    specs.iter().map(update).collect()
}

fn weigh(checkout: &Checkout<'_>, Update { source, tracking }: &Update, harm: &mut Harm) -> Seen<()> {
    let Some(theirs) = checkout.commit(tracking)? else { return Ok(()) };
    let Some(source) = source else {
        return checkout.strand(&[theirs], &checkout.tips(std::slice::from_ref(tracking))?, harm);
    };
    let ours = checkout.commit(source)?.ok_or(Doubt)?;
    let dropped = checkout.only_behind(std::slice::from_ref(&theirs), std::slice::from_ref(&ours))?;
    if dropped.is_empty() {
        return Ok(());
    }
    let name = tracking.splitn(4, '/').nth(3).unwrap_or_default();
    if listed(SHARED, name) || name.starts_with("release/") {
        harm.doubt();
    }

    // A commit that was rebased or reworded makes the same change as one of the new ones.
    let unmatched = checkout.text(&["rev-list", "--cherry-pick", "--right-only", &format!("{ours}...{theirs}")], "")?;
    let dropped: Vec<_> = dropped.into_iter().filter(|[id, ..]| unmatched.contains(id)).collect();
    let me = checkout.setting("user.email").unwrap_or_default();
    let are_mine = dropped.iter().all(|[_, address, _]| address.eq_ignore_ascii_case(me));
    let ids: Vec<_> = dropped.iter().map(|[id, ..]| id.clone()).collect();
    if dropped.is_empty() || (are_mine && are_superseded(checkout, &ids, source, [&ours, &theirs])?) {
        return Ok(());
    }
    harm.commits.extend(dropped.into_iter().map(|[.., author]| author));
    Ok(())
}

/// Whether the commits were amended or squashed here: this branch once had them, and its new commits change the same files.
fn are_superseded(
    checkout: &Checkout<'_>,
    dropped: &[String],
    source: &str,
    [ours, theirs]: [&String; 2],
) -> Seen<bool> {
    let earlier_tips = checkout.text(&["rev-list", "--walk-reflogs", "--max-count=50", source, "--"], "")?;
    let earlier_tips: Vec<_> = earlier_tips.lines().map(String::from).collect();
    if !checkout.only_behind(std::slice::from_ref(theirs), &earlier_tips)?.is_empty() {
        return Ok(false);
    }
    let added = checkout.only_behind(std::slice::from_ref(ours), std::slice::from_ref(theirs))?;
    let added: Vec<_> = added.into_iter().map(|[id, ..]| id).collect();
    let changed: HashSet<_> = checkout.versions(&added)?.into_iter().map(|version| version.path).collect();
    Ok(checkout.versions(dropped)?.iter().all(|version| changed.contains(&version.path)))
}
