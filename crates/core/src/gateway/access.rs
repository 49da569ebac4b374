//! Who may do what: the keys and rate limits of a workspace, minting, and the operator's routes.

use serde::{Deserialize, Serialize};

use super::{
    Denial,
    rotation::{Rotation, RotationStep},
};
use crate::{
    Millis,
    keys::{KeyHash, Lock, Scope, WorkspaceKind},
    settings::Settings,
    tenancy::Bucket,
    wire::{Transport, WorkspaceId},
};

const SSE_WARNING: &str = "This gateway now has more than one workspace and streams by SSE. On Cloudflare's free plan \
    one docked deck uses 85% of a day's Durable Object time, so a second will exhaust it. Set SLOPDECK_TRANSPORT=socket.";

/// Admits requests to one workspace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Access {
    /// The workspace and its keys.
    pub lock: Lock,
    /// Each key has a rate limit of its own, so that a flood of hooks cannot stop a person from answering.
    buckets: [Bucket; 2],
    /// A rotation keeps its object awake, so none outlasts a sleep.
    #[serde(skip)]
    rotation: Option<Rotation>,
}

impl Access {
    /// With rate limits that are unused.
    pub fn new(lock: Lock) -> Self {
        Self { lock, buckets: Default::default(), rotation: None }
    }

    /// Whether it has the keys of a standing workspace whose tokens have since been changed or removed.
    pub fn is_outdated(&self, settings: &Settings) -> bool {
        WorkspaceKind::of(&self.lock.workspace) == WorkspaceKind::Standing
            && settings.standing.as_ref() != Some(&self.lock)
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
        if WorkspaceKind::of(&self.lock.workspace) != WorkspaceKind::Open {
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
        } else if WorkspaceKind::of(&self.lock.workspace) == WorkspaceKind::Standing {
            Err(Denial::Standing)
        } else {
            Ok(self.lock.workspace.clone())
        }
    }

    /// Begins to put `lock` in place of the present one.
    ///
    /// # Errors
    /// If another rotation is under way.
    pub fn begin_rotation(&mut self, lock: Lock) -> Result<RotationStep, Denial> {
        if self.rotation.is_some() {
            return Err(Denial::Rotating);
        }
        self.rotation = Some(Rotation::Writing(lock.clone()));
        Ok(RotationStep::Write(lock))
    }

    /// Takes the outcome of the last step.
    pub fn continue_rotation(&mut self, succeeded: bool) -> RotationStep {
        match self.rotation.take() {
            Some(Rotation::Writing(lock) | Rotation::Checking(lock)) if succeeded => {
                self.lock = lock;
                RotationStep::Done
            }
            Some(Rotation::Writing(lock)) => {
                let new_key = lock.deck.clone();
                self.rotation = Some(Rotation::Checking(lock));
                RotationStep::LookUp(new_key)
            }
            Some(Rotation::Checking(_)) | None => RotationStep::Failed,
        }
    }
}

/// The kind of workspace that is minted for someone who sends `key`.
///
/// # Errors
/// If the gateway mints nothing for them.
pub fn kind_to_mint(settings: &Settings, key: Option<&KeyHash>) -> Result<WorkspaceKind, Denial> {
    match (&settings.mint_token, key) {
        (Some(token), Some(key)) if key == token => Ok(WorkspaceKind::Kept),
        // A mistyped token must not quietly get a workspace that expires.
        (Some(_), Some(_)) => Err(Denial::WrongMintToken),
        _ if settings.open_mint => Ok(WorkspaceKind::Open),
        (Some(_), None) => Err(Denial::NoMintToken),
        (None, _) => Err(Denial::MintingOff),
    }
}

/// Checks that one more workspace may be minted openly beside the `others`.
///
/// # Errors
/// If the gateway is full.
pub fn check_room(settings: &Settings, others: &[WorkspaceId]) -> Result<(), Denial> {
    let open = others.iter().filter(|other| WorkspaceKind::of(other) == WorkspaceKind::Open).count();
    if (open as u64) < settings.max_workspaces { Ok(()) } else { Err(Denial::Full) }
}

/// What to tell someone who mints a workspace beside the `others`.
pub fn mint_warning(settings: &Settings, others: &[WorkspaceId]) -> Option<&'static str> {
    let is_shared = settings.standing.is_some() || !others.is_empty();
    if is_shared && settings.transport == Transport::Sse { Some(SSE_WARNING) } else { None }
}

/// Checks the key for a route of the operator's.
///
/// # Errors
/// If it is not the admin token, or the gateway has none.
pub fn check_operator(settings: &Settings, key: &KeyHash) -> Result<(), Denial> {
    if settings.admin_token.as_ref() == Some(key) { Ok(()) } else { Err(Denial::NotTheOperator) }
}
