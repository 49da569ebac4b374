//! The commands that act on the installed workspace: `qr`, `off` and `on`.

use anyhow::{Context, Result};
use slopdeck_client::{Address, Config, Folders};

use crate::{
    keys,
    lock::Lock,
    rotate,
    serve::{local::Local, network},
    ui,
};

#[derive(clap::Args)]
pub struct QrArgs {
    /// Print only the link
    #[arg(long)]
    url: bool,
    /// Where phones now reach the gateway. It is remembered
    #[arg(long, value_name = "URL", visible_alias = "public-url")]
    address: Option<Address>,
    /// Like --address, with this machine's present address on its network
    #[arg(long, conflicts_with = "address")]
    lan: bool,
}

pub fn qr(args: &QrArgs) -> Result<()> {
    let folders = Folders::find()?;
    rotate::finish_interrupted(&folders)?;
    let saved = keys::saved(&folders)?;
    let is_saved = saved.is_some();
    let served = || Local::all(&folders).map(|all| all.first().and_then(Local::workspace).cloned());
    let config = if is_saved { saved } else { served()? };
    let mut config = config.with_context(|| format!("there is no workspace yet: run `{}`", ui::command("install")))?;
    let address = if args.lan { Some(lan_address(&folders, &config)?) } else { args.address.clone() };
    if let Some(address) = address {
        config.public_url = Some(address).filter(|address| *address != config.gateway);
        if is_saved {
            let _lock = Lock::take(&folders)?;
            let mut latest = Config::load(&folders)?;
            latest.public_url.clone_from(&config.public_url);
            latest.save(&folders)?;
        }
    }
    if args.url {
        println!("{}", config.pairing_link());
    } else {
        show_pairing(&config);
    }
    keys::warn_if_refused(&config, "link");
    Ok(())
}

fn lan_address(folders: &Folders, config: &Config) -> Result<Address> {
    let local = Local::of(folders, config)?.filter(|local| local.lan);
    let local = local.context("the gateway is not open to this network: start it with `slopdeck serve --lan`")?;
    network::addresses(local.port).into_iter().next().context("this machine is on no network")
}

/// Shows the pairing link, and says if no phone could open it.
pub fn show_pairing(config: &Config) {
    ui::show_link(&config.pairing_link());
    if config.public_url.as_ref().unwrap_or(&config.gateway).is_loopback() {
        ui::note("That link opens on this machine only. For a phone, start the gateway with --lan or --public-url.");
    } else {
        ui::note("Scan it with the phone. Whoever has this link can approve commands on this machine.");
    }
}

pub fn pause(paused: bool) -> Result<()> {
    let config = Config::load(&Folders::find()?)?;
    config.connect().pause(&config.hook_key, paused)?;
    if paused {
        ui::done("Paused: prompts go straight to the terminal. `slopdeck on` resumes.");
    } else {
        ui::done("Resumed: prompts go to the deck.");
    }
    Ok(())
}
