//! What a station leaves on disk, so that the next one takes up its sessions with their true start.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use slopdeck_client::{
    Folders,
    files::{self, Flush},
    random_id,
    station::Place,
};
use slopdeck_core::{
    Millis,
    station::Note,
    wire::{Opaque, StationId},
};

use crate::{stay::Tried, watch::Watch};

/// Files this old are of an earlier boot, or of a container that is gone.
const ABANDONED: Duration = Duration::from_hours(7 * 24);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// A successor keeps the id, so that the workspace lets it replace what this station said.
    pub station: StationId,
    pub sessions: Vec<Note>,
    pub watches: Vec<Watch>,
    pub tried: Tried,
}

pub struct Notebook {
    path: PathBuf,
    written: Option<Opaque>,
}

impl Notebook {
    /// Reads the last station's notes, if it left any, and removes what is long abandoned.
    pub fn open(now: Millis, folders: &Folders, place: &Place) -> (Self, Notes) {
        sweep(&Place::folder(&folders.data), place);
        // Releases with no station kept each session's turn here.
        _ = fs::remove_dir_all(folders.relay().join("sessions-v1"));
        let read = fs::read(place.notes()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        // On a clock that is behind the notes, the machine has restarted.
        let notes = read.filter(|(at, _): &(Millis, Notes)| *at <= now).map(|(_, notes)| notes);
        let blank = || Notes {
            station: random_id()[..16].into(),
            sessions: Vec::new(),
            watches: Vec::new(),
            tried: Tried::default(),
        };
        (Self { path: place.notes(), written: None }, notes.unwrap_or_else(blank))
    }

    /// Does not wait for the disk: notes are of no use after the machine restarts. A full disk costs only precision.
    pub fn write(&mut self, now: Millis, notes: &Notes) {
        let json = Opaque::new(notes);
        if self.written.as_ref() != Some(&json) {
            let written =
                files::replace(&self.path, Opaque::new(&(now, &json)).as_str().as_bytes(), None, Flush::Later);
            self.written = written.ok().map(|()| json);
        }
    }

    pub fn remove(&self) {
        _ = fs::remove_file(&self.path);
    }
}

fn sweep(folder: &Path, ours: &Place) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > ABANDONED) && entry.path().file_prefix() != ours.socket().file_prefix() {
            _ = fs::remove_file(entry.path());
        }
    }
}
