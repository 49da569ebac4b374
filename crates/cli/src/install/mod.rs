//! `slopdeck install`: connects the agents to a workspace, and pairs a deck. It checks all that it can before it writes
//! anything.

mod choices;
mod claude_code;
pub mod former;
pub mod gate;
pub mod gate_record;
mod greet;
pub mod hooks_plugin;
mod old_token;
mod place;
pub mod plan;
pub mod program;
mod progress;
mod shell_profile;
mod source;

use std::path::{self, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use slopdeck_client::{
    Address, Config, Folders, Key,
    agents::{Agent, AgentInstall},
    config::Install,
    hooks::Gate,
};

use self::{choices::Choices, claude_code::Wanted, progress::Progress};
use crate::{
    agents::{self, Job, Named},
    companions, keys,
    lock::Lock,
    rotate, ui, workspace,
};

#[derive(clap::Args, Default)]
#[command(after_help = "Keys: SLOPDECK_HOOK_TOKEN and SLOPDECK_DECK_TOKEN if set, else the ones this machine already \
has for that gateway, else a new workspace is minted, with SLOPDECK_MINT_TOKEN if the gateway wants one. \
CLAUDE_CONFIG_DIR is honoured. A choice that no flag names stays as it was.")]
pub struct Args {
    /// The gateway [default: the one in use, else the local one]
    #[arg(long, value_name = "URL")]
    pub gateway: Option<Address>,
    /// The agent to connect. It may be repeated [default: claude, and the guided install offers the others]
    #[arg(long, value_name = "AGENT")]
    pub agent: Vec<Named>,
    /// Take the defaults, ask nothing and wait for no phone
    #[arg(long, short)]
    pub yes: bool,
    /// Join the workspace of `slopdeck invite`. Without CODE, it is asked for or read from standard input
    #[arg(long, value_name = "CODE", num_args = 0..=1, default_missing_value = "")]
    pub join: Option<String>,
    /// Install for one project only [default: this folder]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    pub project: Option<PathBuf>,
    #[command(flatten)]
    pub choices: Choices,
    /// Remove the Node slopdeck's token from settings.json and .zshrc without asking
    #[arg(long)]
    pub remove_old_token: bool,
    #[arg(skip)]
    pub mint_token: Option<Key>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut progress = Progress::default();
    steps(args, &mut progress).map_err(|error| if ui::is_left(&error) { anyhow!(progress.farewell()) } else { error })
}

fn steps(args: &Args, progress: &mut Progress) -> Result<()> {
    let folders = Folders::find()?;
    rotate::finish_interrupted(&folders)?;
    let (saved, asks) = (keys::saved(&folders)?, !args.yes);
    ensure!(
        agents::others(&args.agent).is_empty() || !(args.choices.are_for_claude_only() || args.project.is_some()),
        "--project, --direct and --in-settings are for Claude Code only: connect the other agents in a run of their own"
    );
    if asks && ui::attended() && saved.is_none() {
        ui::note("This connects Claude Code to a deck: a screen that shows what Claude is doing, where you answer it.");
    }
    let claude = agents::means_claude(&args.agent).then(|| Wanted::new(args, &folders, saved.as_ref()));
    let mut claude = claude.transpose()?;
    let mut others = rehearse(&folders, saved.as_ref(), &agents::others(&args.agent))?;
    ensure!(!asks || ui::attended(), "there is no terminal to ask in: pass --yes to take the defaults");

    let config = source::workspace(args, &folders, saved.as_ref(), progress)?;
    claude.iter_mut().try_for_each(|claude| claude.ask(args, &folders))?;
    if asks && args.agent.is_empty() && args.project.is_none() {
        others = rehearse(&folders, saved.as_ref(), &agents::offer(saved.as_ref())?)?;
    }
    let options = claude.as_ref().map(|claude| &claude.install.options);
    for other in &mut others {
        if asks && let Some(options) = options {
            other.questions = options.questions;
        }
        args.choices.apply_to_agent(other);
    }
    let has_gate =
        options.map(|options| &options.gate).or(args.choices.gate.as_ref()).is_some_and(|gate| *gate != Gate::Off);
    let has_news = has_gate || !others.is_empty();

    let (config, left) = write(args, &folders, saved.as_ref(), config, claude.as_ref(), others)?;
    progress.written();
    claude.iter().try_for_each(|claude| claude.finish(args, &folders, &config))?;
    if let Some(warning) = agents::gate_warning(&config.agents).filter(|_| has_news) {
        ui::note(warning);
    }
    if !config.gateway.is_secure() && !config.gateway.is_loopback() {
        ui::warn(format!("{} is plain http: anyone on the network in between could pose as you.", config.gateway));
    }
    if let Some(left) = left {
        ui::warn("This is another workspace than before: a phone paired with the old one must scan the new link.");
        if left.gateway != config.gateway {
            ui::note(format!("The old one is remembered: `install --gateway {}` goes back to it.", left.gateway));
        }
    }
    if asks && config.public_url.as_ref().unwrap_or(&config.gateway).is_loopback() {
        println!("\nOpen this link in a browser on this computer:\n\n  {}\n", config.pairing_link());
    } else {
        workspace::show_pairing(&config);
    }
    greet::phone(&folders, &config, claude.is_some_and(|claude| claude.install.direct), asks)
}

/// The records of other agents that are to be connected. It fails now if a file would not take that later.
fn rehearse(folders: &Folders, saved: Option<&Config>, others: &[Agent]) -> Result<Vec<AgentInstall>> {
    let rehearsed = |agent: &Agent| {
        let mut install = agents::record(*agent, saved)?;
        agents::carry_out(Job::Rehearse, folders, &mut install).map(|_| install)
    };
    others.iter().map(rehearsed).collect()
}

/// Makes every change, under the lock. `seen` is the config from before the questions, and `chosen` the workspace that
/// they led to. Returns the new config, and the one before it if that was another workspace.
fn write(
    args: &Args,
    folders: &Folders,
    seen: Option<&Config>,
    chosen: Config,
    claude: Option<&Wanted>,
    others: Vec<AgentInstall>,
) -> Result<(Config, Option<Config>)> {
    let _lock = Lock::take(folders)?;
    let saved = keys::saved(folders)?;
    // Another command has made a workspace on this gateway, or rotated its keys, and a phone may have that link by now.
    let is_news = |saved: &&Config| seen.is_none_or(|seen| seen.deck_key != saved.deck_key);
    let newer = saved.as_ref().filter(is_news).filter(|saved| saved.gateway == chosen.gateway && args.join.is_none());
    let mut config = newer.cloned().unwrap_or(chosen);
    config.installs = earlier_installs(folders, saved.as_ref());
    config.agents = saved.as_ref().map(|saved| saved.agents.clone()).unwrap_or_default();
    let left = saved.filter(|saved| saved.deck_key != config.deck_key);
    if let Some(left) = &left {
        former::keep(folders, left)?;
    }

    let is_upgrade = program::copy(folders)? && config.has_installs();
    claude.map_or(Ok(()), |claude| claude.write(folders, &mut config))?;
    others.into_iter().try_for_each(|other| agents::connect(folders, &mut config, other))?;
    plan::refresh_direct(folders, &mut config)?;
    gate_record::write(folders, &config.installs)?;
    // The keypad's plugin must be as new as the station that it steers through.
    if is_upgrade && let Err(error) = companions::repair_keypad() {
        ui::warn(error);
    }
    Ok((config, left))
}

/// The installs that there are. If the config is lost, the gate's records still know them.
pub fn earlier_installs(folders: &Folders, saved: Option<&Config>) -> Vec<Install> {
    saved.map_or_else(|| gate_record::read(folders), |saved| saved.installs.clone())
}

/// A project's folder, spelled the same however it was named.
pub fn project_folder(folder: &path::Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir());
    real.with_context(|| format!("there is no folder {}", folder.display()))
}
