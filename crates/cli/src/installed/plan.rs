//! Which hooks an install has, where they go, and putting them there.

use std::path::Path;

use anyhow::{Result, ensure};
use slopdeck_client::{
    Config, Folders,
    config::{Install, Store},
    hooks::{DIRECT, PLUGIN, gate, relay},
};

use super::{gate_record, hooks_plugin};
use crate::{
    claude, files, program,
    settings::{
        Settings,
        hooks::{self, Entry},
    },
    ui,
};

/// Moves an install's hooks to its settings file if something is in the plugin's way.
pub fn avoid(install: &mut Install, obstacle: Option<&str>) {
    if let Some(obstacle) = obstacle.filter(|_| install.plugin_home().is_some()) {
        ui::note(format!("{obstacle}, so the hooks go in the settings file."));
        install.in_settings = true;
    }
}

/// Fails now if a file would not take the install later. Direct hooks need a workspace, so it always
/// tries the relay's.
pub fn rehearse(folders: &Folders, install: &Install) -> Result<()> {
    prepare(install, &[], &relay_entries(folders, install)?)?.check_writable()?;
    install.plugin_home().map_or(Ok(()), |claude| files::check_folder(&hooks_plugin::path(claude)))
}

/// The hooks of an install, as they are written.
pub fn entries(folders: &Folders, config: &Config, install: &Install) -> Result<Vec<Entry>> {
    if !install.direct {
        return relay_entries(folders, install);
    }
    ensure!(
        !config.workspace.hook_key.reveal().contains('$'),
        "Claude Code would expand the $ in the hook key: use --no-direct"
    );
    // With no station, the gate itself must reach the gateway, which only the whole program can.
    let gate = gate_entries(folders, install, &program::text(&program::path(folders))?, &[DIRECT]);
    Ok([gate, hooks::direct(&config.workspace, &install.options)].concat())
}

fn relay_entries(folders: &Folders, install: &Install) -> Result<Vec<Entry>> {
    let flags: &[&str] = if install.plugin_home().is_some() { &[PLUGIN] } else { &[] };
    let program = if install.plugin_home().and_then(hooks_plugin::relay).is_some() {
        hooks_plugin::OWN_RELAY.into()
    } else {
        program::text(&program::relay_path(folders))?
    };
    let relayed = hooks::guarded(&relay(&program, &install.options), flags);
    Ok([gate_entries(folders, install, &program, flags), relayed].concat())
}

fn gate_entries(folders: &Folders, install: &Install, program: &str, flags: &[&str]) -> Vec<Entry> {
    hooks::guarded_gate(&gate(program, &install.options.gate), flags, folders)
}

/// The settings file as `install` should have it, not yet saved. With a plugin, it has none of our hooks.
pub fn prepare(install: &Install, installs: &[Install], entries: &[Entry]) -> Result<Settings> {
    let wanted = if install.plugin_home().is_some() { Vec::new() } else { entries.to_vec() };
    let mut settings = Settings::open(&install.settings, installs)?;
    settings.change(|edit| hooks::replace(edit, |hook| hooks::is_ours(hook) || hooks::is_old(hook), &wanted))?;
    Ok(settings)
}

/// Writes what the hooks need and then the hooks. Tells if they changed.
pub fn apply(store: &Store, config: &mut Config, install: &Install) -> Result<bool> {
    let folders = store.folders();
    let entries = entries(folders, config, install)?;
    let mut settings = prepare(install, &config.installs, &entries)?;
    settings.check_writable()?;
    store.save(config)?;
    program::copy(folders)?;
    if let Some(relay) = install.plugin_home().and_then(hooks_plugin::relay) {
        program::copy_relay(folders, &relay)?;
    }
    let plugin_changed = match (install.plugin_home(), install.claude_folder()) {
        (Some(claude), _) => hooks_plugin::write(claude, &entries)?,
        (None, Some(claude)) => hooks_plugin::remove(claude)?,
        (None, None) => false,
    };
    settings.save(install.direct)?;

    let mut install = install.clone();
    settings.record_in(&mut install.other);
    match config.installs.iter_mut().find(|before| before.settings == install.settings) {
        Some(before) => *before = install.clone(),
        None => config.installs.push(install.clone()),
    }
    store.save(config)?;
    gate_record::write(folders, &config.installs, &config.agents)?;
    if let Some(claude) = install.claude_folder().filter(|_| plugin_changed) {
        ask_for_reload(claude);
    }
    Ok(plugin_changed || settings.is_changed())
}

/// Claude Code follows a settings file at once, but reads a plugin only when a session starts or is told to.
pub fn ask_for_reload(claude: &Path) {
    if claude::open_sessions(claude) > 0 {
        ui::warn("Sessions that are open miss this change until you type /reload-plugins in them, or restart them.");
    }
}

/// Says where an install's hooks are.
pub fn report(install: &Install, changed: bool) {
    ui::done(format!("Hooks {} {}", if changed { "written to" } else { "already in" }, place(install)));
}

/// The plugin's folder, or the settings file.
pub fn place(install: &Install) -> String {
    install.plugin_home().map_or_else(|| install.settings.clone(), hooks_plugin::path).display().to_string()
}

/// An install's project, or a config folder other than the one in use, if it has been deleted or is not mounted.
pub fn lost_folder(install: &Install) -> Option<&Path> {
    let is_in_use = |folder: &Path| claude::folder().is_ok_and(|in_use| in_use == folder);
    install.project.as_deref().or(install.claude_folder()).filter(|folder| !folder.exists() && !is_in_use(folder))
}

/// Direct hooks hold the address and the key themselves, so they must follow the config.
pub fn refresh_direct(store: &Store, config: &mut Config) -> Result<()> {
    for install in config.installs.clone().iter().filter(|install| install.direct) {
        if hooks::count(Settings::open(&install.settings, &[])?.edit.value(), hooks::is_ours) > 0 {
            apply(store, config, install)?;
        }
    }
    Ok(())
}

/// A hook that a project and the user both have counts once, but unequal ones count each.
pub fn clash(config: &Config) -> Option<String> {
    let path = claude::user_settings().ok()?;
    let user = config.installs.iter().find(|install| install.settings == path)?;
    let differs = |other: &&Install| other.project.is_some() && (user.direct || other.options != user.options);
    let project = config.installs.iter().find(differs)?.project.as_ref()?;
    Some(format!(
        "{} has an install with other options than the one for every project, so a prompt there can make two cards. \
         Give both the same options, or remove one.",
        project.display()
    ))
}

/// The command that makes `install` again.
pub fn command(install: &Install) -> String {
    // A shell would expand a `*`.
    let gate = install.options.gate.words().join(",");
    let gate = (!gate.is_empty())
        .then(|| format!("--gate {}", if gate.contains('*') { ui::quoted(gate.as_ref()) } else { gate }));
    let words = [
        Some("install".to_owned()),
        install.project.as_ref().map(|folder| format!("--project {}", ui::quoted(folder))),
        install.direct.then(|| "--direct".into()),
        (install.in_settings && !install.direct).then(|| "--in-settings".into()),
        (!install.options.questions).then(|| "--no-questions".into()),
        (install.options.no_titles && !install.direct).then(|| "--no-titles".into()),
        gate,
    ];
    ui::command(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
}
