//! `slopdeck-keypad`: the plugin when a host starts it, and its own installer when a person does.

mod action;
mod bundle;
mod confirm;
mod consent;
mod dispatch;
mod draw;
mod flatpak;
mod host;
mod install;
mod log;
mod pad;
mod plugin;
mod services;
mod workstation;

use std::{env, path::PathBuf, process::ExitCode};

use clap::Parser;
use slopdeck_client::say_aside;

/// Approve, stop and steer Claude Code from a Stream Deck or macro pad.
#[derive(Parser)]
#[command(version, bin_name = "slopdeck keypad")]
enum Command {
    /// Install the plugin into OpenDeck or Stream Deck, and offer a layout
    Install(install::Args),
    /// Show what each new or changed Keycap or Dispatch key would run, and ask whether it may
    Confirm,
    /// Put this version of the plugin wherever it was installed
    Repair,
    /// Remove the plugin. Profiles stay
    Uninstall,
    /// Write the plugin's folder into FOLDER, to pack or to install by hand
    Bundle { folder: PathBuf },
}

fn run() -> anyhow::Result<()> {
    let arguments: Vec<_> = env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    // Hosts pass long flags with one dash, which clap cannot read.
    if arguments.iter().any(|argument| argument == "-pluginUUID") {
        return plugin::run(&host::Launch::parse(&arguments)?);
    }
    match Command::parse() {
        Command::Install(args) => install::install(&args),
        Command::Confirm => confirm::run(),
        Command::Repair => install::repair(),
        Command::Uninstall => install::uninstall(),
        Command::Bundle { folder } => bundle::write(&folder.join(bundle::folder_name())),
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say_aside!("slopdeck: {error:#}");
            ExitCode::FAILURE
        }
    }
}
