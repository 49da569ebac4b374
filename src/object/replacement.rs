//! Finds out that Cloudflare has replaced this object, after a deploy or a fault in its network. Only a call to storage
//! tells of that. Until then the object's decks would look connected, while hooks reach the new object.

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
        if self.read_storage().await.is_err()
            && let Some(mut live) = self.live.take()
        {
            live.abandon(now);
        }
    }
}
