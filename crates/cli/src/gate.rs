//! `slopdeck gate`: shows the gate, or changes it and nothing else.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use slopdeck_client::{
    Config, Folders, agents::AgentInstall, config::Install, hooks::Gate, rules, say, uptime, visible_line,
};

use crate::{
    agents,
    claude::project_folder,
    installed::{gate, plan},
    program, station, status, store, ui,
};

#[derive(clap::Args)]
#[command(after_help = "SLOPDECK_GATE=off in an agent's environment turns the gate off for that run.")]
pub struct Args {
    /// `on` for high-risk calls, `off`, or a list such as `high,mcp__db__*,WebFetch`. Without it, the gate is shown
    #[arg(value_name = "WHAT", value_parser = gate::parse)]
    gate: Option<Gate>,
    /// Change only this project's install [default: this folder]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".", requires = "gate")]
    project: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let folders = Folders::find()?;
    let config = Config::load(&folders)?;
    ensure!(config.has_installs(), "no agent is connected: run `{}`", ui::command("install"));
    match &args.gate {
        Some(gate) => change(&folders, gate, args.project.as_deref().map(project_folder).transpose()?.as_ref()),
        None => show(&folders, &config),
    }
}

fn show(folders: &Folders, config: &Config) -> Result<()> {
    let mut is_broken = false;
    for install in &config.installs {
        say!("{}", describe(install));
        if install.options.gate != Gate::Off && plan::lost_folder(install).is_none() {
            let fault = status::gate_fault(folders, config, install);
            is_broken |= fault.is_some();
            fault.into_iter().for_each(ui::warn);
        }
    }
    for install in &config.agents {
        say!("{}", describe_agent(config, install));
        let fault = if config.gates(install) { status::agent_gate_fault(folders, config, install) } else { None };
        is_broken |= fault.is_some();
        fault.into_iter().for_each(ui::warn);
    }
    let path = rules::path(folders);
    say!("Your rules {} in {}", if path.exists() { "are" } else { "would go" }, path.display());
    let rules::Loaded { grader, faults } = rules::load(folders);
    for rule in grader.rules().all() {
        say!("  {:>3}  {}", rule.line, visible_line(&rule.text));
    }
    for fault in faults {
        ui::warn(visible_line(&fault.to_string()));
    }
    show_refusals(folders);
    ensure!(!is_broken, "the gate is not working as it should");
    Ok(())
}

fn show_refusals(folders: &Folders) {
    let refusals = station::refusals(folders);
    if !refusals.is_empty() {
        say!("\nRefused, as nobody could be asked or nobody answered:");
    }
    for (project, asking) in refusals {
        let minutes = uptime().saturating_sub(asking.since) / 60_000;
        let ago =
            if minutes < 60 { format!("{minutes} min") } else { format!("{} h {} min", minutes / 60, minutes % 60) };
        say!("  {}", visible_line(&format!("{ago} ago in {project}: {} {}", asking.topic.word(), asking.text)));
    }
}

fn change(folders: &Folders, gate: &Gate, project: Option<&PathBuf>) -> Result<()> {
    let store = store::lock(folders)?;
    let mut config = Config::load(folders)?;
    let mut installs = config.installs.clone();
    if let Some(project) = project {
        installs.retain(|install| install.project.as_ref() == Some(project));
        ensure!(!installs.is_empty(), "{} has no install of its own: leave out --project", project.display());
    }
    for install in &installs {
        if let Some(folder) = plan::lost_folder(install) {
            ui::note(format!("Left out {}, which is not there.", folder.display()));
            continue;
        }
        let mut changed = install.clone();
        changed.options.gate = gate.clone();
        plan::apply(&store, &mut config, &changed)?;
        ui::done(describe(&changed));
        gate::warn_of_loss(gate, &install.options.gate);
    }
    if project.is_none() {
        config.agents.iter_mut().for_each(|install| install.gate = gate.clone());
    }
    if !config.agents.is_empty() {
        program::copy(folders)?;
    }
    agents::follow_gate(&store, &mut config)?;
    for install in &config.agents {
        ui::done(describe_agent(&config, install));
    }
    if !installs.is_empty() {
        gate::promise(gate).into_iter().for_each(ui::note);
    }
    Ok(())
}

fn describe_agent(config: &Config, install: &AgentInstall) -> String {
    agents::gate_promise(config, install).unwrap_or_else(|| format!("The gate is off for {}", agents::name(install)))
}

fn describe(install: &Install) -> String {
    let place = match (&install.project, install.claude_folder()) {
        (Some(project), _) => format!("in {}", project.display()),
        (None, Some(folder)) => format!("for Claude Code's sessions of {}", folder.display()),
        (None, None) => "for every session".into(),
    };
    match gate::coverage(&install.options.gate) {
        Some(calls) => format!("The gate is on {place}: {calls}"),
        None => format!("The gate is off {place}"),
    }
}
