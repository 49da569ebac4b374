//! `slopdeck repair`: puts back this version's program, hooks, mod and keypad plugin, with the recorded choices.

use anyhow::{Result, bail, ensure};
use slopdeck_client::{Config, Folders, config::Install};
use slopdeck_steer::plugin;

use crate::{
    agents, claude, companions,
    installed::{gate_record, hooks_plugin, plan},
    program, store, ui, versions,
};

#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing, as repair never asks
    #[arg(long, short)]
    yes: bool,
}

pub fn run() -> Result<()> {
    let folders = Folders::find()?;
    versions::check_if_reachable(&Config::load(&folders)?.workspace)?;
    let obstacle = hooks_plugin::obstacle(claude::version().as_deref());
    let store = store::lock(&folders)?;
    let mut config = Config::load(&folders)?;
    ensure!(config.has_installs(), "nothing is installed: run `{}`", ui::command("install"));
    program::copy(&folders)?;
    if let Some(copy) = program::broken(&folders) {
        bail!(
            "{} does not start. If its folder is mounted `noexec`, mount it without that option, or set {} to another \
             folder and run `{}`",
            copy.display(),
            Folders::VARIABLE,
            ui::command("install")
        );
    }
    ui::done(format!("The program is in {}", program::path(&folders).display()));

    // One install that cannot be repaired does not hold up the others.
    let mut outcomes = Vec::new();
    for mut install in config.installs.clone() {
        if let Some(folder) = plan::lost_folder(&install) {
            ui::note(format!("Left out {}, which is not there.", folder.display()));
            continue;
        }
        plan::avoid(&mut install, obstacle.as_deref());
        outcomes.push(plan::apply(&store, &mut config, &install).map(|changed| plan::report(&install, changed)));
    }
    for install in config.agents.clone() {
        outcomes.push(agents::connect(&store, &mut config, &install));
    }
    outcomes.push(gate_record::write(&folders, &config.installs, &config.agents));
    outcomes.push(steering(&folders, &config.installs));
    outcomes.push(companions::repair_keypad());
    let failures = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
    let failures: Vec<_> = failures.map(|error| format!("\n  {error:#}")).collect();
    ensure!(failures.is_empty(), "all else is repaired, but:{}", failures.concat());
    Ok(())
}

/// The record of the mod and the mod itself can each be lost without the other.
fn steering(folders: &Folders, installs: &[Install]) -> Result<()> {
    let mut homes = plugin::installed(&folders.data);
    homes.extend(
        installs.iter().filter_map(Install::claude_folder).filter(|at| plugin::path(at).exists()).map(Into::into),
    );
    homes.sort();
    homes.dedup();
    for claude in homes.iter().filter(|claude| claude.exists()) {
        ui::done(format!("Steering is in {}", plugin::install(folders, claude, &program::path(folders))?.display()));
    }
    Ok(())
}
