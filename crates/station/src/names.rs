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

use crate::{
    aside::{self, GLANCE},
    repository::Checkout,
    server::Shared,
};

const DETAIL_CHARS: usize = 40;

#[derive(Default)]
pub struct Names {
    sessions: HashMap<SessionId, Named>,
    /// What each project's folder was last seen to be.
    checkouts: HashMap<PathBuf, Option<Checkout>>,
}

struct Named {
    who: Who,
    /// Its project's folder, once a hook has told that.
    folder: Option<PathBuf>,
}

/// Reads the repository and the branch of a hook's project, if that is new or a turn begins or ends there.
pub async fn read_checkout(server: &Shared, folder: Option<&str>, kind: Kind) {
    let Some(folder) = folder.map(PathBuf::from) else { return };
    if server.borrow().names.checkouts.contains_key(&folder) && !matches!(kind, Kind::Prompt | Kind::Finish) {
        return;
    }
    let place = folder.clone();
    let read = aside::within(GLANCE, move || Checkout::of(&place, std::env::home_dir().as_deref())).await;
    let mut server = server.borrow_mut();
    let known = server.names.checkouts.entry(folder).or_default();
    if let Some(checkout) = read {
        *known = checkout;
    }
}

impl Names {
    /// Learns from a hook, after [`read_checkout`].
    pub fn hear(&mut self, call: &HookCall, hook: &Hook) {
        let told = call.project_dir.as_ref().map(PathBuf::from);
        let checkout = told.as_ref().and_then(|folder| self.checkouts.get(folder)?.clone());
        let Named { who, folder } = self.entry(&hook.report.session);
        *folder = told;
        who.repository = checkout.as_ref().map(|checkout| cut::middle(&checkout.repository, TITLE_CHARS));
        who.branch = checkout.and_then(|checkout| checkout.branch).as_deref().map(detail);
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
        self.sessions.get(session).map(|named| &named.who)
    }

    pub fn folder(&self, session: &SessionId) -> Option<&Path> {
        self.sessions.get(session)?.folder.as_deref()
    }

    pub fn sessions(&self) -> Vec<SessionId> {
        self.sessions.keys().cloned().collect()
    }

    pub fn retain(&mut self, keep: impl Fn(&SessionId) -> bool) {
        self.sessions.retain(|session, _| keep(session));
        self.checkouts.retain(|folder, _| self.sessions.values().any(|named| named.folder.as_ref() == Some(folder)));
    }

    fn entry(&mut self, session: &SessionId) -> &mut Named {
        let new = || Named { who: Who { machine: machine(), ..Who::default() }, folder: None };
        self.sessions.entry(session.clone()).or_insert_with(new)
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
