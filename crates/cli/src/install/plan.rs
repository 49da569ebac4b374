//! What an install puts in its settings file, and putting it there.

use anyhow::{Context, Result, ensure};
use slopdeck_client::{Config, Folders, config::Install, hooks::relay};

use super::program;
use crate::{
    settings::{Settings, hooks},
    ui,
};

/// Fails now if the settings file would not take the install later.
pub fn rehearse(install: &Install) -> Result<()> {
    let entries = relay("slopdeck", &install.options);
    Settings::open(&install.settings, &[])?.change(|edit| hooks::replace(edit, hooks::is_ours, &entries))
}

/// The settings file as `install` should have it, not yet saved.
pub fn edited(folders: &Folders, config: &Config, install: &Install) -> Result<Settings> {
    let entries = if install.direct {
        ensure!(
            !config.hook_key.reveal().contains('$'),
            "Claude Code would expand the $ in the hook key: drop --direct"
        );
        hooks::direct(config, &install.options)
    } else {
        let program = program::path(folders);
        relay(program.to_str().with_context(|| format!("{} is not Unicode", program.display()))?, &install.options)
    };
    let mut settings = Settings::open(&install.settings, &config.installs)?;
    settings.change(|edit| hooks::replace(edit, |hook| hooks::is_ours(hook) || hooks::is_old(hook), &entries))?;
    Ok(settings)
}

/// Writes what the hooks need and then the hooks, which running sessions pick up at once. Tells if they changed.
pub fn apply(folders: &Folders, config: &mut Config, install: &Install) -> Result<bool> {
    let mut settings = edited(folders, config, install)?;
    let changed = settings.is_changed();
    config.save(folders)?;
    program::copy(folders)?;
    settings.save(install.direct)?;

    let mut install = install.clone();
    settings.record_in(&mut install);
    match config.installs.iter_mut().find(|before| before.settings == install.settings) {
        Some(before) => *before = install,
        None => config.installs.push(install),
    }
    config.save(folders)?;
    Ok(changed)
}

/// Direct hooks hold the address and the key themselves, so they must follow the config.
pub fn refresh_direct(folders: &Folders, config: &mut Config) -> Result<()> {
    for install in config.installs.clone().iter().filter(|install| install.direct) {
        if hooks::count(Settings::open(&install.settings, &[])?.edit.value(), hooks::is_ours) > 0 {
            apply(folders, config, install)?;
        }
    }
    Ok(())
}

/// Claude Code runs equal hooks from two files once, but unequal ones both.
pub fn clash(config: &Config) -> Option<String> {
    let path = crate::claude::user_settings().ok()?;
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
        (!install.options.questions).then(|| "--no-questions".into()),
        gate,
    ];
    ui::command(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
}
