//! The processes of all open sessions. The system says when one of their status files has changed.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use slopdeck_client::station::Process;
use slopdeck_core::{Millis, station::Station, wire::SessionId};
use tokio::sync::Notify;
use tracing::info;

use crate::watch::Watch;

pub struct Watches {
    pub all: Vec<Watch>,
    /// Rung when a status file has changed.
    pub changed: Arc<Notify>,
    /// If the system has no watcher to spare, statuses are read only at hooks, at timers and in the station's rounds.
    watcher: Option<RecommendedWatcher>,
    folders: HashSet<PathBuf>,
}

impl Watches {
    pub fn new(all: Vec<Watch>) -> Self {
        let changed = Arc::new(Notify::new());
        let bell = changed.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Our own reading is an event too.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                bell.notify_one();
            }
        });
        let mut this = Self { all, changed, watcher: watcher.ok(), folders: HashSet::new() };
        this.watch_folders();
        this
    }

    /// The id under which a process's session is followed. After `claude --continue` in a second terminal, two processes
    /// report under one id, and the later one is then followed as a session of its own.
    pub fn id_for(&self, session: &SessionId, pid: u32) -> SessionId {
        let its_own: SessionId = format!("{pid}-{session}").into();
        let has_its_own = self.all.iter().any(|watch| watch.session == its_own);
        let is_taken = self.all.iter().any(|watch| watch.session == *session && watch.pid() != pid && watch.is_alive());
        if has_its_own || is_taken { its_own } else { session.clone() }
    }

    /// Notes that `process` runs a session, which its agent calls `own_id`.
    pub fn add(&mut self, session: &SessionId, own_id: SessionId, process: &Process) {
        if self.all.iter().any(|watch| watch.session == *session && watch.is_of(process)) {
            return;
        }
        self.all.retain(|watch| watch.session != *session);
        let mut watch = Watch::new(session.clone(), process.clone());
        if own_id != *session {
            watch.shared_id = Some(own_id);
        }
        self.all.push(watch);
        // A folder may have been deleted and made again since it was last watched.
        self.folders.clear();
        self.watch_folders();
    }

    /// The id of a session's process, unless that has gone and the id may be another's.
    pub fn living_process(&self, session: &SessionId) -> Option<u32> {
        self.all.iter().find(|watch| watch.session == *session && watch.is_alive()).map(Watch::pid)
    }

    /// Watches each folder of status files. One that is not there yet is tried again at the next call.
    pub fn watch_folders(&mut self) {
        let Some(watcher) = &mut self.watcher else { return };
        for folder in self.all.iter().filter_map(Watch::status_folder) {
            if !self.folders.contains(folder) && watcher.watch(folder, RecursiveMode::Recursive).is_ok() {
                self.folders.insert(folder.into());
            }
        }
    }

    /// Tells the station one session's status.
    pub fn look_at(&mut self, now: Millis, session: &SessionId, station: &mut Station) {
        if let Some(watch) = self.all.iter_mut().find(|watch| watch.session == *session) {
            watch.look(now, station);
        }
    }

    /// Tells the station each session's status, and closes those whose process has gone.
    pub fn look(&mut self, now: Millis, station: &mut Station) {
        let is_gone = |watch: &mut Watch| !station.is_open(&watch.session) || !watch.look(now, station);
        let gone: Vec<_> = self.all.extract_if(.., is_gone).collect();
        for Watch { session, .. } in gone {
            info!("gone {session}");
            station.close(now, &session);
        }
    }
}
