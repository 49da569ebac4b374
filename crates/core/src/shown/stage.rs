//! One deck's choice of the session on its screen.

use super::{
    groups::{Group, Groups, SeenEnds},
    standing::{Sessions, Staged},
};
use crate::{Millis, wire::SessionId};

/// How long a running session keeps the screen from another that reports.
pub const DWELL: Millis = 6000;
/// How long a finish keeps the screen from a session that runs.
pub const SPOTLIGHT: Millis = 5000;
/// How long a finish keeps the screen from the clock, and from a script's run.
pub const LINGER: Millis = 60_000;
/// How long a session that was stepped to keeps the screen.
pub const VISIT: Millis = 15_000;
/// How many finishes wait for their time on the screen.
pub const FINISHES_QUEUED: usize = 4;

/// What one deck has shown, and what its viewer has looked at. Times are on the gateway's clock.
#[derive(Clone, Debug)]
pub struct Stage<S> {
    shown: Option<S>,
    shown_since: Millis,
    /// The turns that have just ended and are yet to have their time on the screen, the next first.
    finishes: Vec<S>,
    /// The sessions that a person is stepping through, in their fixed order, and the place of the one on the screen.
    tour: Vec<SessionId>,
    place: usize,
    stepped_at: Millis,
    /// The finishes that this tour has shown. They count as seen once it is over, so that none vanishes under a tap.
    visited: Vec<S>,
    seen: SeenEnds,
}

impl<S> Default for Stage<S> {
    fn default() -> Self {
        Self {
            shown: None,
            shown_since: 0,
            finishes: Vec::new(),
            tour: Vec::new(),
            place: 0,
            stepped_at: 0,
            visited: Vec::new(),
            seen: SeenEnds::default(),
        }
    }
}

impl<S: Staged> Stage<S> {
    /// Takes a new state.
    pub fn on_state(&mut self, sessions: &Sessions<'_, S>) {
        for session in sessions.all().filter(|session| !session.standing().is_over()) {
            self.seen.remove(session.id());
            self.finishes.retain(|finish| finish.id() != session.id());
        }
    }

    /// Takes the end of a turn. One that flashes is shown at once, so that the flash goes with its own name.
    pub fn on_ended(&mut self, now: Millis, session: S, flashes: bool) {
        if session.standing().unattended || !session.standing().ended_within(SPOTLIGHT, now) {
            return;
        }
        self.finishes.retain(|finish| finish.id() != session.id());
        if self.finishes.len() >= FINISHES_QUEUED {
            self.finishes.remove(0);
        }
        if flashes {
            self.finishes.insert(0, session);
        } else {
            self.finishes.push(session);
        }
    }

    /// Shows the next session. The order is fixed when a person begins to step: those that need them come first.
    pub fn step(&mut self, now: Millis, sessions: &Sessions<'_, S>) {
        let Groups { waiting, failed, finished, running } = Groups::new(sessions.listed, &self.seen, now);
        let order = [waiting, failed, finished, running].concat();
        let is_first_step = self.tour.is_empty();
        for session in &order {
            if !self.tour.contains(session.id()) {
                self.tour.push(session.id().clone());
            }
        }
        let shown = self.shown.as_ref().map(Staged::id);
        let begins_on_first = self.tour.first() == shown;
        let next = if is_first_step { usize::from(begins_on_first) } else { self.place + 1 };
        let mut places = (next..next + self.tour.len()).map(|place| place % self.tour.len());
        let at = |place: usize| order.iter().find(|session| Some(session.id()) == self.tour.get(place));
        let Some((place, session)) = places.find_map(|place| Some((place, *at(place)?))) else {
            return self.end_tour();
        };
        self.visit(now, place, session);
    }

    /// Shows the session that a person has picked from the tally.
    pub fn show(&mut self, now: Millis, id: &SessionId, sessions: &Sessions<'_, S>) {
        let Some(session) = sessions.find(id) else { return };
        let place = self.tour.iter().position(|toured| toured == id).unwrap_or(self.tour.len());
        if place == self.tour.len() {
            self.tour.push(id.clone());
        }
        self.visit(now, place, session);
    }

    /// Which of the tally's groups a session is in, if any.
    pub fn group_of(&self, now: Millis, session: &S) -> Option<Group> {
        Group::of(session, &self.seen, now)
    }

    fn visit(&mut self, now: Millis, place: usize, session: &S) {
        self.place = place;
        self.stepped_at = now;
        if session.standing().is_over() && !session.standing().went_wrong() {
            self.visited.push(session.clone());
        }
    }

    /// Whether the session on the screen went wrong, and has yet to be dismissed.
    pub fn can_dismiss(&self) -> bool {
        self.shown.as_ref().is_some_and(|shown| shown.standing().went_wrong() && !self.seen.has(shown))
    }

    /// Takes the session on the screen out of the tally, if it went wrong.
    pub fn dismiss(&mut self) {
        if self.can_dismiss()
            && let Some(shown) = &self.shown
        {
            self.seen.add(shown);
            self.finishes.retain(|finish| finish.id() != shown.id());
            self.end_tour();
        }
    }

    /// How many sessions wait for a person, or went wrong and have not been dismissed.
    pub fn needing_a_person(&self, now: Millis, sessions: &Sessions<'_, S>) -> usize {
        let groups = Groups::new(sessions.listed, &self.seen, now);
        groups.waiting.len() + groups.failed.len()
    }

    fn end_tour(&mut self) {
        self.tour.clear();
        for finish in self.visited.drain(..) {
            self.seen.add(&finish);
        }
    }

    /// The session to draw, or `None` for the clock. Call it whenever the screen is drawn.
    pub fn pick(&mut self, now: Millis, sessions: &Sessions<'_, S>) -> Option<&S> {
        let choice = self.stepped_to(now, sessions).or_else(|| self.choose(now, sessions));
        let is_the_same = choice.as_ref().zip(self.shown.as_ref()).is_some_and(|(a, b)| is_same_turn(a, b));
        if !is_the_same {
            self.shown_since = now;
        }
        self.shown = choice;
        self.shown.as_ref()
    }

    /// The session that a person has stepped to, until the visit is over.
    fn stepped_to(&mut self, now: Millis, sessions: &Sessions<'_, S>) -> Option<S> {
        if let Some(session) = sessions.find(self.tour.get(self.place)?)
            && session.standing().is_believed(now)
            && now < self.stepped_at + VISIT
        {
            return Some(session.clone());
        }
        self.end_tour();
        None
    }

    fn choose(&mut self, now: Millis, sessions: &Sessions<'_, S>) -> Option<S> {
        let shown_for = now.saturating_sub(self.shown_since);
        self.drop_spent_finishes(now, shown_for);
        let Groups { waiting, failed, running, .. } = Groups::new(sessions.listed, &self.seen, now);
        if let Some(urgent) = waiting.first().copied().or(self.finishes.first()).or(failed.first().copied()) {
            return Some(urgent.clone());
        }

        let just_ended = sessions.active.filter(|active| {
            let standing = active.standing();
            standing.is_believed(now) && standing.ended_within(LINGER, now) && !standing.went_wrong()
        });
        let Some(latest) = running.first() else { return just_ended.cloned() };
        let only_scripts_run = latest.standing().unattended;
        if let Some(ended) = just_ended
            && !ended.standing().unattended
            && (only_scripts_run || ended.standing().ended_within(SPOTLIGHT, now))
        {
            return Some(ended.clone());
        }

        let is_shown = |session: &S| self.shown.as_ref().is_some_and(|shown| shown.id() == session.id());
        match running.iter().find(|session| is_shown(session)) {
            Some(shown) if shown_for < DWELL && shown.standing().unattended == only_scripts_run => {
                Some((*shown).clone())
            }
            _ => Some((*latest).clone()),
        }
    }

    fn drop_spent_finishes(&mut self, now: Millis, shown_for: Millis) {
        let longest_wait = SPOTLIGHT * FINISHES_QUEUED as Millis;
        self.finishes.retain(|finish| finish.standing().ended_within(longest_wait, now));
        if shown_for >= SPOTLIGHT
            && let Some(shown) = &self.shown
        {
            self.finishes.retain(|finish| !is_same_turn(finish, shown));
        }
    }
}

fn is_same_turn<S: Staged>(one: &S, other: &S) -> bool {
    one.id() == other.id() && one.standing().ended_at == other.standing().ended_at
}
