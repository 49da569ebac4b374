//! slopdeck-desktop: works Claude Desktop's own controls through the accessibility tree, by name.

mod clipboard;
mod desktop;
mod failure;
mod keys;
mod menus;
mod names;
mod probe;
mod request;
mod scroll;
mod serve;
mod tree;
mod view;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use slopdeck_client::{say, say_aside};

/// Work Claude Desktop's controls (experimental)
#[derive(Parser)]
#[command(bin_name = "slopdeck desktop", version)]
enum Command {
    /// Print what the app's accessibility tree holds, and which controls were found
    Probe,
    /// Take requests as lines of JSON; the keypad runs this
    Serve,
}

fn main() -> ExitCode {
    match run(&Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say_aside!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: &Command) -> Result<(), Box<dyn std::error::Error>> {
    let names_file = slopdeck_client::Folders::find()?.config.join("desktop.json");
    match command {
        Command::Probe => {
            let report = probe::report(&names_file).map_err(|failure| failure.message)?;
            say!("{report}");
        }
        Command::Serve => serve::run(desktop::Desktop::new(names_file))?,
    }
    Ok(())
}
