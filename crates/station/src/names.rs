//! Finds out what tells each session from the others: its title, its branch, its tmux pane and this machine's name.

use std::{collections::HashMap, path::Path};

use slopdeck_client::station::HookCall;
use slopdeck_core::{
    hook::Hook,
    tracker::Kind,
    wire::{SessionId, Who},
};

use crate::claude::read_small;

const TITLE_CHARS: usize = 64;
const DETAIL_CHARS: usize = 40;

#[derive(Default)]
pub struct Names(HashMap<SessionId, Who>);

impl Names {
    /// Learns from a hook. The branch is read once a turn.
    pub fn hear(&mut self, call: &HookCall, hook: &Hook) {
        let who = self.entry(&hook.report.session);
        if who.branch.is_none() || matches!(hook.report.kind, Kind::Prompt | Kind::Finish) {
            let branch = call.project_dir.as_ref().and_then(|folder| branch(Path::new(folder)));
            who.branch = branch.map(|branch| cut(&branch, DETAIL_CHARS));
        }
        who.pane = call.pane.as_ref().map(|pane| cut(pane, DETAIL_CHARS));
        who.title = hook.title.clone().or(who.title.take());
    }

    /// Notes which agent runs a session that is not Claude Code's.
    pub fn mark(&mut self, session: &SessionId, agent: &str) {
        self.entry(session).agent = Some(cut(agent, DETAIL_CHARS));
    }

    pub fn retitle(&mut self, session: &SessionId, title: &str) {
        self.entry(session).title = Some(cut(title, TITLE_CHARS));
    }

    pub fn get(&self, session: &SessionId) -> Option<&Who> {
        self.0.get(session)
    }

    pub fn sessions(&self) -> Vec<SessionId> {
        self.0.keys().cloned().collect()
    }

    pub fn retain(&mut self, keep: impl Fn(&SessionId) -> bool) {
        self.0.retain(|session, _| keep(session));
    }

    fn entry(&mut self, session: &SessionId) -> &mut Who {
        self.0.entry(session.clone()).or_insert_with(|| Who { machine: machine(), ..Who::default() })
    }
}

fn cut(text: &str, chars: usize) -> String {
    text.chars().take(chars).collect()
}

fn machine() -> Option<String> {
    #[cfg(unix)]
    let name = rustix::system::uname().nodename().to_string_lossy().into_owned();
    #[cfg(not(unix))]
    let name = std::env::var("COMPUTERNAME").ok()?;
    name.split('.').next().filter(|name| !name.is_empty()).map(|name| cut(name, DETAIL_CHARS))
}

/// In a worktree, `.git` is a file that names the folder which holds `HEAD`.
fn branch(folder: &Path) -> Option<String> {
    let text = |path: &Path| String::from_utf8(read_small(path)?).ok();
    let root = folder.ancestors().find(|folder| folder.join(".git").exists())?;
    let link = text(&root.join(".git"));
    let git = link.as_deref().and_then(|link| link.strip_prefix("gitdir:")).map_or(".git", str::trim);
    Some(text(&root.join(git).join("HEAD"))?.trim().strip_prefix("ref: refs/heads/")?.into())
}
