//! `slopdeck invite`: a code that lets a second workstation join this workspace.

use anyhow::{Context, Result, bail};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use slopdeck_client::{Address, Config, Folders, Workspace, say};
use slopdeck_core::seal::Secret;

use crate::{keys, rotate, ui};

const PREFIX: &str = "slopdeck1.";

#[derive(clap::Args)]
pub struct Args {
    /// Print only the code
    #[arg(long)]
    code: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let folders = Folders::find()?;
    rotate::finish_interrupted(&folders)?;
    let workspace = Config::load(&folders)?.workspace;
    let address = workspace.phone_address();
    let parts = (address, &workspace.hook_key, &workspace.deck_key, workspace.secret.reveal());
    let code = format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(serde_json::to_vec(&parts)?));
    if args.code {
        say!("{code}");
    } else {
        say!("On the other workstation, run `slopdeck install --join` and paste this code:\n\n  {code}\n");
        ui::note("It holds all of this workspace's keys, so treat it as a password. `slopdeck rotate` cancels it.");
    }
    if address.is_loopback() {
        ui::warn(format!("Only this machine can reach {address}: start the gateway with --lan or --public-url."));
    }
    keys::warn_if_refused(&workspace, "code");
    Ok(())
}

/// The workspace that a code invites to. The code may be wrapped over lines, and stand between punctuation.
pub fn read(pasted: &str) -> Result<Workspace> {
    let pasted: String = pasted.split_whitespace().collect();
    let Some((_, rest)) = pasted.split_once(PREFIX) else {
        let what = if pasted.contains("#deck-token=") { "a deck's pairing link, not an" } else { "not a whole" };
        bail!("that is {what} invitation: `slopdeck invite` prints one, starting {PREFIX}");
    };
    let is_in_code = |character: &char| character.is_ascii_alphanumeric() || "-_".contains(*character);
    let code: String = rest.chars().take_while(is_in_code).collect();
    let decode = || {
        let json = URL_SAFE_NO_PAD.decode(&code).ok()?;
        let (address, hook_key, deck_key, secret): (Address, _, _, String) = serde_json::from_slice(&json).ok()?;
        let mut workspace = Workspace::new(address, hook_key, deck_key);
        workspace.secret = Secret::parse(&secret)?;
        Some(workspace)
    };
    decode().context(
        "that is not a whole invitation, as it was cut short or altered: copy all that `slopdeck invite` prints",
    )
}
