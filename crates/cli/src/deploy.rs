//! `slopdeck deploy`: uploads the gateway to Cloudflare and goes on into `install`. A second run upgrades the gateway
//! and keeps every pairing.

use anyhow::Result;
use slopdeck_client::{Folders, agents::AgentInstall, say};

use crate::{claude, cloudflare, install, keys, ui};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
#[command(after_help = "Without a terminal, log in through CLOUDFLARE_API_TOKEN. The gateway's secret is \
SLOPDECK_MINT_TOKEN if that is set; otherwise the first deploy makes one.")]
pub struct Args {
    /// Deploy the gateway for strangers: anyone may mint, and idle workspaces sleep
    #[arg(long)]
    hosted: bool,
    /// Check the bundle and its bindings, with no login and no upload
    #[arg(long)]
    dry_run: bool,
    /// Stop once the gateway answers
    #[arg(long)]
    no_install: bool,
    /// Install with the defaults and wait for no phone
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let folders = Folders::find()?;
    if args.dry_run {
        return cloudflare::dry_run(&folders, args.hosted);
    }
    let (address, mint_token) = cloudflare::put_up(&folders, args.hosted)?;

    // It may be this very Worker under a domain of the user's, whose phones an install would unpair.
    if let Some(in_use) = keys::saved(&folders)?.map(|config| config.workspace)
        && !in_use.is_local()
        && in_use.gateway != address
    {
        let command = ui::command(&format!("install --gateway {address}"));
        say!("\nThis machine stays with {}. To move it to a new workspace here:\n\n  {command}\n", in_use.gateway);
        return Ok(());
    }
    if args.no_install {
        let command = ui::command(if args.hosted { "deploy --hosted" } else { "deploy" });
        say!("\nTo connect this machine:\n\n  {command}\n");
        return Ok(());
    }
    let yes = args.yes || !ui::attended();
    install::run(&install::Args { gateway: Some(address), yes, mint_token, ..as_before(&folders)? })
}

/// Names the present install, so that an upgrade adds no other.
fn as_before(folders: &Folders) -> Result<install::Args> {
    let Some(config) = keys::saved(folders)? else { return Ok(install::Args::default()) };
    let user = claude::user_settings()?;
    let mut args = install::Args::default();
    if config.installs.is_empty() {
        let named = |install: &AgentInstall| clap::ValueEnum::from_str(&install.agent, false).ok();
        args.agent = config.agents.iter().filter_map(named).collect();
    } else if config.installs.iter().all(|install| install.settings != user) {
        args.project = config.installs.into_iter().filter_map(|install| install.project).find(|folder| folder.exists());
    }
    Ok(args)
}
