//! Connects and disconnects the agents besides Claude Code.

pub mod codex;
mod opencode;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Map;
use slopdeck_client::{
    Config, Folders,
    agents::{Agent, AgentInstall},
    config::Store,
};

use crate::{program, ui};

/// A word of `--agent`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Named {
    Claude,
    Codex,
    Opencode,
}

/// Whether `--agent` means Claude Code, as it does when it is left out.
pub fn means_claude(named: &[Named]) -> bool {
    named.is_empty() || named.contains(&Named::Claude)
}

/// The other agents that `--agent` names.
pub fn others(named: &[Named]) -> Vec<Agent> {
    let all = [(Named::Codex, Agent::Codex), (Named::Opencode, Agent::OpenCode)];
    all.into_iter().filter(|(word, _)| named.contains(word)).map(|(_, agent)| agent).collect()
}

/// What is done to one config folder of one agent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    /// Changes nothing, but fails if [`Job::Connect`] would.
    Rehearse,
    /// Changes nothing.
    Compare,
    Connect,
    Disconnect,
}

/// Does a job, and tells whether the agent's files differed from what it calls for. It may update the record.
pub fn carry_out(job: Job, folders: &Folders, install: &mut AgentInstall) -> Result<bool> {
    match Agent::with_id(&install.agent) {
        Some(Agent::Codex) => codex::carry_out(job, &program::text(folders)?, install),
        Some(Agent::OpenCode) => opencode::carry_out(job, &program::text(folders)?, install),
        None => bail!("a newer slopdeck connected {}: use that one", install.agent),
    }
}

/// The file that holds our hooks or our plugin.
pub fn file(install: &AgentInstall) -> PathBuf {
    if install.agent == Agent::Codex.id() { codex::file(&install.folder) } else { opencode::file(&install.folder) }
}

pub fn name(install: &AgentInstall) -> &str {
    Agent::with_id(&install.agent).map_or(&install.agent, |agent| agent.name())
}

/// The record of an agent in its present config folder: the one in `config`, or else a new one with the choices
/// that were made for Claude Code.
pub fn record(agent: Agent, config: Option<&Config>) -> Result<AgentInstall> {
    let folder = agent.folder().context("cannot find your home folder: set HOME")?;
    let mut known = config.into_iter().flat_map(|config| &config.agents);
    let known = known.find(|install| install.agent == agent.id() && install.folder == folder).cloned();
    let claude = config.and_then(|config| config.installs.iter().find(|install| install.project.is_none()));
    let options = claude.map(|install| install.options.clone()).unwrap_or_default();
    Ok(known.unwrap_or(AgentInstall {
        agent: agent.id().into(),
        folder,
        questions: options.questions,
        no_titles: options.no_titles,
        other: Map::new(),
    }))
}

/// Asks about each agent that is on this machine. One that is connected already stays so.
pub fn offer(config: Option<&Config>) -> Result<Vec<Agent>> {
    let mut chosen = Vec::new();
    for agent in Agent::ALL {
        let install = record(agent, config)?;
        let is_here = which::which(agent.id()).is_ok() || install.folder.is_dir();
        let is_connected = config.is_some_and(|config| config.agents.contains(&install));
        let question = format!("{} is on this computer too. Show its sessions on the deck?", agent.name());
        if is_connected || (is_here && (agent != Agent::Codex || cfg!(unix)) && ui::confirm(&question, true)?) {
            chosen.push(agent);
        }
    }
    Ok(chosen)
}

/// Writes an agent's files and its record, and says what the person has to do next.
pub fn connect(store: &Store, config: &mut Config, mut install: AgentInstall) -> Result<()> {
    let folders = store.folders();
    let changed = carry_out(Job::Connect, folders, &mut install)?;
    config.agents.retain(|other| (&other.agent, &other.folder) != (&install.agent, &install.folder));
    config.agents.push(install.clone());
    store.save(config)?;
    forget_faults(folders);
    let name = name(&install);
    let state = if changed { "now" } else { "already" };
    ui::done(format!("{name} is {state} connected through {}", file(&install).display()));
    if changed && install.agent == Agent::Codex.id() {
        ui::warn(format!("Codex runs a hook only once you trust it: {}.", codex::HOW_TO_TRUST));
    } else if changed {
        ui::note(format!("Restart {name} if it is open."));
    }
    Ok(())
}

/// Lets a follower that gave up try again. Its lock must stay, so the file is only emptied.
fn forget_faults(folders: &Folders) {
    for agent in Agent::ALL {
        agent.note_fault(folders, None);
    }
    for lock in fs::read_dir(Agent::files(folders)).into_iter().flatten().flatten() {
        _ = fs::write(lock.path(), "");
    }
}

/// Says that a gate does not reach these agents.
pub fn gate_warning(installs: &[AgentInstall]) -> Option<String> {
    let mut names: Vec<_> = installs.iter().map(name).collect();
    names.sort_unstable();
    names.dedup();
    let names = Some(names.join(" and ")).filter(|names| !names.is_empty())?;
    Some(format!(
        "A gate covers Claude Code only. It holds nothing in {names}, which cannot be made to ask in the terminal."
    ))
}
