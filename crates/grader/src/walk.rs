//! The state of one grade as a call is followed: the worst finding, the work left, and what the command has set up.

use std::collections::BTreeMap;

use super::folder::Folder;
use super::looking::Looking;
use super::overrules::{Rule, Rules, Verb};
use super::parse::{Dialect, NESTING};
use super::paths::{self, Access};
use super::value::{PIPE, is_known};
use super::variables::Variables;
use super::{Finding, ROUTINE, TOO_INVOLVED, TOO_LONG, disposable};
use crate::Tier;

/// What looking a program up in the tables costs. The unit is about the work of handling one byte.
pub const PROGRAM_COST: usize = 256;
/// What matching one more argument costs.
pub const ARGUMENT_COST: usize = 24;
/// What checking a path costs, and each further name or wildcard in it.
const PATH_COST: usize = 96;
const NAME_COST: usize = 24;

/// The bounds and the rules that a grader works with.
#[derive(Clone, Debug)]
pub struct Terms {
    /// The longest text that is graded.
    pub bytes: usize,
    /// The work allowed for one grade. Variables, braces and `eval` can all multiply text.
    pub budget: usize,
    pub rules: Rules,
    /// slopdeck's own folders, as `paths::normalised` spells them.
    pub guarded: Vec<String>,
    /// Projects and homes that are in the temp folder, spelled the same way.
    pub kept: Vec<String>,
}

/// What holds for a command and for all that it runs in turn.
#[derive(Clone, Copy, Default)]
pub struct Context<'t> {
    /// Whether its words are computed, or it runs in another folder or on another machine. No grade is lowered then.
    pub is_indirect: bool,
    /// Whether it runs in another folder or on another machine, so that the files here say nothing of it.
    pub is_away: bool,
    /// The person's rule that allows the program's own findings.
    pub allowed: Option<&'t Rule>,
    /// The person's rule that spells out everything that the program runs and touches.
    pub covered: Option<&'t Rule>,
}

pub struct Walk<'t, 's> {
    terms: &'t Terms,
    budget: usize,
    pub depth: usize,
    pub dialect: Dialect,
    pub context: Context<'t>,
    pub worst: Finding,
    /// The first of the person's rules that denies or gates a part of the call, and the first that lowered a finding.
    pub gated_by: Option<&'t Rule>,
    pub allowed_by: Option<&'t Rule>,
    pub variables: Variables<'s>,
    pub folder: Folder,
    /// The names and contents of files written so far, so that running one later is graded.
    written: BTreeMap<String, String>,
    pub has_downloaded: bool,
    /// Whether a POSIX command has named one of PowerShell's own, and so may have been meant for it.
    pub has_cmdlet: bool,
    /// Set if the real files can be asked about.
    pub looking: Option<Looking<'t>>,
}

impl<'t, 's> Walk<'t, 's> {
    pub fn new(terms: &'t Terms, source: &'s str) -> Self {
        Self {
            terms,
            budget: terms.budget,
            depth: 0,
            dialect: Dialect::Posix,
            context: Context::default(),
            worst: ROUTINE,
            gated_by: None,
            allowed_by: None,
            variables: Variables::new(source),
            folder: Folder::default(),
            written: BTreeMap::new(),
            has_downloaded: false,
            has_cmdlet: false,
            looking: None,
        }
    }

    /// A walk of its own for other text, on the same terms.
    pub fn another<'o>(&self, source: &'o str) -> Walk<'t, 'o> {
        Walk::new(self.terms, source)
    }

    pub fn note(&mut self, finding: impl Into<Option<Finding>>) {
        self.note_unless(self.context.covered, finding.into());
    }

    /// Notes what the program itself does with its arguments, as opposed to what it runs, reads or is fed.
    pub fn note_own(&mut self, finding: impl Into<Option<Finding>>) {
        self.note_unless(self.context.covered.or(self.context.allowed), finding.into());
    }

    pub fn note_unless(&mut self, allowed: Option<&'t Rule>, finding: Option<Finding>) {
        let Some(finding) = finding else { return };
        if finding.tier == Tier::High {
            if self.looking.as_mut().is_some_and(|looking| !looking.admits(finding)) {
                return;
            }
            if let Some(rule) = allowed
                && !finding.is_firm
            {
                self.allowed_by.get_or_insert(rule);
                return;
            }
            self.looking.iter_mut().for_each(Looking::blame);
        }
        if finding.tier > self.worst.tier {
            self.worst = finding;
        }
    }

    pub fn rules(&self) -> &'t Rules {
        &self.terms.rules
    }

    pub fn check_gates(&mut self, line: &[String]) {
        let is_denied = self.gated_by.is_some_and(|rule| rule.verb == Verb::Deny);
        if !is_denied && self.spend(self.rules().cost(line.len())) {
            let caught = self.rules().gating(self.dialect, line, |rule| self.may_be_in_scope(rule));
            self.gated_by = Self::stricter(self.gated_by, caught);
        }
    }

    /// The earlier of two rules, unless only the later one denies.
    pub fn stricter(earlier: Option<&'t Rule>, later: Option<&'t Rule>) -> Option<&'t Rule> {
        earlier.into_iter().chain(later).min_by_key(|rule| rule.verb != Verb::Deny)
    }

    /// The rule that allows a line.
    pub fn allowance(&self, line: &[String]) -> Option<&'t Rule> {
        self.rules().allowing(self.dialect, line, |rule| self.is_surely_in_scope(rule))
    }

    fn is_surely_in_scope(&self, rule: &Rule) -> bool {
        let Some(repository) = &rule.scope else { return true };
        self.looking.as_ref().is_some_and(|Looking { site, folders, .. }| {
            !folders.is_empty() && folders.iter().all(|folder| site.is_in(folder, repository))
        })
    }

    fn may_be_in_scope(&self, rule: &Rule) -> bool {
        let Some(repository) = &rule.scope else { return true };
        self.looking.as_ref().is_some_and(|looking| looking.has_been_in(repository))
    }

    /// The context for a program, given the person's rules.
    pub fn context_for(&self, line: &[String], input: &str) -> Context<'t> {
        let outer = self.context;
        let is_named = |rule: &&Rule| {
            line.first().is_some_and(|program| rule.names(program)) && line.iter().all(|word| is_known(word))
        };
        // A variable can point the same words at something else: `DATABASE_URL=… npm run db:reset`.
        let is_plain = !outer.is_indirect && !self.variables.any_is_set();
        let own = if is_plain { self.allowance(line) } else { None };
        let covered = outer.covered.or(own.filter(|rule| rule.is_exact() && !self.is_fed(input)));
        Context { allowed: own.or(outer.allowed.filter(is_named)), covered, ..outer }
    }

    /// Whether a program can read something that an earlier part of the command has supplied.
    pub fn is_fed(&self, input: &str) -> bool {
        !input.is_empty() || !self.written.is_empty()
    }

    pub fn within<T>(&mut self, context: Context<'t>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = work(self);
        self.context = outer;
        result
    }

    pub fn indirectly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Context { is_indirect: true, is_away: true, ..self.context }, work)
    }

    /// Whether the text is short enough to grade. If it is not, the grade is high.
    pub fn fits(&mut self, text: &str) -> bool {
        let fits = text.len() <= self.terms.bytes;
        if !fits {
            self.note(Some(TOO_LONG));
        }
        fits
    }

    /// Pays for some work. Once this is false, the grade is high and the rest can be skipped.
    pub fn spend(&mut self, cost: usize) -> bool {
        self.budget = self.budget.saturating_sub(cost);
        if self.budget == 0 {
            self.note(TOO_INVOLVED);
        }
        self.budget > 0
    }

    /// Does `work` one level down, unless that is too deep.
    pub fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= NESTING {
            self.note(TOO_INVOLVED);
            return T::default();
        }
        self.depth += 1;
        let output = work(self);
        self.depth -= 1;
        output
    }

    /// Whether the command names `path` outright, and deleting it loses nothing.
    pub fn can_spare(&mut self, path: &str) -> bool {
        let terms = self.terms;
        let resolved = self.folder.resolve(path);
        let harms = |kept: &String| {
            let path = paths::normalised(&resolved);
            kept.starts_with(&path) || path.strip_prefix(kept).is_some_and(|inside| !disposable::is(inside))
        };
        !self.context.is_indirect
            && self.pay_for_path(&resolved)
            && self.folder.can_spare(path)
            && !terms.kept.iter().any(harms)
    }

    pub fn pay_for_path(&mut self, path: &str) -> bool {
        let names = path.matches(['/', '\\']).count();
        let wildcards = path.matches(['*', '?', '[']).count();
        self.spend(path.len() + PATH_COST + (names + 2 * wildcards) * NAME_COST)
    }

    pub fn touch(&mut self, path: &str, access: Access) {
        let resolved = self.folder.resolve(path);
        if path.starts_with(PIPE) || !self.pay_for_path(&resolved) {
            return;
        }
        if !self.terms.guarded.is_empty() {
            let normalised = paths::normalised(&resolved);
            let is_ours = self.terms.guarded.iter().any(|folder| normalised.starts_with(folder));
            if is_ours {
                self.note(Some(paths::OUR_KEYS));
            }
        }
        self.note(paths::grade(&resolved, access));
    }

    pub fn write(&mut self, path: &str, contents: &str) {
        let name = paths::file_name(path);
        if name == "null" || !self.spend(contents.len()) {
            return;
        }
        let earlier = self.written.entry(name.into()).or_default();
        if !earlier.is_empty() {
            earlier.push('\n');
        }
        earlier.push_str(contents);
    }

    /// What reading `path` gives, if this command made it.
    pub fn contents(&mut self, path: &str) -> Option<String> {
        let written = || self.written.get(paths::file_name(path)).map(String::as_str);
        if self.budget == 0 {
            return None;
        }
        let contents = path.strip_prefix(PIPE).or_else(written)?.to_owned();
        if self.spend(contents.len()) { Some(contents) } else { None }
    }
}
