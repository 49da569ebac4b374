//! The process that the mod starts for its session. It posts what the mod says, and turns actions into its calls.

mod actions;
mod gauge;
mod link;

use std::{
    io::{self, BufRead, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    thread,
};

use slopdeck_client::{Folders, stamp};

use self::link::{Call, Event, Link, Status};
use crate::{
    Session,
    channel::{Post, Station},
};

/// Where a person's own input comes from: the terminal, Remote Control, or an app that hosts Claude Code.
/// Task notifications, schedules and other sessions' messages start turns too, but must not move the keys.
const PERSONAL_ORIGINS: [&str; 3] = ["composer", "bridge", "sdk"];

/// Serves one session, reading the mod's events from `input` and writing calls to `output`, until `input` ends.
///
/// # Errors
/// If the channel cannot be opened in the data folder.
pub fn run(folders: &Folders, input: impl BufRead, output: impl Write + Send + 'static) -> io::Result<()> {
    let station = Station::open(&folders.data).map_err(|error| {
        let folder = crate::channel::folder(&folders.data);
        io::Error::new(error.kind(), format!("cannot open the steering channel in {}: {error}", folder.display()))
    })?;
    let state = Mutex::new(State { post: Post { started: stamp(), ..Post::default() }, dialogs: 0 });
    let bridge = Arc::new(Bridge { station, link: Link::new(output), state, gauge: gauge::start(folders.clone()) });
    let server = Arc::clone(&bridge);
    thread::spawn(move || server.serve());
    // Split as bytes, so that one line that is not understood costs only itself.
    for line in input.split(b'\n').map_while(Result::ok) {
        if let Ok(event) = serde_json::from_slice(&line) {
            bridge.hear(event);
        }
    }
    bridge.station.close();
    Ok(())
}

struct Bridge {
    station: Station,
    link: Link,
    state: Mutex<State>,
    gauge: mpsc::Sender<Session>,
}

struct State {
    post: Post,
    /// How many dialogs have opened.
    dialogs: u64,
}

/// Nothing here is left half changed by a panic, so a poisoned lock is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Bridge {
    fn serve(self: Arc<Self>) {
        loop {
            let Ok(connection) = self.station.accept() else {
                thread::sleep(std::time::Duration::from_millis(100));
                continue;
            };
            let bridge = Arc::clone(&self);
            thread::spawn(move || bridge.answer(connection));
        }
    }

    fn hear(&self, event: Event) {
        match event {
            Event::Returned { id, result } => self.link.returned(id, result),
            Event::Session { id, folder, model, usage } => self.change(|session| {
                if session.model != model {
                    // Each model has an effort level of its own.
                    session.effort = None;
                }
                session.project = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into();
                (session.id, session.folder, session.model, session.usage) = (id, folder, model, usage.into());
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
                self.link.start(Call::Describe, link::deadline());
            }
            Event::Effort { level } => self.change(|session| session.effort = level),
            Event::Changed => drop(self.link.start(Call::Describe, link::deadline())),
        }
    }

    fn session(&self) -> Session {
        lock(&self.state).post.session.clone()
    }

    fn choose(&self) {
        self.update(|post| post.chosen = Some(stamp()));
    }

    fn change(&self, change: impl FnOnce(&mut Session)) {
        self.update(|post| change(&mut post.session));
    }

    fn update(&self, change: impl FnOnce(&mut Post)) {
        let post = &mut lock(&self.state).post;
        let before = post.clone();
        change(post);
        if *post != before && !post.session.id.is_empty() {
            // With a full disk the last post stands, and the session can still be steered.
            let _ = self.station.post(post);
            if post.chosen.is_some() {
                let _ = self.gauge.send(post.session.clone());
            }
        }
    }
}
