//! The commands that act on the installed workspace: `qr`, `off` and `on`.

use anyhow::{Context, Result};
use slopdeck_client::{Address, Config, Folders, Workspace, config::workspaces, say};
use slopdeck_remote::Gateway;

use crate::{
    keys, pairing, rotate,
    serve::{
        Reach,
        lan::{self, Lan},
        local::Local,
    },
    store, ui,
};

#[derive(clap::Args)]
pub struct QrArgs {
    /// Print only the link
    #[arg(long)]
    url: bool,
    /// Where phones now reach the gateway. It is remembered
    #[arg(long, value_name = "URL", visible_alias = "public-url", value_parser = Address::for_deck)]
    address: Option<Address>,
    /// Like --address, with this machine's present address on its network
    #[arg(long, conflicts_with = "address")]
    lan: bool,
}

pub fn qr(args: &QrArgs) -> Result<()> {
    let folders = Folders::find()?;
    rotate::finish_interrupted(&folders)?;
    let mut workspace = shown(&folders)?;
    if let Some(address) = new_address(args, &folders, &workspace)? {
        let store = store::lock(&folders)?;
        workspace = shown(&folders)?;
        workspace.public_url = if address == workspace.gateway { None } else { Some(address) };
        store.keep(&workspace)?;
    }
    if args.url {
        say!("{}", workspace.pairing_link());
    } else {
        pairing::show(&folders, &workspace);
    }
    keys::warn_if_refused(&workspace, "link");
    Ok(())
}

/// The workspace in use, or before any install, that of the gateway which was started last.
fn shown(folders: &Folders) -> Result<Workspace> {
    if let Some(config) = keys::saved(folders)? {
        return Ok(config.workspace);
    }
    let known = workspaces(folders)?;
    let served = Local::all(folders)?.first().and_then(|local| local.workspace(&known)).cloned();
    served.with_context(|| format!("there is no workspace yet: run `{}`", ui::command("install")))
}

/// Where phones reach the gateway from now on, if that may have changed.
fn new_address(args: &QrArgs, folders: &Folders, workspace: &Workspace) -> Result<Option<Address>> {
    let local = Local::of(folders, workspace)?;
    let lan = local.as_ref().map(|local| Lan::of(folders, local)).transpose()?.flatten();
    if let Some(address) = &args.address {
        let Some(lan) = lan else { return Ok(Some(address.clone())) };
        lan.note_reached(address);
        return Ok(Some(lan.own(address).unwrap_or_else(|| address.clone())));
    }
    if args.lan {
        let local = local.filter(|local| local.reach() != Reach::Loopback);
        let local = local.context("the gateway is not open to this network: start it with `slopdeck serve --lan`")?;
        return lan::addresses(folders, &local)?.into_iter().next().context("this machine is on no network").map(Some);
    }
    // A link to the local network follows this machine's address.
    let follows = workspace.phone_address().root().is_some() || workspace.public_url.is_none();
    Ok(if follows { lan.and_then(|lan| lan.addresses().into_iter().next()) } else { None })
}

pub fn pause(paused: bool) -> Result<()> {
    let workspace = Config::load(&Folders::find()?)?.workspace;
    Gateway::of(&workspace).pause(&workspace.hook_key, paused)?;
    if paused {
        ui::done("Paused: prompts go straight to the terminal. `slopdeck on` resumes.");
    } else {
        ui::done("Resumed: prompts go to the deck.");
    }
    Ok(())
}
