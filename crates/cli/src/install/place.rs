//! Asks where the deck will be when the gateway is on this machine, and puts a gateway within the deck's reach.

use anyhow::{Context, Result, ensure};
use slopdeck_client::{Address, Folders, Gateway, Key, Workspace, config::workspaces};

use super::progress::Progress;
use crate::{
    cloudflare,
    keys::{DECK_TOKEN, HOOK_TOKEN},
    serve::{self, Options, local::Local, network},
    ui,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Browser,
    Network,
    Cloudflare,
    Tunnel,
}

/// The gateway to install with.
pub struct Arranged {
    pub gateway: Address,
    /// Where the deck reaches it, if that differs.
    pub public_url: Option<Address>,
    /// The token of a gateway that was just deployed.
    pub mint_token: Option<Key>,
}

/// `gateway` is a loopback address.
pub fn arrange(
    folders: &Folders,
    gateway: Address,
    saved: Option<&Workspace>,
    progress: &mut Progress,
) -> Result<Arranged> {
    let health = Gateway::new(gateway.clone()).health();
    let is_running = health.is_ok();
    let options = match Local::current(folders)? {
        Some(local) if local.is_at(&gateway, &workspaces(folders)?) => Some(local.options()),
        None if !is_running => Some(first_options(folders, gateway.port())),
        // Something other than `serve` runs it, such as `wrangler dev` or an SSH tunnel.
        _ => health.map(|_| None)?,
    };
    let (was_on_network, earlier) = match &options {
        Some(options) => (options.lan, options.public_url.clone()),
        None => (false, saved.filter(|saved| saved.gateway == gateway).and_then(|saved| saved.public_url.clone())),
    };

    let place = ask(if earlier.is_some() {
        Place::Tunnel
    } else if was_on_network {
        Place::Network
    } else {
        Place::Browser
    })?;
    let public_url = match place {
        Place::Cloudflare => {
            let (gateway, mint_token) = cloudflare::put_up(folders, false)?;
            progress.changed(format!("A gateway is now on your Cloudflare account, at {gateway}."));
            return Ok(Arranged { gateway, public_url: None, mint_token });
        }
        Place::Tunnel => {
            Some(ui::address(&format!("The address of your tunnel or proxy to {gateway}"), earlier.as_ref())?)
        }
        Place::Network if options.is_none() => {
            ui::note("slopdeck did not start this gateway, so it cannot open it to the network for you.");
            Some(ui::address("The address at which the phone reaches it", earlier.as_ref())?)
        }
        Place::Network | Place::Browser => None,
    };
    let Some(options) = options else { return Ok(Arranged { gateway, public_url, mint_token: None }) };

    // A proxy on another machine needs the network too.
    let lan = place == Place::Network || (place == Place::Tunnel && was_on_network && earlier.is_some());
    let on_network = network::addresses(options.port).into_iter().next().filter(|_| lan);
    ensure!(
        place != Place::Network || on_network.is_some(),
        "this computer is on no network: join the phone's, and try again"
    );
    if !is_running || lan != was_on_network || public_url != earlier {
        start(folders, &Options { lan, public_url: public_url.clone(), ..options }, is_running, progress)?;
    }
    if place == Place::Network {
        ui::note("The phone will use plain http, so choose this only on a network that you trust.");
    }
    Ok(Arranged { gateway, public_url: public_url.or(on_network), mint_token: None })
}

fn ask(earlier: Place) -> Result<Place> {
    let menu = cliclack::select("Where will the deck be?")
        .item(Place::Browser, "In this computer's browser", "no other device can reach it")
        .item(Place::Network, "On a phone on this network", "opens the gateway to this network")
        .item(
            Place::Cloudflare,
            "Anywhere, through Cloudflare",
            "puts a gateway on your account; the free plan will do",
        )
        .item(Place::Tunnel, "Anywhere, through my own tunnel or proxy", "asks for its address");
    Ok(menu.initial_value(earlier).interact()?)
}

fn first_options(folders: &Folders, port: u16) -> Options {
    let mut options = Options { port, ..Options::usual(folders) };
    // The Node slopdeck left a hook token in people's shells, and a gateway refuses to start with only one of the two.
    if !options.settings.contains_key(DECK_TOKEN) {
        options.settings.remove(HOOK_TOKEN);
    }
    options
}

fn start(folders: &Folders, options: &Options, is_running: bool, progress: &mut Progress) -> Result<()> {
    // This also ends one that runs in a terminal, as after `npm start`.
    if is_running {
        serve::stop(folders, Some(&options.state))?;
    }
    serve::start_in_background(folders, options)
        .context("the gateway is not running, and Claude Code was not changed")?;
    let change = format!(
        "The gateway was {} in the background{}. `{}` ends it.",
        if is_running { "restarted" } else { "started" },
        if options.lan { ", open to this network" } else { "" },
        ui::command("serve --stop")
    );
    ui::done(&change);
    progress.changed(change);
    Ok(())
}
