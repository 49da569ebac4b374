//! `slopdeck install`: connects the agents to a workspace, and pairs a deck. It checks all that it can before it writes
//! anything.

mod claude_code;
pub mod former;
pub mod gate;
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
    hooks::Gate,
};

use self::{claude_code::Wanted, progress::Progress};
use crate::{
    agents::{self, Job, Named},
    companions, keys,
    lock::Lock,
    rotate, ui, workspace,
};

#[derive(clap::Args, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
#[command(after_help = "Keys: SLOPDECK_HOOK_TOKEN and SLOPDECK_DECK_TOKEN if set, else the ones this machine already \
has for that gateway, else a new workspace is minted, with SLOPDECK_MINT_TOKEN if the gateway wants one. \
CLAUDE_CONFIG_DIR is honoured. With --yes, each run sets --direct, --in-settings, --no-questions, --no-titles and --gate \
anew. Without it, the questions start from the earlier choices.")]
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
    /// Write http hooks, which upload whole payloads unsealed, in place of the relay
    #[arg(long)]
    pub direct: bool,
    /// Write the hooks in settings.json, for a Claude Code that does not load our plugin
    #[arg(long, conflicts_with_all = ["direct", "project"])]
    pub in_settings: bool,
    /// Leave questions and plans to the terminal
    #[arg(long)]
    pub no_questions: bool,
    /// Keep sessions' titles off the decks. Claude Code may make a title from what you wrote
    #[arg(long, conflicts_with = "direct")]
    pub no_titles: bool,
    /// Also hold calls that Claude Code would not ask about: `high` for high-risk ones, tools by name, or both,
    /// as in `high,mcp__db__*,WebFetch`
    #[arg(long, value_name = "WHAT", value_parser = gate::parse)]
    pub gate: Option<Gate>,
    /// Leave out, or remove, the Claude Code mod that `stop`, `send`, `model` and the keypad steer through
    #[arg(long)]
    pub no_steering: bool,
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
        agents::others(&args.agent).is_empty() || !(args.direct || args.in_settings || args.project.is_some()),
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
        other.questions = options.map_or(!args.no_questions, |options| options.questions);
        other.no_titles = options.map_or(args.no_titles, |options| options.no_titles);
    }
    let has_gate = options.map(|options| &options.gate).or(args.gate.as_ref()).is_some_and(|gate| *gate != Gate::Off);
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
    (config.installs, config.agents) = saved.clone().map(|saved| (saved.installs, saved.agents)).unwrap_or_default();
    let left = saved.filter(|saved| saved.deck_key != config.deck_key);
    if let Some(left) = &left {
        former::keep(folders, left)?;
    }

    let is_upgrade = program::copy(folders)? && config.has_installs();
    claude.map_or(Ok(()), |claude| claude.write(folders, &mut config))?;
    others.into_iter().try_for_each(|other| agents::connect(folders, &mut config, other))?;
    plan::refresh_direct(folders, &mut config)?;
    // The keypad's plugin must be as new as the station that it steers through.
    if is_upgrade && let Err(error) = companions::repair_keypad() {
        ui::warn(error);
    }
    Ok((config, left))
}

/// A project's folder, spelled the same however it was named.
pub fn project_folder(folder: &path::Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir());
    real.with_context(|| format!("there is no folder {}", folder.display()))
}
