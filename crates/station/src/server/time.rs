//! What a running station does on a timer: reading statuses, following its config, and exiting.

use std::fs;

use slopdeck_client::{Config, station::LinkState, uptime};
use slopdeck_core::Millis;

use super::Server;
use crate::stay::{self, Departure};

/// How often the status of a session is read while its turn runs.
const GLANCE: Millis = 50;
/// How often everything else is looked at: idle sessions, the config, the program and the socket.
const ROUND: Millis = 2000;

impl Server {
    /// Does what is due, and returns when to come back, or why to leave.
    pub fn keep_time(&mut self, now: Millis) -> Result<Millis, Departure> {
        let is_round = now >= self.round_at + ROUND;
        let watching = |this: &Self| this.watches.iter().any(|watch| this.station.needs_watching(now, &watch.session));
        let glance_at = |this: &Self| watching(this).then_some(this.glanced_at + GLANCE);
        if is_round || self.station.next_deadline(now).into_iter().chain(glance_at(self)).any(|at| at <= now) {
            self.look(now, is_round);
            self.station.tick(now);
            self.carry_out(now);
        }
        if is_round {
            self.make_round(now);
        }
        let wake_at =
            self.station.next_deadline(now).into_iter().chain(glance_at(self)).fold(self.round_at + ROUND, u64::min);
        self.departure.map_or(Ok(wake_at), Err)
    }

    pub fn dismiss(&mut self, why: Departure) {
        self.departure.get_or_insert(why);
        self.changed.notify_one();
    }

    /// Its held hooks go on to the next station, unless there is to be none.
    pub fn depart(&mut self, why: Departure) {
        let now = uptime();
        self.trace.line(now, format_args!("leave {why:?}"));
        let is_done = why == Departure::Removed || (why == Departure::Idle && self.station.is_delivered());
        match why {
            // Sessions whose hooks name no process are over too, as far as anyone will know.
            Departure::Idle => {
                for session in self.station.turns().map(|(session, _)| session.clone()).collect::<Vec<_>>() {
                    self.station.close(now, &session);
                }
            }
            Departure::Removed => self.station.rekey(now, None),
            Departure::GivesWay | Departure::Replaced => {}
        }
        self.carry_out(now);
        self.held.clear();
        // If the folder was deleted and made again, the files there are another station's.
        if self.socket.is_unchanged() {
            self.write_notes(now);
            if is_done {
                self.notebook.remove();
            }
            _ = fs::remove_file(&self.socket.path);
        }
    }

    /// Reads the status of the sessions that need it, or of all, and closes those whose process has gone.
    pub(super) fn look(&mut self, now: Millis, at_all: bool) {
        self.glanced_at = now;
        let mut gone = Vec::new();
        for watch in &mut self.watches {
            let is_due = at_all || self.station.needs_watching(now, &watch.session);
            if !self.station.is_open(&watch.session) || (is_due && !watch.look(now, &mut self.station, &self.trace)) {
                gone.push(watch.session.clone());
            }
        }
        for session in gone {
            self.trace.line(now, format_args!("gone {session}"));
            self.watches.retain(|watch| watch.session != session);
            self.station.close(now, &session);
        }
    }

    fn make_round(&mut self, now: Millis) {
        self.round_at = now;
        if !self.socket.is_unchanged() {
            return self.dismiss(Departure::Removed);
        }
        self.follow_setup(now);
        self.follow_titles(now);
        self.adapters.forget_closed(&self.station);
        self.write_notes(now);
        let is_busy = self.station.held() > 0 || self.station.turns().any(|(_, turn)| turn.is_live(now));
        if is_busy || !self.watches.is_empty() || !self.bridges.is_empty() {
            self.needed_at = now;
        } else if stay::has_lingered(now - self.needed_at, self.station.is_delivered()) {
            self.dismiss(Departure::Idle);
        }
    }

    pub(super) fn follow_setup(&mut self, now: Millis) {
        if self.program.is_replaced() {
            self.dismiss(Departure::Replaced);
        } else if self.setup.refresh() {
            self.rekey(now);
        }
    }

    pub(super) fn rekey(&mut self, now: Millis) {
        self.trace.line(now, format_args!("config read, usable: {}", self.setup.config.is_some()));
        self.link_state = LinkState::Unused;
        let keys = self.setup.config.as_ref().map(Config::keys);
        self.input(|station, now| station.rekey(now, keys));
    }
}
