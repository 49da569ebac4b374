//! Git's ways to lose changes and untracked files.

use std::path::Path;

use super::{Call, Checkout, literal};
use crate::{
    Doubt, Look, Seen,
    earlier::Extent,
    harm::{Fate, Harm},
    made::Standing,
    options::Options,
    paths,
    unsaved::Target,
};

/// What is written over some paths.
struct Restoration<'a> {
    /// The commit from which they come. Without one they come from the index.
    source: Option<&'a str>,
    /// Whether the index is written too.
    resets_index: bool,
    /// As they were typed. With none, the whole working tree.
    paths: &'a [&'a str],
}

impl Look<'_> {
    pub(super) fn reset(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let options = Options::read(call.words, "-q --hard --quiet", "")?;
        let target = match options.operands[..] {
            [] => "HEAD",
            [target] => target,
            _ => return Err(Doubt),
        };
        let checkout = self.git.open(call.repository.clone())?;
        self.restore_paths(
            call,
            &checkout,
            &Restoration { source: Some(target), resets_index: true, paths: &[] },
            harm,
        )?;
        if target != "HEAD" {
            let branch = call.repository.branch().map(|branch| format!("refs/heads/{branch}"));
            self.leave_behind(&checkout, &["HEAD"], branch.as_slice(), Some(target), harm)?;
        }
        Ok(())
    }

    pub(super) fn restore(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let options = Options::read(call.words, "-q -S -W --quiet --staged --worktree", "-s --source")?;
        let resets_index = options.has("-S --staged");
        if options.operands.is_empty() || (resets_index && !options.has("-W --worktree")) {
            return Err(Doubt);
        }
        let source = options.value("-s --source").or(if resets_index { Some("HEAD") } else { None });
        let checkout = self.git.open(call.repository.clone())?;
        self.restore_paths(call, &checkout, &Restoration { source, resets_index, paths: &options.operands }, harm)
    }

    /// `git checkout` and `git switch`.
    pub(super) fn check_out(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let switches = "-d -f -q -t --detach --discard-changes --force --no-track --quiet --track";
        let options = Options::read(call.words, switches, "-b -B -c -C --create --force-create")?;
        let is_forced = options.has("-f --force --discard-changes");
        let replaced = options.value("-B -C --force-create");
        let may_name_path =
            |word: &&str| call.folder.join(word).exists() || paths::has_wildcard(word) || word.starts_with(':');
        let has_paths = options.before_dashes.is_some() || options.operands.iter().any(may_name_path);
        let is_detached = call.repository.branch().is_none();
        // Git itself refuses a plain change of branch that would lose something.
        if !(is_forced || has_paths || is_detached || replaced.is_some()) {
            return Err(Doubt);
        }

        let checkout = self.git.open(call.repository.clone())?;
        let names_commit = match (options.before_dashes, options.operands.first()) {
            (Some(before @ (0 | 1)), _) => before == 1,
            (None, Some(first)) => checkout.commit(first)?.is_some(),
            (None, None) => false,
            (Some(_), _) => return Err(Doubt),
        };
        let (source, paths) = options.operands.split_at(usize::from(names_commit));
        let source = source.first().copied();
        if !paths.is_empty() && has_paths {
            return self.restore_paths(
                call,
                &checkout,
                &Restoration { source, resets_index: names_commit, paths },
                harm,
            );
        }

        // A name that is neither may be a remote's branch, of which git makes a local one.
        let target = source.unwrap_or("HEAD");
        if is_forced {
            let whole = Restoration { source: Some(target), resets_index: true, paths: &[] };
            self.restore_paths(call, &checkout, &whole, harm)?;
        }
        if let Some(branch) = replaced.map(|branch| format!("refs/heads/{branch}")) {
            self.leave_behind(&checkout, &[&branch], std::slice::from_ref(&branch), Some(target), harm)?;
        } else if is_detached && source.is_some() {
            self.leave_behind(&checkout, &["HEAD"], &[], source, harm)?;
        }
        if !paths.is_empty() {
            harm.doubt();
        }
        self.earlier.borrow_mut().lose_track();
        Ok(())
    }

    pub(super) fn git_remove(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let options = Options::read(call.words, "-f -q -r --force --quiet", "")?;
        // Without force, git refuses to remove a file that has changes.
        if !options.has("-f --force") || options.operands.is_empty() {
            return Err(Doubt);
        }
        let checkout = self.git.open(call.repository.clone())?;
        let restoration = Restoration { source: Some("HEAD"), resets_index: true, paths: &options.operands };
        self.restore_paths(call, &checkout, &restoration, harm)
    }

    /// Git says itself what it would remove.
    pub(super) fn clean(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let options = Options::read(call.words, "-d -f -n -q -x -X --dry-run --force --quiet", "-e --exclude")?;
        if options.has("-n --dry-run") {
            return Ok(());
        }
        if !self.earlier.borrow().has_left_alone(&call.repository.top) {
            harm.may_be_stale();
        }
        // Twice forced, it also removes the repositories within.
        let force = if options.count("-f --force") > 1 { "-ff" } else { "-f" };
        let mut arguments = vec!["clean", "--dry-run", force];
        arguments.extend(["-d", "-x", "-X"].into_iter().filter(|switch| options.has(switch)));
        arguments.extend(options.values("-e --exclude").into_iter().flat_map(|pattern| ["-e", pattern]));
        arguments.push("--");
        arguments.extend(&options.operands);
        let listed = self.git.open(call.repository.clone())?.text_in(&call.folder, &arguments, "")?;

        let mut targets = Vec::new();
        for name in listed.lines().filter_map(|line| line.strip_prefix("Would remove ")) {
            if name.starts_with('"') {
                harm.doubt();
            }
            let path = paths::itself(&call.folder.join(name));
            targets.push(Target { path, is_named: options.operands.contains(&name) });
        }
        self.destroy(targets, harm)
    }

    pub(super) fn remove_worktree(&self, call: &Call<'_>, harm: &mut Harm) -> Seen<()> {
        let options = Options::read(call.words, "-f --force", "")?;
        let ["remove", word] = options.operands[..] else { return Err(Doubt) };
        let top = dunce::canonicalize(paths::one(&call.folder, word)?)?;
        let worktree = crate::Repository { top: top.clone() };
        if !worktree.is_linked() {
            return Err(Doubt);
        }
        let checkout = self.git.open(worktree)?;
        if checkout.repository.branch().is_none() {
            self.leave_behind(&checkout, &["HEAD"], &[], None, harm)?;
        }
        // Without force, git refuses a worktree that has changes or untracked files.
        if !options.has("-f --force") {
            harm.doubt();
            self.earlier.borrow_mut().note_writing(&top);
            return Ok(());
        }
        self.destroy(checkout.repository.contents()?, harm)
    }

    fn restore_paths(
        &self,
        call: &Call<'_>,
        checkout: &Checkout<'_>,
        how: &Restoration<'_>,
        harm: &mut Harm,
    ) -> Seen<()> {
        let top = &call.repository.top;
        let (specs, targets) = pathspecs(call, how.paths)?;
        let is_left_alone = |path: &Path| self.earlier.borrow().has_left_alone(path);
        let is_by_name = !targets.is_empty() && targets.iter().all(|target| target.is_named);
        let is_fresh =
            if is_by_name { targets.iter().all(|target| is_left_alone(&target.path)) } else { is_left_alone(top) };
        if !is_fresh {
            harm.may_be_stale();
        }
        if checkout.setting("submodule.recurse").is_some() && top.join(".gitmodules").exists() {
            harm.doubt();
        }

        checkout.begin_changes(&specs)?;
        // This is asked while git works on the changes, which are told even if it fails.
        let missing = how.source.map(|source| checkout.missing_from_index(source, &specs));
        let mut changed = checkout.index(&specs)?.unwatched;
        for change in checkout.changes(&specs)? {
            let is_saved = self.earlier.borrow().has_saved(&top.join(&change.path), Extent::Tracked);
            if how.resets_index && change.is_staged && change.is_unstaged && !is_saved {
                // The index has a version that the file no longer has.
                harm.changed.push(change.path);
            } else if change.is_unstaged || how.source.is_some() {
                changed.push(change.path);
            }
        }
        self.lose_changes(checkout, changed, &targets, harm);

        let (Some(source), Some(missing)) = (how.source, missing) else { return Ok(()) };
        let mut in_the_way = Vec::new();
        for name in missing? {
            if top.join(&name).is_dir() {
                harm.doubt();
            }
            in_the_way.push((name, Standing::AmongSources));
        }
        harm.fate = Fate::Overwritten;
        self.lose_untracked(checkout, in_the_way, &targets, harm)?;
        if source != "HEAD" {
            self.earlier.borrow_mut().note_writing(top);
        }
        Ok(())
    }
}

/// The pathspecs that some words make from the top, and the paths that they name.
fn pathspecs(call: &Call<'_>, words: &[&str]) -> Seen<(Vec<String>, Vec<Target>)> {
    let mut specs = Vec::new();
    let mut targets = Vec::new();
    for word in words {
        if word.contains('{') || (word.starts_with(':') && *word != ":/") {
            return Err(Doubt);
        }
        let path = if *word == ":/" { call.repository.top.clone() } else { paths::absolute(&call.folder, word)? };
        let path = paths::itself(&path);
        let relative = call.repository.relative(&path)?;
        // Git's wildcards take in all that a shell's do, but a folder that the shell finds takes in its files too.
        if paths::has_wildcard(word) {
            specs.extend([format!(":(top){relative}"), format!(":(top){relative}/*")]);
        }
        specs.push(literal(&relative));
        targets.push(Target { path, is_named: !paths::has_wildcard(word) });
    }
    Ok((specs, targets))
}
