//! The connections of other agents' adapters, and the sessions that they have told of.

use std::{collections::HashMap, path::PathBuf};

use slopdeck_client::station::{Adapted, AdapterUpdate, Post, ToAdapter};
use slopdeck_core::{
    Millis,
    hook::news::Event,
    station::{Caller, Station},
    wire::{Opaque, SessionId},
};
use tokio::sync::mpsc;

#[derive(Default)]
pub struct Adapters {
    outboxes: HashMap<Caller, mpsc::Sender<ToAdapter>>,
    /// Those that a person has prompted.
    sessions: HashMap<SessionId, Session>,
}

struct Session {
    folder: PathBuf,
    started: Millis,
    chosen: Millis,
    /// The adapter that can stop its turn.
    stopper: Option<Caller>,
}

impl Adapters {
    pub fn add(&mut self, caller: Caller, outbox: mpsc::Sender<ToAdapter>) {
        self.outboxes.insert(caller, outbox);
    }

    /// Returns the sessions that it could stop.
    pub fn remove(&mut self, caller: Caller) -> Vec<SessionId> {
        self.outboxes.remove(&caller);
        let its_own = self
            .sessions
            .iter_mut()
            .filter_map(|(id, session)| session.stopper.take_if(|stopper| *stopper == caller).map(|_| id.clone()));
        its_own.collect()
    }

    /// Learns from what an adapter tells, and returns whether the session's turn can be stopped.
    pub fn hear(
        &mut self,
        caller: Caller,
        id: &SessionId,
        AdapterUpdate { at, news, stoppable, .. }: &AdapterUpdate,
    ) -> bool {
        let context = &news.context;
        if matches!(news.event, Event::Began(_)) && context.subagent.is_none() && !context.unattended {
            let first = || Session { folder: context.folder.clone().into(), started: *at, chosen: *at, stopper: None };
            self.sessions.entry(id.clone()).or_insert_with(first).chosen = *at;
        }
        let Some(session) = self.sessions.get_mut(id) else { return false };
        session.stopper = if *stoppable { Some(caller) } else { None };
        *stoppable
    }

    pub fn choose(&mut self, now: Millis, id: &SessionId) {
        if let Some(session) = self.sessions.get_mut(id) {
            session.chosen = now;
        }
    }

    pub fn stop(&self, id: &SessionId) {
        if let Some(outbox) = self.sessions.get(id).and_then(|session| self.outboxes.get(&session.stopper?)) {
            _ = outbox.try_send(ToAdapter::Stop(id.clone()));
        }
    }

    pub fn forget_closed(&mut self, station: &Station) {
        self.sessions.retain(|id, _| station.is_open(id));
    }

    /// Each open session, as those who steer are told of it.
    pub fn posts(&self, station: &Station) -> impl Iterator<Item = Post> {
        station.turns().filter(|(_, turn)| !turn.closed).filter_map(|(id, turn)| {
            let Session { folder, started, chosen, stopper } = self.sessions.get(id)?;
            let busy = turn.end.is_none();
            let stoppable = stopper.is_some();
            Some(Post {
                bridge: id.to_string(),
                session: id.clone(),
                pid: None,
                waits: false,
                folder: folder.clone(),
                gauge: None,
                details: Opaque::default(),
                who: None,
                adapted: Some(Adapted { started: *started, chosen: *chosen, busy, stoppable }),
            })
        })
    }
}
