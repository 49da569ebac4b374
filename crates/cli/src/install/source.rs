//! Chooses the gateway and finds keys that it takes.

use std::io;

use anyhow::{Context, Result, bail};
use slopdeck_client::{Address, Config, Folders, Gateway, Key};
use slopdeck_core::wire::{Health, Minting};

use super::{Args, former, place, progress::Progress};
use crate::{
    invite,
    keys::{self, DECK_TOKEN, HOOK_TOKEN, MINT_TOKEN},
    serve::{self, local::Local},
    ui, versions,
};

/// The hosted gateway that this build offers, if whoever built it runs one.
const HOSTED: Option<&str> = option_env!("SLOPDECK_DEFAULT_GATEWAY");

/// A workspace whose keys have just worked. The config is not written.
pub fn workspace(args: &Args, folders: &Folders, saved: Option<&Config>, progress: &mut Progress) -> Result<Config> {
    let invited = args.join.as_deref().map(invitation).transpose()?;
    let address = match args.gateway.as_ref().or(invited.as_ref().map(|config| &config.gateway)) {
        Some(address) => address.clone(),
        None => choose(saved, Local::current(folders)?.as_ref(), !args.yes)?,
    };
    // A deploy has chosen the place already, and so has the workstation that invites.
    if args.yes || invited.is_some() || args.mint_token.is_some() || !address.is_loopback() {
        return admitted(args, folders, saved, address, invited, args.mint_token.clone(), progress);
    }
    let arranged = place::arrange(folders, address, saved, progress)?;
    let mut config = admitted(args, folders, saved, arranged.gateway, None, arranged.mint_token, progress)?;
    config.public_url = arranged.public_url;
    Ok(config)
}

/// Finds keys that the gateway at `address` takes.
fn admitted(
    args: &Args,
    folders: &Folders,
    saved: Option<&Config>,
    address: Address,
    invited: Option<Config>,
    mint_token: Option<Key>,
    progress: &mut Progress,
) -> Result<Config> {
    let locals = Local::all(folders)?;
    let gateway = Gateway::new(address.clone());
    let health = gateway.health()?;
    versions::check(&address, &health)?;
    ui::done(format!("The gateway at {address} answers"));

    let served = locals.iter().filter(|local| local.is_at(&address)).filter_map(Local::workspace);
    let former = former::all(folders);
    let known: Vec<_> = served.chain(saved).chain(&former).collect();
    let given = keys::from_variable(HOOK_TOKEN).zip(keys::from_variable(DECK_TOKEN));
    let mut config = if let Some(invited) = invited {
        checked(&gateway, invited, "in the invitation: it was rotated or has expired, so make another")?
    } else if let Some((hook_key, deck_key)) = given {
        let given = keys::with_known_secret(Config::new(address.clone(), hook_key, deck_key), known.iter().copied());
        checked(&gateway, given, &format!("of {HOOK_TOKEN} and {DECK_TOKEN}: correct them, or unset both to mint"))?
    } else if let Some(working) = first_working(&gateway, &known)? {
        working.clone()
    } else {
        if locals.first().is_some_and(|local| local.is_at(&address) && !local.is_standing()) {
            ui::warn("The workspace of `slopdeck serve` is gone. Restart it, and it mints another by itself.");
        }
        keys::with_known_secret(fresh(args, &gateway, &health, mint_token, progress)?, known.iter().copied())
    };

    let same = known.iter().find(|known| known.deck_key == config.deck_key && belongs_at(known, &address));
    config.local = same.is_some_and(|same| same.local);
    config.public_url = same.and_then(|same| same.public_url.clone());
    config.gateway = same.filter(|same| same.local).map_or(address, |same| same.gateway.clone());
    config.other = saved.map(|saved| saved.other.clone()).unwrap_or_default();
    ui::done("It lets this computer in");
    Ok(config)
}

fn invitation(code: &str) -> Result<Config> {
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
fn choose(saved: Option<&Config>, served: Option<&Local>, asks: bool) -> Result<Address> {
    let local: Address = format!("http://127.0.0.1:{}", served.map_or(serve::PORT, |local| local.port)).parse()?;
    let hosted = HOSTED.filter(|address| !address.is_empty()).map(str::parse::<Address>).transpose();
    let hosted = hosted.context("this build's SLOPDECK_DEFAULT_GATEWAY is wrong")?;
    let in_use = saved.map(|config| config.gateway.clone());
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

/// A key is only ever sent to the gateway that it came from.
fn belongs_at(workspace: &Config, address: &Address) -> bool {
    let own = &workspace.gateway;
    own == address
        || workspace.public_url.as_ref() == Some(address)
        || (own.is_loopback() && address.is_loopback() && own.port() == address.port())
}

fn first_working<'a>(gateway: &Gateway, known: &[&'a Config]) -> Result<Option<&'a Config>> {
    for workspace in known.iter().filter(|workspace| belongs_at(workspace, gateway.address())) {
        if keys::refused(gateway, workspace)?.is_none() {
            return Ok(Some(workspace));
        }
    }
    Ok(None)
}

fn checked(gateway: &Gateway, workspace: Config, whence: &str) -> Result<Config> {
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
) -> Result<Config> {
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
            let typed = Config::new(address.clone(), ask(HOOK_TOKEN)?, ask(DECK_TOKEN)?);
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
