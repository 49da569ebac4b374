//! The sessions that need a look: which wait, which went wrong, which have finished unseen, and which run.

use super::standing::Staged;
use crate::{
    Millis,
    limits::SESSIONS,
    wire::{Phase, SessionId},
};

/// An end's time moves a little when a station compares its clock with the gateway's anew.
pub const SAME_END: Millis = 1000;

/// The end of each session's turn that a person has looked at, oldest first.
#[derive(Clone, Debug, Default)]
pub struct SeenEnds(Vec<(SessionId, Millis)>);

impl SeenEnds {
    pub fn has(&self, session: &impl Staged) -> bool {
        let Some(ended_at) = session.standing().ended_at else { return false };
        self.0.iter().any(|(id, seen_end)| id == session.id() && ended_at < seen_end + SAME_END)
    }

    pub fn add(&mut self, session: &impl Staged) {
        let Some(ended_at) = session.standing().ended_at else { return };
        self.remove(session.id());
        if self.0.len() >= SESSIONS {
            self.0.remove(0);
        }
        self.0.push((session.id().clone(), ended_at));
    }

    pub fn remove(&mut self, session: &SessionId) {
        self.0.retain(|(id, _)| id != session);
    }
}

/// Why a session needs a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// It waits for a person.
    Waiting,
    /// It has failed or was refused something, and nobody has dismissed that.
    Failed,
    /// It has finished, and nobody has seen that.
    Finished,
    /// It runs.
    Running,
}

impl Group {
    pub(super) fn of(session: &impl Staged, seen: &SeenEnds, now: Millis) -> Option<Self> {
        let standing = session.standing();
        match standing.phase {
            _ if !standing.is_believed(now) => None,
            Phase::Running => Some(Self::Running),
            Phase::Waiting => Some(Self::Waiting),
            _ if seen.has(session) => None,
            _ if standing.went_wrong() => Some(Self::Failed),
            Phase::Done => Some(Self::Finished),
            Phase::Interrupted | Phase::Failed => None,
        }
    }
}

/// Each list is in the order in which a person should look at it.
pub struct Groups<'a, S> {
    pub waiting: Vec<&'a S>,
    pub failed: Vec<&'a S>,
    pub finished: Vec<&'a S>,
    /// A person's come before a script's.
    pub running: Vec<&'a S>,
}

impl<'a, S: Staged> Groups<'a, S> {
    pub fn new(listed: &'a [S], seen: &SeenEnds, now: Millis) -> Self {
        let mut groups = Self { waiting: Vec::new(), failed: Vec::new(), finished: Vec::new(), running: Vec::new() };
        for session in listed {
            match Group::of(session, seen, now) {
                Some(Group::Waiting) => groups.waiting.push(session),
                Some(Group::Failed) => groups.failed.push(session),
                Some(Group::Finished) => groups.finished.push(session),
                Some(Group::Running) => groups.running.push(session),
                None => {}
            }
        }
        let since = |session: &&S| session.standing().waiting_since.or(session.standing().ended_at);
        groups.waiting.sort_by_key(since);
        groups.failed.sort_by_key(since);
        groups.finished.sort_by_key(since);
        groups.running.sort_by_key(|session| session.standing().unattended);
        groups
    }
}
