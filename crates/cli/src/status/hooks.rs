//! The checks of the hooks: in each of Claude Code's config folders that has them, and in this project.

use std::{env, fs, path::Path};

use anyhow::Result;
use slopdeck_client::{
    Config, Folders,
    config::Install,
    hooks::{Gate, HIGH},
};

use super::Status;
use crate::{
    claude::{self, managed},
    installed::{gate, hooks_plugin, plan},
    program,
    settings::{hooks, read},
    ui, versions,
};

pub fn check(status: &mut Status, folders: &Folders, config: &Config, claude_version: Option<&str>) -> Result<()> {
    let user = claude::user_settings()?;
    let here = dunce::canonicalize(env::current_dir()?)?;
    let applies = |install: &&Install| {
        install.settings == user || install.project.as_ref().is_some_and(|at| here.starts_with(at))
    };
    let (installs, others): (Vec<_>, Vec<_>) = config.installs.iter().partition(applies);
    for install in others.iter().filter(|install| install.project.is_none()).chain(&installs) {
        match plan::lost_folder(install) {
            Some(folder) => status.pass("hooks", format!("installed for {}, which is not there", folder.display())),
            None => one_install(status, folders, config, install, claude_version),
        }
    }
    if installs.is_empty() {
        let projects = others.iter().filter_map(|install| install.project.as_ref());
        let projects: Vec<_> = projects.map(|project| project.display().to_string()).collect();
        if projects.is_empty() {
            status.fail("hooks", format!("not installed for {}", claude::folder()?.display()), ui::command("install"));
        } else {
            status.warn("hooks", format!("installed only for {}", projects.join(", ")), ui::command("install"));
        }
    }
    if let Some(clash) = plan::clash(config) {
        status.warn("hooks", clash, ui::command("uninstall --project DIR"));
    }
    if let Some(setting) = managed::against_hooks() {
        let detail = format!("your organisation's managed settings turn our hooks off, with {setting}");
        status.fail("hooks", detail, "ask whoever manages Claude Code on this machine");
    }
    // In order of precedence.
    let files = [claude::project_settings(&here), here.join(".claude").join("settings.json"), user];
    let switch = files.iter().find_map(|path| Some((path, read(path)["disableAllHooks"].as_bool()?)));
    if let Some((path, true)) = switch {
        let fix = format!("remove \"disableAllHooks\" from {}", path.display());
        status.fail("hooks", "Claude Code runs no hooks", fix);
    }
    let urls = ["permission", "events"].map(|route| format!("{}/api/{route}", config.workspace.gateway));
    if installs.iter().any(|install| install.direct)
        && let Some(setting) = urls.iter().find_map(|url| managed::against_url(url, &files))
    {
        let fix =
            format!("add {}/* to that list, or run {}", config.workspace.gateway, ui::command("install --no-direct"));
        status.fail("hooks", format!("Claude Code drops our direct hooks, because of {setting}"), fix);
    }
    for path in files.iter().filter(|path| installs.iter().all(|install| install.settings != **path)) {
        if hooks::count(&read(path), hooks::is_old) > 0 {
            status.warn("hooks", "the Node slopdeck's hooks run too", format!("remove them from {}", path.display()));
        }
    }
    Ok(())
}

pub fn one_install(status: &mut Status, folders: &Folders, config: &Config, install: &Install, version: Option<&str>) {
    let place = plan::place(install);
    let repair = ui::command("repair");
    let prepared = plan::entries(folders, config, install)
        .and_then(|entries| Ok((plan::prepare(install, &config.installs, &entries)?, entries)));
    let (settings, entries) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return status.fail("hooks", format!("{error:#}"), format!("mend that file, then {repair}")),
    };
    let present = read(&install.settings);
    let is_whole =
        |claude| hooks_plugin::is_current(claude, &entries) && hooks_plugin::relay(claude).is_none_or(|it| it.exists());
    let has_plugin = install.plugin_home().is_some_and(is_whole);
    let is_current = if install.plugin_home().is_some() { has_plugin } else { !settings.is_changed() };
    if !is_current {
        return status.fail("hooks", format!("missing or out of date in {place}"), repair);
    }
    if has_plugin && let Some(obstacle) = hooks_plugin::obstacle(version) {
        return status.fail("hooks", obstacle, repair);
    }
    if has_plugin && present["enabledPlugins"][hooks_plugin::ID] == false {
        let detail = format!("their plugin is switched off in {}", install.settings.display());
        return status.fail("hooks", detail, format!("claude plugin enable {}", hooks_plugin::ID));
    }
    let runs_program = !install.direct || install.options.gate != Gate::Off;
    if runs_program && !check_program(status, "hooks", folders) {
        return;
    }
    if settings.is_changed() {
        let detail = format!("{} has an earlier install's hooks; the deck still works", install.settings.display());
        return status.warn("hooks", detail, repair);
    }
    let mode = if install.direct { "direct" } else { "relay" };
    let questions = if install.options.questions { "" } else { ", no questions" };
    let held = install.options.gate.words().into_iter().map(|word| if word == HIGH { "high risk" } else { word });
    let held = held.collect::<Vec<_>>().join(" ");
    let gate = if held.is_empty() { held } else { format!(", gate on {held}") };
    status.pass("hooks", format!("{mode}{questions}{gate}, in {place}"));
    if let Some(promise) = gate::promise(&install.options.gate) {
        status.pass("gate", promise);
    }
}

/// Checks the copies of the programs that hooks run, and returns whether it had nothing to report.
pub fn check_program(status: &mut Status, check: &'static str, folders: &Folders) -> bool {
    let program = program::path(folders);
    let repair = ui::command("repair");
    if let Some(copy) = program::broken(folders) {
        status.fail(check, format!("they run {}, which does not start", copy.display()), repair);
        return false;
    }
    match program::version(&program) {
        Some(version) if versions::is_before(&version, versions::OURS) => {
            status.warn(check, format!("they run slopdeck {version}, which is older than this command"), repair);
        }
        Some(version) if version == versions::OURS && is_earlier_build(&program) == Some(true) => {
            status.warn(check, format!("they run an older build of slopdeck {version}"), repair);
        }
        _ => return true,
    }
    false
}

/// A checkout's program changes without a new version number.
fn is_earlier_build(copy: &Path) -> Option<bool> {
    let own = env::current_exe().ok()?;
    let written = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    Some(written(copy)? < written(&own)? && fs::read(copy).ok()? != fs::read(&own).ok()?)
}
