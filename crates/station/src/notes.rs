//! What a station leaves on disk, so that the next one takes up its sessions with their true start.

use std::{collections::HashMap, fs, path::Path, time::Duration};

use serde::{Deserialize, Serialize};
use slopdeck_client::{
    Folders,
    files::{self, Flush},
    random_id,
    station::Place,
};
use slopdeck_core::{
    Millis,
    station::{Notes, Station},
    wire::{Opaque, Phase, SessionId, StationId},
};
use tracing::info;

use crate::{followed::Followed, watch::Watch};

/// Files this old are of an earlier boot, or of a container that is gone.
const ABANDONED: Duration = Duration::from_hours(7 * 24);

/// The file holds the time at which it was written, and this.
#[derive(Serialize, Deserialize)]
struct Stored {
    station: StationId,
    #[serde(flatten)]
    notes: Notes,
    watches: Vec<Watch>,
}

pub struct Notebook {
    /// A successor keeps the id, so that the workspace lets it replace what this station said.
    pub station: StationId,
    place: Place,
    socket: Followed,
    written: Option<Opaque>,
    phases: HashMap<SessionId, Option<Phase>>,
}

impl Notebook {
    /// Reads the last station's notes, if it left any, and removes what is long abandoned.
    pub fn open(now: Millis, folders: &Folders, place: &Place) -> (Self, Notes, Vec<Watch>) {
        sweep(&Place::folder(&folders.data));
        let read: Option<(Millis, Stored)> =
            fs::read(place.notes()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let stored = match read {
            // On a clock that is behind the notes, the machine has restarted.
            Some((written_at, stored)) if written_at <= now => stored,
            _ => Stored { station: random_id()[..16].into(), notes: Notes::default(), watches: Vec::new() },
        };
        let notebook = Self {
            station: stored.station,
            place: place.clone(),
            socket: Followed::new(place.socket()),
            written: None,
            phases: HashMap::new(),
        };
        (notebook, stored.notes, stored.watches)
    }

    /// False once the socket has gone. If the folder was deleted and made again, the files there are another station's.
    pub fn is_ours(&self) -> bool {
        self.socket.is_unchanged()
    }

    /// Returns whether any session's phase has changed, which is worth writing at once.
    pub fn follow_phases(&mut self, now: Millis, station: &Station) -> bool {
        let mut has_changed = false;
        for (session, turn) in station.turns() {
            let phase = turn.phase(now);
            if self.phases.insert(session.clone(), phase) != Some(phase) {
                info!("phase {session} {phase:?} since {}", turn.since);
                has_changed = true;
            }
        }
        self.phases.retain(|known, _| station.turns().any(|(session, _)| session == known));
        has_changed
    }

    /// Does not wait for the disk: notes are of no use after the machine restarts. A full disk costs only precision.
    pub fn write(&mut self, now: Millis, notes: Notes, watches: &[Watch]) {
        let json = Opaque::new(&Stored { station: self.station.clone(), notes, watches: watches.to_vec() });
        if self.written.as_ref() == Some(&json) || !self.is_ours() {
            return;
        }
        let text = Opaque::new(&(now, &json));
        let outcome = files::replace(&self.place.notes(), text.as_str().as_bytes(), None, Flush::Later);
        self.written = outcome.ok().map(|()| json);
    }

    /// Removes the socket, after which nothing more is written.
    pub fn close(&self, keeps_notes: bool) {
        if !self.is_ours() {
            return;
        }
        if !keeps_notes {
            _ = fs::remove_file(self.place.notes());
        }
        _ = fs::remove_file(self.place.socket());
    }
}

/// A station that has run for long has old files too, but holds its lock. So does this one.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > ABANDONED) && !Place::of_file(&entry.path()).is_locked() {
            _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use slopdeck_core::station::Build;

    use super::*;

    #[test]
    fn old_files_are_swept_unless_their_station_still_runs() {
        let folder = tempfile::tempdir().unwrap();
        let make = |name: &str| {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_modified(std::time::SystemTime::now() - 2 * ABANDONED).unwrap();
            file
        };
        for name in ["gone.lock", "gone.sock", "gone.v1.json", "running.sock", "running.v1.json"] {
            make(name);
        }
        let lock = make("running.lock");
        lock.lock().unwrap();

        sweep(folder.path());
        let mut left: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        left.sort();
        assert_eq!(left, ["running.lock", "running.sock", "running.v1.json"]);
    }

    #[test]
    fn the_notes_of_version_0_2_open_with_each_turns_phase_and_start() {
        let home = tempfile::tempdir().unwrap();
        let folders = Folders { config: home.path().into(), data: home.path().into() };
        let place = Place::here(&folders.data);
        place.lock_file().unwrap();
        fs::write(place.notes(), include_str!("../../../tests/released/0.2/notes.v1.json")).unwrap();

        let now = 7_200_000;
        let (notebook, notes, watches) = Notebook::open(now, &folders, &place);
        let station = Station::new(now, Build::default(), notes, || [0; 24]);
        let turns: Vec<_> = station.turns().map(|(id, turn)| (id.as_str(), turn.phase(now), turn.since)).collect();
        let expected = [
            ("running", Some(Phase::Running), 7_148_117),
            ("finished", Some(Phase::Done), 7_148_159),
            ("gated", Some(Phase::Waiting), 7_148_189),
        ];
        assert_eq!(turns, expected);
        assert_eq!((notebook.station.as_str(), watches.len()), ("1850115d901cf07d", 3));
    }
}
