//! All that one Durable Object holds: a workspace, and beside it the station for direct hooks.
//!
//! After each input the two exchange updates and receipts, as a workspace and a station do over a link.

use serde::{Deserialize, Serialize};

use crate::{
    Millis,
    decision::Misfit,
    direct::{DirectStation, Hold},
    hook::Hook,
    limits::SNAPSHOT_BYTES,
    packed::Packed,
    wire::{Answer, CardId, Opaque, Receipt, Sealed, StationId, Version},
    workspace::{self, ConnectionId, Delivery, Output, Timing, Workspace},
};

/// The id of the station for direct hooks. The link refuses a station with an empty id, so no other can have it.
const DIRECT: &str = "";
/// The most of a snapshot that the trackers of direct hooks take.
const TRACKER_BYTES: usize = SNAPSHOT_BYTES / 3;

/// A workspace with its station for direct hooks.
#[derive(Debug)]
pub struct Hub {
    workspace: Workspace,
    direct: DirectStation,
}

#[derive(Serialize, Deserialize)]
struct Snapshot(Vec<Packed>, workspace::Snapshot);

impl Hub {
    /// An empty hub. `epoch` must be new each time, as it keeps the ids of cards and events from recurring.
    pub fn new(timing: Timing, epoch: &str, paused: bool) -> Self {
        Self { workspace: Workspace::new(timing, epoch, paused), direct: DirectStation::new(epoch) }
    }

    /// The workspace, to look at.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Gives the workspace an input.
    pub fn with<T>(&mut self, now: Millis, input: impl FnOnce(&mut Workspace) -> T) -> T {
        let result = input(&mut self.workspace);
        self.exchange(now);
        result
    }

    /// Lets time pass.
    pub fn tick(&mut self, now: Millis) {
        self.with(now, |workspace| workspace.tick(now));
    }

    /// Takes a direct hook.
    pub fn hear(&mut self, now: Millis, hook: Hook) -> Hold {
        self.tick(now);
        let hold = self.direct.hear(now, hook, self.workspace.is_attended(now));
        self.exchange(now);
        match hold {
            Hold::Up(card) => self.direct.take_reply(&card).map_or(Hold::Up(card), Hold::Over),
            over @ Hold::Over(_) => over,
        }
    }

    /// Notes that a held direct hook has closed its request.
    pub fn hang_up(&mut self, now: Millis, card: &CardId) {
        self.direct.hang_up(now, card);
        self.exchange(now);
    }

    /// Takes a deck's answer. Gives where it stood before its station could act on it.
    ///
    /// # Errors
    /// If the answer cannot be for this card, which stays held.
    pub fn answer(&mut self, now: Millis, card: &CardId, answer: &Opaque) -> Result<Delivery, Misfit> {
        if self.workspace.holds(card) {
            self.direct.check(card, answer).unwrap_or_else(|| check_sealed(answer))?;
        }
        Ok(self.with(now, |workspace| workspace.answer(now, card, answer)))
    }

    /// Ends every hold and every deck's connection, as the keys are no more.
    pub fn revoke(&mut self, now: Millis) {
        self.direct.clear();
        self.workspace.revoke(now);
    }

    /// Takes what the inputs so far require for decks, in order.
    pub fn outputs(&mut self) -> Vec<Output> {
        self.workspace.outputs()
    }

    /// Takes a receipt for each linked station that has news which it did not ask for.
    pub fn news(&mut self, now: Millis) -> Vec<(StationId, Receipt)> {
        let mut news = self.workspace.news(now);
        news.retain(|(station, _)| station.as_str() != DIRECT);
        news
    }

    /// Takes the JSON that ends each held direct hook. It comes exactly once for each card that went up.
    pub fn replies(&mut self) -> Vec<(CardId, String)> {
        self.direct.take_replies()
    }

    /// What to keep for a sleep, in at most [`SNAPSHOT_BYTES`] of JSON.
    pub fn snapshot(&self, now: Millis) -> Opaque {
        let trackers = self.direct.snapshot(now, TRACKER_BYTES);
        let taken = Opaque::new(&(&trackers, ())).as_str().len();
        Opaque::new(&Snapshot(trackers, self.workspace.snapshot(now, SNAPSHOT_BYTES - taken)))
    }

    /// Takes back a snapshot, and those of its decks that are among `connected`.
    pub fn restore(&mut self, now: Millis, snapshot: &Opaque, connected: &[ConnectionId]) {
        let Ok(Snapshot(trackers, workspace)) = snapshot.parse() else { return };
        self.direct.restore(&trackers);
        self.workspace.restore(now, workspace, connected);
    }

    fn exchange(&mut self, now: Millis) {
        let id = StationId::from(DIRECT);
        loop {
            let receipt = self.workspace.receipt(now, &id);
            for (card, verdict) in &receipt.cards {
                self.direct.take_verdict(now, card, verdict);
            }
            let Some(mut update) = self.direct.take_update() else { return };
            update.version = match receipt.version {
                Some(last) => Version { step: last.step + 1, ..last },
                None => Version::default(),
            };
            self.workspace.sync(now, &id, &update);
        }
    }
}

/// A station's card takes a sealed answer. `ask` decides nothing, so it needs no seal.
fn check_sealed(answer: &Opaque) -> Result<(), Misfit> {
    if answer.parse::<Sealed>().is_ok() || answer.parse().is_ok_and(|answer: Answer| answer == Answer::Ask) {
        Ok(())
    } else {
        Err(Misfit("this card is sealed, so it takes only a sealed answer or \"ask\"".into()))
    }
}
