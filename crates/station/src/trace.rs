//! The trace that `SLOPDECK_LOG` turns on: the station's inputs and each session's phase, for a bug report.
//!
//! It holds kinds, ids and times. No content, name, path or key is ever passed to it.

use std::{collections::HashMap, fmt, path::PathBuf};

use slopdeck_client::log;
use slopdeck_core::{
    Millis,
    station::Station,
    wire::{Phase, SessionId},
};

#[derive(Default)]
pub struct Trace {
    pub path: Option<PathBuf>,
    phases: HashMap<SessionId, Option<Phase>>,
}

impl Trace {
    pub fn line(&self, now: Millis, text: fmt::Arguments<'_>) {
        if let Some(path) = &self.path {
            log::append(path, format_args!("{now} {text}"));
        }
    }

    /// Writes a line for each session whose phase has changed. Returns whether any has.
    pub fn phases(&mut self, now: Millis, station: &Station) -> bool {
        let mut changed = false;
        for (session, turn) in station.turns() {
            let phase = turn.phase(now);
            if self.phases.get(session) != Some(&phase) {
                self.phases.insert(session.clone(), phase);
                self.line(now, format_args!("phase {session} {phase:?} since {}", turn.since));
                changed = true;
            }
        }
        self.phases.retain(|known, _| station.turns().any(|(session, _)| session == known));
        changed
    }
}
