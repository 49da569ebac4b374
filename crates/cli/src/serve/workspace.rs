//! Finds or mints the workspace of a gateway that has just started, and saves it for `install`.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use slopdeck_client::{Address, Config, Folders, Workspace, config::workspaces};
use slopdeck_remote::Gateway;

use super::{lan, local::Local};
use crate::{keys, store, versions};

/// The first request also starts the Worker and makes its database.
const FIRST_REQUEST: Duration = Duration::from_mins(1);

/// A gateway that answers.
#[derive(Serialize, Deserialize)]
pub struct Served {
    pub local: Local,
    /// Its workspace, with the addresses that it has now.
    pub workspace: Workspace,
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

pub fn open(folders: &Folders, local: Local, upstream: SocketAddr, mint_token: &str, anew: bool) -> Result<Served> {
    let gateway = Gateway::new(format!("http://{upstream}").parse()?).with_timeout(FIRST_REQUEST);
    versions::check(gateway.address(), &gateway.health().context("the gateway cannot start")?)?;
    let address: Address = format!("http://127.0.0.1:{}", local.port).parse()?;

    let on_network = lan::addresses(folders, &local)?.into_iter().next();

    let store = store::lock(folders)?;
    let known = workspaces(folders)?;
    let installed = Config::load(folders).ok();
    let standing = local.settings.get(keys::HOOK_TOKEN).zip(local.settings.get(keys::DECK_TOKEN));
    let mut workspace = match (standing, local.workspace(&known)) {
        (Some((hook, deck)), Some(before)) if before.deck_key == deck.trim().into() => {
            Workspace { hook_key: hook.trim().into(), ..before.clone() }
        }
        (Some((hook, deck)), _) => keys::known_or_new(&address, hook.trim().into(), deck.trim().into(), &known),
        (None, Some(before)) if !anew => before.clone(),
        (None, _) => keys::mint(&gateway, Some(&mint_token.into()))?,
    };
    // Refused keys are no reason to mint. The workspace lives on with the keys of the workstation that rotated them,
    // and this machine uses those once it has joined again.
    let mut outlook = Outlook::NeedsInstall;
    if keys::refused(&gateway, &workspace)?.is_some() {
        match installed.as_ref().map(|config| &config.workspace) {
            Some(joined) if local.is_at(&joined.gateway, &known) && keys::refused(&gateway, joined)?.is_none() => {
                workspace = joined.clone();
            }
            _ => outlook = Outlook::LockedOut,
        }
    }
    if outlook == Outlook::NeedsInstall && installed.is_some_and(|config| reaches(&config, &workspace, &address)) {
        outlook = Outlook::Connected;
    }

    workspace.gateway = address;
    workspace.public_url = local.public_url.clone().or(on_network);
    workspace.served_by = Some(local.served_by());
    store.keep(&workspace)?;
    local.save(&store)?;
    Ok(Served { local, workspace, outlook })
}

/// Whether this machine's hooks reach a workspace that is now at `address`.
fn reaches(config: &Config, workspace: &Workspace, address: &Address) -> bool {
    // Direct hooks hold the address, so they do not follow a move.
    let have_lost_it = config.workspace.gateway != *address && config.installs.iter().any(|install| install.direct);
    config.workspace.id == workspace.id && config.has_installs() && !have_lost_it
}
