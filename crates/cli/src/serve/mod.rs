//! `slopdeck serve`: the gateway on this machine, with a workspace that survives restarts.

mod announce;
pub mod background;
mod forward;
mod gateway;
mod journal;
pub mod lan;
pub mod local;
mod options;
mod runtime;
mod state;
mod supervisor;
pub mod tether;
mod workspace;

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use slopdeck_client::{Address, Folders};

use self::{announce::announce, gateway::Gateway, local::Local, state::State};
pub use self::{
    background::start_in_background,
    options::{Options, PORT, Reach},
    state::Mode,
};
use crate::{keys, ui};

#[derive(clap::Args)]
#[command(after_help = "Every SLOPDECK_* variable is passed on to the gateway. With SLOPDECK_HOOK_TOKEN and \
SLOPDECK_DECK_TOKEN it serves that standing workspace; otherwise it mints one, once.")]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    /// The port to listen on; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = PORT)]
    port: u16,
    /// Where the gateway keeps key hashes and the pause switch [default: in slopdeck's data folder]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Let a phone on the same network in, over https with a certificate that this machine makes
    #[arg(long)]
    lan: bool,
    /// With --lan, serve plain http instead, as for a proxy on another machine
    #[arg(long, requires = "lan")]
    plain: bool,
    /// The address of a TLS proxy or tunnel in front, for the pairing link
    #[arg(long, value_name = "URL", value_parser = Address::for_deck)]
    public_url: Option<Address>,
    /// Start the gateway that this machine is installed with, or else the last one, as it last ran
    #[arg(long, conflicts_with_all = ["port", "state", "lan", "public_url"])]
    again: bool,
    /// Return once the gateway answers, and leave it running
    #[arg(long)]
    background: bool,
    /// Mint a new workspace. Every phone and workstation must then pair again
    #[arg(long)]
    new_workspace: bool,
    /// End the gateway, and keep it from starting by itself until the next `serve`
    #[arg(long, conflicts_with_all = ["port", "lan", "public_url", "again", "background", "new_workspace"])]
    stop: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let folders = Folders::find()?;
    let state = args.state.as_ref().map(path::absolute).transpose()?;
    if args.stop {
        if stop(&folders, state.as_deref())? {
            ui::done("The gateway is stopped, and will not start by itself until the next `slopdeck serve`.");
        } else {
            ui::note("No gateway has run here, so there is none to stop.");
        }
        return Ok(());
    }
    let mut options = if args.again {
        Local::current(&folders)?.context("no gateway has run here yet: run `slopdeck serve`")?.options()
    } else {
        let usual = Options::usual(&folders);
        let state = state.unwrap_or(usual.state);
        let reach = Reach::of(args.lan, args.plain);
        Options { port: args.port, state, reach, public_url: args.public_url.clone(), ..usual }
    };
    options.new_workspace = args.new_workspace;
    ensure!(
        !(options.new_workspace && options.settings.contains_key(keys::DECK_TOKEN)),
        "a standing workspace is not minted: change {} and {}, or leave out --new-workspace",
        keys::HOOK_TOKEN,
        keys::DECK_TOKEN
    );
    if args.background {
        announce(&folders, &start_in_background(&folders, &options)?, Mode::Background);
        return Ok(());
    }
    let gateway = Gateway::take_over(&folders, options, Mode::Foreground)?;
    gateway.run(&folders, |served| announce(&folders, served, Mode::Foreground))
}

/// Ends the gateway of one state folder, or else all of this user's, and returns whether there is any.
pub fn stop(folders: &Folders, state: Option<&Path>) -> Result<bool> {
    let mut all = match state {
        Some(state) => vec![state.to_owned()],
        None => Local::all(folders)?.into_iter().map(|local| local.state).collect(),
    };
    all.retain(|folder| State::is_at(folder));
    for folder in &all {
        if let Some(state) = State::take_from(folder, &[Mode::Foreground, Mode::Background])? {
            state.mark(Mode::Stopped)?;
        }
    }
    Ok(!all.is_empty())
}

/// Ends every gateway that runs in the background. Gives the port of each that was running, and how it ran.
pub fn stop_background(folders: &Folders) -> Result<Vec<(u16, Mode)>> {
    let mut running = Vec::new();
    for Local { state, port, .. } in Local::all(folders)? {
        if !State::is_at(&state) || State::take(&state)?.is_some() {
            continue;
        }
        let has_ended = State::take_from(&state, &[Mode::Background])?.is_some();
        running.push((port, if has_ended { Mode::Background } else { Mode::Foreground }));
    }
    Ok(running)
}
