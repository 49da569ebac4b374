//! The `slopdeck` command: reads the command line and hands over to the subcommand's module.

mod agents;
mod canary;
mod claude;
mod cloudflare;
mod companions;
mod deploy;
mod files;
mod gate;
mod go;
mod hook;
mod install;
mod installed;
mod invite;
mod keys;
mod package;
mod pairing;
mod program;
mod repair;
mod risk;
mod rotate;
mod serve;
mod settings;
mod station;
mod status;
mod steering;
mod store;
mod ui;
mod uninstall;
mod versions;
mod workspace;

use std::{ffi::OsString, io::IsTerminal, process::ExitCode};

use clap::{Parser, Subcommand};
use slopdeck_client::say_aside;

/// A Stream Deck for Claude Code: watch it work and answer its prompts from a docked phone.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 done, 1 failed, 2 bad arguments.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the gateway on this machine
    Serve(serve::Args),
    /// Put the gateway on your Cloudflare account, or upgrade it there, then install
    Deploy(deploy::Args),
    /// Connect Claude Code, Codex or OpenCode to a gateway and pair a phone
    Install(install::Args),
    /// Put back this version's program, hooks and plugins, with the choices that were last made
    Repair(repair::Args),
    /// Take slopdeck out of your agents
    Uninstall(uninstall::Args),
    /// Check the whole chain, with a fix for each failure
    Status(status::Args),
    /// Show the gate, or turn it on or off
    Gate(gate::Args),
    /// Show the pairing link and its QR code
    Qr(workspace::QrArgs),
    /// Pause: send prompts straight to the terminal
    Off,
    /// Resume: send prompts to the deck
    On,
    /// Replace the keys and the sealing secret
    Rotate(rotate::Args),
    /// Print a code with which a second workstation joins
    Invite(invite::Args),
    /// Show the deck in this terminal
    #[command(after_help = "Keys: a allows, d denies, t sends to the terminal, g goes there, p pauses, \
    i interrupts, q quits. With no terminal, it prints the state on one line and exits.")]
    Console,
    /// Bring a session's terminal to the front
    Go(go::Args),
    /// Check that an agent obeys a deck, against a mock model and at no cost
    Canary(canary::Args),
    /// Grade a shell command as a card would, without running it
    Risk(risk::Args),
    /// What `npm start` runs with no arguments
    #[command(hide = true)]
    Start,
    /// What hooks start when no station runs
    #[command(hide = true)]
    Station(station::Args),
    /// What starts a process in the background
    #[command(hide = true)]
    Detach {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// What a station or the keypad starts when no local gateway runs
    #[command(hide = true)]
    Gateway(serve::background::Args),
    /// What `serve` starts workerd through, so that the two end together
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Tether(serve::tether::Args),
    #[command(flatten)]
    Steering(steering::Command),
    #[command(flatten)]
    Companions(companions::Command),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Serve(args) => serve::run(&args),
            Self::Deploy(args) => deploy::run(&args),
            Self::Install(args) => install::run(&args),
            Self::Repair(_) => repair::run(),
            Self::Uninstall(args) => uninstall::run(&args),
            Self::Status(args) => status::run(&args),
            Self::Gate(args) => gate::run(&args),
            Self::Qr(args) => workspace::qr(&args),
            Self::Off => workspace::pause(true),
            Self::On => workspace::pause(false),
            Self::Rotate(args) => rotate::run(&args),
            Self::Invite(args) => invite::run(&args),
            Self::Console => {
                let folders = slopdeck_client::Folders::find()?;
                Ok(slopdeck_console::run(&folders, &slopdeck_client::Config::load(&folders)?.workspace)?)
            }
            Self::Go(args) => go::run(&args),
            Self::Canary(args) => canary::run(&args),
            Self::Risk(args) => risk::run(&args),
            Self::Start if install::is_due() => install::run(&install::Args::default()),
            Self::Start => Cli::parse_from(["slopdeck", "serve"]).command.run(),
            Self::Station(args) => station::run(args),
            Self::Detach { arguments } => Ok(slopdeck_client::background::detach(&arguments)?),
            Self::Gateway(args) => serve::background::run(args),
            #[cfg(target_os = "linux")]
            Self::Tether(args) => serve::tether::run(&args),
            Self::Steering(command) => steering::run(command),
            Self::Companions(command) => companions::run(&command),
        }
    }
}

/// With no arguments, a newcomer at a terminal gets the guided install.
fn command() -> Command {
    if std::env::args_os().len() == 1 && install::is_due() {
        return Command::Install(install::Args::default());
    }
    Cli::parse().command
}

fn main() -> ExitCode {
    // An agent takes exit code 2 as a veto, so `hook` never meets clap.
    if std::env::args_os().nth(1).is_some_and(|first| first == "hook") {
        hook::run(std::env::args_os().skip(2).collect());
        return ExitCode::SUCCESS;
    }
    // Cursor and older versions of Claude Code run a hook's command without its arguments.
    if std::env::args_os().len() == 1 && !std::io::stdin().is_terminal() {
        slopdeck_relay::ignore_payload();
        return ExitCode::SUCCESS;
    }
    match command().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say_aside!("slopdeck: {error:#}");
            ExitCode::FAILURE
        }
    }
}
