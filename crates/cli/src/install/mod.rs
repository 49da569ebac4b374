//! `slopdeck install`: connects the agents to a workspace, and pairs a deck. It checks all that it can before it writes
//! anything.

mod args;
mod choices;
mod claude_code;
mod gateways;
mod greet;
mod old_token;
mod place;
mod progress;
mod shell_profile;
mod source;

use anyhow::{Result, anyhow, ensure};
use slopdeck_client::{
    Config, Folders, Workspace,
    agents::{Agent, AgentInstall},
    hooks::{Gate, Options},
};

pub use self::args::Args;
use self::{claude_code::Wanted, progress::Progress};
use crate::{
    agents::{self, Job},
    companions,
    installed::{gate, gate_record, plan},
    keys, pairing, program, rotate, store, ui, versions,
};

/// Whether a person is at the terminal of a machine on which nothing is installed.
pub fn is_due() -> bool {
    let is_new = |folders: Folders| keys::saved(&folders).is_ok_and(|saved| !saved.is_some_and(|it| it.has_installs()));
    ui::attended() && Folders::find().is_ok_and(is_new)
}

pub fn run(args: &Args) -> Result<()> {
    let mut progress = Progress::default();
    steps(args, &mut progress).map_err(|error| if ui::is_left(&error) { anyhow!(progress.farewell()) } else { error })
}

fn steps(args: &Args, progress: &mut Progress) -> Result<()> {
    let folders = Folders::find()?;
    rotate::finish_interrupted(&folders)?;
    let saved = keys::saved(&folders)?;
    let asks = !args.yes;
    ensure!(
        agents::others(&args.agent).is_empty() || !(args.choices.are_for_claude_only() || args.project.is_some()),
        "--project, --direct and --in-settings are for Claude Code only: connect the other agents in a run of their own"
    );
    if asks && ui::attended() && saved.is_none() {
        ui::note(
            "This connects Claude Code to a deck: a screen that shows what Claude is doing, and where you answer it.",
        );
    }
    let claude = agents::means_claude(&args.agent).then(|| Wanted::new(args, &folders, saved.as_ref()));
    let mut claude = claude.transpose()?;
    let mut others = rehearse(&folders, saved.as_ref(), &agents::others(&args.agent))?;
    ensure!(!asks || ui::attended(), "there is no terminal to ask in: pass --yes to take the defaults");

    let in_use = saved.as_ref().map(|saved| &saved.workspace);
    let chosen = source::workspace(args, &folders, in_use, progress)?;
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
    let gate = shared_gate(args, saved.as_ref(), options, &others)?;
    let has_news = gate.is_some() || !others.is_empty();

    let (config, left) = write(args, &folders, in_use, chosen, claude.as_ref(), others, gate.as_ref())?;
    progress.written();
    claude.iter().try_for_each(|claude| claude.finish(args, &folders, &config))?;
    if has_news {
        config.agents.iter().filter_map(|install| agents::gate_promise(&config, install)).for_each(ui::note);
    }
    let workspace = &config.workspace;
    if !workspace.gateway.is_secure() && !workspace.gateway.is_loopback() {
        ui::warn(format!("{} is plain http: anyone on the network in between could pose as you.", workspace.gateway));
    }
    if let Some(left) = left {
        ui::warn("This is another workspace than before: a phone paired with the old one must scan the new link.");
        if left.gateway != workspace.gateway {
            ui::note(format!("The old one is remembered: `install --gateway {}` goes back to it.", left.gateway));
        }
    }
    let workspace = &if asks {
        pairing::guide(&folders, workspace)?
    } else {
        pairing::show(&folders, workspace);
        workspace.clone()
    };
    greet::phone(&folders, workspace, claude.is_some_and(|claude| claude.install.direct), asks)
}

/// The gate that this run chooses for Codex and OpenCode, if it chooses one. `options` are Claude Code's.
fn shared_gate(
    args: &Args,
    saved: Option<&Config>,
    options: Option<&Options>,
    others: &[AgentInstall],
) -> Result<Option<Gate>> {
    let is_gated = |install| saved.is_some_and(|saved| saved.gates(install));
    Ok(match options {
        _ if args.project.is_some() => None,
        _ if args.yes || args.choices.gate.is_some() => args.choices.gate.clone(),
        Some(options) => Some(options.gate.clone()),
        None if others.iter().any(is_gated) => None,
        None => Some(gate::offer(None)?),
    })
}

/// The records of other agents that are to be connected. It fails now if a file would not take that later.
fn rehearse(folders: &Folders, saved: Option<&Config>, others: &[Agent]) -> Result<Vec<AgentInstall>> {
    let rehearsed = |agent: &Agent| {
        let mut install = agents::record(*agent, saved)?;
        agents::carry_out(Job::Rehearse, folders, &mut install, true).map(|_| install)
    };
    others.iter().map(rehearsed).collect()
}

/// Makes every change, under the lock. `seen` is the workspace in use from before the questions, and `chosen` the one
/// that they led to. Returns the new config, and the workspace that it leaves, if it does.
fn write(
    args: &Args,
    folders: &Folders,
    seen: Option<&Workspace>,
    chosen: Workspace,
    claude: Option<&Wanted>,
    mut others: Vec<AgentInstall>,
    gate: Option<&Gate>,
) -> Result<(Config, Option<Workspace>)> {
    let was_older = program::version(&program::path(folders)).as_deref() != Some(versions::OURS);
    let store = store::lock(folders)?;
    let saved = keys::saved(folders)?;
    let mut config = Config::new(chosen);
    let earlier = gate_record::earlier(folders, saved.as_ref());
    config.installs = earlier.installs;
    config.agents = earlier.agents;
    for other in &mut others {
        let before = config.agents.iter().find(|before| before.is_same(other));
        other.gate = before.map(|before| before.gate.clone()).unwrap_or_default();
    }
    if let Some(gate) = gate {
        config.agents.iter_mut().chain(&mut others).for_each(|install| install.gate = gate.clone());
    }
    let mut left = None;
    if let Some(Config { workspace: in_use, other, .. }) = saved {
        config.other = other;
        // Another command has made a workspace on this gateway, or rotated its keys, and a phone may have that link by now.
        let is_newer = seen.is_none_or(|seen| seen.deck_key != in_use.deck_key);
        if is_newer && in_use.gateway == config.workspace.gateway && args.join.is_none() {
            config.workspace = in_use;
        } else if in_use.deck_key != config.workspace.deck_key {
            left = Some(in_use);
        }
    }

    let is_upgrade = (program::copy(folders)? || was_older) && config.has_installs();
    if let Some(claude) = claude {
        claude.write(&store, &mut config)?;
    }
    for other in others {
        agents::connect(&store, &mut config, &other)?;
    }
    plan::refresh_direct(&store, &mut config)?;
    agents::follow_gate(&store, &mut config)?;
    // The keypad's plugin must be as new as the station that it steers through.
    if is_upgrade && let Err(error) = companions::repair_keypad() {
        ui::warn(error);
    }
    Ok((config, left))
}
