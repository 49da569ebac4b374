//! A bridge's connection to the station, which it makes again whenever a station goes.

use std::{
    io,
    path::Path,
    sync::{Arc, mpsc::Receiver},
    thread,
    time::Duration,
};

use slopdeck_client::{
    Folders, last_error, now,
    station::{Connection, FromBridge, Post, Request, ToBridge},
    uptime,
};
use slopdeck_core::wire::{Gauge, Opaque};

use super::{
    Bridge,
    calls::{self, Call},
    lock,
};
use crate::plugin;

/// `/model` takes any text, and the gateway refuses a gauge that is too large.
const MODEL_CHARS: usize = 128;
const FIRST_PAUSE: Duration = Duration::from_millis(300);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Something for the thread that writes to the station.
pub enum Note {
    Changed,
    Reply(u64, Opaque),
    Lost,
}

impl Bridge {
    pub(super) fn stay_attached(self: Arc<Self>, program: &Path, folders: &Folders, inbox: &Receiver<Note>) {
        let mut pause = FIRST_PAUSE;
        loop {
            // A session that outlives an uninstall must not bring a station back.
            let wanted = plugin::is_installed(&folders.data);
            match wanted.then(|| Connection::open_or_start(program, folders, &Request::Bridge)) {
                Some(Ok(station)) => {
                    self.attach(station, inbox);
                    pause = FIRST_PAUSE;
                }
                failed => {
                    if let Some(Err(error)) = failed {
                        last_error::record(folders, &error);
                    }
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
            }
            inbox.try_iter().for_each(drop);
            thread::sleep(pause);
        }
    }

    /// Returns when the station has gone.
    fn attach(self: &Arc<Self>, station: Connection, inbox: &Receiver<Note>) {
        let (writer, bridge) = (station.writer(), Arc::clone(self));
        thread::spawn(move || bridge.listen(station));
        // A write that fails needs no handling, as the listener then finds the connection closed.
        for note in [Note::Changed].into_iter().chain(inbox) {
            match note {
                Note::Changed => _ = self.post().map(|post| writer.send(&FromBridge::Post(post))),
                Note::Reply(number, reply) => _ = writer.send(&FromBridge::Reply(number, reply)),
                Note::Lost => return,
            }
        }
    }

    fn listen(self: Arc<Self>, mut station: Connection) {
        let mut shows_notice = false;
        loop {
            match station.read(None) {
                Ok(ToBridge::Request(number, request)) => {
                    let bridge = Arc::clone(&self);
                    thread::spawn(move || {
                        bridge.notes.send(Note::Reply(number, Opaque::new(&bridge.answer(&request))))
                    });
                }
                Ok(ToBridge::Stop(until)) if uptime() < until => {
                    self.calls.start(Call::Abort, now() + until.saturating_sub(uptime()));
                }
                Ok(ToBridge::Unseen(count)) => {
                    shows_notice = count > 0;
                    self.show_unseen(count);
                }
                Err(error) if error.kind() != io::ErrorKind::InvalidData => break,
                _ => {}
            }
        }
        if shows_notice {
            self.show_unseen(0);
        }
        _ = self.notes.send(Note::Lost);
    }

    fn show_unseen(&self, count: usize) {
        let text = match count {
            0 => String::new(),
            1 => "A prompt is waiting on your deck".into(),
            _ => format!("{count} prompts are waiting on your deck"),
        };
        self.calls.start(Call::Status(&text), calls::deadline());
    }

    fn post(&self) -> Option<Post> {
        let post = lock(&self.state).post.clone();
        let session = Some(&post.session).filter(|session| !session.id.is_empty())?;
        Some(Post {
            bridge: post.bridge.clone(),
            session: session.id.as_str().into(),
            folder: session.folder.clone(),
            gauge: post.chosen.map(|_| Gauge {
                model: session.model.as_ref().map(|id| id.chars().take(MODEL_CHARS).collect()),
                context: session.usage.context,
                limits: session.usage.limits.clone(),
            }),
            details: Opaque::new(&post),
            who: None,
            adapted: None,
        })
    }
}
