//! A workspace's sessions: which are remembered, and which is shown.

use super::{
    Workspace,
    session::{Change, Session},
};
use crate::{
    Millis,
    limits::SESSIONS,
    wire::{self, Phase, SessionId},
};

/// In the order in which they last did something.
#[derive(Debug, Default)]
pub struct Sessions(pub Vec<Session>);

impl Workspace {
    /// Changes a session, which is made if it is new, and tells the decks if that ends its turn.
    pub(super) fn change_session(&mut self, now: Millis, id: &SessionId, change: impl FnOnce(&mut Session) -> Change) {
        let sessions = &mut self.sessions.0;
        let known = sessions.iter().position(|session| session.id == *id);
        let mut session = known.map_or_else(|| Session::new(id.clone()), |index| sessions.remove(index));
        let Change { moved, ending } = change(&mut session);
        let least = sessions.iter().enumerate().min_by_key(|(_, session)| session.worth(now)).map(|(index, _)| index);
        if let Some(index) = least.filter(|_| sessions.len() >= SESSIONS) {
            sessions.remove(index);
        }
        let after_earlier = || sessions.iter().rposition(|other| other.moved_at() <= session.moved_at());
        let place = known.filter(|_| !moved).unwrap_or_else(|| after_earlier().map_or(0, |index| index + 1));
        sessions.insert(place, session);
        self.announce(now, ending);
    }
}

impl Sessions {
    pub fn get(&self, id: &SessionId) -> Option<&Session> {
        self.0.iter().find(|session| session.id == *id)
    }

    pub fn running_until(&self, now: Millis) -> Vec<Millis> {
        let running = self.0.iter().filter_map(Session::turn).filter(|turn| turn.phase(now) == Some(Phase::Running));
        running.filter_map(|turn| turn.silent_at).collect()
    }

    /// The active session, and the one to follow it.
    pub fn shown(&self, now: Millis) -> (Option<wire::Session>, Option<wire::Session>) {
        let latest = |wanted: &dyn Fn(Phase) -> bool, but: Option<&Session>| {
            let mut others = self.0.iter().rev().filter(|session| but.is_none_or(|but| but.id != session.id));
            others.find(|session| session.phase(now).is_some_and(wanted))
        };
        let waits = |phase| phase == Phase::Waiting;
        let active = latest(&waits, None).or_else(|| latest(&|_| true, None));
        let next = latest(&waits, active).or_else(|| latest(&|phase| phase == Phase::Running, active));
        (active.and_then(|session| session.view(now)), next.and_then(|session| session.view(now)))
    }
}
