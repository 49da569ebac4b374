//! What the choice of a session goes by.

use crate::{
    Millis,
    wire::{self, Phase, SessionId},
};

/// Where a session's latest turn stands. Times are on the gateway's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    /// Its phase.
    pub phase: Phase,
    /// When it ended.
    pub ended_at: Option<Millis>,
    /// When it stops being believed.
    pub stale_at: Option<Millis>,
    /// Since when it has waited in the terminal.
    pub waiting_since: Option<Millis>,
    /// Whether a script runs it.
    pub unattended: bool,
    /// Whether the gate has refused one of its calls with nobody to ask.
    pub refused: bool,
}

impl Standing {
    pub(super) fn is_over(self) -> bool {
        !matches!(self.phase, Phase::Running | Phase::Waiting)
    }

    /// Whether it has ended in a way that a person must dismiss.
    pub fn went_wrong(self) -> bool {
        self.phase == Phase::Failed || (self.refused && self.is_over())
    }

    /// Whether its station is still in touch.
    pub fn is_believed(self, now: Millis) -> bool {
        self.stale_at.is_none_or(|at| now < at)
    }

    /// Whether it has ended, less than `span` ago.
    pub(super) fn ended_within(self, span: Millis, now: Millis) -> bool {
        self.ended_at.is_some_and(|at| now < at + span)
    }
}

/// A session in whatever form a deck keeps it.
pub trait Staged: Clone {
    /// Its id.
    fn id(&self) -> &SessionId;
    /// Where its latest turn stands.
    fn standing(&self) -> Standing;
}

impl Staged for wire::Session {
    fn id(&self) -> &SessionId {
        &self.session
    }

    fn standing(&self) -> Standing {
        let Self { phase, ended_at, stale_at, waiting_since, unattended, refused, .. } = *self;
        Standing { phase, ended_at, stale_at, waiting_since, unattended, refused }
    }
}

/// The sessions of a workspace's state.
pub struct Sessions<'a, S> {
    /// Those that count, the latest first.
    pub listed: &'a [S],
    /// The active one, which is not among them once it has closed.
    pub active: Option<&'a S>,
}

impl<'a, S: Staged> Sessions<'a, S> {
    pub(super) fn all(&self) -> impl Iterator<Item = &'a S> + use<'a, S> {
        self.listed.iter().chain(self.active)
    }

    pub(super) fn find(&self, id: &SessionId) -> Option<&'a S> {
        self.all().find(|session| session.id() == id)
    }
}
