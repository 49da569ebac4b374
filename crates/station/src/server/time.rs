//! What a running station does as time passes: reading statuses, and following its config and its own files.

use slopdeck_client::{Workspace, station::LinkState};
use slopdeck_core::{Millis, station::Departure};
use tracing::info;

use super::Server;

/// How often the processes, the config, the program and the socket are looked at.
const ROUND: Millis = 2000;
/// The same while an agent works, so that its clock stops soon if it is killed.
const BUSY_ROUND: Millis = 500;

impl Server {
    /// Does what is due, and returns when to come back, or why to leave.
    pub fn keep_time(&mut self, now: Millis) -> Result<Millis, Departure> {
        if now >= self.next_round(now) {
            self.make_round(now);
        } else if self.station.next_deadline(now).is_some_and(|at| at <= now) {
            self.tick(now);
        }
        if let Some(departure) = self.departure {
            return Err(departure);
        }
        let next_round = self.next_round(now);
        Ok(self.station.next_deadline(now).map_or(next_round, |at| at.min(next_round)))
    }

    /// Gives the station fresh statuses, and lets its time pass.
    pub fn tick(&mut self, now: Millis) {
        self.watches.look(now, &mut self.station);
        self.station.note_company(now, !self.watches.all.is_empty() || !self.bridges.is_empty());
        self.station.tick(now);
        self.carry_out(now);
    }

    pub fn dismiss(&mut self, why: Departure) {
        self.input(|station, now| station.dismiss(now, why));
    }

    fn next_round(&self, now: Millis) -> Millis {
        self.last_round + if self.station.is_any_working(now) { BUSY_ROUND } else { ROUND }
    }

    fn make_round(&mut self, now: Millis) {
        self.last_round = now;
        if !self.notebook.is_ours() {
            return self.dismiss(Departure::Removed);
        }
        self.watches.watch_folders();
        self.tick(now);
        self.follow_setup();
        self.follow_titles(now);
        self.memories.retain(|session| self.station.is_open(session));
        self.adapters.forget_closed(&self.station);
        self.write_notes(now);
    }

    pub(super) fn follow_setup(&mut self) {
        if self.setup.is_program_replaced() {
            self.dismiss(Departure::Replaced);
        } else if self.setup.refresh() {
            self.rekey();
        }
    }

    pub(super) fn rekey(&mut self) {
        info!("config read, usable: {}", self.setup.config.is_some());
        self.links.state = LinkState::Unused;
        let keys = self.setup.workspace().map(Workspace::keys);
        self.input(|station, now| station.rekey(now, keys));
    }
}
