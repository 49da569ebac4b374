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

use std::{ffi::OsString, io};

use slopdeck_client::{Folders, agents::Agent, last_error};

#[cfg(unix)]
pub use self::codex::{DaemonSocket, connect_to_daemon};
pub use self::opencode::plugin as opencode_plugin;

/// Runs an agent's adapter, with the arguments that follow `--agent`.
pub fn run(arguments: &[OsString]) {
    let agent = arguments.first().and_then(|id| Agent::with_id(id.to_str()?));
    let Some((agent, folders)) = agent.zip(Folders::noted().or_else(|| Folders::find().ok())) else { return };
    last_error::record_panics(&folders, "an agent's adapter");
    let work = || match agent {
        // It must answer even if the config is lost.
        #[cfg(unix)]
        Agent::Codex if codex::is_gate(&arguments[1..]) => codex::run_gate(&folders, &arguments[2..]),
        // Hooks and plugins that outlive an uninstall must not bring its folders back.
        _ if station::install(&folders, agent).is_none() => Ok(()),
        #[cfg(unix)]
        Agent::Codex => codex::run(&folders, &arguments[1..]),
        #[cfg(not(unix))]
        Agent::Codex => Ok(()),
        Agent::OpenCode => opencode::run(&folders, &arguments[1..]),
    };
    if let Ok(Err(error)) = std::panic::catch_unwind(work) {
        last_error::record(&folders, &format_args!("{} cannot be followed: {error}", agent.name()));
    }
    // Codex reports a broken pipe if a payload is left unread. OpenCode's input would never end.
    if agent == Agent::Codex {
        _ = io::copy(&mut io::stdin().lock(), &mut io::sink());
    }
}
