//! Runs the gateway with no terminal. It has both the call of [`slopdeck_client::local_gateway::start`] and the process
//! that this starts.

use std::{
    env,
    io::{self, Write},
    path::{MAIN_SEPARATOR_STR, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use slopdeck_client::{Folders, local_gateway};

use super::{gateway::Gateway, options::Options, state::Mode, workspace::Served};

/// Starts the gateway in the background, in place of any that has its state folder, and returns once it answers.
pub fn start_in_background(folders: &Folders, options: &Options) -> Result<Served> {
    let reply = local_gateway::start(Command::new(env::current_exe()?), folders, &serde_json::to_vec(options)?)?;
    // serde's own words could quote a key.
    serde_json::from_str(&reply).ok().context("the gateway was stopped while it started: try again")
}

#[derive(clap::Args)]
pub struct Args {
    config: PathBuf,
    data: PathBuf,
}

/// Runs with the options on standard input, which may hold tokens, or resumes the last gateway if there are none.
pub fn run(Args { config, data }: Args) -> Result<()> {
    slopdeck_client::background::leave_terminal();
    let folders = Folders { config, data };
    let options = io::read_to_string(io::stdin())?;
    let gateway = if options.is_empty() {
        Gateway::resume(&folders)?
    } else {
        Some(Gateway::take_over(&folders, serde_json::from_str(&options)?, Mode::Background)?)
    };
    let Some(gateway) = gateway else { return Ok(()) };
    // A working folder could not be unmounted, or on Windows deleted, for as long as the gateway runs.
    env::set_current_dir(MAIN_SEPARATOR_STR)?;
    // Whoever started it may have left by now.
    gateway.run(&folders, |served| _ = writeln!(io::stdout(), "{}", serde_json::json!(served)))
}
