//! Whether a station has a link, and when it tries for one.

use std::collections::VecDeque;

use super::{Output, Station, Timer};
use crate::{
    Millis,
    wire::{CardId, Phase, Terms, Version},
};

/// Why a link ended, or did not open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The network or the gateway failed, or something else answered in its place.
    Broken,
    /// The gateway asked for a pause this long.
    Limited(Millis),
    /// The gateway does not take the key, or has no link for stations. Trying again soon would not help.
    Refused,
}

/// How much hangs on the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// Nothing runs.
    Idle,
    /// A session has been waiting for a person, who may come at any time.
    Waiting,
    /// A turn runs, or has just ended without the workspace knowing.
    Busy,
    /// A person may be about to answer a card.
    Holding,
}

impl Pace {
    /// The longest time between two updates.
    pub const fn heartbeat(self) -> Millis {
        match self {
            Self::Idle | Self::Waiting => 50_000,
            Self::Busy => 20_000,
            Self::Holding => 10_000,
        }
    }

    /// How long the workspace may believe an update: three heartbeats.
    pub const fn validity(self) -> Millis {
        3 * self.heartbeat()
    }

    /// The longest pause between two tries to connect.
    const fn longest_retry(self) -> Millis {
        match self {
            Self::Idle => 60_000,
            Self::Waiting | Self::Busy => 3000,
            Self::Holding => 1500,
        }
    }
}

#[derive(Default)]
pub struct Link {
    pub line: Connection,
    /// The latest round's number.
    pub round: u64,
    /// How far the gateway's clock is ahead of ours.
    pub offset: Option<i64>,
    /// The least time between two routine updates that the workspace asks for.
    pub routine_gap: Millis,
    /// How many decks the last receipt counted.
    pub decks: Option<usize>,
    /// Since when there has been no link, if one has failed.
    pub lost_at: Option<Millis>,
    /// Tries that have failed in a row.
    failures: u32,
    /// The gateway wants no try before this.
    barred_until: Millis,
    is_refused: bool,
}

pub enum Connection {
    /// Since when, and the share of the pause to wait, in 256ths.
    Down(Millis, u64),
    Dialing(Millis),
    Up(Round),
}

/// One run of updates, which begins with an empty one and then sends everything.
pub struct Round {
    pub opened_at: Millis,
    pub next: Version,
    /// The step and the time of each update that has had no receipt yet.
    pub unanswered: VecDeque<(u64, Millis)>,
    /// Whether the first receipt has come, which tells the gateway's clock.
    pub greeted: bool,
    pub sent_at: Millis,
    /// The pace at which the last update was sent, which set how long it is valid.
    pub pace: Pace,
    /// When the workspace stops believing the last update.
    pub valid_until: Millis,
    pub held: Vec<CardId>,
}

impl Default for Connection {
    fn default() -> Self {
        Self::Down(0, 0)
    }
}

impl Link {
    /// A link that has never been tried. Its rounds go on counting, in case the workspace is the same.
    pub fn afresh(&self) -> Self {
        Self { round: self.round, ..Self::default() }
    }

    pub fn is_up(&self) -> bool {
        matches!(self.line, Connection::Up(_))
    }

    /// Makes the next try come soon, as someone now waits for it.
    pub fn hurry(&mut self) {
        self.failures = self.failures.min(1);
        if let (true, Connection::Down(since, _)) = (self.is_refused, &self.line) {
            self.barred_until = since + Timer::RefusedInHaste.span();
        }
    }

    /// Whether a hook would wait in vain.
    pub fn is_hopeless(&self, now: Millis, terms: Terms) -> bool {
        let barred_for = self.barred_until.saturating_sub(now);
        (!terms.lasting && self.is_refused && barred_for > 0)
            || (!terms.mirrored && barred_for >= Timer::Patience.span())
    }

    /// When the link is to be taken for dead.
    pub fn times_out_at(&self) -> Option<Millis> {
        match &self.line {
            Connection::Down(..) => None,
            Connection::Dialing(since) => Some(since + Timer::Connect.span()),
            Connection::Up(round) => round.unanswered.front().map(|(_, sent_at)| sent_at + Timer::Receipt.span()),
        }
    }

    pub fn retry_at(&self, pace: Pace) -> Option<Millis> {
        let Connection::Down(since, share) = self.line else { return None };
        let pause = (Timer::FirstRetry.span() << self.failures.saturating_sub(1).min(16)).min(pace.longest_retry());
        Some(since.max(self.barred_until) + pause * share / 256)
    }
}

impl Station {
    /// Notes that the link which [`Output::Connect`] asked for is open.
    pub fn linked(&mut self, now: Millis) {
        self.step(now, |this| {
            if let Connection::Dialing(_) = this.link.line {
                this.link.line = Connection::Up(Round::new(now, 0));
                this.begin_round(now);
            }
        });
    }

    /// Notes that the link has ended, or did not open.
    pub fn unlinked(&mut self, now: Millis, failure: Failure) {
        self.step(now, |this| {
            if !matches!(this.link.line, Connection::Down(..)) {
                this.lose_link(now, failure);
            }
        });
    }

    /// Whether the workspace has confirmed the link.
    pub fn is_linked(&self) -> bool {
        matches!(&self.link.line, Connection::Up(round) if round.greeted)
    }

    /// How much hangs on the link.
    pub fn pace(&self, now: Millis) -> Pace {
        let is_recent = |at: Millis| at > 0 && now < at + Timer::Undelivered.span();
        let moved_lately = self.sessions.iter().any(|session| is_recent(session.moved_at()));
        let undelivered = !self.is_linked() && moved_lately;
        let is_in = |phase| self.turns().any(|(_, turn)| turn.phase(now) == Some(phase));
        if self.holds.iter().any(|hold| hold.expects_answer(now)) {
            Pace::Holding
        } else if undelivered || !self.handshakes.is_empty() || is_in(Phase::Running) {
            Pace::Busy
        } else if is_in(Phase::Waiting) {
            Pace::Waiting
        } else {
            Pace::Idle
        }
    }

    pub(super) fn lose_link(&mut self, now: Millis, failure: Failure) {
        let link = &mut self.link;
        let was_steady = matches!(&link.line, Connection::Up(round) if round.greeted && now >= round.opened_at + Timer::Steady.span());
        link.failures = if was_steady { 1 } else { link.failures.saturating_add(1) };
        let lost_at = *link.lost_at.get_or_insert(now);
        link.is_refused = failure == Failure::Refused;
        link.barred_until = match failure {
            Failure::Broken => 0,
            Failure::Limited(pause) => now + pause,
            Failure::Refused => now + Timer::Refused.span(),
        };
        // Jitter, so that a gateway that restarts is not met by all its stations at once.
        let [jitter, ..] = (self.random)();
        link.line = Connection::Down(now, 128 + u64::from(jitter / 2));
        self.outputs.push(Output::Disconnect);

        self.holds.iter_mut().for_each(|hold| hold.mark_unsent(now));
        // In a long outage one try is enough, or every subagent's prompt would be held up for nothing.
        let is_long = now >= lost_at + Timer::Patience.span();
        let in_vain = |terms: Terms| self.link.is_hopeless(now, terms) || (is_long && !terms.mirrored);
        let in_vain: Vec<_> =
            self.holds.iter().filter(|hold| in_vain(hold.terms)).map(|hold| hold.id.clone()).collect();
        self.give_up(now, |hold| in_vain.contains(&hold.id));
    }
}

impl Round {
    pub fn new(opened_at: Millis, round: u64) -> Self {
        Self {
            opened_at,
            next: Version { round, step: 0 },
            unanswered: VecDeque::new(),
            greeted: false,
            sent_at: 0,
            pace: Pace::Idle,
            valid_until: Millis::MAX,
            held: Vec::new(),
        }
    }
}
