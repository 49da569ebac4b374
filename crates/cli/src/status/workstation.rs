//! The checks of this machine: the config, the hooks, Claude Code, the mod and the keypad.

use std::{env, path::Path, process::Command};

use anyhow::Result;
use serde_json::Value;
use slopdeck_client::{Config, Folders, config::Install, hooks::HIGH, rules};
use slopdeck_steer::{Steer, plugin};

use super::Status;
use crate::{
    claude,
    install::{gate, plan, program},
    settings::{Settings, hooks},
    ui, versions,
};

pub fn config(status: &mut Status, folders: &Folders) {
    let path = folders.config_file();
    #[cfg(unix)]
    if path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0) {
        let detail = format!("others can read the keys in {}", path.display());
        return status.warn("config", detail, format!("chmod 600 {}", ui::quoted(&path)));
    }
    status.pass("config", path.display().to_string());
}

pub fn rules(status: &mut Status, folders: &Folders) {
    if let (_, Some(error)) = rules::load(folders) {
        status.warn("rules", error.to_string(), "mend that file; until then the built-in grades apply");
    }
}

pub fn hooks(status: &mut Status, folders: &Folders, config: &Config) -> Result<()> {
    let (user, here) = (claude::user_settings()?, env::current_dir()?.canonicalize()?);
    let applies = |install: &&Install| {
        install.settings == user || install.project.as_ref().is_some_and(|at| here.starts_with(at))
    };
    let installs: Vec<_> = config.installs.iter().filter(applies).collect();
    if installs.is_empty() {
        let elsewhere = config.installs.iter().filter_map(|install| install.project.as_ref());
        let elsewhere: Vec<_> = elsewhere.map(|project| project.display().to_string()).collect();
        if elsewhere.is_empty() {
            status.fail("hooks", format!("not installed in {}", user.display()), ui::command("install"));
        } else {
            status.warn("hooks", format!("installed only for {}", elsewhere.join(", ")), ui::command("install"));
        }
    }
    for install in &installs {
        one_install(status, folders, config, install);
    }
    if let Some(clash) = plan::clash(config) {
        status.warn("hooks", clash, ui::command("uninstall --project DIR"));
    }
    // In order of precedence.
    let files = [claude::project_settings(&here), here.join(".claude").join("settings.json"), user];
    let switch = files.iter().find_map(|path| Some((path, read(path)["disableAllHooks"].as_bool()?)));
    if let Some((path, true)) = switch {
        status.fail(
            "hooks",
            "Claude Code runs no hooks",
            format!("remove \"disableAllHooks\" from {}", path.display()),
        );
    }
    for path in files.iter().filter(|path| installs.iter().all(|install| install.settings != **path)) {
        if hooks::count(&read(path), hooks::is_old) > 0 {
            status.warn("hooks", "the Node slopdeck's hooks run too", format!("remove them from {}", path.display()));
        }
    }
    Ok(())
}

fn one_install(status: &mut Status, folders: &Folders, config: &Config, install: &Install) {
    let (path, again) = (install.settings.display(), plan::command(install));
    match plan::edited(folders, config, install) {
        Err(error) => return status.fail("hooks", format!("{error:#}"), format!("mend that file, then {again}")),
        Ok(settings)
            if settings.is_changed() && hooks::are_earlier(&read(&install.settings), settings.edit.value()) =>
        {
            return status.warn("hooks", format!("an earlier release wrote those in {path}; they still work"), again);
        }
        Ok(settings) if settings.is_changed() => {
            return status.fail("hooks", format!("missing or out of date in {path}"), again);
        }
        Ok(_) => {}
    }
    if !install.direct {
        let program = program::path(folders);
        let told = Command::new(&program).arg("--version").output().ok().filter(|output| output.status.success());
        let Some(told) = told else {
            return status.fail("hooks", format!("they run {}, which does not start", program.display()), again);
        };
        let version = String::from_utf8_lossy(&told.stdout).replace("slopdeck", "");
        if versions::numbers(&version) < versions::numbers(versions::OURS) {
            return status.warn("hooks", format!("they still run slopdeck {}", version.trim()), again);
        }
    }
    let mode = if install.direct { "direct" } else { "relay" };
    let questions = if install.options.questions { "" } else { ", no questions" };
    let held = install.options.gate.words().into_iter().map(|word| if word == HIGH { "high risk" } else { word });
    let held = held.collect::<Vec<_>>().join(" ");
    let gate = if held.is_empty() { held } else { format!(", gate on {held}") };
    status.pass("hooks", format!("{mode}{questions}{gate}, in {path}"));
    for promise in gate::promises(&install.options.gate) {
        status.pass("gate", promise);
    }
}

pub fn claude(status: &mut Status, version: Option<&str>) {
    match version {
        None => {
            status.warn("claude", "no `claude` on the PATH", "install Claude Code, unless you use its app or an IDE");
        }
        Some(version) if versions::numbers(version) < versions::numbers(claude::TESTED) => {
            let detail =
                format!("Claude Code {version}, older than the {} that slopdeck was tested with", claude::TESTED);
            status.warn("claude", detail, format!("claude update, or test this one: {}", ui::command("canary")));
        }
        Some(version) => status.pass("claude", format!("Claude Code {version}")),
    }
}

pub fn steering(status: &mut Status, folders: &Folders, claude_version: Option<&str>) -> Result<()> {
    if !plugin::is_installed(&folders.data) {
        status.pass("steering", "left out; `slopdeck mod install` adds it");
    } else if let Some(obstacle) = plugin::obstacle(claude_version, &read(&claude::user_settings()?)) {
        status.warn("steering", "the mod cannot load, though all else works", obstacle);
    } else {
        status
            .pass("steering", format!("sessions that can be steered: {}", Steer::new(&folders.data).sessions().len()));
    }
    Ok(())
}

pub fn keypad(status: &mut Status, folders: &Folders) {
    let log = folders.data.join("keypad.log");
    if log.exists() {
        status.pass("keypad", format!("logs to {}", log.display()));
    }
}

/// A settings file's content, or null if it has none that can be read.
fn read(path: &Path) -> Value {
    Settings::open(path, &[]).map(|settings| settings.edit.value().clone()).unwrap_or_default()
}
