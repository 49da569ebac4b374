//! A workspace's sessions: which are remembered, and which are listed.

use super::{
    Workspace,
    session::{Change, KnownSession},
};
use crate::{
    Millis,
    limits::SESSIONS,
    shown,
    wire::{self, Opaque, Phase, SessionId, Turn},
};

/// Bytes of content and gauges in a state's list. The whole state must fit in a reply.
const LISTED_BYTES: usize = 80 * 1024;

/// In the order in which they last did something.
#[derive(Debug, Default)]
pub struct Sessions(pub Vec<KnownSession>);

impl Workspace {
    /// Changes a session, which is made if it is new, and tells the decks if that ends its turn.
    pub(super) fn change_session(
        &mut self,
        now: Millis,
        id: &SessionId,
        change: impl FnOnce(&mut KnownSession) -> Change,
    ) {
        let sessions = &mut self.sessions.0;
        let known = sessions.iter().position(|session| session.id == *id);
        let mut session = known.map_or_else(|| KnownSession::new(id.clone()), |index| sessions.remove(index));
        let Change { moved, end } = change(&mut session);
        let least = sessions.iter().enumerate().min_by_key(|(_, session)| session.worth(now)).map(|(index, _)| index);
        if sessions.len() >= SESSIONS
            && let Some(index) = least
        {
            sessions.remove(index);
        }
        let place = match known {
            Some(index) if !moved => index,
            _ => sessions.iter().rposition(|other| other.moved_at() <= session.moved_at()).map_or(0, |index| index + 1),
        };
        sessions.insert(place, session);
        self.announce(now, end);
    }
}

impl Sessions {
    pub fn get(&self, id: &SessionId) -> Option<&KnownSession> {
        self.0.iter().find(|session| session.id == *id)
    }

    pub fn running_until(&self, now: Millis) -> Vec<Millis> {
        let running =
            self.0.iter().filter_map(KnownSession::turn).filter(|turn| turn.phase(now) == Some(Phase::Running));
        running.filter_map(|turn| turn.silent_at).collect()
    }

    /// The active session, and the one to follow it.
    pub fn active_and_next(&self, now: Millis) -> (Option<wire::Session>, Option<wire::Session>) {
        let turns = self.0.iter().filter_map(|session| Some((session, session.turn()?)));
        let (active, next) = shown::active_and_next(now, turns);
        (active.and_then(|session| session.view(now)), next.and_then(|session| session.view(now)))
    }

    /// The sessions that a deck counts and steps through.
    pub fn listed(&self, now: Millis) -> Vec<wire::Session> {
        let counts = |turn: Turn| {
            let is_kept = turn.kept_until().is_some_and(|until| now < until);
            turn.is_live(now) || is_kept || !(turn.closed || turn.unattended)
        };
        let counted = self.0.iter().rev().filter(|session| session.turn().is_some_and(counts));
        let mut size = 0;
        let fit = |session: wire::Session| {
            size += session.gauge.iter().chain([&session.content]).map(super::size).sum::<usize>();
            if size <= LISTED_BYTES {
                session
            } else {
                wire::Session { content: Opaque::default(), gauge: None, ..session }
            }
        };
        counted.filter_map(|session| session.view(now)).map(fit).collect()
    }
}
