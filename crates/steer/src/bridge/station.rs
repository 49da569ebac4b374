//! A bridge's connection to the station, which it makes again whenever a station goes.

use std::{
    sync::{Arc, mpsc::Receiver},
    thread,
};

use slopdeck_client::{
    Folders, now,
    station::{Attachment, Client, FromBridge, Post, Request, ToBridge, Writer},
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

/// Something for the thread that writes to the station.
pub enum Note {
    Changed,
    Hook(Opaque),
    Reply(u64, Opaque),
    Lost,
}

impl Bridge {
    pub(super) fn stay_attached(self: Arc<Self>, client: Client, folders: &Folders, inbox: &Receiver<Note>) {
        let mut attachment = Attachment::new(client, Request::Bridge);
        loop {
            thread::sleep(attachment.due_in().unwrap_or_default());
            inbox.try_iter().for_each(drop);
            // A session that outlives an uninstall must not bring a station back.
            if !plugin::is_installed(&folders.data) {
                attachment.detach();
                continue;
            }
            let bridge = Arc::clone(&self);
            attachment.attach(move |message| bridge.hear_station(message));
            if let Some(station) = attachment.writer() {
                self.write_until_lost(station, inbox);
                attachment.detach();
            }
        }
    }

    fn write_until_lost(&self, station: &Writer, inbox: &Receiver<Note>) {
        for note in [Note::Changed].into_iter().chain(inbox) {
            let message = match note {
                Note::Changed => self.post().map(FromBridge::Post),
                Note::Hook(payload) => Some(FromBridge::Hook(payload)),
                Note::Reply(number, reply) => Some(FromBridge::Reply(number, reply)),
                Note::Lost => return,
            };
            if let Some(message) = message {
                _ = station.send(&message);
            }
        }
    }

    /// `None` means that the station has gone.
    fn hear_station(self: &Arc<Self>, message: Option<ToBridge>) {
        match message {
            Some(ToBridge::Request(number, request)) => {
                let bridge = Arc::clone(self);
                thread::spawn(move || bridge.notes.send(Note::Reply(number, Opaque::new(&bridge.answer(&request)))));
            }
            Some(ToBridge::Stop(until)) => {
                let time_left = until.saturating_sub(uptime());
                if time_left > 0 {
                    self.calls.start(Call::Abort, now() + time_left);
                }
            }
            Some(ToBridge::Unseen(count)) => self.show_unseen(count),
            None => {
                self.show_unseen(0);
                _ = self.notes.send(Note::Lost);
            }
        }
    }

    fn show_unseen(&self, count: usize) {
        if std::mem::replace(&mut lock(&self.state).unseen, count) == count {
            return;
        }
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
            pid: claude_pid(),
            waits: false,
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

/// The mod starts its bridge with no shell in between.
#[cfg(unix)]
#[expect(clippy::unnecessary_wraps, reason = "Windows has none")]
fn claude_pid() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

#[cfg(not(unix))]
fn claude_pid() -> Option<u32> {
    None
}
