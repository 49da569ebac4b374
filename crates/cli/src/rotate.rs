//! `slopdeck rotate`: replaces the keys and the sealing secret, in steps that may be interrupted anywhere.
//!
//! The new keys follow from a seed that is saved first. So if the gateway's reply is lost, this machine can still work
//! them out, and the next command that needs them finishes the job.

use anyhow::{Result, anyhow};
use slopdeck_client::{
    Config, Folders, Workspace,
    config::{Rotation, Store},
};
use slopdeck_core::keys::Key;
use slopdeck_remote::{
    Gateway,
    gateway::{Error, ErrorKind},
};

use crate::{installed::plan, keys, pairing, store, ui};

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
    let store = store::lock(&folders)?;
    let mut config = Config::load(&folders)?;
    let old = &mut config.workspace;
    let rotation = old.rotation.get_or_insert_with(Rotation::random).clone();
    store.keep(old)?;
    config.workspace = match Gateway::of(old).rotate_from(&old.deck_key, &old.hook_key, &rotation.seed) {
        Ok(minted) => successor(old, &rotation, [minted.hook_key, minted.deck_key]),
        // This request may have been carried out all the same, or an earlier one with the same seed.
        Err(error) => carried_out(old).ok_or_else(|| explain(error))?,
    };
    adopt(&store, &mut config)?;

    ui::done("New keys and a new sealing secret. The old ones have stopped working.");
    pairing::show(&folders, &config.workspace);
    ui::note("Every phone must scan the new link, and every other workstation join again (`slopdeck invite`).");
    ui::note("This workstation's hooks already use the new keys. Restart a console that is open here.");
    Ok(())
}

/// Finishes a rotation that the gateway carried out without this machine hearing of it.
pub fn finish_interrupted(folders: &Folders) -> Result<()> {
    if keys::saved(folders)?.is_none_or(|config| config.workspace.rotation.is_none()) {
        return Ok(());
    }
    let store = store::lock(folders)?;
    let mut config = Config::load(folders)?;
    if let Some(next) = carried_out(&config.workspace) {
        config.workspace = next;
        adopt(&store, &mut config)?;
        ui::warn("Finished a rotation that was interrupted. Every phone and other workstation must pair again.");
    }
    Ok(())
}

/// The workspace after its pending rotation, if the gateway takes those keys.
pub fn carried_out(workspace: &Workspace) -> Option<Workspace> {
    let rotation = workspace.rotation.as_ref()?;
    let keys = rotation.seed.keys_after(&Key::new(workspace.hook_key.reveal()));
    let next = successor(workspace, rotation, keys.map(Key::reveal));
    Gateway::of(&next).hook_check(&next.hook_key).ok()?;
    Some(next)
}

fn successor(workspace: &Workspace, rotation: &Rotation, [hook_key, deck_key]: [String; 2]) -> Workspace {
    Workspace {
        hook_key: hook_key.into(),
        deck_key: deck_key.into(),
        secret: rotation.secret.clone(),
        rotation: None,
        ..workspace.clone()
    }
}

/// Puts the new keys in the store, and in any direct hooks.
fn adopt(store: &Store, config: &mut Config) -> Result<()> {
    store.keep(&config.workspace)?;
    plan::refresh_direct(store, config)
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
