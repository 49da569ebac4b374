//! The adapters of Codex and OpenCode, which run as `slopdeck hook --agent NAME`.
//!
//! An adapter turns its agent's events into [`News`](slopdeck_core::hook::news::News) for the station, and a person's
//! answers into its agent's decisions. What it does not understand gets no decision, and it never prints an error.
//! Only the gate refuses what it does not understand.

mod adapter;
#[cfg(unix)]
mod codex;
mod gate;
mod opencode;
mod patch;
mod pump;
mod station;

use std::{
    ffi::OsString,
    io,
    panic::{self, UnwindSafe},
};

use slopdeck_client::{Folders, agents::Agent, hooks, last_error};

#[cfg(unix)]
pub use self::codex::{DaemonSocket, connect_to_daemon};
pub use self::opencode::plugin as opencode_plugin;

/// Runs an agent's adapter or Codex's gate, with the arguments that follow `--agent`.
pub fn run(arguments: &[OsString]) {
    let Some((agent, rest)) = agent_of(arguments) else { return };
    if rest.first().is_some_and(|flag| flag == hooks::GATE) {
        return run_gate(arguments);
    }
    quietly(agent, |folders| match agent {
        // Hooks and plugins that outlive an uninstall must not bring its folders back.
        _ if station::install(folders, agent).is_none() => Ok(()),
        #[cfg(unix)]
        Agent::Codex => codex::run(folders, rest),
        #[cfg(not(unix))]
        Agent::Codex => Ok(()),
        Agent::OpenCode => opencode::run(folders, rest),
    });
}

/// Runs Codex's gate, with the arguments that follow `--agent`. The relay calls only this, so it links no adapter.
pub fn run_gate(arguments: &[OsString]) {
    match agent_of(arguments) {
        #[cfg(unix)]
        Some((Agent::Codex, [flag, rest @ ..])) if flag == hooks::GATE => {
            quietly(Agent::Codex, |folders| codex::run_gate(folders, rest));
        }
        _ => {}
    }
}

fn agent_of(arguments: &[OsString]) -> Option<(Agent, &[OsString])> {
    let (id, rest) = arguments.split_first()?;
    Some((Agent::with_id(id.to_str()?)?, rest))
}

/// Does the work, and leaves an error or a panic for `slopdeck status`.
fn quietly(agent: Agent, work: impl FnOnce(&Folders) -> io::Result<()> + UnwindSafe) {
    let Some(folders) = Folders::noted().or_else(|| Folders::find().ok()) else { return };
    last_error::record_panics(&folders, "an agent's adapter");
    if let Ok(Err(error)) = panic::catch_unwind(|| work(&folders)) {
        last_error::record(&folders, &format_args!("{} cannot be followed: {error}", agent.name()));
    }
    // Codex reports a broken pipe if a payload is left unread. OpenCode's input would never end.
    if agent == Agent::Codex {
        _ = io::copy(&mut io::stdin().lock(), &mut io::sink());
    }
}
