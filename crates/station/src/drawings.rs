//! The held cards that depend on files, so that each is drawn again if those change while it waits.

use std::{path::PathBuf, rc::Rc, sync::Arc, time::Duration};

use slopdeck_client::uptime;
use slopdeck_core::{Millis, hook::Hook, station::Caller, wire::Body};
use tokio::{
    sync::Mutex,
    task::{spawn_blocking, spawn_local},
    time::sleep,
};

use crate::{
    aside::{self, GLANCE},
    followed::{self, Mark},
    server::Shared,
};

/// How often a card's file is checked while nobody answers it.
const ROUND: Duration = Duration::from_secs(2);
/// How often the effects of a command are looked at again while nobody answers it.
const LOOK_AGAIN: Duration = Duration::from_secs(30);
/// A look that is younger than this is good enough for an answer.
const FRESH: Millis = 1000;

/// What a card shows, and how to make it again. Each lock is held while it is being made, so that an answer waits for that.
pub struct Drawing {
    shows: Shows,
    draw: Arc<dyn Fn() -> Option<Hook> + Send + Sync>,
}

enum Shows {
    File {
        path: PathBuf,
        mark: Mutex<Option<Mark>>,
    },
    /// What a command would destroy, which can depend on any file.
    Effects {
        seen_at: Mutex<Millis>,
    },
}

/// Why a card is checked.
#[derive(Clone, Copy)]
pub enum Occasion {
    Round,
    /// It is about to be allowed.
    Answer,
}

impl Drawing {
    /// `None` if the hook's card depends on no file.
    pub async fn of(hook: &Hook, draw: impl Fn() -> Option<Hook> + Send + Sync + 'static) -> Option<Self> {
        let shows = match &hook.card.as_ref()?.0.body {
            Body::Diff { path, .. } | Body::Write { path, .. } => {
                let mark = read_mark(path.into(), Occasion::Answer).await.into();
                Shows::File { path: path.into(), mark }
            }
            Body::Command { .. } => Shows::Effects { seen_at: uptime().into() },
            _ => return None,
        };
        Some(Self { shows, draw: Arc::new(draw) })
    }

    /// Keeps the card of `caller` up to date for as long as that is held.
    pub fn follow(self, server: &Shared, caller: Caller) {
        let pause = match self.shows {
            Shows::File { .. } => ROUND,
            Shows::Effects { .. } => LOOK_AGAIN,
        };
        let drawing = Rc::new(self);
        let followed = Rc::downgrade(&drawing);
        server.borrow_mut().keep_drawing(caller, drawing);
        let server = server.clone();
        spawn_local(async move {
            loop {
                sleep(pause).await;
                let Some(drawing) = followed.upgrade() else { return };
                drawing.check(&server, caller, Occasion::Round).await;
            }
        });
    }

    /// Replaces the card if its files have changed. An answer to the old one then decides nothing.
    pub async fn check(&self, server: &Shared, caller: Caller, occasion: Occasion) {
        match &self.shows {
            Shows::File { path, mark } => {
                let present = read_mark(path.clone(), occasion).await;
                let mut mark = mark.lock().await;
                if *mark != present {
                    *mark = present;
                    self.redraw(server, caller).await;
                }
            }
            Shows::Effects { seen_at } => {
                let mut seen_at = seen_at.lock().await;
                if uptime() >= *seen_at + FRESH {
                    *seen_at = uptime();
                    self.redraw(server, caller).await;
                }
            }
        }
    }

    /// Making a card gives up by itself on a file that does not answer.
    async fn redraw(&self, server: &Shared, caller: Caller) {
        let draw = self.draw.clone();
        if let Ok(Some(card)) = spawn_blocking(move || draw()?.card).await {
            server.borrow_mut().redraw(caller, card);
        }
    }
}

/// A round can wait for as long as it takes, and so never has two threads stuck on one file.
async fn read_mark(path: PathBuf, occasion: Occasion) -> Option<Mark> {
    let read = move || followed::mark(&path);
    match occasion {
        Occasion::Round => aside::run(read).await?,
        Occasion::Answer => aside::within(GLANCE, read).await?,
    }
}
