//! A workspace that is awake, with the connections that its outputs go to.

use std::collections::{BTreeMap, HashMap};

use slopdeck_core::{
    Millis,
    keys::{KeyHash, Lock, Scope, Tenure},
    settings::Settings,
    tenancy::Bucket,
    wire::CardId,
    workspace::{Link, Output, Workspace},
};
use worker::State;

use super::{
    outlet::Outlet,
    sockets::{self, Kept, Socket},
    streams,
};
use crate::http::Refusal;

pub struct Live {
    pub lock: Lock,
    pub workspace: Workspace,
    pub hooks: HashMap<CardId, Outlet>,
    pub streams: BTreeMap<Link, Outlet>,
    pub sockets: BTreeMap<Link, Socket>,
    /// The last sign of life from any deck.
    pub deck_seen_at: Millis,
    /// One for each key, so that a flood of hooks cannot stop a person answering.
    buckets: [Bucket; 2],
}

impl Live {
    pub fn new(lock: Lock, workspace: Workspace) -> Self {
        let (hooks, streams, sockets, buckets) = Default::default();
        Self { lock, workspace, hooks, streams, sockets, deck_seen_at: 0, buckets }
    }

    pub fn resume(&mut self, now: Millis, sockets: BTreeMap<Link, Socket>, kept: &Kept) {
        self.workspace.restore(now, &kept.snapshot, &sockets.keys().copied().collect::<Vec<_>>());
        (self.sockets, self.buckets) = (sockets, kept.buckets);
    }

    /// The last word on a key.
    pub fn admit(
        &mut self,
        now: Millis,
        key: &KeyHash,
        needed: Option<Scope>,
        settings: &Settings,
    ) -> Result<(), Refusal> {
        let scope = self.lock.scope_of(key).ok_or_else(Refusal::unknown_key)?;
        if let Some(needed) = needed.filter(|needed| *needed != scope) {
            return Err(Refusal::new(
                403,
                format!("this route takes the {} key, not the {} key", needed.name(), scope.name()),
            ));
        }
        if Tenure::of(&self.lock.workspace) != Tenure::Open {
            return Ok(());
        }
        let [hook, deck] = &mut self.buckets;
        let bucket = if scope == Scope::Hook { hook } else { deck };
        bucket
            .take(now, settings.requests_per_minute)
            .map_err(|wait| Refusal::too_many("too many requests for this workspace", wait))
    }

    pub fn disconnect(&mut self, now: Millis, link: Link) {
        self.close(link);
        self.workspace.disconnect(now, link);
    }

    pub fn drop_the_dead(&mut self, now: Millis, state: &State) {
        let mut dead: Vec<_> =
            self.streams.iter().filter(|(_, outlet)| !outlet.is_open()).map(|(link, _)| *link).collect();
        if !self.streams.is_empty() {
            self.deck_seen_at = now;
        }
        for (link, socket) in &self.sockets {
            let seen_at = socket.seen_at(state);
            self.deck_seen_at = self.deck_seen_at.max(seen_at);
            dead.extend(socket.is_dead(now, seen_at).then_some(*link));
        }
        for link in dead {
            self.disconnect(now, link);
        }
    }

    /// Carries out the workspace's outputs.
    pub fn flush(&mut self, now: Millis) {
        for output in self.workspace.outputs() {
            match output {
                Output::Send { to, id, message } => {
                    let (mut event, mut frame) = (None, None);
                    for link in to {
                        if let Some(outlet) = self.streams.get(&link) {
                            outlet.write(event.get_or_insert_with(|| streams::event(&message, id.as_deref())));
                        } else if let Some(socket) = self.sockets.get_mut(&link) {
                            socket.send(frame.get_or_insert_with(|| sockets::frame(&message, id.as_deref())));
                        }
                    }
                }
                Output::Close(link) => self.close(link),
                Output::Settle { card, reply } => {
                    if let Some(hook) = self.hooks.remove(&card) {
                        hook.write(&reply);
                        hook.end();
                    }
                }
            }
        }
        // The runtime gives no warning before it wipes memory, so the sockets always hold what is current.
        if !self.sockets.is_empty() {
            let kept = Kept { lock: self.lock.clone(), buckets: self.buckets, snapshot: self.workspace.snapshot(now) };
            sockets::keep(&self.sockets, &kept);
        }
    }

    fn close(&mut self, link: Link) {
        if let Some(outlet) = self.streams.remove(&link) {
            outlet.end();
        }
        if let Some(socket) = self.sockets.remove(&link) {
            socket.close();
        }
    }
}
