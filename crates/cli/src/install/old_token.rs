//! Offers to remove the token that the Node slopdeck put in the environment, where every command could read it.

use std::{env, fs, path::PathBuf};

use anyhow::Result;
use slopdeck_client::{Config, Folders};

use super::{args::Args, shell_profile};
use crate::{
    claude, files,
    settings::{
        Settings, Step,
        hooks::{self, OLD_TOKEN},
    },
    store, ui,
};

pub fn offer_removal(args: &Args, folders: &Folders, config: &Config) -> Result<()> {
    let path = claude::user_settings()?;
    // A project's install does not depend on this file, so `status` is the one to complain of it.
    let Ok(settings) = Settings::open(&path, &config.installs) else { return Ok(()) };
    if hooks::count(settings.edit.value(), hooks::is_old) > 0 {
        ui::warn(format!("The Node slopdeck's hooks are still in {}: install without --project.", path.display()));
        return Ok(());
    }
    let agreed = |what: &str| {
        if args.yes && !args.remove_old_token {
            ui::note(format!("Left {what}. Our hooks do not need it: --remove-old-token removes it."));
        }
        anyhow::Ok(args.remove_old_token || (!args.yes && ui::confirm(&format!("Remove {what}?"), true)?))
    };

    let what = format!("the old {OLD_TOKEN} in {}", path.display());
    if settings.edit.value()["env"].get(OLD_TOKEN).is_some() && agreed(&what)? {
        // Read afresh, since the answer may have taken a while.
        let _store = store::lock(folders)?;
        let mut settings = Settings::open(&path, &config.installs)?;
        settings.change(|edit| edit.take(&[Step::Key("env"), Step::Key(OLD_TOKEN)]))?;
        settings.save(config.installs.iter().any(|install| install.direct && install.settings == path))?;
        ui::done(format!("Removed {what}"));
    }

    let homes = [env::home_dir(), env::var_os("ZDOTDIR").map(PathBuf::from)];
    let mut profiles: Vec<_> = homes.into_iter().flatten().map(|folder| folder.join(".zshrc")).collect();
    profiles.dedup();
    for profile in profiles {
        let what = format!("the old token's block in {}", profile.display());
        let cleaned = || shell_profile::without_block(&fs::read(&profile).ok()?);
        if cleaned().is_some()
            && agreed(&what)?
            && let Some(cleaned) = cleaned()
        {
            files::replace(&profile, cleaned)?;
            ui::done(format!("Removed {what}. Shells that are open still have it"));
        }
    }
    Ok(())
}
