//! Asks where the deck will be, and puts a gateway within the deck's reach.

use anyhow::{Context, Result, ensure};
use slopdeck_client::{Address, Folders, Key, Workspace, config::workspaces};
use slopdeck_remote::Gateway;

use super::{gateways::Gateways, progress::Progress};
use crate::{
    cloudflare,
    keys::{DECK_TOKEN, HOOK_TOKEN},
    serve::{self, Options, Reach, lan, local::Local},
    ui,
};

#[derive(Clone, PartialEq, Eq)]
enum Place {
    Browser,
    Network,
    Cloudflare,
    Tunnel,
    /// It reaches this gateway, which runs already.
    Gateway(Address),
    /// The same, at an address that is yet to be typed.
    Typed,
}

/// The gateway to install with.
pub struct Arranged {
    pub gateway: Address,
    /// Where the deck reaches it, if that differs.
    pub public_url: Option<Address>,
    /// The token of a gateway that was just deployed.
    pub mint_token: Option<Key>,
}

/// `gateway` is a loopback address. The `others` are offered too.
pub fn arrange(
    folders: &Folders,
    gateway: Address,
    others: Option<&Gateways>,
    saved: Option<&Workspace>,
    progress: &mut Progress,
) -> Result<Arranged> {
    let health = Gateway::new(gateway.clone()).health();
    let is_running = health.is_ok();
    let options = match Local::current(folders)? {
        Some(local) if local.is_at(&gateway, &workspaces(folders)?) => Some(local.options()),
        None if !is_running => Some(first_options(folders, gateway.port())),
        // Something other than `serve` runs it, such as `wrangler dev` or an SSH tunnel.
        _ => None,
    };
    let (earlier_reach, earlier) = match &options {
        Some(options) => (options.reach, options.public_url.clone()),
        None => {
            (Reach::Loopback, saved.filter(|saved| saved.gateway == gateway).and_then(|saved| saved.public_url.clone()))
        }
    };

    let usual = match others.map(Gateways::default) {
        Some(other) if other != gateway => Place::Gateway(other),
        _ if earlier.is_some() => Place::Tunnel,
        _ if earlier_reach != Reach::Loopback => Place::Network,
        _ => Place::Browser,
    };
    let place = match ask(usual, others)? {
        Place::Typed => Place::Gateway(ui::address("The gateway's address", None)?),
        place => place,
    };
    if options.is_none() && matches!(place, Place::Browser | Place::Network | Place::Tunnel) {
        health?;
    }
    let public_url = match place {
        Place::Gateway(gateway) if gateway.is_loopback() => return arrange(folders, gateway, None, saved, progress),
        Place::Gateway(gateway) => {
            let public_url = saved.filter(|saved| saved.gateway == gateway).and_then(|saved| saved.public_url.clone());
            return Ok(Arranged { gateway, public_url, mint_token: None });
        }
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
        Place::Network | Place::Browser | Place::Typed => None,
    };
    let Some(options) = options else { return Ok(Arranged { gateway, public_url, mint_token: None }) };

    let reach = match place {
        Place::Network => Reach::Secure,
        // A proxy on another machine needs the network too.
        Place::Tunnel if earlier.is_some() => earlier_reach,
        _ => Reach::Loopback,
    };
    ensure!(
        place != Place::Network || !lan::private_addresses().is_empty(),
        "this computer is on no private network: join the phone's, and try again"
    );
    if !is_running || reach != earlier_reach || public_url != earlier {
        start(folders, &Options { reach, public_url: public_url.clone(), ..options }, is_running, progress)?;
    }
    let local = Local::all(folders)?.into_iter().find(|local| local.port == gateway.port());
    let on_network = local.map(|local| lan::addresses(folders, &local)).transpose()?.unwrap_or_default();
    Ok(Arranged { gateway, public_url: public_url.or(on_network.into_iter().next()), mint_token: None })
}

fn ask(usual: Place, others: Option<&Gateways>) -> Result<Place> {
    let mut menu = cliclack::select("Where will the screen be?")
        .item(Place::Browser, "In a browser on this computer", "the quickest; you can add a phone later")
        .item(Place::Network, "On a phone on the same Wi-Fi", "you will have the phone trust this computer")
        .item(Place::Cloudflare, "On a phone anywhere, through my Cloudflare account", "the free plan will do")
        .item(Place::Tunnel, "On a phone anywhere, through my own tunnel or proxy", "asks for its address");
    if let Some(Gateways { local, hosted, in_use, .. }) = others {
        if let Some(hosted) = hosted {
            let label = format!("On a phone anywhere, through {}", hosted.host());
            menu = menu.item(Place::Gateway(hosted.clone()), label, "someone else runs it");
        }
        if let Some(in_use) = in_use.as_ref().filter(|in_use| *in_use != local && Some(*in_use) != hosted.as_ref()) {
            menu = menu.item(Place::Gateway(in_use.clone()), "Where it is now", in_use);
        }
        menu = menu.item(Place::Typed, "I have the address of a slopdeck gateway", "one that you or someone else runs");
    }
    Ok(menu.initial_value(usual).interact()?)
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
    serve::start_in_background(folders, options)
        .context("the gateway is not running, and Claude Code was not changed")?;
    let change = format!(
        "The gateway was {} in the background{}. `{}` ends it.",
        if is_running { "restarted" } else { "started" },
        if options.reach == Reach::Loopback { "" } else { ", open to this network" },
        ui::command("serve --stop")
    );
    ui::done(&change);
    progress.changed(change);
    Ok(())
}
