//! The station: one machine's sessions and held hooks, and its end of the link to the workspace.
//!
//! Inputs are methods that take the time, on a clock that cannot be set and that counts sleep. What must then be done
//! comes out of [`Station::outputs`]. The process that does it is in `crates/station`.

mod duplicates;
mod endings;
mod hold;
mod holds;
mod hooks;
mod leaving;
mod lifetime;
mod link;
mod session;
mod summary;
mod terminal;
mod timer;
mod underway;
mod updates;

use std::mem;

use serde::{Deserialize, Serialize};

use self::{
    duplicates::DuplicateHooks,
    endings::Endings,
    hold::Hold,
    lifetime::{FailedNetworks, Lifetime},
    link::Link,
    session::{Note, TrackedSession},
};
pub use self::{
    duplicates::{HookRun, Source},
    hold::{Caller, Waiter},
    hooks::Arrival,
    lifetime::{Build, Departure},
    link::{Failure, Pace},
    timer::Timer,
};
use crate::{
    Millis,
    decision::Decision,
    limits::SESSIONS,
    seal::{Keys, Nonce},
    tracker::{Status, Tracker},
    wire::{Asking, Gauge, Lesson, Phase, Sealed, SessionId, Turn, Update, Went, Who},
};

/// How many sessions that have closed are kept, for a person who has yet to see how they ended.
const CLOSED_KEPT: usize = 24;

/// Something for the station's process to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// Open a link, and say how that went with [`Station::linked`] or [`Station::unlinked`].
    Connect,
    /// Drop the link, and pass on nothing more that comes from it.
    Disconnect,
    /// Note that the gateway did not answer in time. A [`Self::Disconnect`] follows.
    TimedOut,
    /// Send this over the link.
    Send(Update),
    /// End a held hook with this decision. Comes exactly once for each, unless it has hung up.
    Reply(Caller, Decision),
    /// Stop the turn of this session.
    Stop(SessionId),
    /// Bring this session's terminal to the front, and say what came of that with [`Station::went`].
    Go(SessionId),
    /// Make this rule, which a person has picked on one of this session's cards.
    Learn(SessionId, Lesson),
    /// Keep this for `slopdeck status`. It holds no content.
    Trouble(String),
    /// Exit, and send each hook that is still held on to the next station.
    Leave {
        /// Why.
        why: Departure,
        /// Whether the next station needs this one's notes.
        keeps_notes: bool,
    },
}

/// What a station leaves for the next one. It holds no content but the projects' names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    sessions: Vec<Note>,
    #[serde(rename = "tried")]
    failed_networks: FailedNetworks,
}

/// One machine's sessions and held hooks.
pub struct Station {
    /// `None` while the machine has no workspace.
    keys: Option<Keys>,
    random: Box<dyn FnMut() -> Nonce>,
    sessions: Vec<TrackedSession>,
    /// Oldest first.
    holds: Vec<Hold>,
    endings: Endings,
    handshakes: Vec<(SessionId, Millis)>,
    duplicates: DuplicateHooks,
    link: Link,
    /// When to begin a new round, if the workspace believes in a session that was dropped here.
    resend_at: Option<Millis>,
    lifetime: Lifetime,
    /// Whether any session's process or bridge is still there.
    has_company: bool,
    outputs: Vec<Output>,
}

impl Station {
    /// A station that takes up the sessions which an earlier one noted. `random` must never repeat itself.
    pub fn new(now: Millis, build: Build, notes: Notes, random: impl FnMut() -> Nonce + 'static) -> Self {
        let sessions = notes.sessions.into_iter().take(SESSIONS).map(TrackedSession::resume).collect();
        Self {
            keys: None,
            random: Box::new(random),
            sessions,
            holds: Vec::new(),
            endings: Endings::default(),
            handshakes: Vec::new(),
            duplicates: DuplicateHooks::default(),
            link: Link::default(),
            resend_at: None,
            lifetime: Lifetime::new(now, build, notes.failed_networks),
            has_company: false,
            outputs: Vec::new(),
        }
    }

    /// Takes what the inputs so far require, in order.
    pub fn outputs(&mut self) -> Vec<Output> {
        mem::take(&mut self.outputs)
    }

    /// Moves to another workspace or other keys, or to none. No answer can come for the hooks that were held.
    pub fn rekey(&mut self, now: Millis, keys: Option<Keys>) {
        self.step(now, |this| {
            this.give_up(now, |_| true);
            this.outputs.push(Output::Disconnect);
            this.endings = Endings::default();
            this.keys = keys;
            this.link = this.link.afresh();
        });
    }

    /// Takes the status of a session's process. Give it whenever it changes, and before every [`Self::tick`].
    pub fn observe(&mut self, now: Millis, session: &SessionId, status: Option<Status>) {
        if let Some(session) = self.session(now, session) {
            session.tracker.observe(now, status);
            session.terminal.note_process();
        }
    }

    /// Takes what came of an [`Output::Go`].
    pub fn went(&mut self, now: Millis, id: &SessionId, went: Went) {
        self.step(now, |this| {
            if let Some(session) = this.sessions.iter_mut().find(|session| session.id == *id) {
                session.terminal.arrive(went);
            }
        });
    }

    /// Notes that a session's agent has no status, but tells of each answer and of each turn's end.
    pub fn vouch(&mut self, now: Millis, session: &SessionId) {
        if let Some(session) = self.session(now, session) {
            session.tracker.vouch();
        }
    }

    /// Notes that a session's agent has gone.
    pub fn close(&mut self, now: Millis, id: &SessionId) {
        self.step(now, |this| {
            let open = this.sessions.iter_mut().find(|session| session.id == *id && !session.tracker.is_closed());
            if let Some(session) = open {
                session.tracker.close(now);
            }
        });
    }

    /// Notes whether a session can be stopped, and its model and context use if they are to be shown.
    pub fn steer(&mut self, now: Millis, id: &SessionId, stoppable: bool, gauge: Option<Gauge>) {
        self.step(now, |this| {
            if let Some(session) = this.session(now, id) {
                session.stoppable = stoppable;
                session.gauge = gauge.or(session.gauge.take());
            }
        });
    }

    /// Notes what tells a session from others. It is sent with the next update.
    pub fn name(&mut self, now: Millis, id: &SessionId, who: Who) {
        if let Some(session) = self.session(now, id) {
            session.who = Some(who);
        }
    }

    /// Lets time pass.
    pub fn tick(&mut self, now: Millis) {
        self.sessions.iter_mut().for_each(|session| session.tick(now));
        self.step(now, |_| ());
        if self.idle_at().is_some_and(|at| at <= now) {
            self.dismiss(now, Departure::Idle);
        }
    }

    /// Whether a change of a session's status would still change anything.
    pub fn needs_watching(&self, now: Millis, id: &SessionId) -> bool {
        self.sessions.iter().any(|session| session.id == *id && session.tracker.needs_watching(now))
    }

    /// Whether any agent is at work, and not waiting for a person.
    pub fn is_any_working(&self, now: Millis) -> bool {
        let runs = |tracker: &Tracker| tracker.turn().is_some_and(|turn| turn.phase(now) == Some(Phase::Running));
        self.sessions.iter().any(|session| runs(&session.tracker) && !session.tracker.holds_any())
    }

    /// Whether a session is known and not over.
    pub fn is_open(&self, id: &SessionId) -> bool {
        self.sessions.iter().any(|session| session.id == *id && !session.tracker.is_closed())
    }

    /// Each session that has had a turn, with its latest.
    pub fn turns(&self) -> impl Iterator<Item = (&SessionId, Turn)> {
        self.sessions.iter().filter_map(|session| Some((&session.id, session.tracker.turn()?)))
    }

    /// Each call that the gate has refused with nobody to ask, with its session's project.
    pub fn refusals(&self) -> impl Iterator<Item = (&str, &Asking)> {
        self.sessions
            .iter()
            .flat_map(|session| session.summary.refused.iter().map(|asking| (session.project(), asking)))
    }

    /// What a later station needs in order to take the sessions up.
    pub fn notes(&self) -> Notes {
        // A session that has closed is noted only for as long as its end may be undelivered, so that no log builds up.
        let is_delivered =
            |session: &TrackedSession| session.tracker.is_closed() && session.has_announced_end() && self.is_linked();
        let sessions =
            self.sessions.iter().filter(|session| !is_delivered(session)).filter_map(TrackedSession::note).collect();
        Notes { sessions, failed_networks: self.lifetime.failed_networks.clone() }
    }

    /// When [`Self::tick`] next has something to do.
    pub fn next_deadline(&self, now: Millis) -> Option<Millis> {
        let trackers = self.sessions.iter().filter_map(TrackedSession::next_deadline);
        let holds = self.holds.iter().map(Hold::next_change);
        let own = [self.link.times_out_at(), self.next_move_at(now), self.resend_at, self.idle_at()];
        trackers.chain(holds).chain(own.into_iter().flatten()).min()
    }

    fn fire_timers(&mut self, now: Millis) {
        self.follow_hold_timers(now);
        self.handshakes.retain(|(_, at)| now < at + Timer::Handshake.span());
        if self.resend_at.take_if(|at| *at <= now).is_some() {
            self.begin_round(now);
        }
        if self.link.times_out_at().is_some_and(|at| at <= now) {
            self.outputs.push(Output::TimedOut);
            self.lose_link(now, Failure::Broken);
        }
    }

    /// Runs one input: deadlines first, so that nothing overdue can be answered, and the link's next move last.
    fn step(&mut self, now: Millis, input: impl FnOnce(&mut Self)) {
        self.fire_timers(now);
        input(self);
        self.retire_holds(now);
        self.note_lasting_holds();
        for session in &mut self.sessions {
            session.renew_stop_token(&mut self.random);
            session.terminal.renew_token(session.tracker.is_closed(), &mut self.random);
            session.follow_turn(now);
        }
        self.forget_closed(now);
        self.drive_link(now);
        self.follow_need(now);
    }

    /// The session with this id, made if it is new.
    fn session(&mut self, now: Millis, id: &SessionId) -> Option<&mut TrackedSession> {
        if !self.sessions.iter().any(|session| session.id == *id) {
            let least = self.sessions.iter().enumerate().min_by_key(|(_, session)| session.tracker.worth(now));
            if self.sessions.len() >= SESSIONS
                && let Some((index, _)) = least
            {
                // The workspace believes a session for as long as the round in which it came lasts.
                if self.sessions.remove(index).was_sent_live(now) {
                    self.resend_at.get_or_insert(now + Timer::Crowded.span());
                }
            }
            self.sessions.push(TrackedSession::new(id.clone()));
        }
        self.sessions.iter_mut().find(|session| session.id == *id)
    }

    /// Of the sessions that have closed, those with a refusal or a failure are the last to go, and then the latest.
    fn forget_closed(&mut self, now: Millis) {
        let linked = self.link.is_up();
        let is_spent = |session: &TrackedSession| session.tracker.is_closed() && (!linked || session.is_sent());
        let worth = |session: &TrackedSession| {
            let is_kept = session.kept_until().is_some_and(|until| now < until);
            let went_wrong = session.turn().is_some_and(|turn| turn.refused || turn.phase(now) == Some(Phase::Failed));
            (is_kept && went_wrong, is_kept, session.moved_at())
        };
        let mut spent: Vec<_> = self.sessions.iter().filter(|session| is_spent(session)).map(worth).collect();
        spent.sort_unstable();
        if let Some(least_kept) = spent.iter().rev().nth(CLOSED_KEPT - 1) {
            self.sessions.retain(|session| !is_spent(session) || worth(session) >= *least_kept);
        }
    }

    /// Carries out a request to stop or to go, if a deck with the secret made it. Its token then changes.
    fn take_order(&mut self, sealed: &Sealed) {
        let Some(keys) = &self.keys else { return };
        let stop = keys.open_stop(sealed);
        let go = keys.open_go(sealed);
        for session in &mut self.sessions {
            if stop.as_ref().is_some_and(|token| session.spend_stop_token(token)) {
                self.outputs.push(Output::Stop(session.id.clone()));
            }
            if go.as_ref().is_some_and(|token| session.terminal.spend_token(token)) {
                self.outputs.push(Output::Go(session.id.clone()));
            }
        }
    }
}
