//! The bridges of the sessions that have the mod. The station keeps what each posts, and passes requests on to them.

use std::collections::HashMap;

use slopdeck_client::station::{Post, ToBridge};
use slopdeck_core::{
    Millis,
    station::{Caller, Station},
    wire::{Opaque, SessionId},
};
use tokio::sync::{mpsc, oneshot};

/// How long a deck's Stop may take to reach a session that is busy or suspended.
const STOPPING: Millis = 10_000;

#[derive(Default)]
pub struct Bridges {
    all: HashMap<Caller, Bridge>,
    asked: u64,
}

struct Bridge {
    /// Bounded, so a bridge that never reads loses its own requests and nothing else.
    outbox: mpsc::Sender<ToBridge>,
    post: Option<Post>,
    waiting: HashMap<u64, oneshot::Sender<Opaque>>,
    unseen: usize,
}

impl Bridges {
    pub fn add(&mut self, caller: Caller) -> mpsc::Receiver<ToBridge> {
        let (outbox, messages) = mpsc::channel(16);
        self.all.insert(caller, Bridge { outbox, post: None, waiting: HashMap::new(), unseen: 0 });
        messages
    }

    /// Returns what it last posted.
    pub fn remove(&mut self, caller: Caller) -> Option<Post> {
        self.all.remove(&caller)?.post
    }

    /// Returns what it posted before.
    pub fn post(&mut self, caller: Caller, post: Post) -> Option<Post> {
        self.all.get_mut(&caller)?.post.replace(post)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn post_of(&self, caller: Caller) -> Option<&Post> {
        self.all.get(&caller)?.post.as_ref()
    }

    pub fn posts(&self) -> impl Iterator<Item = &Post> {
        self.all.values().filter_map(|bridge| bridge.post.as_ref())
    }

    /// Passes a request on. The reply never comes if the bridge goes first.
    pub fn ask(&mut self, name: &str, request: Opaque) -> Option<oneshot::Receiver<Opaque>> {
        let bridge =
            self.all.values_mut().find(|bridge| bridge.post.as_ref().is_some_and(|post| post.bridge == name))?;
        self.asked += 1;
        bridge.outbox.try_send(ToBridge::Request(self.asked, request)).ok()?;
        let (sender, reply) = oneshot::channel();
        bridge.waiting.retain(|_, waiting| !waiting.is_closed());
        bridge.waiting.insert(self.asked, sender);
        Some(reply)
    }

    pub fn reply(&mut self, caller: Caller, number: u64, reply: Opaque) {
        if let Some(waiting) = self.all.get_mut(&caller).and_then(|bridge| bridge.waiting.remove(&number)) {
            _ = waiting.send(reply);
        }
    }

    pub fn stop(&self, now: Millis, session: &SessionId) {
        for bridge in
            self.all.values().filter(|bridge| bridge.post.as_ref().is_some_and(|post| post.session == *session))
        {
            _ = bridge.outbox.try_send(ToBridge::Stop(now + STOPPING));
        }
    }

    /// Lets each terminal say when a prompt that it does not show waits on a deck.
    pub fn tell_unseen(&mut self, station: &Station) {
        for bridge in self.all.values_mut() {
            let unseen = bridge.post.as_ref().map_or(0, |post| station.unseen(&post.session));
            if unseen != bridge.unseen && bridge.outbox.try_send(ToBridge::Unseen(unseen)).is_ok() {
                bridge.unseen = unseen;
            }
        }
    }
}
