//! A workspace's sessions: which are remembered, and which is shown.

use super::{
    Workspace,
    session::{Change, KnownSession},
};
use crate::{
    Millis,
    limits::SESSIONS,
    wire::{self, Opaque, Phase, SessionId, Turn},
};

/// How long a person's finish stays the active session in spite of a script's later runs.
const LINGER: Millis = 60_000;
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
        if let Some(index) = least.filter(|_| sessions.len() >= SESSIONS) {
            sessions.remove(index);
        }
        let after_earlier = || sessions.iter().rposition(|other| other.moved_at() <= session.moved_at());
        let place = known.filter(|_| !moved).unwrap_or_else(|| after_earlier().map_or(0, |index| index + 1));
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
    pub fn shown(&self, now: Millis) -> (Option<wire::Session>, Option<wire::Session>) {
        let waits = |turn: Turn| turn.phase(now) == Some(Phase::Waiting);
        let is_recent = |turn: Turn| turn.end.is_none_or(|(_, at)| now < at + LINGER);
        let with = |wanted: &dyn Fn(Turn) -> bool, but: Option<&KnownSession>| -> Vec<&KnownSession> {
            let others = self.0.iter().filter(|session| but.is_none_or(|but| but.id != session.id));
            others
                .filter(|session| session.turn().is_some_and(|turn| turn.phase(now).is_some() && wanted(turn)))
                .collect()
        };
        let choose = |wanted: &dyn Fn(Turn) -> bool, but: Option<&KnownSession>| {
            let longest_wait = with(&|turn| waits(turn) && !turn.unattended, but).first().copied();
            longest_wait
                .or_else(|| with(&|turn| wanted(turn) && !turn.unattended && is_recent(turn), but).pop())
                .or_else(|| with(wanted, but).pop())
        };
        let active = choose(&|_| true, None);
        let next = choose(&|turn| turn.is_live(now), active);
        (active.and_then(|session| session.view(now)), next.and_then(|session| session.view(now)))
    }

    /// The sessions that a deck counts and steps through.
    pub fn listed(&self, now: Millis) -> Vec<wire::Session> {
        let counts = |turn: Turn| turn.is_live(now) || !(turn.closed || turn.unattended);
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
