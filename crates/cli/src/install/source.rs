//! Chooses the gateway and finds keys that it takes.

use std::io;

use anyhow::{Context, Result, bail};
use slopdeck_client::{Address, Folders, Gateway, Key, Workspace, config::workspaces};
use slopdeck_core::wire::{Health, Minting};

use super::{args::Args, place, progress::Progress};
use crate::{
    invite,
    keys::{self, DECK_TOKEN, HOOK_TOKEN, MINT_TOKEN},
    serve::{self, local::Local},
    ui, versions,
};

/// The hosted gateway that this build offers, if whoever built it runs one.
const HOSTED: Option<&str> = option_env!("SLOPDECK_DEFAULT_GATEWAY");

/// A workspace whose keys have just worked. It is not yet stored.
pub fn workspace(
    args: &Args,
    folders: &Folders,
    saved: Option<&Workspace>,
    progress: &mut Progress,
) -> Result<Workspace> {
    let invited = args.join.as_deref().map(invitation).transpose()?;
    let address = match args.gateway.as_ref().or(invited.as_ref().map(|workspace| &workspace.gateway)) {
        Some(address) => address.clone(),
        None => choose(saved, Local::current(folders)?.as_ref(), !args.yes)?,
    };
    // A deploy has chosen the place already, and so has the workstation that invites.
    if args.yes || invited.is_some() || args.mint_token.is_some() || !address.is_loopback() {
        return admitted(args, folders, saved, address, invited, args.mint_token.clone(), progress);
    }
    let arranged = place::arrange(folders, address, saved, progress)?;
    let mut workspace = admitted(args, folders, saved, arranged.gateway, None, arranged.mint_token, progress)?;
    workspace.public_url = arranged.public_url;
    Ok(workspace)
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

#[derive(Clone, PartialEq, Eq)]
enum Choice {
    Known(Address),
    Typed(&'static str),
}

/// Asks which gateway, or takes the first that would be offered.
fn choose(saved: Option<&Workspace>, served: Option<&Local>, asks: bool) -> Result<Address> {
    let local: Address = format!("http://127.0.0.1:{}", served.map_or(serve::PORT, |local| local.port)).parse()?;
    let hosted = HOSTED.filter(|address| !address.is_empty()).map(str::parse::<Address>).transpose();
    let hosted = hosted.context("this build's SLOPDECK_DEFAULT_GATEWAY is wrong")?;
    let in_use = saved.map(|workspace| workspace.gateway.clone());
    let default = in_use.clone().or(hosted.clone().filter(|_| served.is_none())).unwrap_or(local.clone());
    if !asks {
        return Ok(default);
    }
    let mut menu = cliclack::select("Which gateway? It passes messages between Claude Code and the deck");
    if let Some(in_use) = in_use.filter(|in_use| *in_use != local && Some(in_use) != hosted.as_ref()) {
        menu = menu.item(Choice::Known(in_use.clone()), "The one in use", in_use);
    }
    menu = menu.item(Choice::Known(local.clone()), "Local", format!("on this computer, at {local}"));
    menu = menu.item(Choice::Typed("Your gateway's address"), "My own", "`slopdeck deploy` makes one on Cloudflare");
    menu = match hosted {
        Some(hosted) => menu.item(Choice::Known(hosted.clone()), "Hosted", hosted),
        None => menu.item(Choice::Typed("The hosted gateway's address"), "Hosted", "one that someone else runs"),
    };
    Ok(match menu.initial_value(Choice::Known(default)).interact()? {
        Choice::Known(address) => address,
        Choice::Typed(question) => ui::address(question, None)?,
    })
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
