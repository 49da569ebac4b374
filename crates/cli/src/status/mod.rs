//! `slopdeck status`: checks every step from a hook to the deck, and gives the fix for each failure.

mod agents;
mod evidence;
mod gateway;
mod hooks;
mod station;
mod workstation;

use anyhow::{Result, ensure};
use console::style;
use serde::Serialize;
use slopdeck_client::{Config, Folders, agents::AgentInstall, config, say, visible_line};

use crate::{claude, ui, versions};

#[derive(clap::Args)]
#[command(after_help = "Exits 1 if any check fails. Warnings do not count.")]
pub struct Args {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Level {
    Ok,
    Warn,
    Fail,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    level: Level,
    detail: String,
    fix: Option<String>,
}

/// All that `status` found. What it could not learn is null.
#[derive(Default, Serialize)]
struct Status {
    ok: bool,
    version: &'static str,
    gateway: Option<String>,
    decks: Option<usize>,
    paused: Option<bool>,
    station: Option<station::Summary>,
    checks: Vec<Check>,
}

impl Status {
    fn pass(&mut self, name: &'static str, detail: impl Into<String>) {
        self.checks.push(Check { name, level: Level::Ok, detail: detail.into(), fix: None });
    }

    fn warn(&mut self, name: &'static str, detail: impl Into<String>, fix: impl Into<String>) {
        self.checks.push(Check { name, level: Level::Warn, detail: detail.into(), fix: Some(fix.into()) });
    }

    fn fail(&mut self, name: &'static str, detail: impl Into<String>, fix: impl Into<String>) {
        self.checks.push(Check { name, level: Level::Fail, detail: detail.into(), fix: Some(fix.into()) });
    }

    fn first_failure(self) -> Option<String> {
        let failed = self.checks.into_iter().find(|check| check.level == Level::Fail)?;
        Some(format!("Its hooks do not work ({}). To mend that: {}", failed.detail, failed.fix?))
    }

    fn print(&self) {
        say!("slopdeck {}\n", self.version);
        for Check { name, level, detail, fix } in &self.checks {
            let mark = match level {
                Level::Ok => style("✓").green(),
                Level::Warn => style("!").yellow(),
                Level::Fail => style("✗").red(),
            };
            say!("{mark}  {:<12} {}", style(name).bold(), visible_line(detail));
            if let Some(fix) = fix {
                say!("   {:<12} {} {}", "", style("→").dim(), visible_line(fix));
            }
        }
    }
}

/// What keeps an install's hooks from working, and how to mend it.
pub fn gate_fault(folders: &Folders, config: &Config, install: &config::Install) -> Option<String> {
    let mut status = Status::default();
    hooks::one_install(&mut status, folders, config, install, None);
    status.first_failure()
}

/// The same for another agent.
pub fn agent_gate_fault(folders: &Folders, config: &Config, install: &AgentInstall) -> Option<String> {
    let mut status = Status::default();
    agents::check_files(&mut status, folders, config, install);
    status.first_failure()
}

pub fn run(args: &Args) -> Result<()> {
    let folders = Folders::find()?;
    let claude_version = claude::version();
    let mut status = Status { version: versions::OURS, ..Status::default() };
    let config = match Config::load(&folders) {
        Ok(config) => Some(config),
        Err(config::Error::Missing(path)) => {
            status.fail("config", format!("there is none at {}", path.display()), ui::command("install"));
            None
        }
        Err(error) => {
            status.fail("config", error.to_string(), format!("then {}", ui::command("status")));
            None
        }
    };
    // Someone who has connected only other agents is told nothing of Claude Code.
    let uses_claude = config.as_ref().is_none_or(|config| !config.installs.is_empty() || config.agents.is_empty());
    if let Some(config) = &config {
        workstation::config(&mut status, &folders);
        if uses_claude {
            hooks::check(&mut status, &folders, config, claude_version.as_deref())?;
        }
        agents::check(&mut status, &folders, config);
        workstation::rules(&mut status, &folders);
    }
    if uses_claude {
        workstation::claude(&mut status, &folders, config.as_ref(), claude_version.as_deref());
    }
    if let Some(config) = &config {
        gateway::check(&mut status, config);
    }
    station::check(&mut status, &folders);
    if config.is_some() && uses_claude {
        workstation::steering(&mut status, &folders, claude_version.as_deref())?;
    }
    workstation::keypad(&mut status, &folders);

    let failed: Vec<_> =
        status.checks.iter().filter(|check| check.level == Level::Fail).map(|check| check.name).collect();
    status.ok = failed.is_empty();
    if args.json {
        say!("{}", serde_json::to_string_pretty(&status)?);
    } else {
        status.print();
    }
    ensure!(status.ok, "not working: {}", failed.join(", "));
    Ok(())
}
