//! The process that the mod starts for its session. It posts what the mod says, and turns actions into its calls.

mod actions;
mod calls;
mod station;

use std::{
    io::{self, BufRead, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    thread,
};

use slopdeck_client::{Folders, random_id, station::Client, uptime};
use slopdeck_core::wire::Opaque;

use self::{
    calls::{Call, Calls, Event, Status},
    station::Note,
};
use crate::{Session, channel::Post};

/// Where a person's own input comes from: the terminal, Remote Control, or an app that hosts Claude Code.
/// Task notifications, schedules and other sessions' messages start turns too, but must not move the keys.
const PERSONAL_ORIGINS: [&str; 3] = ["composer", "bridge", "sdk"];

/// Serves one session, reading the mod's events from `input` and writing calls to `output`, until `input` ends.
///
/// # Errors
/// If this program cannot tell where it is, which it must know in order to start a station.
pub fn run(folders: &Folders, input: impl BufRead, output: impl Write + Send + 'static) -> io::Result<()> {
    let post = Post { bridge: random_id(), started: uptime(), ..Post::default() };
    let (notes, inbox) = mpsc::channel();
    let bridge =
        Arc::new(Bridge { calls: Calls::new(output), state: Mutex::new(State { post, dialogs: 0, unseen: 0 }), notes });
    let attached = Arc::clone(&bridge);
    let client = Client::new(folders)?;
    let folders = folders.clone();
    thread::spawn(move || attached.stay_attached(client, &folders, &inbox));
    // Split as bytes, so that one line that is not understood costs only itself.
    for line in input.split(b'\n').map_while(Result::ok) {
        if let Ok(event) = serde_json::from_slice(&line) {
            bridge.hear(event);
        }
    }
    Ok(())
}

struct Bridge {
    calls: Calls,
    state: Mutex<State>,
    /// Written to the station by a thread of its own, so that a slow station never holds the mod up.
    notes: mpsc::Sender<Note>,
}

struct State {
    post: Post,
    /// How many dialogs have opened.
    dialogs: u64,
    /// How many prompts the terminal says are waiting on a deck.
    unseen: usize,
}

/// Nothing here is left half changed by a panic, so a poisoned lock is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Bridge {
    fn hear(&self, event: Event) {
        match event {
            Event::Returned { id, result } => self.calls.returned(id, result),
            Event::Session { id, folder, model, usage } => self.change(|session| {
                if session.model != model {
                    // Each model has an effort level of its own.
                    session.effort = None;
                }
                session.project = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into();
                session.id = id;
                session.folder = folder;
                session.model = model;
                session.usage = usage.into();
            }),
            Event::Input { origin, command } => {
                if origin.is_some_and(|origin| PERSONAL_ORIGINS.contains(&origin.as_str())) {
                    self.choose();
                }
                if matches!(command.as_deref(), Some("effort" | "model")) {
                    self.change(|session| session.effort = None);
                }
            }
            Event::Status { status } => {
                lock(&self.state).dialogs += u64::from(status == Status::Waiting);
                self.change(|session| session.busy = status != Status::Idle);
                self.calls.start(Call::Describe, calls::deadline());
            }
            Event::Effort { level } => self.change(|session| session.effort = level),
            Event::Hook { payload } => _ = self.notes.send(Note::Hook(Opaque::new(&payload))),
            Event::Changed => drop(self.calls.start(Call::Describe, calls::deadline())),
        }
    }

    fn session(&self) -> Session {
        lock(&self.state).post.session.clone()
    }

    fn choose(&self) {
        self.update(|post| post.chosen = Some(uptime()));
    }

    fn change(&self, change: impl FnOnce(&mut Session)) {
        self.update(|post| change(&mut post.session));
    }

    fn update(&self, change: impl FnOnce(&mut Post)) {
        let post = &mut lock(&self.state).post;
        let before = post.clone();
        change(post);
        if *post != before {
            _ = self.notes.send(Note::Changed);
        }
    }
}
