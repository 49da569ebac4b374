//! Handles what hooks, bridges and commands send to a running station.

use std::collections::HashSet;

use slopdeck_client::{
    Memory,
    station::{Condition, HookCall, Post, Starter},
    uptime,
};
use slopdeck_core::{
    Millis,
    decision::Decision,
    hook::{self, Hook, Origin},
    station::{Arrival, Caller, HookRun, Waiter},
    tracker::Kind,
    wire::{Asking, Opaque, SessionId},
};
use tokio::sync::oneshot;
use tracing::info;

use super::{Held, Server};
use crate::trace;

/// What has become of a hook.
pub enum Taken {
    /// It waits for nothing.
    Done,
    /// Its decision comes here. None comes if this station gives way to another.
    Held(oneshot::Receiver<Decision>),
    /// This station is leaving, so the caller must ask the next.
    Again,
}

impl Server {
    /// Numbers a new connection. `None` if this station is giving way, so that the caller must ask the next.
    pub fn admit(&mut self, starter: Option<Starter>) -> Option<Caller> {
        if let Some(Starter { build, trace }) = starter {
            if let Some(path) = trace {
                trace::write_to(path);
            }
            self.input(|station, now| station.meet(now, &build));
            self.follow_setup();
        }
        if self.station.is_leaving() {
            return None;
        }
        self.callers += 1;
        Some(Caller(self.callers))
    }

    pub fn take_hook(
        &mut self,
        call: &HookCall,
        mut hook: Hook,
        run: Option<HookRun>,
        waiter: Option<Waiter>,
    ) -> Taken {
        if self.station.is_leaving() {
            return Taken::Again;
        }
        let now = uptime();
        let at = call.at.min(now);
        let kind = hook.report.kind;
        let own_id = hook.report.session.clone();
        // Only Claude Code, which has a status file, runs one session in two processes.
        if let Some(process) = call.process.as_ref().filter(|process| process.status_file.is_some()) {
            hook.rename_session(self.watches.id_for(&own_id, process.pid));
        }
        let session = &hook.report.session;
        let caller = waiter.as_ref().map(|waiter| waiter.caller);
        info!("hook {kind:?} {session} at {at} {:?} {:?} {caller:?}", hook.report.turn, hook.report.subagent);
        if let Some(agent) = &call.agent
            && kind != Kind::End
        {
            self.names.mark(session, agent);
            self.station.vouch(now, session);
        }
        match &self.setup.fault {
            Some(fault) => self.links.note_trouble(fault),
            None => self.links.note_hook(),
        }
        if let Some(process) = &call.process
            && !matches!(kind, Kind::Handshake | Kind::End)
        {
            self.watches.add(session, own_id, process);
        }
        // What a hook means can depend on the status.
        self.watches.look_at(now, session, &mut self.station);
        if kind != Kind::Handshake {
            self.names.hear(call, &hook);
            self.tell_name(now, session);
        }

        let mut taken = Taken::Done;
        if let Some(caller) = caller {
            let (sender, decision) = oneshot::channel();
            self.held.insert(caller, Held { reply: sender, drawing: None });
            taken = Taken::Held(decision);
        }
        self.input(|station, now| station.hear(now, hook, Arrival { at, run, waiter }));
        if matches!(kind, Kind::Prompt | Kind::Finish | Kind::End) {
            self.write_notes(now);
        }
        taken
    }

    pub fn hang_up(&mut self, caller: Caller) {
        info!("hang-up caller {}", caller.0);
        self.held.remove(&caller);
        self.watches.look(uptime(), &mut self.station);
        self.input(|station, now| station.hang_up(now, caller));
    }

    pub fn see_running(&mut self, caller: Caller) {
        info!("seen running caller {}", caller.0);
        self.input(|station, now| station.see_running(now, caller));
    }

    pub fn take_post(&mut self, caller: Caller, mut post: Post) {
        if let Some(pid) = post.pid {
            post.session = self.watches.id_for(&post.session, pid);
        }
        let session = post.session.clone();
        let gauge = if self.setup.covers(&post.folder) { post.gauge.clone() } else { None };
        if let Some(before) = self.bridges.post(caller, post).filter(|before| before.session != session) {
            self.unbridge(&before.session);
        }
        self.input(|station, now| station.steer(now, &session, true, gauge));
    }

    /// Takes a hook that the mod has heard. The mod loads in every project, so it counts only where the relay runs too.
    pub fn take_hook_of_mod(&mut self, caller: Caller, payload: &Opaque) {
        let Some(Post { session, folder, .. }) = self.bridges.post_of(caller) else { return };
        let origin = Origin { holds: false, project_dir: folder.to_str(), unattended: false };
        let Ok(Some(mut hook)) = hook::read(payload.as_str().as_bytes(), origin) else { return };
        if self.station.turns().any(|(known, _)| known == session) {
            info!("hook of mod {:?} {session}", hook.report.kind);
            hook.rename_session(session.clone());
            self.input(|station, now| station.hear(now, hook, Arrival { at: now, ..Arrival::default() }));
        }
    }

    pub fn lose_bridge(&mut self, caller: Caller) {
        if let Some(post) = self.bridges.remove(caller) {
            self.unbridge(&post.session);
        }
    }

    /// What each bridge last posted, and the sessions of other agents, each with its name.
    pub fn posts(&self) -> Vec<Post> {
        let posts = self.bridges.posts().cloned().chain(self.adapters.posts(&self.station));
        let waits = |session: &SessionId| self.station.turns().any(|(known, turn)| known == session && turn.waits);
        posts
            .map(|post| Post { who: self.names.get(&post.session).cloned(), waits: waits(&post.session), ..post })
            .collect()
    }

    /// Reads the titles again, since `/rename` fires no hook.
    pub(super) fn follow_titles(&mut self, now: Millis) {
        for watch in &self.watches.all {
            if let Some(title) = watch.title() {
                self.names.retitle(&watch.session, &title);
            }
        }
        self.names.retain(|session| self.station.is_open(session));
        for session in self.names.sessions() {
            self.tell_name(now, &session);
        }
    }

    fn tell_name(&mut self, now: Millis, session: &SessionId) {
        let Some(mut who) = self.names.get(session).cloned() else { return };
        if !self.setup.sends_titles() {
            who.title = None;
        }
        self.station.name(now, session, who);
    }

    /// What is remembered of the session that its agent calls `own_id`.
    pub fn memory(&self, own_id: &SessionId, pid: Option<u32>) -> Memory {
        self.memories.of(&self.id_here(own_id, pid))
    }

    pub fn id_here(&self, own_id: &SessionId, pid: Option<u32>) -> SessionId {
        pid.map_or_else(|| own_id.clone(), |pid| self.watches.id_for(own_id, pid))
    }

    pub fn refusals(&self) -> Vec<(String, Asking)> {
        self.station.refusals().map(|(project, asking)| (project.into(), asking.clone())).collect()
    }

    pub fn condition(&self) -> Condition {
        let watched = self.watches.all.iter().map(|watch| &watch.session);
        let sessions: HashSet<_> = watched.chain(self.bridges.posts().map(|post| &post.session)).collect();
        Condition {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").into(),
            sessions: sessions.len(),
            held: self.station.held(),
            link: self.links.state.clone(),
            trace: trace::path(),
        }
    }

    /// A session that is known only through its mod ends with its bridge.
    fn unbridge(&mut self, session: &SessionId) {
        let is_bridged = self.bridges.posts().any(|post| post.session == *session);
        let has_hooks = self.station.turns().any(|(known, _)| known == session);
        self.input(|station, now| {
            if is_bridged || has_hooks {
                station.steer(now, session, is_bridged, None);
            } else {
                station.close(now, session);
            }
        });
    }
}
