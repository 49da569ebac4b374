//! Follows OpenCode's sessions and their turns. A subagent has a session of its own here.

use std::{collections::HashMap, mem};

use serde_json::Value;
use slopdeck_client::random_id;
use slopdeck_core::{
    gate::Ruling,
    hook::news::{Context, Event, News},
    wire::{Answer, Outcome},
};

use super::{
    asking::Asking,
    orders::Api,
    owner::{Owner, Processes},
};
use crate::adapter::{Adapter, Output};

/// OpenCode calls a session this, followed by the time, until the model has given it a title.
const UNTITLED: &str = "New session - ";
/// A subagent that ends in the background wakes its session within this many ticks.
const WAKING: u32 = 3;
/// An idle session's owner is looked for once in this many ticks.
const LOOK: u32 = 8;

pub struct OpenCode {
    pub(super) api: Api,
    /// The project of every session, in version 1.
    pub(super) folder: String,
    /// Whether this is version 1's `opencode run`.
    pub(super) unattended: bool,
    pub(super) asking: Asking,
    pub(super) outputs: Vec<Output>,
    processes: Processes,
    sessions: HashMap<String, Session>,
}

#[derive(Default)]
struct Session {
    parent: Option<String>,
    title: String,
    /// Its project, in version 2.
    folder: Option<String>,
    names_agent: bool,
    owner: Owner,
    turn: Turn,
    /// How the turn will have ended if the session goes idle now, unless it is done.
    ending: Option<(Outcome, Option<String>)>,
    /// Whether a person has stopped its latest turn from a deck.
    is_stopped: bool,
}

/// A turn's name is ours, as OpenCode has none.
enum Turn {
    Idle {
        ticks: u32,
    },
    Running(String),
    /// Its main thread is done, and its subagents have been done for so many ticks.
    InBackground {
        name: String,
        ticks: u32,
    },
}

impl Default for Turn {
    fn default() -> Self {
        Self::Idle { ticks: 0 }
    }
}

impl Turn {
    fn name(&self) -> Option<&String> {
        match self {
            Self::Idle { .. } => None,
            Self::Running(name) | Self::InBackground { name, .. } => Some(name),
        }
    }
}

impl Adapter for OpenCode {
    fn hear(&mut self, event: Value) {
        let kind = event["type"].as_str().unwrap_or_default();
        if self.take_event(kind, &event["properties"]).is_none() {
            self.outputs.push(Output::Fault(format!("its event {kind} has a shape that slopdeck does not know")));
        }
    }

    fn answer(&mut self, id: &str, answer: Answer) {
        self.answer_request(id, answer);
    }

    /// An interruption leaves a dialog up, and in version 1 allowing it would still run its command. So those are rejected first.
    fn stop(&mut self, id: &str) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        session.is_stopped = true;
        let mut orders = self.rejections_in(id);
        let mut running = vec![id.to_owned()];
        // Version 2's subagents may run on in the background.
        if self.api == Api::Two {
            running.extend(self.running_subagents(id));
        }
        orders.extend(running.iter().map(|id| self.api.interruption(id, &self.folder_of(id))));
        self.outputs.push(Output::Send(orders.into()));
    }

    fn can_stop(&self) -> bool {
        !self.asking.is_status_only
    }

    fn take_ruling(&mut self, ticket: u64, ruling: &Ruling) {
        self.release_call(ticket, ruling);
    }

    fn tick(&mut self) {
        self.raise_deferred();
        for id in self.sessions.keys().cloned().collect::<Vec<_>>() {
            self.age(&id);
        }
    }

    fn outputs(&mut self) -> Vec<Output> {
        mem::take(&mut self.outputs)
    }
}

impl OpenCode {
    pub fn new(processes: Processes) -> Self {
        Self {
            api: Api::default(),
            folder: String::new(),
            unattended: false,
            asking: Asking::default(),
            outputs: Vec::new(),
            processes,
            sessions: HashMap::new(),
        }
    }

    pub(super) fn place(&mut self, id: &str, folder: &str, names_agent: bool) {
        let session = self.session(id);
        session.folder = Some(folder.into());
        session.names_agent = names_agent;
    }

    pub(super) fn describe(&mut self, id: &str, parent: Option<&str>, title: Option<&str>) {
        self.session(id).parent = parent.map(Into::into);
        if let Some(title) = title {
            self.retitle(id, title);
        }
    }

    pub(super) fn retitle(&mut self, id: &str, title: &str) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        if !title.starts_with(UNTITLED) && session.parent.is_none() && session.title != title {
            session.title = title.into();
            self.tell(id, Event::Titled(title.into()));
        }
    }

    pub(super) fn begin_turn(&mut self, id: &str) {
        let session = self.session(id);
        // A session that is busy again has got over its error or its rejection.
        session.ending = None;
        if let Some(name) = session.turn.name() {
            session.turn = Turn::Running(name.clone());
            return;
        }
        session.turn = Turn::Running(random_id());
        session.is_stopped = false;
        if session.parent.is_none() {
            let names_agent = session.names_agent;
            let owner = self.processes.owner(&self.folder_of(id), names_agent);
            // Version 1's server does not serve `opencode run` unless it is told to, and its plugin says when it is one.
            if self.api == Api::Two || !matches!(owner, Owner::Script { .. }) {
                self.session(id).owner = owner;
            }
        }
        self.tell(id, Event::Began(0));
    }

    /// Notes how a session's turn will have ended, if it goes idle next.
    pub(super) fn foresee(&mut self, id: &str, outcome: Outcome, cause: Option<String>) {
        if let Some(session) = self.sessions.get_mut(id) {
            session.ending = Some((outcome, cause));
        }
    }

    pub(super) fn end_turn(&mut self, id: &str) {
        let (outcome, cause) = self.session(id).ending.take().unwrap_or((Outcome::Done, None));
        self.end_turn_as(id, outcome, cause);
    }

    /// A session is done only once its subagents are.
    pub(super) fn end_turn_as(&mut self, id: &str, outcome: Outcome, cause: Option<String>) {
        let has_subagents = !self.running_subagents(id).is_empty();
        let Some(session) = self.sessions.get_mut(id) else { return };
        let Some(name) = session.turn.name().cloned() else { return };
        if session.is_stopped {
            self.tell(id, Event::Ended(Outcome::Interrupted, None));
        } else if outcome == Outcome::Done && has_subagents {
            session.turn = Turn::InBackground { name, ticks: 0 };
            return;
        } else {
            self.tell(id, Event::Ended(outcome, cause));
        }
        self.session(id).turn = Turn::default();
        // A dialog that version 2 has left up can run nothing now.
        if self.api == Api::Two {
            self.asking.forget(&[id.into()]);
        }
    }

    pub(super) fn close(&mut self, id: &str) {
        if self.sessions.contains_key(id) {
            self.tell(id, Event::Closed);
        }
        let family: Vec<_> =
            self.sessions.keys().filter(|other| *other == id || self.root(other) == id).cloned().collect();
        self.sessions.retain(|other, _| !family.contains(other));
        self.asking.forget(&family);
    }

    /// Ends a turn whose subagents have not woken it, and closes a session of version 2 that nobody has any longer.
    fn age(&mut self, id: &str) {
        let has_subagents = || !self.running_subagents(id).is_empty();
        let Some(session) = self.sessions.get(id) else { return };
        match session.turn {
            Turn::InBackground { .. } if has_subagents() => return,
            Turn::InBackground { ticks: WAKING.., .. } => return self.end_turn_as(id, Outcome::Done, None),
            Turn::Idle { ticks } if self.is_abandoned(session, ticks) && !has_subagents() => return self.close(id),
            _ => {}
        }
        if let Turn::Idle { ticks } | Turn::InBackground { ticks, .. } = &mut self.session(id).turn {
            *ticks = ticks.saturating_add(1);
        }
    }

    fn is_abandoned(&self, session: &Session, idle_ticks: u32) -> bool {
        let is_due = self.api == Api::Two && session.parent.is_none() && idle_ticks % LOOK == LOOK - 1;
        is_due && !self.processes.keeps(&session.owner, idle_ticks)
    }

    /// Lets every session go on, as OpenCode has not taken the order to stop.
    pub(super) fn forget_stops(&mut self) {
        for session in self.sessions.values_mut() {
            session.is_stopped = false;
        }
    }

    pub(super) fn is_stopped(&self, id: &str) -> bool {
        self.sessions.get(self.root(id)).is_some_and(|session| session.is_stopped)
    }

    pub(super) fn is_running(&self, id: &str) -> bool {
        self.sessions.get(id).is_some_and(|session| session.turn.name().is_some())
    }

    /// Whether a script has this session that has turned the gate off.
    pub(super) fn is_ungated(&self, id: &str) -> bool {
        matches!(self.owner(id), Some(Owner::Script { is_ungated: true, .. }))
    }

    pub(super) fn may_be_automatic(&self, id: &str) -> bool {
        matches!(self.owner(id), Some(Owner::Terminal { may_be_automatic: true, .. }))
    }

    /// The session that a person started, of which this may be a subagent.
    pub(super) fn root<'a>(&'a self, id: &'a str) -> &'a str {
        let parent = |id: &&'a str| self.sessions.get(*id)?.parent.as_deref();
        std::iter::successors(Some(id), parent).take(32).last().unwrap_or(id)
    }

    pub(super) fn folder_of(&self, id: &str) -> String {
        self.sessions.get(id).and_then(|session| session.folder.as_ref()).unwrap_or(&self.folder).clone()
    }

    pub(super) fn context(&self, id: &str) -> Context {
        let root = self.root(id);
        Context {
            session: root.into(),
            folder: self.folder_of(id),
            turn: self.sessions.get(id).and_then(|session| session.turn.name().cloned()),
            subagent: if root == id { None } else { Some(id.into()) },
            unattended: self.unattended || matches!(self.owner(id), Some(Owner::Script { .. })),
        }
    }

    pub(super) fn tell(&mut self, id: &str, event: Event) {
        // A call that an abort cut short is reported after its turn has ended.
        if self.is_running(id) || !matches!(event, Event::Call(..) | Event::CallOver(..) | Event::Answered(_)) {
            self.outputs.push(Output::Tell(News { context: self.context(id), event }));
        }
    }

    fn owner(&self, id: &str) -> Option<&Owner> {
        self.sessions.get(self.root(id)).map(|session| &session.owner)
    }

    fn running_subagents(&self, id: &str) -> Vec<String> {
        let is_its = |other: &&String| *other != id && self.root(other) == id && self.is_running(other);
        self.sessions.keys().filter(is_its).cloned().collect()
    }

    fn session(&mut self, id: &str) -> &mut Session {
        self.sessions.entry(id.into()).or_default()
    }
}
