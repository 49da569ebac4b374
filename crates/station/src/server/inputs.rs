//! Handles what hooks, bridges and commands send to a running station.

use std::collections::HashSet;

use slopdeck_client::{
    station::{Condition, HookCall, LinkState, Post, Starter},
    uptime,
};
use slopdeck_core::{
    Millis,
    decision::Decision,
    hook::Hook,
    station::{Caller, Waiter},
    tracker::Kind,
    wire::{SessionId, Who},
};
use tokio::sync::oneshot;

use super::Server;
use crate::{stay::Departure, watch::Watch};

impl Server {
    /// Numbers a new connection. `None` if this station is giving way, so that the caller must ask the next.
    pub fn admit(&mut self, starter: Option<Starter>) -> Option<Caller> {
        let now = uptime();
        if let Some(starter) = starter {
            let link_is_down = matches!(self.link_state, LinkState::Down(_));
            if self.tried.gives_way(now, &self.starter, &starter, link_is_down) {
                self.dismiss(Departure::GivesWay);
            }
            self.trace.path = starter.trace.or(self.trace.path.take());
            self.follow_setup(now);
        }
        self.callers += 1;
        self.departure.is_none().then_some(Caller(self.callers))
    }

    /// Takes a hook that waits for nothing. Returns false if this station is leaving.
    pub fn tell(&mut self, call: &HookCall, hook: Hook) -> bool {
        self.hear(call, hook, None)
    }

    /// Takes a hook that waits. Its reply never comes if this station gives way to another.
    pub fn hold(&mut self, call: &HookCall, hook: Hook, waiter: Waiter) -> Option<oneshot::Receiver<Decision>> {
        let (sender, reply) = oneshot::channel();
        self.held.insert(waiter.caller, sender);
        self.hear(call, hook, Some(waiter)).then_some(reply)
    }

    pub fn hang_up(&mut self, caller: Caller) {
        self.held.remove(&caller);
        self.trace.line(uptime(), format_args!("hang-up caller {}", caller.0));
        self.look(uptime(), false);
        self.input(|station, now| station.hang_up(now, caller));
    }

    pub fn see_running(&mut self, caller: Caller) {
        self.trace.line(uptime(), format_args!("seen running caller {}", caller.0));
        self.input(|station, now| station.see_running(now, caller));
    }

    pub fn take_post(&mut self, caller: Caller, post: Post) {
        let (session, gauge) = (post.session.clone(), post.gauge.clone().filter(|_| self.setup.covers(&post.folder)));
        if let Some(before) = self.bridges.post(caller, post).filter(|before| before.session != session) {
            self.unbridge(&before.session);
        }
        self.input(|station, now| station.steer(now, &session, true, gauge));
    }

    pub fn lose_bridge(&mut self, caller: Caller) {
        if let Some(post) = self.bridges.remove(caller) {
            self.unbridge(&post.session);
        }
    }

    /// What each bridge last posted, and the sessions of other agents, each with its name.
    pub fn posts(&self) -> Vec<Post> {
        let posts = self.bridges.posts().cloned().chain(self.adapters.posts(&self.station));
        posts.map(|post| Post { who: self.names.get(&post.session).cloned(), ..post }).collect()
    }

    /// Reads the titles again, since `/rename` fires no hook.
    pub(super) fn follow_titles(&mut self, now: Millis) {
        for watch in &self.watches {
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
        if let Some(who) = self.names.get(session).cloned() {
            self.station.name(now, session, Who { title: who.title.filter(|_| self.setup.sends_titles()), ..who });
        }
    }

    pub fn condition(&self) -> Condition {
        let watched = self.watches.iter().map(|watch| &watch.session);
        let sessions: HashSet<_> = watched.chain(self.bridges.posts().map(|post| &post.session)).collect();
        Condition {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").into(),
            sessions: sessions.len(),
            held: self.station.held(),
            link: self.link_state.clone(),
            trace: self.trace.path.clone(),
        }
    }

    fn hear(&mut self, call: &HookCall, hook: Hook, waiter: Option<Waiter>) -> bool {
        if self.departure.is_some() {
            return false;
        }
        let (now, report) = (uptime(), &hook.report);
        let (kind, session, at) = (report.kind, report.session.clone(), call.at.min(now));
        let (turn, subagent, caller) = (&report.turn, &report.subagent, waiter.as_ref().map(|waiter| waiter.caller.0));
        self.trace.line(now, format_args!("hook {kind:?} {session} at {at} {turn:?} {subagent:?} caller {caller:?}"));
        match self.setup.fault.clone() {
            Some(fault) => self.trouble(&fault),
            None => self.clears_error = true,
        }
        if let Some(process) = call.process.as_ref().filter(|_| !matches!(kind, Kind::Handshake | Kind::End)) {
            self.watches.retain(|watch| watch.session != session || watch.is_of(process));
            if !self.watches.iter().any(|watch| watch.session == session) {
                self.watches.push(Watch::new(session.clone(), process.clone()));
            }
        }
        // What a hook means can depend on the status, and the last look may be two seconds old.
        for watch in self.watches.iter_mut().filter(|watch| watch.session == session) {
            watch.look(now, &mut self.station, &self.trace);
        }
        self.needed_at = now;
        if kind != Kind::Handshake {
            self.names.hear(call, &hook);
            self.tell_name(now, &session);
        }
        self.input(|station, now| station.hear(now, at, hook, waiter));
        if matches!(kind, Kind::Prompt | Kind::Finish | Kind::End) {
            self.write_notes(now);
        }
        true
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
