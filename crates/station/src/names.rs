//! Finds out what tells each session from the others: its repository, title, branch, tmux pane and this machine's name.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use slopdeck_client::station::HookCall;
use slopdeck_core::{
    hook::{Hook, cut},
    limits::TITLE_CHARS,
    tracker::Kind,
    wire::{SessionId, Who},
};

use crate::repository::Checkout;

const DETAIL_CHARS: usize = 40;

#[derive(Default)]
pub struct Names(HashMap<SessionId, Named>);

struct Named {
    who: Who,
    /// Its project's folder, once a hook has told that.
    folder: Option<PathBuf>,
}

impl Names {
    /// Learns from a hook. The branch is read once a turn.
    pub fn hear(&mut self, call: &HookCall, hook: &Hook) {
        let Named { who, folder } = self.entry(&hook.report.session);
        let told = call.project_dir.as_ref().map(PathBuf::from);
        if told != *folder || matches!(hook.report.kind, Kind::Prompt | Kind::Finish) {
            let checkout = told.as_ref().and_then(|folder| Checkout::of(folder, std::env::home_dir().as_deref()));
            who.repository = checkout.as_ref().map(|checkout| cut::middle(&checkout.repository, TITLE_CHARS));
            who.branch = checkout.and_then(|checkout| checkout.branch).as_deref().map(detail);
            *folder = told;
        }
        who.pane = call.pane.as_deref().map(detail);
        who.title = hook.title.clone().or(who.title.take());
    }

    /// Notes which agent runs a session that is not Claude Code's.
    pub fn mark(&mut self, session: &SessionId, agent: &str) {
        self.entry(session).who.agent = Some(detail(agent));
    }

    pub fn retitle(&mut self, session: &SessionId, title: &str) {
        self.entry(session).who.title = Some(cut::middle(title, TITLE_CHARS));
    }

    pub fn get(&self, session: &SessionId) -> Option<&Who> {
        self.0.get(session).map(|named| &named.who)
    }

    pub fn folder(&self, session: &SessionId) -> Option<&Path> {
        self.0.get(session)?.folder.as_deref()
    }

    pub fn sessions(&self) -> Vec<SessionId> {
        self.0.keys().cloned().collect()
    }

    pub fn retain(&mut self, keep: impl Fn(&SessionId) -> bool) {
        self.0.retain(|session, _| keep(session));
    }

    fn entry(&mut self, session: &SessionId) -> &mut Named {
        let new = || Named { who: Who { machine: machine(), ..Who::default() }, folder: None };
        self.0.entry(session.clone()).or_insert_with(new)
    }
}

fn detail(text: &str) -> String {
    cut::middle(text, DETAIL_CHARS)
}

fn machine() -> Option<String> {
    #[cfg(unix)]
    let name = rustix::system::uname().nodename().to_string_lossy().into_owned();
    #[cfg(not(unix))]
    let name = std::env::var("COMPUTERNAME").ok()?;
    name.split('.').next().filter(|name| !name.is_empty()).map(detail)
}
