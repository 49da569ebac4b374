//! Chooses the gateway and finds keys that it takes.

use std::io;

use anyhow::{Result, bail};
use slopdeck_client::{Address, Folders, Key, Workspace, config::workspaces};
use slopdeck_core::wire::{Health, Minting};
use slopdeck_remote::Gateway;

use super::{args::Args, gateways::Gateways, place, progress::Progress};
use crate::{
    invite,
    keys::{self, DECK_TOKEN, HOOK_TOKEN, MINT_TOKEN},
    serve::{lan::authority::is_private, local::Local},
    ui, versions,
};

/// A workspace whose keys have just worked. It is not yet stored.
pub fn workspace(
    args: &Args,
    folders: &Folders,
    saved: Option<&Workspace>,
    progress: &mut Progress,
) -> Result<Workspace> {
    let invited = args.join.as_deref().map(invitation).transpose()?;
    let named = args.gateway.clone().or(invited.as_ref().map(|workspace| workspace.gateway.clone()));
    let named = named.map(|address| anyhow::Ok(with_known_root(address, invited.iter().chain(&workspaces(folders)?))));
    let named = named.transpose()?;
    let gateways = Gateways::known(folders, saved)?;
    // A deploy has chosen the place already, and so has the workstation that invites.
    let is_settled =
        invited.is_some() || args.mint_token.is_some() || named.as_ref().is_some_and(|it| !it.is_loopback());
    if args.yes || is_settled {
        let address = named.unwrap_or_else(|| gateways.default());
        return admitted(args, folders, saved, address, invited, args.mint_token.clone(), progress);
    }
    let arranged = match named {
        Some(local) => place::arrange(folders, local, None, saved, progress)?,
        None => place::arrange(folders, gateways.local.clone(), Some(&gateways), saved, progress)?,
    };
    let mut workspace = admitted(args, folders, saved, arranged.gateway, None, arranged.mint_token, progress)?;
    workspace.public_url = arranged.public_url;
    Ok(workspace)
}

/// An address that was typed lacks the root certificate of a gateway on the local network.
fn with_known_root<'a>(address: Address, mut known: impl Iterator<Item = &'a Workspace>) -> Address {
    let root = known.find_map(|workspace| {
        let own = workspace.phone_address();
        // An invitation's gateway may be named by another of its addresses.
        let is_there = *own == address || (own.port() == address.port() && can_be_certified(&address));
        if is_there && address.is_secure() { own.root() } else { None }
    });
    match root {
        Some(root) => address.trusting(root),
        None => address,
    }
}

/// Whether the root of a local gateway may sign for this address.
fn can_be_certified(address: &Address) -> bool {
    address.host().to_ascii_lowercase().split('.').next_back() == Some("local")
        || address.host().parse().is_ok_and(is_private)
}

/// Finds keys that the gateway at `address` takes.
fn admitted(
    args: &Args,
    folders: &Folders,
    saved: Option<&Workspace>,
    address: Address,
    invited: Option<Workspace>,
    mint_token: Option<Key>,
    progress: &mut Progress,
) -> Result<Workspace> {
    let locals = Local::all(folders)?;
    let gateway = Gateway::new(address.clone());
    let health = gateway.health()?;
    versions::check(&address, &health)?;
    ui::done(format!("The gateway at {address} answers"));

    let known = workspaces(folders)?;
    let served =
        locals.iter().filter(|local| local.is_at(&address, &known)).filter_map(|local| local.workspace(&known));
    let likeliest_first: Vec<_> = served.chain(saved).chain(known.iter().rev()).collect();
    let given = keys::from_variable(HOOK_TOKEN).zip(keys::from_variable(DECK_TOKEN));
    let mut workspace = if let Some(Workspace { hook_key, deck_key, secret, .. }) = invited {
        let invited = Workspace { secret, ..keys::known_or_new(&address, hook_key, deck_key, &known) };
        checked(&gateway, invited, "in the invitation: it was rotated or has expired, so make another")?
    } else if let Some((hook_key, deck_key)) = given {
        let given = keys::known_or_new(&address, hook_key, deck_key, &known);
        checked(&gateway, given, &format!("of {HOOK_TOKEN} and {DECK_TOKEN}: correct them, or unset both to mint"))?
    } else if let Some(working) = first_working(&gateway, &likeliest_first)? {
        working.clone()
    } else {
        if locals.first().is_some_and(|local| local.is_at(&address, &known) && !local.is_standing()) {
            ui::warn("The workspace of `slopdeck serve` is gone. Restart it, and it mints another by itself.");
        }
        let Workspace { hook_key, deck_key, .. } = fresh(args, &gateway, &health, mint_token, progress)?;
        keys::known_or_new(&address, hook_key, deck_key, &known)
    };
    // This machine reaches its own gateway by loopback, whichever of its addresses was named.
    if !workspace.is_local() {
        workspace.gateway = address;
    }
    ui::done("It lets this computer in");
    Ok(workspace)
}

fn invitation(code: &str) -> Result<Workspace> {
    match code {
        "" if ui::attended() => invite::read(&ui::secret("The code from `slopdeck invite`")?),
        "" => invite::read(&io::read_to_string(io::stdin())?),
        code => invite::read(code),
    }
}

fn first_working<'a>(gateway: &Gateway, known: &[&'a Workspace]) -> Result<Option<&'a Workspace>> {
    for workspace in known.iter().filter(|workspace| workspace.belongs_at(gateway.address())) {
        if keys::refused(gateway, workspace)?.is_none() {
            return Ok(Some(workspace));
        }
    }
    Ok(None)
}

fn checked(gateway: &Gateway, workspace: Workspace, whence: &str) -> Result<Workspace> {
    match keys::refused(gateway, &workspace)? {
        Some(key) => bail!("the gateway refuses the {key} {whence}"),
        None => Ok(workspace),
    }
}

/// Keys for a gateway that this machine has none for.
fn fresh(
    args: &Args,
    gateway: &Gateway,
    health: &Health,
    token: Option<Key>,
    progress: &mut Progress,
) -> Result<Workspace> {
    let address = gateway.address();
    let token = token.or_else(|| keys::from_variable(MINT_TOKEN));
    let has_standing_tokens = || match (health.standing, health.mint) {
        (true, Minting::Token) => {
            ui::confirm("Do you have the two tokens of its standing workspace? (No makes a separate one)", true)
        }
        (standing, _) => Ok(standing),
    };
    let minted = match (health.mint, token) {
        (Minting::Open | Minting::Token, Some(token)) => keys::mint(gateway, Some(&token))?,
        (Minting::Open, None) => keys::mint(gateway, None)?,
        _ if !args.yes && has_standing_tokens()? => {
            let ask = |name| anyhow::Ok(Key::from(ui::secret(&format!("The gateway's {name}"))?));
            let typed = Workspace::new(address.clone(), ask(HOOK_TOKEN)?, ask(DECK_TOKEN)?);
            return checked(gateway, typed, "that you typed: nothing was changed");
        }
        (Minting::Token, None) if !args.yes => {
            keys::mint(gateway, Some(&ui::secret(&format!("The gateway's {MINT_TOKEN}"))?.into()))?
        }
        (mint, _) => bail!("{address} {}", what_it_wants(mint, health.standing)),
    };
    ui::done("It has made you a workspace: a private place for your sessions and decks");
    progress.changed(format!("The gateway at {address} has made you a workspace."));
    checked(gateway, minted, "that it has just made")
}

fn what_it_wants(mint: Minting, standing: bool) -> String {
    let pair = format!("both {HOOK_TOKEN} and {DECK_TOKEN}");
    match (mint == Minting::Token, standing) {
        (true, true) => format!("wants keys: set {pair}, or {MINT_TOKEN}, or use --join"),
        (true, false) => format!("wants a token to mint with: set {MINT_TOKEN}, or use --join"),
        (false, true) => format!("mints no workspaces: set {pair} to its own, or use --join"),
        (false, false) => format!("admits nobody yet: its operator must set {MINT_TOKEN}, or {pair}"),
    }
}
