//! `slopdeck keypad`, `dictate` and `desktop`: handed to programs of their own, so that this one links none of them.

use std::{ffi::OsString, process};

use anyhow::{Context, Result, ensure};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install the plugin for a Stream Deck or macro pad
    Keypad(Args),
    /// Speak a prompt into the session's composer
    Dictate(Args),
    /// Show which of Claude Desktop's controls can be found (experimental)
    Desktop(Args),
}

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// Has the keypad's program put its plugin back, if the plugin was ever installed.
pub fn repair_keypad() -> Result<()> {
    // The keypad is optional, and its program is not built until someone wants it.
    let Ok(program) = slopdeck_client::companion::find("slopdeck-keypad") else { return Ok(()) };
    let status = process::Command::new(&program).arg("repair").status();
    let status = status.with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(status.success(), "the keypad's plugin could not be put back");
    Ok(())
}

pub fn run(command: &Command) -> Result<()> {
    let (name, subcommand, args) = match command {
        Command::Keypad(args) => ("slopdeck-keypad", None, args),
        Command::Dictate(args) => ("slopdeck-voice", Some("dictate"), args),
        Command::Desktop(args) => ("slopdeck-desktop", None, args),
    };
    let program = slopdeck_client::companion::find(name)?;
    let status = process::Command::new(&program).args(subcommand).args(&args.arguments).status();
    process::exit(status.with_context(|| format!("cannot run {}", program.display()))?.code().unwrap_or(1))
}
