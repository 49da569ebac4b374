//! An object that has been replaced, by a deploy or after a fault in the network, learns so only from its storage.
//! Until then its decks would look live, while hooks reach its successor.

use slopdeck_core::gateway::pace::CHECK_IN;

use super::Object;
use crate::runtime;

impl Object {
    /// Touches storage if that is due. If it refuses, every client is sent away, and so finds the successor.
    pub async fn check_in(&self) {
        let now = runtime::now();
        if now < self.checked_in_at.get() + CHECK_IN {
            return;
        }
        self.checked_in_at.set(now);
        if self.touch_storage().await.is_err()
            && let Some(mut live) = self.live.take()
        {
            live.abandon(now);
        }
    }
}
