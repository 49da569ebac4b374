//! What the station remembers of each open session for the gate. None of it is written to disk.

use std::{collections::HashMap, path::Path, time::Duration};

use slopdeck_client::{Memory, Workstation};
use slopdeck_core::{
    hook::{self, Machine, Written},
    wire::SessionId,
};
use slopdeck_lookout::Authored;

#[derive(Default)]
pub struct Memories(HashMap<SessionId, Memory>);

impl Memories {
    pub fn of(&self, session: &SessionId) -> Memory {
        self.0.get(session).cloned().unwrap_or_default()
    }

    pub fn add_rules(&mut self, session: SessionId, lines: Vec<String>) {
        self.0.entry(session).or_default().rules.extend(lines);
    }

    pub fn add_files(&mut self, session: SessionId, files: Vec<Authored>) {
        let memory = self.0.entry(session).or_default();
        for file in files {
            memory.authorship.add(file);
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&SessionId) -> bool) {
        self.0.retain(|session, _| keep(session));
    }
}

/// The files that the call of a hook has written. This reads files.
pub fn authored(payload: &[u8], machine: &Workstation) -> Vec<Authored> {
    match hook::written(payload) {
        None => Vec::new(),
        Some(Written::File { path, before, after }) => {
            vec![Authored::new(Path::new(&path), before.as_ref().map(String::as_bytes), after.as_bytes())]
        }
        Some(Written::Command { command, folder, ran_for }) => {
            slopdeck_lookout::outputs(&machine.grader(), &command, &folder, Duration::from_millis(ran_for))
        }
    }
}
