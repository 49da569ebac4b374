//! A session's file, which its hooks and its watcher take turns to edit.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::PathBuf,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use slopdeck_client::{Folders, files};
use slopdeck_core::wire::SessionId;

use crate::{claude::Process, journal::Journal};

const ABANDONED: Duration = Duration::from_hours(24);

/// All that the relay keeps of a session. It holds no prompt, command or file name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub journal: Journal,
    pub project: String,
    pub claude: Process,
    /// The watcher's process id.
    pub watcher: Option<u32>,
}

pub struct Store {
    session: SessionId,
    folder: PathBuf,
    path: PathBuf,
}

impl Store {
    pub fn new(folders: &Folders, session: &SessionId) -> Self {
        // The folder carries the format's version. An id has no slash, but Windows also refuses a colon.
        let folder = folders.relay().join("sessions-v1");
        let path = folder.join(format!("{}.json", session.as_str().replace(':', "+")));
        Self { session: session.clone(), folder, path }
    }

    /// Edits the record, making one if there is none.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Record) -> T) -> io::Result<T> {
        files::create_private_dir(&self.folder)
            .and_then(|()| files::private().read(true).create(true).open(&self.path))
            .and_then(|file| self.apply(file, change))
            .map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path.display())))
    }

    /// Edits the record, unless the session is over.
    pub fn amend<T>(&self, change: impl FnOnce(&mut Record) -> T) -> Option<T> {
        files::private().read(true).open(&self.path).and_then(|file| self.apply(file, change)).ok()
    }

    pub fn remove(&self) {
        _ = fs::remove_file(&self.path);
    }

    /// Removes the files of sessions that were killed between turns, when nothing was watching.
    pub fn sweep(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|data| data.modified()).ok().and_then(|at| at.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED) {
                _ = fs::remove_file(entry.path());
            }
        }
    }

    fn apply<T>(&self, mut file: File, change: impl FnOnce(&mut Record) -> T) -> io::Result<T> {
        file.lock()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // Only the first value: a hook that is killed while it writes leaves the tail of a longer record.
        let before = Record::deserialize(&mut serde_json::Deserializer::from_slice(&bytes)).ok();
        let mut record = before.clone().unwrap_or_else(|| Record {
            journal: Journal::new(self.session.clone()),
            project: String::new(),
            claude: Process::default(),
            watcher: None,
        });
        let outcome = change(&mut record);
        if before.as_ref() != Some(&record) {
            let json = serde_json::to_vec(&record)?;
            file.rewind()?;
            file.write_all(&json)?;
            file.set_len(json.len() as u64)?;
        }
        Ok(outcome)
    }
}
