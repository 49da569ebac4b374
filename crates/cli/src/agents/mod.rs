//! Connects and disconnects the agents besides Claude Code.

pub mod app_server;
pub mod codex;
mod opencode;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde_json::Map;
use slopdeck_client::{
    Config, Folders,
    agents::{Agent, AgentInstall},
    config::Store,
    heard,
    hooks::Gate,
};

use crate::{
    installed::{gate, gate_record},
    program, ui,
};

/// A word of `--agent`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Named {
    Claude,
    Codex,
    Opencode,
}

impl Named {
    /// `None` for Claude Code.
    fn other(self) -> Option<Agent> {
        match self {
            Self::Claude => None,
            Self::Codex => Some(Agent::Codex),
            Self::Opencode => Some(Agent::OpenCode),
        }
    }

    /// The word itself, which is also the name of its program.
    pub fn id(self) -> &'static str {
        self.other().map_or(heard::CLAUDE, Agent::id)
    }

    pub fn name(self) -> &'static str {
        self.other().map_or("Claude Code", Agent::name)
    }
}

/// Whether `--agent` means Claude Code, as it does when it is left out.
pub fn means_claude(named: &[Named]) -> bool {
    named.is_empty() || named.contains(&Named::Claude)
}

/// The other agents that `--agent` names.
pub fn others(named: &[Named]) -> Vec<Agent> {
    Agent::ALL.into_iter().filter(|agent| named.iter().any(|word| word.other() == Some(*agent))).collect()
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
pub fn carry_out(job: Job, folders: &Folders, install: &mut AgentInstall, has_gate: bool) -> Result<bool> {
    match Agent::with_id(&install.agent) {
        Some(Agent::Codex) => codex::carry_out(job, codex::entries(folders, has_gate)?, install),
        Some(Agent::OpenCode) => opencode::carry_out(job, &program::text(&program::path(folders))?, folders, install),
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
        gate: Gate::Off,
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
pub fn connect(store: &Store, config: &mut Config, install: &AgentInstall) -> Result<()> {
    let folders = store.folders();
    let is_new = config.agents.iter().all(|other| !other.is_same(install));
    let changed = write(store, config, install.clone())?;
    forget_faults(folders);
    let name = name(install);
    let is_codex = install.agent == Agent::Codex.id();
    let what = if is_codex { "hooks" } else { "plugin" };
    ui::done(format!(
        "{name}'s {what} {} {}",
        if changed { "written to" } else { "already in" },
        file(install).display()
    ));
    if changed && (is_new || !is_codex) {
        heard::forget(folders, &install.agent);
    }
    if changed && is_codex {
        ui::warn(format!("Codex runs a hook only once you trust it: {}.", codex::HOW_TO_TRUST));
    } else if changed {
        ui::note("Restart OpenCode 1 if it is open. OpenCode 2 loads the plugin by itself.");
    }
    Ok(())
}

/// Brings every agent's files in line with the gate, after that has changed.
pub fn follow_gate(store: &Store, config: &mut Config) -> Result<()> {
    for install in config.agents.clone() {
        if !install.folder.exists() || Agent::with_id(&install.agent).is_none() {
            continue;
        }
        let changed = write(store, config, install.clone())?;
        if changed && install.agent == Agent::Codex.id() && config.gates(&install) {
            ui::warn(format!("Codex is not gated until you trust the gate's hook: {}.", codex::HOW_TO_TRUST));
        } else if changed && install.agent == Agent::OpenCode.id() {
            heard::forget(store.folders(), &install.agent);
            ui::warn("OpenCode's plugin was out of date. Restart OpenCode 1 if it is open.");
        }
    }
    gate_record::write(store.folders(), &config.installs, &config.agents)
}

/// Tells whether the agent's files changed.
fn write(store: &Store, config: &mut Config, mut install: AgentInstall) -> Result<bool> {
    // It keeps this gate even if Claude Code is disconnected later.
    install.gate = config.gate_of(&install, Path::new(""));
    let has_gate = config.gates(&install);
    let changed = carry_out(Job::Connect, store.folders(), &mut install, has_gate)?;
    match config.agents.iter_mut().find(|other| other.is_same(&install)) {
        Some(before) => *before = install,
        None => config.agents.push(install),
    }
    store.save(config)?;
    Ok(changed)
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

/// What the gate does in this agent. `None` if it holds nothing there.
pub fn gate_promise(config: &Config, install: &AgentInstall) -> Option<String> {
    let calls = match gate::coverage(&config.gate_of(install, Path::new(""))) {
        Some(calls) => calls,
        None if config.gates(install) => "the same calls as Claude Code's, in the projects that have a gate".into(),
        None => return None,
    };
    Some(format!("The gate is on for {}: {calls}. Only a deck or `slopdeck console` can allow one.", name(install)))
}
