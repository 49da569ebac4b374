//! Carries out core's chores: a workspace's storage, its alarm, and the sweep that deletes both.

use std::time::Duration;

use slopdeck_core::{
    Millis,
    gateway::{Chore, Housekeeping, Upkeep},
    wire::WorkspaceId,
};

use super::{Object, live::Live};
use crate::{directory::Directory, http::Refusal, runtime};

const KEY: &str = "housekeeping-v1";

impl Object {
    pub async fn read_storage(&self) -> worker::Result<Housekeeping> {
        Ok(self.state.storage().get(KEY).await?.unwrap_or_default())
    }

    /// Runs `input` on the upkeep, which is first read from storage if it has not been.
    pub async fn with_upkeep<T>(&self, input: impl FnOnce(&mut Upkeep) -> T) -> Result<T, Refusal> {
        if let Some(upkeep) = self.upkeep.borrow_mut().as_mut() {
            return Ok(input(upkeep));
        }
        let stored = self.read_storage().await?;
        Ok(input(self.upkeep.borrow_mut().get_or_insert_with(|| Upkeep::new(stored))))
    }

    /// Gives the upkeep an input, with the length of a lease, and carries out the chores that follow.
    pub async fn keep(&self, input: impl FnOnce(&mut Upkeep, Millis)) -> Result<(), Refusal> {
        if self.removed.get() {
            return Ok(());
        }
        let term = runtime::settings(&self.env)?.ephemeral_ttl;
        let chores = self.with_upkeep(|upkeep| {
            input(upkeep, term);
            upkeep.chores()
        });
        for chore in chores.await? {
            match chore {
                Chore::Store(housekeeping) => self.state.storage().put(KEY, housekeeping).await?,
                Chore::SetAlarm(time) => self.set_alarm(time).await?,
                Chore::Sweep(workspace) => self.remove(&workspace).await?,
            }
        }
        Ok(())
    }

    /// Notes that the workspace is in use.
    pub async fn touch(&self) -> Result<(), Refusal> {
        self.keep(|upkeep, term| upkeep.touch(runtime::now(), term)).await
    }

    pub async fn on_alarm(&self) -> Result<(), Refusal> {
        let outcome = self.ring().await;
        if outcome.is_ok() || self.removed.get() {
            return outcome;
        }
        let term = runtime::settings(&self.env).ok().map(|settings| settings.ephemeral_ttl);
        Ok(self.set_alarm(Upkeep::retry_at(runtime::now(), term)).await?)
    }

    async fn ring(&self) -> Result<(), Refusal> {
        self.wake(None, None).await?;
        // A workspace with no socket stays asleep, and has neither a card nor a deck.
        let deadline = self.tick().unwrap_or_default();
        let deck_seen_at = self.awake(|live, now| live.deck_seen_at(now)).unwrap_or_default();
        self.keep(|upkeep, term| upkeep.ring(runtime::now(), term, deadline, deck_seen_at)).await
    }

    async fn set_alarm(&self, time: Millis) -> worker::Result<()> {
        self.state.storage().set_alarm(Duration::from_millis(time.saturating_sub(runtime::now()))).await
    }

    /// Deletes the workspace whole. Storage goes last, so that a sweep cut short still has its lease and its alarm.
    pub async fn remove(&self, workspace: &WorkspaceId) -> Result<(), Refusal> {
        Directory::of(&self.env)?.remove(workspace).await?;
        self.wake(None, None).await?;
        let _was_asleep = self.awake(Live::revoke);
        self.removed.set(true);
        self.live.take();
        self.upkeep.take();
        let storage = self.state.storage();
        storage.delete_all().await?;
        Ok(storage.delete_alarm().await?)
    }
}
