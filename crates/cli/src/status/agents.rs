//! The checks of the agents besides Claude Code.

use slopdeck_client::{
    Config, Folders,
    agents::{Agent, AgentInstall},
    hooks::Gate,
};

use super::{Status, hooks::check_program};
use crate::{
    agents::{self, Job, codex},
    ui,
};

pub fn check(status: &mut Status, folders: &Folders, config: &Config) {
    for install in &config.agents {
        if let Some(agent) = Agent::with_id(&install.agent) {
            one(status, folders, agent, install);
        }
    }
    let has_gate = config.installs.iter().any(|install| install.options.gate != Gate::Off);
    if let Some(warning) = agents::gate_warning(&config.agents).filter(|_| has_gate) {
        status.pass("gate", warning);
    }
}

fn one(status: &mut Status, folders: &Folders, agent: Agent, install: &AgentInstall) {
    let check = agent.id();
    let file = agents::file(install);
    let repair = ui::command("repair");
    match agents::carry_out(Job::Compare, folders, &mut install.clone()) {
        Err(error) => return status.fail(check, format!("{error:#}"), format!("mend that file, then {repair}")),
        Ok(true) => return status.fail(check, format!("missing or out of date in {}", file.display()), repair),
        Ok(false) if !check_program(status, check, folders) => return,
        Ok(false) => {}
    }
    let is_trusted = if agent == Agent::Codex { codex::trusts_us(&install.folder) } else { Some(true) };
    match (is_trusted, agent.fault(folders)) {
        (Some(false), _) => status.fail(
            check,
            "our hooks are untrusted or switched off, so Codex does not run them",
            codex::HOW_TO_TRUST,
        ),
        (_, Some(fault)) => {
            let fix = format!("answer it in its terminal, and look for a newer slopdeck. To try again: {repair}");
            status.warn(check, format!("{} has changed: {fault}", agent.name()), fix);
        }
        (None, _) => {
            status.warn(check, "no `codex` on the PATH could say whether our hooks are trusted", codex::HOW_TO_TRUST);
        }
        (Some(true), None) => {
            status.pass(check, format!("connected through {}; a gate does not cover it", file.display()));
        }
    }
}
