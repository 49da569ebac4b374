//! A station's way out.

use super::{
    Output, Station,
    lifetime::{Build, Departure, Presence},
    session::TrackedSession,
};
use crate::Millis;

impl Station {
    /// Meets a caller that would start a station like `theirs` if there were none, and gives way if that one is better.
    pub fn meet(&mut self, now: Millis, theirs: &Build) {
        let link_is_down = self.link.lost_at.is_some();
        if !self.is_leaving() && self.lifetime.gives_way_to(now, theirs, link_is_down) {
            self.dismiss(now, Departure::GivesWay);
        }
    }

    /// Notes whether any session's process or bridge is still there. The station stays for as long as one is.
    pub fn note_company(&mut self, now: Millis, has_company: bool) {
        self.has_company = has_company;
        self.follow_need(now);
    }

    /// Makes the station leave. Its held hooks go on to the next station, unless there is to be none.
    pub fn dismiss(&mut self, now: Millis, why: Departure) {
        if self.is_leaving() {
            return;
        }
        self.lifetime.presence = Presence::Leaving(why);
        let keeps_notes = match why {
            Departure::Idle => !self.is_delivered(),
            Departure::Removed => false,
            Departure::GivesWay | Departure::Replaced => true,
        };
        match why {
            // Sessions whose hooks name no process are over too, as far as anyone will know.
            Departure::Idle => self.step(now, |this| {
                for session in this.sessions.iter_mut().filter(|session| !session.tracker.is_closed()) {
                    session.tracker.close(now);
                }
            }),
            Departure::Removed => self.rekey(now, None),
            Departure::GivesWay | Departure::Replaced => {}
        }
        self.outputs.push(Output::Leave { why, keeps_notes });
    }

    /// Whether it takes no more hooks.
    pub fn is_leaving(&self) -> bool {
        matches!(self.lifetime.presence, Presence::Leaving(_))
    }

    pub(super) fn follow_need(&mut self, now: Millis) {
        let is_at_work = !self.holds.is_empty() || self.sessions.iter().any(|session| session.is_live(now));
        let keeps_an_end = self.sessions.iter().filter_map(TrackedSession::kept_until).any(|until| now < until);
        self.lifetime.note_need(now, is_at_work || keeps_an_end || self.has_company);
    }

    pub(super) fn idle_at(&self) -> Option<Millis> {
        self.lifetime.idle_at(self.is_delivered())
    }
}
