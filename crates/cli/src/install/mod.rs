//! `slopdeck install`: from nothing to a paired phone. All that can be checked is checked before anything is written.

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

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Map;
use slopdeck_client::{
    Address, Config, Folders, Key,
    config::Install,
    hooks::{Gate, Options},
};
use slopdeck_steer::plugin;

use self::progress::Progress;
use crate::{
    claude, companions, keys,
    lock::Lock,
    rotate,
    settings::{self, hooks},
    ui, workspace,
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
    let saved = keys::saved(&folders)?;
    let installs = saved.as_ref().map_or(&[][..], |config| &config.installs);
    let mut install = describe(args)?;
    let before = installs.iter().find(|before| before.settings == install.settings).cloned();
    let asks = !args.yes;
    ensure!(!asks || ui::attended(), "there is no terminal to ask in: pass --yes to take the defaults");
    if asks && saved.is_none() {
        ui::note("This connects Claude Code to a deck: a screen that shows what Claude is doing, where you answer it.");
    }
    if let Some(before) = before.as_ref().filter(|_| asks) {
        start_from(&mut install, before)?;
    }
    plan::avoid(&mut install, hooks_plugin::obstacle(claude::version().as_deref()).as_deref());
    plan::rehearse(&folders, &install)?;

    let config = source::workspace(args, &folders, saved.as_ref(), progress)?;
    if asks && !args.no_questions {
        let question = "Answer Claude's questions and plans on the deck too?";
        install.options.questions = ui::confirm(question, install.options.questions)?;
    }
    if asks && args.gate.is_none() && !install.direct {
        install.options.gate = gate::offer(before.as_ref())?;
    }
    let steers = wants_steering(args, &folders, installs.is_empty())?;

    let (config, left) = write(args, &folders, saved.as_ref(), config, &install, steers)?;
    progress.written();
    old_token::offer_removal(args, &folders, &config)?;
    explain(&config, &install, before.as_ref());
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
    greet::phone(&folders, &config, &install, asks)
}

/// Takes over the earlier choices that no flag has made anew.
fn start_from(install: &mut Install, before: &Install) -> Result<()> {
    let may_be_direct = !install.in_settings && !install.options.no_titles && !install.options.gate.is_on_high_risk();
    if before.direct && !install.direct && may_be_direct {
        install.direct = ui::confirm("Keep the direct hooks, which upload everything to the gateway unsealed?", true)?;
    }
    if install.direct && install.options.gate == Gate::Off {
        install.options.gate = Gate::new(false, &before.options.gate.tools());
    }
    install.in_settings |= before.in_settings && !install.direct;
    install.options.questions &= before.options.questions;
    install.options.no_titles |= before.options.no_titles && !install.direct;
    Ok(())
}

/// Makes every change, under the lock. `seen` is the config from before the questions, and `chosen` the workspace that
/// they led to. Returns the new config, and the one before it if that was another workspace.
fn write(
    args: &Args,
    folders: &Folders,
    seen: Option<&Config>,
    chosen: Config,
    install: &Install,
    steers: bool,
) -> Result<(Config, Option<Config>)> {
    let _lock = Lock::take(folders)?;
    let saved = keys::saved(folders)?;
    // Another command has made a workspace on this gateway, or rotated its keys, and a phone may have that link by now.
    let is_news = |saved: &&Config| seen.is_none_or(|seen| seen.deck_key != saved.deck_key);
    let newer = saved.as_ref().filter(is_news).filter(|saved| saved.gateway == chosen.gateway && args.join.is_none());
    let mut config = newer.cloned().unwrap_or(chosen);
    config.installs = saved.as_ref().map(|saved| saved.installs.clone()).unwrap_or_default();
    let left = saved.filter(|saved| saved.deck_key != config.deck_key);
    if let Some(left) = &left {
        former::keep(folders, left)?;
    }

    let old_hooks = hooks::count(&settings::read(&install.settings), hooks::is_old);
    let is_upgrade = program::copy(folders)? && !config.installs.is_empty();
    plan::report(install, plan::apply(folders, &mut config, install)?);
    plan::refresh_direct(folders, &mut config)?;
    if old_hooks > 0 {
        ui::done("They replace the Node slopdeck's hooks");
    }
    set_steering(folders, steers)?;
    // The keypad's plugin must be as new as the station that it steers through.
    if is_upgrade && let Err(error) = companions::repair_keypad() {
        ui::warn(error);
    }
    Ok((config, left))
}

/// The install that the flags ask for.
fn describe(args: &Args) -> Result<Install> {
    let gate = args.gate.clone().unwrap_or_default();
    if args.direct && args.project.is_some() {
        bail!("--direct puts a key in the settings file, which must not be in a project: drop --direct or --project");
    }
    if args.direct && gate.is_on_high_risk() {
        bail!("--gate high needs the relay to grade each call: drop --direct, or name tools, as in --gate Bash");
    }
    let project = args.project.as_deref().map(project_folder).transpose()?;
    Ok(Install {
        settings: project
            .as_deref()
            .map_or_else(claude::user_settings, |folder| Ok(claude::project_settings(folder)))?,
        project,
        direct: args.direct,
        in_settings: args.in_settings,
        options: Options { questions: !args.no_questions, gate, no_titles: args.no_titles },
        other: Map::new(),
    })
}

/// A project's folder, spelled the same however it was named.
pub fn project_folder(folder: &path::Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(folder).ok().filter(|real| real.is_dir());
    real.with_context(|| format!("there is no folder {}", folder.display()))
}

/// The mod loads in every project, so a project's install does not bring it unasked. An earlier answer stands.
fn wants_steering(args: &Args, folders: &Folders, is_first: bool) -> Result<bool> {
    let default = plugin::is_installed(&folders.data) || (is_first && args.project.is_none());
    let question = "Let the deck's Stop button and commands such as `slopdeck send` steer your sessions?";
    Ok(!args.no_steering && if args.yes { default } else { ui::confirm(question, default)? })
}

fn set_steering(folders: &Folders, steers: bool) -> Result<()> {
    if steers {
        let path = plugin::install(folders, &claude::folder()?, &program::path(folders))?;
        ui::done(format!("Steering is in {}, for sessions started from now on", path.display()));
    } else if plugin::remove_from(&folders.data, &claude::folder()?)? {
        ui::done("Removed steering");
    }
    Ok(())
}

/// Says what the chosen options mean.
fn explain(config: &Config, install: &Install, before: Option<&Install>) {
    if install.direct {
        ui::warn(format!(
            "Direct hooks upload every prompt, reply, command output and edited file, whole and unsealed, to {}, \
             and whoever runs it can approve commands. The hook key is in that settings file, which only you can now read.",
            config.gateway
        ));
    }
    gate::explain(install, before);
    if install.project.is_some() {
        ui::note("That file holds no key, but it names a path on this machine: keep it out of version control.");
    }
    if let Some(clash) = plan::clash(config) {
        ui::warn(clash);
    }
    if !config.gateway.is_secure() && !config.gateway.is_loopback() {
        ui::warn(format!("{} is plain http: anyone on the network in between could pose as you.", config.gateway));
    }
}
