//! Finds the process that shows a session, where a server without a terminal runs it.
//!
//! Codex's daemon and OpenCode's service do not say which of their clients has which session. So a client is taken only if
//! it is the one that could have it.

use std::{collections::HashMap, fs, path::Path};

use crate::{
    Search,
    processes::{Details, Process, Processes},
    seat::Seat,
    whereabouts::Whereabouts,
};

const SERVES: [&str; 2] = ["app-server", "serve"];
/// With one of these, an agent runs its sessions itself.
const WORKS_ALONE: [&str; 3] = ["exec", "--no-daemon", "--standalone"];
/// With this, OpenCode runs one prompt and takes no keys.
const SCRIPTED: &str = "run";
/// With one of these, a client's project is not the folder in which it runs.
const WORKS_ELSEWHERE: [&str; 3] = ["-C", "--cd", "--dir"];

/// A process that may have started a session.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Client {
    /// Its id.
    pub pid: u32,
    /// Whether it is `opencode run`.
    pub is_script: bool,
    /// Whether it says yes to every request by itself, as `opencode --auto` does.
    pub is_automatic: bool,
    /// Its environment. It is empty if the system hides it.
    pub variables: HashMap<String, String>,
}

/// The processes that may have started a session which `pid` runs in `folder`. That is `pid` itself, unless it is a server.
pub fn clients(pid: u32, folder: &Path) -> Vec<Client> {
    let processes = Processes::now();
    processes.get(pid).map(|agent| clients_among(&processes, agent, Some(folder))).unwrap_or_default()
}

fn clients_among(processes: &Processes, agent: &Process, folder: Option<&Path>) -> Vec<Client> {
    let client = |pid, details: Details| {
        let is_script = has_any(&details, &[SCRIPTED]);
        let is_automatic = has_any(&details, &["--auto"]);
        Client { pid, is_script, is_automatic, variables: details.variables }
    };
    let own = agent.details();
    if !is_server(&own) {
        return vec![client(agent.pid, own)];
    }
    let Some(folder) = folder.and_then(|folder| fs::canonicalize(folder).ok()) else { return Vec::new() };
    let mut clients = Vec::new();
    for process in processes.all().filter(|process| process.name == agent.name) {
        let details = process.details();
        let is_here = details.folder.as_ref().and_then(|its| fs::canonicalize(its).ok()).as_ref() == Some(&folder);
        let is_client = !is_server(&details) && !has_any(&details, &WORKS_ALONE);
        if is_client && (is_here || has_any(&details, &WORKS_ELSEWHERE)) {
            clients.push(client(process.pid, details));
        }
    }
    clients
}

/// The process whose terminal shows the session that `pid` runs in `folder`.
pub(crate) fn of(search: &Search, pid: u32, folder: Option<&Path>) -> Result<u32, Whereabouts> {
    let agent = search.processes.get(pid).ok_or(Whereabouts::NoTerminal)?;
    if !is_server(&agent.details()) {
        return Ok(pid);
    }
    let mut clients_by_shell = HashMap::new();
    for client in clients_among(&search.processes, agent, folder).iter().filter(|client| !client.is_script) {
        if let Some(seat) = Seat::of(search, client.pid) {
            clients_by_shell.insert(seat.shell.pid, client.pid);
        }
    }
    match clients_by_shell.into_values().collect::<Vec<_>>()[..] {
        [] => Err(Whereabouts::NoTerminal),
        [client] => Ok(client),
        ref several => Err(Whereabouts::OneOf(several.len())),
    }
}

fn is_server(details: &Details) -> bool {
    details.arguments.first().is_some_and(|first| SERVES.iter().any(|word| first == word))
}

fn has_any(details: &Details, words: &[&str]) -> bool {
    let mut arguments = details.arguments.iter().filter_map(|argument| argument.to_str()?.split('=').next());
    arguments.any(|argument| words.contains(&argument))
}
