//! `slopdeck uninstall`: takes out what `install` put in, and nothing else.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use slopdeck_client::{Config, Folders, config::Install, gateway::ErrorKind, station::Place};
use slopdeck_steer::plugin;

use crate::{
    claude, files,
    install::{self, former, program},
    keys,
    serve::local::Local,
    settings::{Settings, hooks},
    station, ui,
};

#[derive(clap::Args)]
#[command(after_help = "Without --project it removes the install for every project, and each project's own.")]
pub struct Args {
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
    // A damaged config must not keep anyone from taking the hooks out.
    let (mut config, is_damaged) = match keys::saved(&folders) {
        Err(error) if !args.delete_workspace => {
            ui::warn(error);
            ui::warn("Projects' installs are listed there, so they and their program stay: use --project for each.");
            (None, true)
        }
        saved => (saved?, false),
    };
    let mut installs = config.as_ref().map(|config| config.installs.clone()).unwrap_or_default();
    let paths = targets(args, &installs)?;
    paths.iter().try_for_each(|path| Settings::open(path, &installs).map(drop))?;
    if args.delete_workspace {
        delete_workspace(&folders, config.as_ref().context("this machine has no workspace to delete")?, args.yes)?;
    }

    let mut found = false;
    for path in &paths {
        let mut settings = Settings::open(path, &installs)?;
        settings.change(|edit| hooks::replace(edit, hooks::is_ours, &[]))?;
        settings.save(false)?;
        if settings.is_changed() {
            ui::done(format!("Removed the hooks from {}", path.display()));
            found = true;
        }
    }
    if !found {
        ui::note(format!("There are no hooks of ours in {}", paths[0].display()));
    }
    installs.retain(|install| !paths.contains(&install.settings));
    // Without a config to go by, other hooks may still run the program.
    if installs.is_empty() && !is_damaged && (config.is_some() || args.project.is_none()) {
        if plugin::remove(&folders.data)? {
            ui::done("Removed the steering mod");
        }
        station::dismiss(&folders);
        program::remove(&folders)?;
        for folder in [folders.relay(), Place::folder(&folders.data)] {
            _ = fs::remove_dir_all(folder);
        }
    } else if args.project.is_none() {
        plugin::remove_from(&folders.data, &claude::folder()?)?;
    }

    if args.delete_workspace || args.forget_keys {
        files::remove(&folders.config_file())?;
        if args.forget_keys {
            former::forget(&folders);
        }
        ui::done("Forgot the keys");
    } else if let Some(config) = &mut config {
        config.installs = installs;
        config.save(&folders)?;
        if config.installs.is_empty() {
            ui::note(format!(
                "The keys stay in {}, so a new install keeps every pairing.",
                folders.config_file().display()
            ));
            ui::note("--forget-keys removes them, and --delete-workspace the workspace too.");
        }
    }
    Ok(())
}

/// The settings files to clear. Another `CLAUDE_CONFIG_DIR` keeps its install for as long as the keys stay.
fn targets(args: &Args, installs: &[Install]) -> Result<Vec<PathBuf>> {
    if let Some(project) = &args.project {
        return Ok(vec![claude::project_settings(&install::project_folder(project)?)]);
    }
    let user = claude::user_settings()?;
    let all = args.delete_workspace || args.forget_keys;
    let others = installs.iter().filter(|install| install.settings != user && (all || install.project.is_some()));
    Ok([user.clone()].into_iter().chain(others.map(|install| install.settings.clone())).collect())
}

fn delete_workspace(folders: &Folders, config: &Config, yes: bool) -> Result<()> {
    let question = format!("Delete the workspace on {}? Its decks and workstations all stop working.", config.gateway);
    ensure!(yes || !ui::attended() || ui::confirm(&question, false)?, "nothing was changed");
    match config.connect().remove(&config.deck_key, &config.hook_key) {
        Ok(()) => ui::done(format!("Deleted the workspace on {}", config.gateway)),
        Err(error) if matches!(error.kind, ErrorKind::Unauthorized) => {
            ui::warn("The gateway no longer knows these keys: the workspace has expired, or was rotated elsewhere.");
        }
        Err(error) => bail!("{error}\nNothing was changed. With --forget-keys, uninstall needs no gateway."),
    }
    if let Some(mut local) = Local::of(folders, config)? {
        local.set_workspace(None);
        local.save(folders)?;
    }
    Ok(())
}
