//! Finds the process that shows a session, where a server without a terminal runs it.
//!
//! Codex's daemon and `opencode serve` do not say which of their clients has which session. So a client is taken only if
//! it is the one that could have it.

use std::{collections::HashMap, fs, path::Path};

use crate::{Search, processes::Details, seat::Seat, whereabouts::Whereabouts};

const SERVES: [&str; 2] = ["app-server", "serve"];
/// With one of these, an agent runs its sessions itself.
const WORKS_ALONE: [&str; 3] = ["exec", "run", "--no-daemon"];
/// With one of these, a client's project is not the folder in which it runs.
const WORKS_ELSEWHERE: [&str; 3] = ["-C", "--cd", "--dir"];

/// The process whose terminal shows the session that `pid` runs in `folder`.
pub(crate) fn of(search: &Search, pid: u32, folder: Option<&Path>) -> Result<u32, Whereabouts> {
    let agent = search.processes.get(pid).ok_or(Whereabouts::NoTerminal)?;
    if !is_server(&agent.details()) {
        return Ok(pid);
    }
    let folder = folder.and_then(|folder| fs::canonicalize(folder).ok()).ok_or(Whereabouts::NoTerminal)?;

    let mut clients_by_shell = HashMap::new();
    for process in search.processes.all().filter(|process| process.name == agent.name) {
        let details = process.details();
        let is_here = details.folder.as_ref().and_then(|its| fs::canonicalize(its).ok()).as_ref() == Some(&folder);
        let is_client = !is_server(&details) && !has_any(&details, &WORKS_ALONE);
        let may_have_it = is_client && (is_here || has_any(&details, &WORKS_ELSEWHERE));
        if may_have_it && let Some(seat) = Seat::of(search, process.pid) {
            clients_by_shell.insert(seat.shell.pid, process.pid);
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
