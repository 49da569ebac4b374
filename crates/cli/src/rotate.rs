//! `slopdeck rotate`: replaces the keys and the sealing secret, in steps that may be interrupted anywhere.
//!
//! The new keys follow from a seed that is saved first. So if the gateway's reply is lost, this machine can still work
//! them out, and the next command that needs them finishes the job.

use anyhow::{Result, anyhow};
use slopdeck_client::{
    Config, Folders,
    config::Rotation,
    gateway::{Error, ErrorKind},
};
use slopdeck_core::keys::Key;

use crate::{install::plan, keys, lock::Lock, serve::local::Local, ui, workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Do not ask first. It is needed where there is no terminal
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let folders = Folders::find()?;
    Config::load(&folders)?;
    let question = "Every phone and other workstation will have to pair again. Go on?";
    ui::consent(question, true, args.yes)?;
    let _lock = Lock::take(&folders)?;
    let mut config = Config::load(&folders)?;
    let rotation = config.rotation.get_or_insert_with(Rotation::random).clone();
    config.save(&folders)?;
    let next = match config.connect().rotate_from(&config.deck_key, &config.hook_key, &rotation.seed) {
        Ok(minted) => successor(&config, &rotation, [minted.hook_key, minted.deck_key]),
        // This request may have been carried out all the same, or an earlier one with the same seed.
        Err(error) => carried_out(&config).ok_or_else(|| explain(error))?,
    };
    let config = adopt(&folders, &config, next)?;

    ui::done("New keys and a new sealing secret. The old ones have stopped working.");
    workspace::show_pairing(&config);
    ui::note("Every phone must scan the new link, and every other workstation join again (`slopdeck invite`).");
    ui::note("This workstation's hooks already use the new keys. Restart a console that is open here.");
    Ok(())
}

/// Finishes a rotation that the gateway carried out without this machine hearing of it.
pub fn finish_interrupted(folders: &Folders) -> Result<()> {
    if keys::saved(folders)?.is_none_or(|config| config.rotation.is_none()) {
        return Ok(());
    }
    let _lock = Lock::take(folders)?;
    let config = Config::load(folders)?;
    if let Some(next) = carried_out(&config) {
        adopt(folders, &config, next)?;
        ui::warn("Finished a rotation that was interrupted. Every phone and other workstation must pair again.");
    }
    Ok(())
}

/// The config after its pending rotation, if the gateway takes those keys.
pub fn carried_out(config: &Config) -> Option<Config> {
    let rotation = config.rotation.as_ref()?;
    let keys = rotation.seed.keys_after(&Key::new(config.hook_key.reveal()));
    let next = successor(config, rotation, keys.map(Key::reveal));
    next.connect().hook_check(&next.hook_key).is_ok().then_some(next)
}

fn successor(config: &Config, rotation: &Rotation, [hook_key, deck_key]: [String; 2]) -> Config {
    let mut next = config.clone();
    (next.hook_key, next.deck_key) = (hook_key.into(), deck_key.into());
    (next.secret, next.rotation) = (rotation.secret.clone(), None);
    next
}

/// Puts the new keys wherever the old ones are kept. The caller holds the lock.
fn adopt(folders: &Folders, old: &Config, mut next: Config) -> Result<Config> {
    // Before the config, because the local gateway's record is found by the old key.
    if let Some(mut local) = Local::of(folders, old)? {
        local.set_workspace(Some(next.clone()));
        local.save(folders)?;
    }
    next.save(folders)?;
    plan::refresh_direct(folders, &mut next)?;
    Ok(next)
}

fn explain(error: Error) -> anyhow::Error {
    match &error.kind {
        ErrorKind::Refused(409, why) => {
            anyhow!("{}. Then run `slopdeck install` with the new tokens", why.trim_end_matches('.'))
        }
        ErrorKind::Unauthorized | ErrorKind::Limited(_) | ErrorKind::Refused(400..=499, _) => error.into(),
        _ => anyhow!(
            "{error}. The keys may have been replaced all the same, but nothing is lost: run `{}` again",
            ui::command("rotate")
        ),
    }
}
