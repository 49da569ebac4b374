//! Getting a workspace's keys, and checking that a gateway takes them.

use std::{env, time::Duration};

use anyhow::{Result, bail};
use slopdeck_client::{Address, Config, Folders, Key, Workspace, config, visible_line};
use slopdeck_remote::{
    Gateway,
    gateway::{Error, ErrorKind},
};

use crate::ui;

pub const HOOK_TOKEN: &str = "SLOPDECK_HOOK_TOKEN";
pub const DECK_TOKEN: &str = "SLOPDECK_DECK_TOKEN";
pub const MINT_TOKEN: &str = "SLOPDECK_MINT_TOKEN";

/// How long a command that works without the gateway waits for it.
const GLANCE: Duration = Duration::from_secs(3);

/// The key in a variable, less the white space that pasting brings along.
pub fn from_variable(name: &str) -> Option<Key> {
    env::var(name).ok().filter(|key| !key.trim().is_empty()).map(|key| key.trim().into())
}

/// The config, or `None` before the first install.
pub fn saved(folders: &Folders) -> Result<Option<Config>> {
    match Config::load(folders) {
        Err(config::Error::Missing(_)) => Ok(None),
        loaded => Ok(Some(loaded?)),
    }
}

/// Makes a new workspace.
pub fn mint(gateway: &Gateway, token: Option<&Key>) -> Result<Workspace> {
    let address = gateway.address();
    let minted = match gateway.mint(token) {
        Err(error) if is_refusal(&error) => bail!("{address} refused to mint: check its {MINT_TOKEN}"),
        minted => minted?,
    };
    if let Some(warning) = minted.warning {
        ui::warn(format!("The gateway says: {}", visible_line(&warning)));
    }
    Ok(Workspace::new(address.clone(), minted.hook_key.into(), minted.deck_key.into()))
}

/// Which of the keys the gateway refuses, if any. Any other trouble is an error, and no reason to drop a key.
pub fn refused(gateway: &Gateway, workspace: &Workspace) -> Result<Option<&'static str>, Error> {
    let (key, outcome) = match gateway.hook_check(&workspace.hook_key) {
        Ok(()) => ("deck key", gateway.state(&workspace.deck_key).map(drop)),
        failure => ("hook key", failure),
    };
    match outcome {
        Err(error) if is_refusal(&error) => Ok(Some(key)),
        outcome => outcome.map(|()| None),
    }
}

/// Warns that a link or a code which was just printed cannot work. A gateway that is away may yet take its keys.
pub fn warn_if_refused(workspace: &Workspace, printed: &str) {
    if let Ok(Some(key)) = refused(&Gateway::of(workspace).with_timeout(GLANCE), workspace) {
        ui::warn(format!(
            "This {printed} will not work: the gateway refuses the {key}, which has expired or was rotated. If another \
             workstation rotated it, run `slopdeck invite` there and `{}` here. Otherwise `{}` makes a new workspace.",
            ui::command("install --join"),
            ui::command("install")
        ));
    }
}

/// The workspace that these keys open at `address`. If this machine knows the keys, it keeps the sealing secret that its
/// phones have. The same standing tokens on another gateway open another workspace.
pub fn known_or_new(address: &Address, hook_key: Key, deck_key: Key, known: &[Workspace]) -> Workspace {
    let with_these_keys: Vec<_> = known.iter().filter(|known| known.deck_key == deck_key).collect();
    if let Some(same) = with_these_keys.iter().find(|known| known.belongs_at(address)) {
        return Workspace { hook_key, ..(*same).clone() };
    }
    let mut workspace = Workspace::new(address.clone(), hook_key, deck_key);
    if let Some(other) = with_these_keys.first() {
        workspace.secret = other.secret.clone();
    }
    workspace
}

fn is_refusal(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Unauthorized | ErrorKind::Refused(403, _))
}
