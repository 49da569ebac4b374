//! `slopdeck uninstall`: takes out what `install` put in, and nothing else.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use slopdeck_client::{
    Config, Folders, Workspace,
    agents::Agent,
    config::{Install, Store},
    heard,
    station::Place,
};
use slopdeck_remote::{Gateway, gateway::ErrorKind};
use slopdeck_steer::plugin;

use crate::{
    agents::{self, Job, Named},
    claude,
    installed::{gate_record, hooks_plugin, plan},
    keys, program,
    serve::{self, Mode},
    settings::{Settings, hooks},
    station, store, ui,
};

#[derive(clap::Args)]
#[command(after_help = "Without --project or --agent it disconnects every agent, and every project.")]
pub struct Args {
    /// Disconnect only this agent. It may be repeated
    #[arg(long, value_name = "AGENT", conflicts_with_all = ["project", "delete_workspace", "forget_keys"])]
    agent: Vec<Named>,
    /// Remove only this project's install [default: this folder]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Also delete the workspace on the gateway, which unpairs every deck and workstation, and forget its keys
    #[arg(long, conflicts_with = "project")]
    delete_workspace: bool,
    /// Also forget the keys, leaving the workspace to its other workstations
    #[arg(long, conflicts_with_all = ["project", "delete_workspace"])]
    forget_keys: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let folders = Folders::find()?;
    if args.delete_workspace {
        let config = keys::saved(&folders)?.context("this machine has no workspace to delete")?;
        delete_workspace(&config.workspace, args.yes)?;
    }
    let store = if folders.config.exists() { Some(store::lock(&folders)?) } else { None };
    // A damaged config must not keep anyone from taking the hooks out.
    let saved = keys::saved(&folders).inspect_err(|error| {
        ui::warn(error);
        ui::warn("Projects' installs are listed there, so they and their program stay: use --project for each.");
    });
    let is_damaged = saved.is_err();
    let mut config = saved.unwrap_or_default();
    let mut installs = gate_record::earlier(&folders, config.as_ref()).installs;

    // A file that cannot be cleared keeps its record and the program, and holds up nothing else.
    let mut found = false;
    let mut failures = Vec::new();
    if args.project.is_none() {
        found |= disconnect_others(args, &folders, config.as_mut(), &mut failures)?;
        // It is saved now, so that an adapter that is running does not start another station.
        if let (Some(store), Some(config)) = (&store, &config) {
            store.save(config)?;
        }
    }
    let targets = if agents::means_claude(&args.agent) { targets(args, &installs)? } else { Vec::new() };
    for (path, claude) in &targets {
        match clear(&folders, path, claude.as_deref(), &installs) {
            Ok(had_hooks) => {
                found |= had_hooks;
                installs.retain(|install| install.settings != *path);
            }
            Err(error) => failures.push(format!("\n  {error:#}")),
        }
    }
    if let Some((path, claude)) = targets.first().filter(|_| !found && failures.is_empty()) {
        ui::note(format!("There are no hooks of ours in {}", claude.as_ref().unwrap_or(path).display()));
    }
    for claude in
        installs.iter().filter_map(Install::claude_folder).filter(|_| args.project.is_none() && !targets.is_empty())
    {
        let claude = claude.display();
        ui::note(format!(
            "{claude} still has our hooks, so the program stays. Uninstall with CLAUDE_CONFIG_DIR set to it."
        ));
    }
    gate_record::write(&folders, &installs, config.as_ref().map_or(&[], |config| &config.agents))?;
    // Without a config to go by, other hooks may still run the program.
    let is_unused = installs.is_empty() && config.as_ref().is_none_or(|config| config.agents.is_empty());
    if is_unused && !is_damaged && (config.is_some() || (args.project.is_none() && args.agent.is_empty())) {
        remove_program(&folders)?;
        failures.extend(end_gateways(&folders).err().map(|error| format!("\n  {error:#}")));
    }

    if let Some(config) = &mut config {
        config.installs = installs;
        // Codex needs no hook for a gate that has gone with its project's install.
        if let Some(store) = &store
            && failures.is_empty()
        {
            failures.extend(agents::follow_gate(store, config).err().map(|error| format!("\n  {error:#}")));
        }
    }
    if let Some(store) = store {
        leave_keys(args, store, config.as_ref(), is_unused)?;
    }
    ensure!(failures.is_empty(), "all else is removed, but:{}", failures.concat());
    Ok(())
}

/// Forgets the keys if that was asked for, and otherwise saves what is still installed.
fn leave_keys(args: &Args, store: Store, config: Option<&Config>, is_unused: bool) -> Result<()> {
    match config {
        Some(config) if args.delete_workspace => store.forget(|workspace| workspace.id == config.workspace.id)?,
        // `slopdeck serve` still needs the keys of the workspaces that it runs.
        _ if args.forget_keys => store.forget(|workspace| !workspace.is_local())?,
        Some(config) => {
            store.save(config)?;
            if is_unused {
                let file = store.folders().workspaces_file();
                ui::note(format!("The keys stay in {}, so a new install keeps every pairing.", file.display()));
                ui::note("--forget-keys removes them, and --delete-workspace the workspace too.");
            }
            return Ok(());
        }
        None => return Ok(()),
    }
    ui::done("Forgot the keys");
    Ok(())
}

/// Disconnects Codex and OpenCode, or those that `--agent` names, and tells whether any was connected.
fn disconnect_others(
    args: &Args,
    folders: &Folders,
    config: Option<&mut Config>,
    failures: &mut Vec<String>,
) -> Result<bool> {
    let chosen = if args.agent.is_empty() { Agent::ALL.into() } else { agents::others(&args.agent) };
    let mut kept = config.as_ref().map(|config| config.agents.clone()).unwrap_or_default();
    let mut found = false;
    for agent in chosen {
        let mut installs: Vec<_> = kept.extract_if(.., |install| install.agent == agent.id()).collect();
        // With no record to go by, its usual folder may still hold our files.
        if installs.is_empty() && (config.is_none() || !args.agent.is_empty()) {
            installs.push(agents::record(agent, None)?);
        }
        for mut install in installs {
            match agents::carry_out(Job::Disconnect, folders, &mut install, false) {
                Ok(true) => {
                    heard::forget(folders, agent.id());
                    found = true;
                    ui::done(format!("Disconnected {} in {}", agent.name(), agents::file(&install).display()));
                }
                Ok(false) if args.agent.is_empty() => {}
                Ok(false) => ui::note(format!("{} was not connected in {}", agent.name(), install.folder.display())),
                Err(error) => {
                    failures.push(format!("\n  {error:#}"));
                    kept.push(install);
                }
            }
        }
    }
    if let Some(config) = config {
        config.agents = kept;
    }
    Ok(found)
}

/// The settings files to clear, each with Claude Code's config folder unless it is a project's. Another
/// `CLAUDE_CONFIG_DIR` keeps its install for as long as the keys stay.
fn targets(args: &Args, installs: &[Install]) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
    if let Some(project) = &args.project {
        return Ok(vec![(claude::project_settings(&claude::project_folder(project)?), None)]);
    }
    let user = claude::user_settings()?;
    let all = args.delete_workspace || args.forget_keys;
    let others = installs.iter().filter(|install| install.settings != user && (all || install.project.is_some()));
    let others = others.map(|install| (install.settings.clone(), install.claude_folder().map(Into::into)));
    Ok([(user.clone(), Some(claude::folder()?))].into_iter().chain(others).collect())
}

/// Takes our hooks out of a settings file, and our plugins out of its config folder. Tells whether there were hooks.
fn clear(folders: &Folders, path: &Path, claude: Option<&Path>, installs: &[Install]) -> Result<bool> {
    let mut had_plugin = false;
    if let Some(claude) = claude {
        if plugin::remove_from(&folders.data, claude)? {
            ui::done("Removed the steering mod");
        }
        had_plugin = hooks_plugin::remove(claude)?;
        if had_plugin {
            ui::done(format!("Removed the hooks from {}", hooks_plugin::path(claude).display()));
            plan::ask_for_reload(claude);
        }
    }
    let mut settings = Settings::open(path, installs)?;
    settings.change(|edit| hooks::replace(edit, hooks::is_ours, &[]))?;
    settings.check_writable()?;
    settings.save(false)?;
    if settings.is_changed() {
        ui::done(format!("Removed the hooks from {}", path.display()));
    }
    Ok(had_plugin || settings.is_changed())
}

fn remove_program(folders: &Folders) -> Result<()> {
    if plugin::remove(&folders.data)? {
        ui::done("Removed the steering mod");
    }
    station::dismiss(folders);
    program::remove(folders)?;
    for folder in [folders.relay(), Place::folder(&folders.data), Agent::files(folders), heard::folder(folders)] {
        _ = fs::remove_dir_all(folder);
    }
    Ok(())
}

/// A gateway in the background would run on unseen. One in a terminal is left to the person who started it.
fn end_gateways(folders: &Folders) -> Result<()> {
    for (port, mode) in serve::stop_background(folders)? {
        if mode == Mode::Background {
            ui::done(format!("Stopped the gateway on port {port}"));
        } else {
            ui::note(format!("The gateway on port {port} still runs in a terminal. Ctrl+C there stops it."));
        }
    }
    Ok(())
}

fn delete_workspace(workspace: &Workspace, yes: bool) -> Result<()> {
    let question =
        format!("Delete the workspace on {}? Its decks and workstations all stop working.", workspace.gateway);
    ui::consent(&question, false, yes)?;
    match Gateway::of(workspace).remove(&workspace.deck_key, &workspace.hook_key) {
        Ok(()) => ui::done(format!("Deleted the workspace on {}", workspace.gateway)),
        Err(error) if matches!(error.kind, ErrorKind::Unauthorized) => {
            ui::warn("The gateway no longer knows these keys: the workspace has expired, or was rotated elsewhere.");
        }
        Err(error) => bail!("{error}\nNothing was changed. With --forget-keys, uninstall needs no gateway."),
    }
    Ok(())
}
