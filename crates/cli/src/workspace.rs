//! The commands that act on the installed workspace: `qr`, `off`, `on` and `rotate`.

use anyhow::{Context, Result, bail};
use slopdeck_client::{
    Address, Config, Folders,
    gateway::{Error, ErrorKind},
};

use crate::{
    install::plan,
    keys,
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
    let saved = keys::saved(&folders)?;
    let is_saved = saved.is_some();
    let served = || Local::all(&folders).map(|all| all.first().and_then(Local::workspace).cloned());
    let config = if is_saved { saved } else { served()? };
    let mut config = config.with_context(|| format!("there is no workspace yet: run `{}`", ui::command("install")))?;
    let address = if args.lan { Some(lan_address(&folders, &config)?) } else { args.address.clone() };
    if let Some(address) = address {
        config.public_url = Some(address).filter(|address| *address != config.gateway);
        if is_saved {
            config.save(&folders)?;
        }
    }
    if args.url {
        println!("{}", config.pairing_link());
    } else {
        show_pairing(&config);
    }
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

#[derive(clap::Args)]
pub struct RotateArgs {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn rotate(args: &RotateArgs) -> Result<()> {
    let folders = Folders::find()?;
    let mut config = Config::load(&folders)?;
    if !args.yes && !ui::confirm("Every phone and other workstation will have to pair again. Go on?", true)? {
        bail!("nothing was changed");
    }
    // The new keys are told only once, so first make sure that they can be kept.
    config.save(&folders)?;
    let local = Local::of(&folders, &config)?;
    let minted = match config.connect().rotate(&config.deck_key, &config.hook_key) {
        Err(Error { kind: ErrorKind::Refused(409, why), .. }) => {
            bail!("{}. Then run `slopdeck install` with the new tokens", why.trim_end_matches('.'))
        }
        rotated => rotated?,
    };
    (config.hook_key, config.deck_key) = (minted.hook_key.into(), minted.deck_key.into());
    config.renew_secret();
    config.save(&folders)?;
    if let Some(mut local) = local {
        local.set_workspace(Some(config.clone()));
        local.save(&folders)?;
    }
    plan::refresh_direct(&folders, &mut config)?;

    ui::done("New keys and a new sealing secret. The old ones have stopped working.");
    show_pairing(&config);
    ui::note("Every phone must scan the new link, and every other workstation join again (`slopdeck invite`).");
    ui::note("This workstation's hooks already use the new keys. Restart a console that is open here.");
    Ok(())
}
