//! Stores a workspace's pause switch, lease and alarm, which is all that it stores. The sweep deletes them when the
//! lease ends.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use slopdeck_core::{Millis, gateway::pace::SWEEP_RETRY, tenancy::Lease, wire::WorkspaceId};

use super::{Live, Object};
use crate::{directory::Directory, http::Refusal, runtime};

const KEY: &str = "housekeeping-v1";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Housekeeping {
    pub paused: bool,
    /// Set for an openly minted workspace.
    lease: Option<Lease>,
}

impl Object {
    pub async fn read_housekeeping(&self) -> Result<Housekeeping, Refusal> {
        if let Some(known) = self.housekeeping.borrow().clone() {
            return Ok(known);
        }
        let stored = self.state.storage().get(KEY).await?.unwrap_or_default();
        Ok(self.housekeeping.borrow_mut().get_or_insert(stored).clone())
    }

    pub async fn touch_storage(&self) -> worker::Result<()> {
        self.state.storage().get::<Housekeeping>(KEY).await.map(drop)
    }

    /// Writes only if `change` says that it changed something.
    async fn update(&self, change: impl FnOnce(&mut Housekeeping) -> bool) -> Result<(), Refusal> {
        let changed = self.housekeeping.borrow_mut().as_mut().and_then(|known| change(known).then(|| known.clone()));
        if let Some(changed) = changed.filter(|_| !self.removed.get()) {
            self.state.storage().put(KEY, changed).await?;
        }
        Ok(())
    }

    pub async fn keep_paused(&self, paused: bool) -> Result<(), Refusal> {
        self.update(|known| std::mem::replace(&mut known.paused, paused) != paused).await
    }

    /// Notes a use. The alarm stays where it is, and moves on when it finds the lease renewed.
    pub async fn touch(&self, at: Millis) -> Result<(), Refusal> {
        let term = runtime::settings(&self.env)?.ephemeral_ttl;
        self.update(|known| known.lease.as_mut().is_some_and(|lease| lease.touch(at, term))).await
    }

    pub async fn begin_lease(&self, workspace: WorkspaceId) -> Result<(), Refusal> {
        let lease = Lease { workspace, touched_at: runtime::now() };
        self.read_housekeeping().await?;
        self.ring_by(lease.ends_at(runtime::settings(&self.env)?.ephemeral_ttl)).await?;
        self.update(|known| known.lease.replace(lease).is_none()).await
    }

    /// Sees that the alarm rings no later than `time`. An early ring is harmless: it sets the next one.
    pub async fn ring_by(&self, time: Millis) -> Result<(), Refusal> {
        if self.alarm.get().is_none_or(|set| set > time) && !self.removed.get() {
            self.alarm.set(Some(time));
            self.state.storage().set_alarm(Duration::from_millis(time.saturating_sub(runtime::now()))).await?;
        }
        Ok(())
    }

    pub async fn on_alarm(&self) -> Result<(), Refusal> {
        self.alarm.set(None);
        match self.keep_house().await {
            // The runtime retries an alarm that fails, but gives up sooner than D1 or a bad setting may be mended.
            Err(_) if !self.removed.get() => {
                let term = runtime::settings(&self.env).map_or(SWEEP_RETRY, |settings| settings.ephemeral_ttl);
                self.ring_by(runtime::now() + SWEEP_RETRY.min(term)).await
            }
            kept => kept,
        }
    }

    async fn keep_house(&self) -> Result<(), Refusal> {
        self.wake(None, None).await?;
        if let Ok(Some(deadline)) = self.tick() {
            self.ring_by(deadline).await?;
        }
        // Pings never wake the object, so this is where a docked deck renews the lease.
        if let Ok(seen_at) =
            self.awake(|live, now| if live.sockets.decks().next().is_none() { live.deck_seen_at } else { now })
        {
            self.touch(seen_at).await?;
        }
        let Some(lease) = self.read_housekeeping().await?.lease else { return Ok(()) };
        let term = runtime::settings(&self.env)?.ephemeral_ttl;
        if runtime::now() < lease.ends_at(term) {
            return self.ring_by(lease.ends_at(term)).await;
        }
        self.remove(&lease.workspace).await
    }

    /// Deletes the workspace whole. Storage goes last, so that a sweep cut short still has its lease and its alarm.
    pub async fn remove(&self, workspace: &WorkspaceId) -> Result<(), Refusal> {
        Directory::of(&self.env)?.remove(workspace).await?;
        self.wake(None, None).await?;
        let _was_asleep = self.awake(Live::revoke);
        self.removed.set(true);
        self.live.take();
        self.housekeeping.take();
        let storage = self.state.storage();
        storage.delete_all().await?;
        Ok(storage.delete_alarm().await?)
    }
}
