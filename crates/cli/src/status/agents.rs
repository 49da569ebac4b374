//! The checks of the agents besides Claude Code.

use slopdeck_client::{
    Config, Folders,
    agents::{Agent, AgentInstall},
};

use super::{
    Status,
    evidence::{self, Installed},
    hooks::check_program,
};
use crate::{
    agents::{
        self, Job,
        codex::{self, Trust},
    },
    ui, versions,
};

pub fn check(status: &mut Status, folders: &Folders, config: &Config) {
    for install in &config.agents {
        let Some(agent) = Agent::with_id(&install.agent) else { continue };
        if !check_files(status, folders, config, install) {
            continue;
        }
        check_life(status, folders, agent);
        if let Some(promise) = agents::gate_promise(config, install) {
            status.pass("gate", promise);
        }
    }
}

/// Checks that the agent has our hooks or our plugin and will run them. Returns whether it had nothing to report.
pub fn check_files(status: &mut Status, folders: &Folders, config: &Config, install: &AgentInstall) -> bool {
    let Some(agent) = Agent::with_id(&install.agent) else { return false };
    let check = agent.id();
    let repair = ui::command("repair");
    let has_gate = config.gates(install);
    match agents::carry_out(Job::Compare, folders, &mut install.clone(), has_gate) {
        Err(error) => status.fail(check, format!("{error:#}"), format!("mend that file, then {repair}")),
        Ok(true) => {
            let harm = if has_gate { ", so the gate may not cover it" } else { "" };
            status.fail(check, format!("missing or out of date in {}{harm}", agents::file(install).display()), repair);
        }
        Ok(false) => {
            return check_program(status, check, folders) && (agent != Agent::Codex || check_trust(status, install));
        }
    }
    false
}

fn check_trust(status: &mut Status, install: &AgentInstall) -> bool {
    let check = Agent::Codex.id();
    let how = codex::HOW_TO_TRUST;
    match codex::trust(&install.folder) {
        Some(Trust::All) => return true,
        Some(Trust::WithoutGate) => {
            status.fail(check, "the gate's hook is untrusted or switched off, so Codex runs every call ungated", how);
        }
        Some(Trust::Lacking) => {
            status.fail(check, "our hooks are untrusted or switched off, so Codex does not run them", how);
        }
        None if which::which(check).is_err() => return true,
        None => status.warn(check, "Codex did not say whether our hooks are trusted", how),
    }
    false
}

fn check_life(status: &mut Status, folders: &Folders, agent: Agent) {
    let id = agent.id();
    let name = agent.name();
    if let Some(fault) = agent.fault(folders) {
        let repair = ui::command("repair");
        let fix = format!("answer it in its terminal, and look for a newer slopdeck. To try again: {repair}");
        return status.warn(id, format!("{name} has changed: {fault}"), fix);
    }
    if let Some(version) = versions::on_path(id) {
        evidence::check(status, folders, &Installed { id, name, version: &version, tested: agent.tested() });
    } else {
        let detail =
            format!("no `{id}` on the PATH tells its version, so it is not known whether slopdeck works in it");
        status.warn(id, detail, format!("install {name}, unless you use its app"));
    }
}
