//! The grader that the gateway and a workstation hold, with the bounds and the rules that each has.

use super::looking::Looking;
use super::overrules::{Rule, Rules, Verb};
use super::parse::Dialect;
use super::paths::Access;
use super::site::Site;
use super::walk::{Terms, Walk};
use super::{ROUTINE, disposable, lesson, paths};
use crate::{GATEWAY_BYTES, WORKSTATION_BYTES};
use crate::{Risk, Tier};

/// The work allowed for one grade in a Worker, which has 10 ms for a whole request.
const WORKER_BUDGET: usize = 24 * GATEWAY_BYTES;
/// The work allowed on a workstation, which has 50 ms.
const WORKSTATION_BUDGET: usize = 26 * WORKSTATION_BYTES;

const MOST_EFFECTS: usize = 2;

/// Grades calls. It does no I/O and keeps nothing from one call to the next.
#[derive(Clone, Debug)]
pub struct Grader(Terms);

/// A call to grade.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A command for sh or bash.
    Command(&'a str),
    /// A command for PowerShell.
    PowerShell(&'a str),
    /// A call of an MCP tool.
    Mcp {
        /// The tool's whole name, such as `mcp__postgres__query`.
        tool: &'a str,
        /// Its arguments, as JSON.
        arguments: &'a str,
    },
}

/// A grade, and what decided it.
#[derive(Clone, Debug)]
pub struct Verdict<'a> {
    /// The grade.
    pub risk: Risk,
    /// The person's rule that decided it, unless the built-in rules did.
    pub rule: Option<&'a Rule>,
    /// Whether that rule refuses the call without asking.
    pub is_denied: bool,
    /// The commands that made it high, each with its wrappers. They are only known after a look.
    culprits: Vec<Vec<String>>,
}

impl Grader {
    /// For the gateway: the built-in rules, and commands of up to [`GATEWAY_BYTES`].
    pub fn bounded() -> Self {
        Self(Terms {
            bytes: GATEWAY_BYTES,
            budget: WORKER_BUDGET,
            rules: Rules::default(),
            guarded: Vec::new(),
            kept: Vec::new(),
        })
    }

    /// For a workstation: a person's rules over the built-in ones, and commands of up to [`WORKSTATION_BYTES`].
    pub fn with_rules(rules: Rules) -> Self {
        Self(Terms {
            bytes: WORKSTATION_BYTES,
            budget: WORKSTATION_BUDGET,
            rules,
            guarded: Vec::new(),
            kept: Vec::new(),
        })
    }

    /// Also counts `folder` as slopdeck's own. The usual places of its folders always count.
    #[must_use]
    pub fn guarding(mut self, folder: &str) -> Self {
        self.0.guarded.push(paths::normalised(folder));
        self
    }

    /// Says that `folder` is a project or a home, so that its files are not temporary even if it is in the temp folder.
    #[must_use]
    pub fn keeping(mut self, folder: &str) -> Self {
        if disposable::is_temporary_folder(folder) && disposable::is(folder) {
            self.0.kept.push(paths::normalised(folder));
        }
        self
    }

    /// Also follows these rules, which a person has made for one session.
    #[must_use]
    pub fn for_session(mut self, rules: &[String]) -> Self {
        for rule in rules {
            self.0.rules.add_for_session(rule);
        }
        self
    }

    /// The person's rules.
    pub fn rules(&self) -> &Rules {
        &self.0.rules
    }

    /// Grades a POSIX shell command.
    pub fn command(&self, command: &str) -> Risk {
        self.judge(Subject::Command(command)).risk
    }

    /// Grades a PowerShell command.
    pub fn powershell(&self, command: &str) -> Risk {
        self.judge(Subject::PowerShell(command)).risk
    }

    /// Grades an MCP call by the tool's whole name and by its arguments, which are JSON of any length.
    pub fn mcp(&self, tool: &str, arguments: &str) -> Risk {
        self.judge(Subject::Mcp { tool, arguments }).risk
    }

    /// Grades reading a file, or changing it if `writes`. `None` for an ordinary file.
    pub fn file(&self, path: &str, writes: bool) -> Option<Risk> {
        let mut walk = Walk::new(&self.0, "");
        if walk.fits(path) {
            walk.touch(path, if writes { Access::Write } else { Access::Read });
        }
        if walk.worst.tier > ROUTINE.tier { Some(walk.worst.into()) } else { None }
    }

    /// Grades a call by its text, and says which of the person's rules decided.
    pub fn judge(&self, subject: Subject<'_>) -> Verdict<'_> {
        self.walk(subject, None)
    }

    /// Grades a call by what it would do in `folder`.
    pub fn judge_in<'a>(&'a self, subject: Subject<'_>, site: &'a dyn Site, folder: &str) -> Verdict<'a> {
        self.walk(subject, Some(Looking::new(site, folder)))
    }

    fn walk<'a>(&'a self, subject: Subject<'_>, looking: Option<Looking<'a>>) -> Verdict<'a> {
        let (Subject::Command(source) | Subject::PowerShell(source) | Subject::Mcp { tool: source, .. }) = subject;
        let mut walk = Walk::new(&self.0, source);
        walk.looking = looking;
        match subject {
            Subject::Command(command) => walk.whole(Dialect::Posix, command),
            Subject::PowerShell(command) => walk.whole(Dialect::PowerShell, command),
            Subject::Mcp { tool, arguments } => walk.mcp(tool, arguments),
        }
        let rule = if walk.worst.tier < Tier::High { walk.gated_by.or(walk.allowed_by) } else { walk.gated_by };
        let mut risk = rule.map_or_else(|| walk.worst.into(), by_rule);
        let mut culprits = Vec::new();
        if let Some(looking) = walk.looking {
            let unsaid = looking.effects.len().saturating_sub(MOST_EFFECTS);
            risk.effects.extend(looking.effects.into_iter().take(MOST_EFFECTS));
            if let (1.., Some(last)) = (unsaid, risk.effects.last_mut()) {
                last.push_str(", and loses more");
            }
            risk.effects.extend(looking.recipes.into_iter().next());
            culprits = looking.culprits;
        }
        Verdict { risk, rule, is_denied: rule.is_some_and(|rule| rule.verb == Verb::Deny), culprits }
    }
}

impl Verdict<'_> {
    /// The `allow` lines that name what made the call high. They may not be enough: judge it again with them.
    pub fn rules_to_allow(&self) -> Option<Vec<String>> {
        lesson::rules_for(&self.culprits)
    }
}

fn by_rule(rule: &Rule) -> Risk {
    let (tier, verb) = match rule.verb {
        Verb::Allow => (Tier::Notable, "allowed"),
        Verb::Gate => (Tier::High, "gated"),
        Verb::Deny => (Tier::High, "denied"),
    };
    match rule.line {
        0 => Risk::new(tier, format!("{verb} by your rule for this session")),
        line => Risk::new(tier, format!("{verb} by your rule on line {line}")),
    }
}
