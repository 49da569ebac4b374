//! A workspace's sessions: which are remembered, and which is shown.

use super::session::{Ending, Heard, Session};
use crate::{
    Millis,
    limits::SESSIONS,
    wire::{self, Envelope, Kind, Opaque, Phase},
};

/// In the order in which they last reported.
#[derive(Debug, Default)]
pub struct Sessions(pub Vec<Session>);

impl Sessions {
    /// Takes a report. `on_deck` is whether the thread that made it has a card up.
    pub fn apply(&mut self, now: Millis, report: &Envelope, content: &Opaque, on_deck: bool) -> Option<Ending> {
        let known = self.0.iter().position(|session| session.id == report.session);
        // A session's end is worth remembering only to tell that the relay's other reports came before it.
        let starts_nothing = matches!(report.kind, Kind::End | Kind::Interrupt | Kind::Idle | Kind::AgentEnd);
        if report.kind == Kind::Unknown || (known.is_none() && starts_nothing && report.stamp.is_none()) {
            return None;
        }
        let mut session = known.map_or_else(|| Session::new(report.session.clone()), |index| self.0.remove(index));
        let was_shown = session.phase(now).is_some();
        let (heard, ending) = session.apply(now, report, content, on_deck);
        if self.0.len() >= SESSIONS {
            self.forget_one(now);
        }
        let place = match (heard, known) {
            (Heard::Moved, _) => self.0.len(),
            (Heard::Quietly, Some(index)) if was_shown => index,
            (Heard::Quietly, _) => 0,
        };
        self.0.insert(place, session);
        ending
    }

    /// Whether a request comes after the end of its own turn.
    pub fn have_outlived(&mut self, now: Millis, request: &Envelope) -> bool {
        self.find(request).is_some_and(|session| session.has_outlived(now, request))
    }

    /// Notes that a request is left to the terminal's dialog.
    pub fn send_to_terminal(&mut self, now: Millis, request: &Envelope) {
        if let Some(session) = self.find(request).filter(|_| !request.unattended) {
            session.wait(now, request.agent.as_ref());
        }
    }

    /// Notes that the way a request ended has stopped its thread.
    pub fn interrupt(&mut self, now: Millis, request: &Envelope) -> Option<Ending> {
        self.find(request).filter(|session| request.agent.is_none() && session.is_in(request))?.interrupt(now)
    }

    pub fn running_until(&self, now: Millis) -> Vec<Millis> {
        let running = self.0.iter().filter(|session| session.phase(now) == Some(Phase::Running));
        running.map(Session::stale_at).collect()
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

    fn find(&mut self, report: &Envelope) -> Option<&mut Session> {
        self.0.iter_mut().find(|session| session.id == report.session)
    }

    fn forget_one(&mut self, now: Millis) {
        if let Some((index, _)) = self.0.iter().enumerate().min_by_key(|(_, session)| session.worth(now)) {
            self.0.remove(index);
        }
    }
}
