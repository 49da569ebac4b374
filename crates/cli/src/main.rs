//! The `slopdeck` command: reads the command line and hands over to the subcommand's module.

mod risk;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A Stream Deck for Claude Code: watch it work and answer its prompts from a docked phone.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 done, 1 failed, 2 bad arguments.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Grade a shell command as a card would, without running it
    Risk(risk::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Risk(args) => risk::run(&args),
        }
    }
}

fn main() -> ExitCode {
    // Claude Code runs `hook` on every tool call and takes exit code 2 as a veto, so it never meets clap.
    if std::env::args_os().nth(1).is_some_and(|first| first == "hook") {
        return ExitCode::SUCCESS;
    }
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("slopdeck: {error:#}");
            ExitCode::FAILURE
        }
    }
}
