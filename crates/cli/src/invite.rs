//! `slopdeck invite`: a code that lets a second workstation join this workspace.

use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use slopdeck_client::{Address, Config, Folders};
use slopdeck_core::seal::Secret;

use crate::ui;

const PREFIX: &str = "slopdeck1.";

#[derive(clap::Args)]
pub struct Args {
    /// Print only the code
    #[arg(long)]
    code: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let config = Config::load(&Folders::find()?)?;
    let address = config.public_url.as_ref().unwrap_or(&config.gateway);
    let parts = (address, &config.hook_key, &config.deck_key, config.secret.reveal());
    let code = format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(serde_json::to_vec(&parts)?));
    if args.code {
        println!("{code}");
    } else {
        println!("On the other workstation, run `slopdeck install --join` and paste this code:\n\n  {code}\n");
        ui::note("It holds all of this workspace's keys, so treat it as a password. `slopdeck rotate` cancels it.");
    }
    if address.is_loopback() {
        ui::warn(format!("Only this machine can reach {address}: start the gateway with --lan or --public-url."));
    }
    Ok(())
}

/// The workspace that a code invites to. A code that a terminal or a chat has wrapped still works.
pub fn read(code: &str) -> Result<Config> {
    let code: String = code.split_whitespace().collect();
    let decode = || {
        let json = URL_SAFE_NO_PAD.decode(code.strip_prefix(PREFIX)?).ok()?;
        let (address, hook_key, deck_key, secret): (Address, _, _, String) = serde_json::from_slice(&json).ok()?;
        let mut config = Config::new(address, hook_key, deck_key);
        config.secret = Secret::parse(&secret)?;
        Some(config)
    };
    decode().with_context(|| format!("that is not a whole invitation: `slopdeck invite` prints one, starting {PREFIX}"))
}
