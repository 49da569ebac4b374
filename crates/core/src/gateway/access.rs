//! Who may do what: the keys and rate limits of a workspace, minting, and the operator's routes.

use serde::{Deserialize, Serialize};

use super::Denial;
use crate::{
    Millis,
    keys::{KeyHash, Lock, Scope, Tenure},
    settings::Settings,
    tenancy::Bucket,
    wire::{Transport, WorkspaceId},
};

const SSE_WARNING: &str = "This gateway now has more than one workspace and streams by SSE. On Cloudflare's free plan \
    one docked deck uses 85% of a day's Durable Object time, so a second will exhaust it. Set SLOPDECK_TRANSPORT=socket.";

/// Admits requests to one workspace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Door {
    /// The workspace and its keys.
    pub lock: Lock,
    /// Each key has a rate limit of its own, so that a flood of hooks cannot stop a person from answering.
    buckets: [Bucket; 2],
}

impl Door {
    /// A door whose rate limits are unused.
    pub fn new(lock: Lock) -> Self {
        Self { lock, buckets: Default::default() }
    }

    /// Admits one request to a route that needs the `needed` key, or either key if that is `None`.
    ///
    /// # Errors
    /// If the key is not the right one, or has used up its rate limit.
    pub fn admit(
        &mut self,
        now: Millis,
        key: &KeyHash,
        needed: Option<Scope>,
        settings: &Settings,
    ) -> Result<(), Denial> {
        let given = self.lock.scope_of(key).ok_or(Denial::UnknownKey)?;
        match needed {
            Some(needed) if needed != given => Err(Denial::WrongScope { needed, given }),
            _ => self.count(now, given, settings),
        }
    }

    /// Counts a request, or a message on a station's socket. Only an openly minted workspace has a rate limit.
    ///
    /// # Errors
    /// If it is one too many.
    pub fn count(&mut self, now: Millis, scope: Scope, settings: &Settings) -> Result<(), Denial> {
        if Tenure::of(&self.lock.workspace) != Tenure::Open {
            return Ok(());
        }
        let [hook, deck] = &mut self.buckets;
        let bucket = if scope == Scope::Hook { hook } else { deck };
        bucket.take(now, settings.requests_per_minute).map_err(Denial::TooManyRequests)
    }

    /// The workspace, for someone who was admitted with the deck key and wants to rotate or remove it.
    ///
    /// # Errors
    /// If they do not have its hook key too, or it is the standing workspace.
    pub fn owned_with(&self, hook_key: &KeyHash) -> Result<WorkspaceId, Denial> {
        if self.lock.scope_of(hook_key) != Some(Scope::Hook) {
            Err(Denial::NotItsHookKey)
        } else if Tenure::of(&self.lock.workspace) == Tenure::Standing {
            Err(Denial::Standing)
        } else {
            Ok(self.lock.workspace.clone())
        }
    }
}

/// The kind of workspace that is minted for someone who sends `key`.
///
/// # Errors
/// If the gateway mints nothing for them.
pub fn mint_tenure(settings: &Settings, key: Option<&KeyHash>) -> Result<Tenure, Denial> {
    match (&settings.mint_token, key) {
        (Some(token), Some(key)) if key == token => Ok(Tenure::Kept),
        // A mistyped token must not quietly get a workspace that expires.
        (Some(_), Some(_)) => Err(Denial::WrongMintToken),
        _ if settings.open_mint => Ok(Tenure::Open),
        (Some(_), None) => Err(Denial::NoMintToken),
        (None, _) => Err(Denial::MintingOff),
    }
}

/// Checks that one more workspace may be minted openly beside the `others`.
///
/// # Errors
/// If the gateway is full.
pub fn check_room(settings: &Settings, others: &[WorkspaceId]) -> Result<(), Denial> {
    let open = others.iter().filter(|other| Tenure::of(other) == Tenure::Open).count();
    if (open as u64) < settings.max_workspaces { Ok(()) } else { Err(Denial::Full) }
}

/// What to tell someone who mints a workspace beside the `others`.
pub fn mint_warning(settings: &Settings, others: &[WorkspaceId]) -> Option<&'static str> {
    let is_shared = settings.standing.is_some() || !others.is_empty();
    (is_shared && settings.transport == Transport::Sse).then_some(SSE_WARNING)
}

/// Checks the key for a route of the operator's.
///
/// # Errors
/// If it is not the admin token, or the gateway has none.
pub fn check_operator(settings: &Settings, key: &KeyHash) -> Result<(), Denial> {
    if settings.admin_token.as_ref() == Some(key) { Ok(()) } else { Err(Denial::NotTheOperator) }
}
