//! The checks of this machine: the config, the gate's rules, Claude Code, the mod and the keypad.

use anyhow::Result;
use slopdeck_client::{
    Config, Folders, heard,
    rules::{self, Fault},
};
use slopdeck_steer::{Steer, plugin};

use super::{
    Status,
    evidence::{self, Installed},
};
use crate::{claude, settings::read, ui, versions};

pub fn config(status: &mut Status, folders: &Folders) {
    #[cfg(unix)]
    for path in [folders.workspaces_file(), folders.config_file()] {
        if path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0) {
            let detail = format!("others can read {}", path.display());
            return status.warn("config", detail, format!("chmod 600 {}", ui::quoted(&path)));
        }
    }
    status.pass("config", folders.config_file().display().to_string());
}

pub fn rules(status: &mut Status, folders: &Folders) {
    for fault in rules::load(folders).faults {
        let fix = match fault {
            Fault::File(..) => "mend that file; until then the gate asks about every call",
            Fault::Line(..) => "mend that line; the other rules apply",
        };
        status.warn("rules", fault.to_string(), fix);
    }
}

pub fn claude(status: &mut Status, folders: &Folders, config: Option<&Config>, version: Option<&str>) {
    let Some(version) = version.and_then(versions::parse) else {
        return status.warn(
            "claude",
            "no `claude` on the PATH",
            "install Claude Code, unless you use its app or an IDE",
        );
    };
    let tested = claude::TESTED;
    let has_relay = config.is_some_and(|config| config.installs.iter().any(|install| !install.direct));
    if versions::is_before(&version.to_string(), tested) {
        let detail = format!("Claude Code {version}, older than the {tested} that slopdeck was tested with");
        status.warn("claude", detail, format!("claude update, or test this one: {}", ui::command("canary")));
    } else if has_relay {
        evidence::check(
            status,
            folders,
            &Installed { id: heard::CLAUDE, name: "Claude Code", version: &version, tested },
        );
    } else if config.is_some_and(|config| !config.installs.is_empty()) {
        status.pass("claude", format!("Claude Code {version}; only the deck can show whether its direct hooks run"));
    } else {
        status.pass("claude", format!("Claude Code {version}"));
    }
}

pub fn steering(status: &mut Status, folders: &Folders, claude_version: Option<&str>) -> Result<()> {
    if !plugin::is_installed(&folders.data) {
        status.pass("steering", "left out; `slopdeck mod install` adds it");
    } else if let Some(setting) = claude::managed::against_mod() {
        let detail = format!("your organisation's managed settings refuse the mod, with {setting}; all else works");
        status.warn(
            "steering",
            detail,
            format!("ask whoever manages Claude Code, or run {}", ui::command("mod remove")),
        );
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
