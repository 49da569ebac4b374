//! The files that say that this machine has a gate.
//!
//! The gate's hooks look for them when something else is missing, to tell a broken install from none. They hold the
//! installs' choices and no key, so that an install which follows a lost config keeps the gate.

use std::fs;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use slopdeck_client::{Config, Folders, agents::AgentInstall, config::Install, hooks::Gate};

use crate::files;

/// What is installed.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub installs: Vec<Install>,
    pub agents: Vec<AgentInstall>,
}

/// Makes the records if one of these installs has a gate, and removes them otherwise.
pub fn write(folders: &Folders, installs: &[Install], agents: &[AgentInstall]) -> Result<()> {
    let mut gates = installs.iter().map(|install| &install.options.gate).chain(agents.iter().map(|agent| &agent.gate));
    let has_gate = gates.any(|gate| *gate != Gate::Off);
    let text = serde_json::to_string_pretty(&Record { installs: installs.into(), agents: agents.into() })?;
    for record in folders.gate_records() {
        if !has_gate {
            files::remove(&record)?;
        } else if !fs::read(&record).is_ok_and(|present| present == text.as_bytes()) {
            files::replace(&record, &text)?;
        }
    }
    Ok(())
}

/// The installs as they were last recorded. Empty if none had a gate.
fn read(folders: &Folders) -> Record {
    let read = |record| serde_json::from_slice(&fs::read(record).ok()?).ok();
    folders.gate_records().into_iter().find_map(read).unwrap_or_default()
}

/// The installs that there are. If the config is lost, the gate's records still know them.
pub fn earlier(folders: &Folders, saved: Option<&Config>) -> Record {
    saved.map_or_else(
        || read(folders),
        |saved| Record { installs: saved.installs.clone(), agents: saved.agents.clone() },
    )
}
