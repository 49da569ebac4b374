//! What an adapter tells the station.

use std::{env, io};

use slopdeck_client::{
    Config, Folders,
    agents::{Agent, AgentInstall},
    station::{AdapterUpdate, LINE_BYTES, Process, Source, Writer},
};
use slopdeck_core::{hook::news::Event, wire::Opaque};

/// The record of an agent's install, unless it has been uninstalled.
pub fn install(folders: &Folders, agent: Agent) -> Option<AgentInstall> {
    Config::load(folders).ok()?.agents.into_iter().find(|install| install.agent == agent.id())
}

/// The agent whose sessions the process `pid` runs.
pub fn source(agent: Agent, pid: u32) -> Source {
    let process = Some(Process { pid, status_file: None });
    Source { agent: agent.name().into(), process, pane: env::var("TMUX_PANE").ok().filter(|pane| !pane.is_empty()) }
}

/// Leaves a request to the terminal.
pub fn withdraw(update: &mut AdapterUpdate) {
    if let Event::Asks(_, ask) = &mut update.news.event {
        *ask = None;
        update.hold = None;
    }
}

/// Sends what is told. A request that is too large for the station is left to the terminal, and other such news is lost.
pub fn send(station: &Writer, update: &mut AdapterUpdate) -> io::Result<()> {
    let fits = |update: &AdapterUpdate| Opaque::new(update).as_str().len() < LINE_BYTES;
    if !fits(update) {
        withdraw(update);
    }
    if fits(update) { station.send(update) } else { Ok(()) }
}
