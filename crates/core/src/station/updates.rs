//! What goes over a station's link: when the next update is due, what it holds, and what a receipt means.

use super::{
    Failure, Output, Station, Timer,
    hold::Hold,
    link::{Connection, Round},
    session::TrackedSession,
};
use crate::{
    Millis,
    limits::LINK_BYTES,
    wire::{CardId, Opaque, Receipt, Update},
};

/// While this many updates await their receipts, further changes gather for the next one.
const MOST_UNANSWERED: usize = 8;
/// The two clocks are compared anew only when they are found to differ by more, so that a deck's timer stays still.
const CLOCK_SLACK: i64 = 250;

impl Station {
    /// Takes a receipt from the workspace.
    pub fn receive(&mut self, now: Millis, receipt: &Receipt) {
        self.step(now, |this| {
            let Connection::Up(round) = &mut this.link.line else { return };
            let version = match receipt.version {
                Some(version) if version.round == round.next.round && version.step < round.next.step => version,
                // An earlier station of this machine got further, as its clock had run for longer.
                Some(version) if version.round > round.next.round => {
                    this.link.round = version.round;
                    return this.begin_round(now);
                }
                None if round.greeted => {
                    this.link.lost_at.get_or_insert(now);
                    return this.begin_round(now);
                }
                _ => return,
            };
            let sent_at = round.unanswered.iter().find(|(step, _)| *step == version.step).map(|(_, at)| *at);
            round.unanswered.retain(|(step, _)| *step > version.step);
            round.greeted = true;
            this.link.decks = Some(receipt.decks);
            this.link.routine_gap = receipt.routine_gap;
            this.link.lost_at = None;
            let moved = sent_at.is_some_and(|sent_at| this.compare_clocks(sent_at, receipt.now, now));
            if moved || receipt.forgot {
                this.sessions.iter_mut().for_each(TrackedSession::mark_unsent);
            }
            let offset = this.link.offset.unwrap_or(0);
            this.take_verdicts(now, version.step, receipt, |at| at.saturating_add_signed(-offset));
            receipt.orders.iter().for_each(|order| this.take_order(order));
        });
    }

    /// Whether the workspace has confirmed all that there is to tell, or there is no workspace.
    pub fn is_delivered(&self) -> bool {
        match &self.link.line {
            _ if !self.wants_link() => true,
            Connection::Up(round) => {
                round.greeted && round.unanswered.is_empty() && self.changes_due_at(round).is_none()
            }
            _ => false,
        }
    }

    /// Starts sending everything again, if there is a link.
    pub(super) fn begin_round(&mut self, now: Millis) {
        let Connection::Up(round) = &mut self.link.line else { return };
        self.link.round = self.link.round.saturating_add(1).max(now);
        *round = Round::new(round.opened_at, self.link.round);
        self.sessions.iter_mut().for_each(TrackedSession::mark_unsent);
        self.holds.iter_mut().for_each(|hold| hold.mark_unsent(now));
        self.endings.mark_unsent(now);
    }

    /// When to connect, or to send the next update.
    pub(super) fn next_move_at(&self, now: Millis) -> Option<Millis> {
        match &self.link.line {
            Connection::Down(..) if self.wants_link() => self.link.retry_at(self.pace(now)),
            Connection::Up(round) if round.next.step == 0 => Some(0),
            Connection::Up(round) if round.greeted && round.unanswered.len() < MOST_UNANSWERED => {
                let heartbeat = round.sent_at + self.pace(now).max(round.pace).heartbeat();
                Some(self.changes_due_at(round).map_or(heartbeat, |due| due.min(heartbeat)))
            }
            _ => None,
        }
    }

    pub(super) fn drive_link(&mut self, now: Millis) {
        // This machine has slept. Waiting to find out that the connection died meanwhile would take seconds.
        if matches!(&self.link.line, Connection::Up(round) if round.valid_until <= now) {
            self.lose_link(now, Failure::Broken);
        }
        while self.next_move_at(now).is_some_and(|at| at <= now) {
            if let Some(update) = self.make_update(now) {
                self.outputs.push(Output::Send(update));
            } else {
                self.link.line = Connection::Dialing(now);
                self.outputs.push(Output::Connect);
            }
        }
    }

    fn wants_link(&self) -> bool {
        let has_news = !self.handshakes.is_empty() || self.sessions.iter().any(TrackedSession::has_something_to_tell);
        self.keys.is_some() && has_news
    }

    fn changes_due_at(&self, round: &Round) -> Option<Millis> {
        let is_urgent = !self.handshakes.is_empty()
            || !self.endings.are_sent()
            || !listed(&self.holds).eq(&round.held)
            || self.holds.iter().any(|hold| hold.is_unsent() && (hold.is_news || round.next.step == 1))
            || self.sessions.iter().any(TrackedSession::is_urgent);
        if is_urgent {
            Some(0)
        } else if self.holds.iter().any(Hold::is_unsent) {
            Some(round.sent_at + Timer::Routine.span())
        } else if !self.sessions.iter().all(TrackedSession::is_sent) {
            Some(round.sent_at + Timer::Routine.span().max(self.link.routine_gap))
        } else {
            None
        }
    }

    /// `None` if there is no link.
    fn make_update(&mut self, now: Millis) -> Option<Update> {
        let pace = self.pace(now);
        let valid_for = pace.validity();
        let (Connection::Up(round), Some(keys)) = (&mut self.link.line, &self.keys) else { return None };
        let version = round.next;
        round.held = listed(&self.holds).cloned().collect();
        round.unanswered.push_back((version.step, now));
        round.next.step = version.step + 1;
        round.sent_at = now;
        round.pace = pace;
        round.valid_until = now + valid_for;
        let mut update = Update {
            version,
            valid_for: Some(valid_for),
            held: round.held.clone(),
            endings: self.endings.send(),
            ..Update::default()
        };
        let (true, Some(offset)) = (round.greeted, self.link.offset) else {
            update.expects_decks = self.link.lost_at.is_some() && self.link.decks != Some(0);
            return Some(update);
        };

        let shift = |at: Millis| if at == 0 { 0 } else { at.saturating_add_signed(offset) };
        update.handshakes = self.handshakes.drain(..).map(|(session, _)| session).collect();
        // Whatever does not fit goes in the next update. No one part is larger than the half that is kept free.
        let mut size = 0;
        for session in self.sessions.iter_mut().filter(|session| !session.is_sent()) {
            if size < LINK_BYTES / 2 {
                update.sessions.push(session.send(keys, &mut self.random, shift));
                size += Opaque::new(&update.sessions.last()).as_str().len();
            }
        }
        for hold in self.holds.iter_mut().filter(|hold| hold.is_unsent()) {
            if size < LINK_BYTES / 2 {
                let card = hold.offer_in(version.step, keys, (self.random)(), shift);
                size += card.content.as_str().len();
                update.cards.push(card);
            }
        }
        Some(update)
    }

    /// The gateway read its clock between our two times. Returns whether that shows our offset to have been wrong.
    fn compare_clocks(&mut self, sent_at: Millis, theirs: Millis, now: Millis) -> bool {
        let ahead_of = |ours: Millis| theirs.checked_signed_diff(ours).unwrap_or(0).clamp(i64::MIN / 4, i64::MAX / 4);
        let least = ahead_of(now);
        let most = ahead_of(sent_at);
        let fits = self.link.offset.is_some_and(|offset| (least - CLOCK_SLACK..=most + CLOCK_SLACK).contains(&offset));
        if !fits {
            self.link.offset = Some(least.midpoint(most));
        }
        !fits
    }
}

fn listed(holds: &[Hold]) -> impl Iterator<Item = &CardId> {
    holds.iter().filter(|hold| hold.is_listed()).map(|hold| &hold.id)
}
