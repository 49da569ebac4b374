//! slopdeck-voice: records and transcribes on this machine, and puts the text in a session's composer.

mod audio;
mod deliver;
mod desktop;
mod dictate;
mod failure;
mod key;
mod language;
mod model;
mod settings;
mod transcriber;
mod whisper;

use std::process::ExitCode;

use clap::Parser;
use slopdeck_client::say_aside;

use crate::deliver::Courier;
use crate::failure::Failure;

/// Dictation for slopdeck
#[derive(Parser)]
#[command(bin_name = "slopdeck", version)]
enum Command {
    /// Speak a prompt into the session's composer; the audio stays on this machine
    Dictate(dictate::Args),
    /// Be the Voice key, speaking lines of JSON; the keypad runs this
    Serve,
}

fn main() -> ExitCode {
    match run(&Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            say_aside!("slopdeck: {}", failure.message);
            ExitCode::FAILURE
        }
    }
}

fn run(command: &Command) -> Result<(), Failure> {
    let folders = slopdeck_client::Folders::find().map_err(|error| Failure::new("NO HOME", error.to_string()))?;
    let courier = Courier { folders, desktop: desktop::Desktop::default() };
    match command {
        Command::Dictate(args) => dictate::run(args, &courier)?,
        Command::Serve => key::serve(&courier),
    }
    Ok(())
}
