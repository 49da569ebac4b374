//! Locks a gateway's state folder, and tells the gateway that holds it to stop.
//!
//! Two runtimes on one database would each know only some of the sessions, so the folder is locked. An empty file says
//! how the gateway runs, and the gateway stops when that file is gone. That needs no process id and no room on the
//! disk, and it also stops a gateway whose folder is deleted.

use std::{
    fs::{File, TryLockError},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use slopdeck_client::{files::private, random_id};

use crate::files;

const ID: &str = "slopdeck-id";
/// How often a gateway looks whether it is still wanted.
const LOOK: Duration = Duration::from_millis(200);
/// How long it may take to leave.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Foreground,
    Background,
    /// `serve --stop` ended it, so it must not start by itself.
    Stopped,
}

impl Mode {
    const ALL: [Self; 3] = [Self::Foreground, Self::Background, Self::Stopped];

    fn mark_in(self, folder: &Path) -> PathBuf {
        folder.join(match self {
            Self::Foreground => "slopdeck-foreground",
            Self::Background => "slopdeck-background",
            Self::Stopped => "slopdeck-stopped",
        })
    }
}

/// A state folder that this process has locked.
pub struct State {
    pub folder: PathBuf,
    id: File,
}

impl State {
    /// Whether a gateway has ever run in `folder`.
    pub fn is_at(folder: &Path) -> bool {
        folder.join(ID).exists()
    }

    /// Takes the folder, and creates it if need be. Gives `None` if a gateway has it.
    pub fn take(folder: &Path) -> Result<Option<Self>> {
        let attempt = || {
            slopdeck_client::files::create_private_dir(folder)?;
            let id = private().read(true).create(true).truncate(false).open(folder.join(ID))?;
            match id.try_lock() {
                Ok(()) => Ok(Some(Self { folder: folder.to_owned(), id })),
                Err(TryLockError::WouldBlock) => Ok(None),
                Err(TryLockError::Error(error)) => Err(error),
            }
        };
        attempt().with_context(|| format!("cannot use {} for the gateway's state", folder.display()))
    }

    /// Takes the folder, after ending a gateway that runs there in one of `modes`. Gives `None` if it runs in another.
    pub fn take_from(folder: &Path, modes: &[Mode]) -> Result<Option<Self>> {
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            if let Some(state) = Self::take(folder)? {
                return Ok(Some(state));
            }
            if !modes.contains(&Mode::Foreground) && Mode::Foreground.mark_in(folder).exists() {
                return Ok(None);
            }
            // Each time, as a station may start another gateway the moment that this one has left.
            modes.iter().try_for_each(|mode| files::remove(&mode.mark_in(folder)))?;
            thread::sleep(Duration::from_millis(10));
        }
        bail!(
            "another `slopdeck serve` has {} and does not leave, as those of earlier versions do not: end its process",
            folder.display()
        )
    }

    /// Names the folder wherever it is moved.
    pub fn id(&mut self) -> Result<String> {
        let mut read_or_make = || -> io::Result<String> {
            let mut id = String::new();
            self.id.read_to_string(&mut id)?;
            id.retain(|character| character.is_ascii_alphanumeric());
            if id.is_empty() {
                id = random_id();
                self.id.write_all(id.as_bytes())?;
            }
            Ok(id)
        };
        read_or_make().with_context(|| format!("cannot use {}", self.folder.join(ID).display()))
    }

    pub fn is_marked(&self, mode: Mode) -> bool {
        mode.mark_in(&self.folder).exists()
    }

    pub fn mark(&self, mode: Mode) -> Result<()> {
        Mode::ALL.iter().try_for_each(|other| files::remove(&other.mark_in(&self.folder)))?;
        let path = mode.mark_in(&self.folder);
        File::create(&path).map(drop).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Resolves when the gateway that runs here in `mode` is to leave.
    pub async fn dismissed(&self, mode: Mode) {
        while self.is_marked(mode) {
            tokio::time::sleep(LOOK).await;
        }
    }
}
