//! Finds or mints the workspace of a gateway that has just started, and saves it for `install`.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use slopdeck_client::{Address, Config, Folders, Gateway};

use super::{local::Local, network};
use crate::{keys, versions};

/// The first request also starts the Worker and makes its database.
const FIRST_REQUEST: Duration = Duration::from_mins(1);

/// A gateway that answers.
#[derive(Serialize, Deserialize)]
pub struct Served {
    pub local: Local,
    /// Its workspace, with the addresses that it has now.
    pub workspace: Config,
    pub outlook: Outlook,
}

/// How this machine stands with the workspace.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outlook {
    /// Its hooks reach the workspace.
    Connected,
    NeedsInstall,
    /// Another workstation has rotated the keys or deleted the workspace.
    LockedOut,
}

pub fn open(folders: &Folders, mut local: Local, upstream: SocketAddr, mint_token: &str, anew: bool) -> Result<Served> {
    let gateway = Gateway::new(format!("http://{upstream}").parse()?).with_timeout(FIRST_REQUEST);
    versions::check(gateway.address(), &gateway.health().context("the gateway cannot start")?)?;
    let address: Address = format!("http://127.0.0.1:{}", local.port).parse()?;
    let installed = Config::load(folders).ok();
    let standing = local.settings.get(keys::HOOK_TOKEN).zip(local.settings.get(keys::DECK_TOKEN));
    let mut workspace = match (standing, local.workspace()) {
        (Some((hook, deck)), before) => {
            keys::with_known_secret(Config::new(address.clone(), hook.trim().into(), deck.trim().into()), before)
        }
        (None, Some(before)) if !anew => before.clone(),
        (None, _) => keys::mint(&gateway, Some(&mint_token.into()))?,
    };
    // Refused keys are no reason to mint. The workspace lives on with the keys of the workstation that rotated them,
    // and the config has those once this machine has joined again.
    let (mut outlook, mut has_rejoined) = (Outlook::NeedsInstall, false);
    if keys::refused(&gateway, &workspace)?.is_some() {
        match installed.as_ref().filter(|config| local.is_at(&config.gateway)) {
            Some(joined) if keys::refused(&gateway, joined)?.is_none() => {
                (workspace, has_rejoined) = (joined.clone(), true);
            }
            _ => outlook = Outlook::LockedOut,
        }
    }
    let on_network = local.lan.then(|| network::addresses(local.port).into_iter().next()).flatten();
    (workspace.gateway, workspace.public_url) = (address, local.public_url.clone().or(on_network));
    workspace.local = true;
    local.set_workspace(Some(workspace.clone()));
    local.save(folders)?;

    let is_ours = |config: &Config| config.deck_key == workspace.deck_key && (config.local || has_rejoined);
    if let Some(mut config) = installed.filter(is_ours) {
        // Direct hooks hold the address, so they do not follow a move.
        let have_lost_it = config.gateway != workspace.gateway && config.installs.iter().any(|one| one.direct);
        if outlook == Outlook::NeedsInstall && config.has_installs() && !have_lost_it {
            outlook = Outlook::Connected;
        }
        (config.gateway, config.public_url, config.local) =
            (workspace.gateway.clone(), workspace.public_url.clone(), true);
        config.save(folders)?;
    }
    Ok(Served { local, workspace, outlook })
}
