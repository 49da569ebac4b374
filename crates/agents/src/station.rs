//! An adapter's connection to the station.

use std::{env, io, path::Path, thread, time::Duration};

use slopdeck_client::{
    Config, Folders,
    agents::{Agent, AgentInstall},
    station::{Connection, LINE_BYTES, Process, Request, Source, ToAdapter, Told, Writer},
};
use slopdeck_core::{hook::news::Event, wire::Opaque};

/// The longest that a station may take to say that it is ready.
const GREETING: Duration = Duration::from_secs(5);
/// A station that is giving way to another has gone after this long.
const MAKING_WAY: Duration = Duration::from_millis(200);
const TRIES: usize = 4;

/// The record of an agent's install, unless it has been uninstalled.
pub fn install(folders: &Folders, agent: Agent) -> Option<AgentInstall> {
    Config::load(folders).ok()?.agents.into_iter().find(|install| install.agent == agent.id())
}

/// The agent whose sessions the process `pid` runs.
pub fn source(agent: Agent, pid: u32) -> Source {
    let process = Some(Process { pid, status_file: None });
    Source { agent: agent.name().into(), process, pane: env::var("TMUX_PANE").ok().filter(|pane| !pane.is_empty()) }
}

/// Connects to the station, and first starts one with `program` if none runs.
pub fn connect(program: &Path, folders: &Folders, source: &Source) -> io::Result<Connection> {
    for _ in 0..TRIES {
        let mut station = Connection::open_or_start(program, folders, &Request::Adapter(source.clone()))?;
        match station.read(Some(GREETING)) {
            Ok(ToAdapter::Ready) => return Ok(station),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => return Err(error),
            _ => thread::sleep(MAKING_WAY),
        }
    }
    Err(io::Error::other("the station keeps closing its connections"))
}

/// Leaves a request to the terminal.
pub fn withdraw(told: &mut Told) {
    if let Event::Asks(_, ask) = &mut told.news.event {
        (*ask, told.hold) = (None, None);
    }
}

/// Sends what is told. A request that is too large for the station is left to the terminal, and other such news is lost.
pub fn send(station: &Writer, told: &mut Told) -> io::Result<()> {
    let fits = |told: &Told| Opaque::new(told).as_str().len() < LINE_BYTES;
    if !fits(told) {
        withdraw(told);
    }
    if fits(told) { station.send(told) } else { Ok(()) }
}
