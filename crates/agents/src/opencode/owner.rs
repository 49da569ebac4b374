//! Who has a session. OpenCode 2's service does not say, and sends no event when a terminal closes. So this goes by the
//! OpenCode processes in the session's folder.

use std::path::Path;

use slopdeck_core::gate;
use slopdeck_terminals::Client;

/// A session whose client is unknown, such as the desktop app's, leaves the deck after this many idle ticks: half an hour.
const UNKNOWN_LIFE: u32 = 7200;

/// How this machine's processes are looked at.
pub struct Processes {
    /// The OpenCode whose sessions are followed.
    pub agent: u32,
    pub clients: fn(u32, &Path) -> Vec<Client>,
    pub is_running: fn(u32) -> bool,
}

#[derive(Default)]
pub enum Owner {
    /// No process of this machine is known to have it.
    #[default]
    Unknown,
    /// One of these terminals has it. One of them may have been started with `--auto`.
    Terminal { pids: Vec<u32>, may_be_automatic: bool },
    /// One of these runs of `opencode run` has it.
    Script { pids: Vec<u32>, is_ungated: bool },
}

impl Processes {
    pub fn of(agent: u32) -> Self {
        Self { agent, clients: slopdeck_terminals::clients, is_running: slopdeck_terminals::is_running }
    }

    /// The owner of a session whose turn begins now. A terminal always names the session's agent, and a script seldom does.
    pub fn owner(&self, folder: &str, names_agent: bool) -> Owner {
        let clients = (self.clients)(self.agent, folder.as_ref());
        let (scripts, terminals): (Vec<_>, Vec<_>) = clients.into_iter().partition(|client| client.is_script);
        let pids = |clients: &[Client]| clients.iter().map(|client| client.pid).collect();
        let is_off = |script: &Client| script.variables.get(gate::VARIABLE).is_some_and(|value| value == gate::OFF);
        if !scripts.is_empty() && (terminals.is_empty() || !names_agent) {
            // If there is any doubt about whose session it is, the gate stays on.
            Owner::Script { pids: pids(&scripts), is_ungated: !names_agent && scripts.iter().all(is_off) }
        } else if terminals.is_empty() {
            Owner::Unknown
        } else {
            Owner::Terminal { pids: pids(&terminals), may_be_automatic: terminals.iter().any(|it| it.is_automatic) }
        }
    }

    /// Whether a session that has been idle for so many ticks is still open somewhere.
    pub fn keeps(&self, owner: &Owner, idle_ticks: u32) -> bool {
        match owner {
            Owner::Unknown => idle_ticks < UNKNOWN_LIFE,
            Owner::Script { pids, .. } | Owner::Terminal { pids, .. } => pids.iter().copied().any(self.is_running),
        }
    }
}
