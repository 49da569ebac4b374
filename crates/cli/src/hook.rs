//! `slopdeck hook`: the hooks that need more than `slopdeck-relay` has. They are those of Codex and OpenCode, and the gate
//! of an install with direct hooks.

use std::{error::Error, ffi::OsString};

use slopdeck_client::{Config, Folders, agents};
use slopdeck_core::decision::Decision;
use slopdeck_remote::Gateway;

/// Takes the arguments that follow `hook`.
pub fn run(arguments: Vec<OsString>) {
    match arguments.split_first() {
        Some((flag, rest)) if flag == agents::FLAG => slopdeck_agents::run(rest),
        _ => slopdeck_relay::run(arguments.into_iter(), Some(ask_gateway)),
    }
}

fn ask_gateway(folders: &Folders, payload: &[u8]) -> Result<Decision, Box<dyn Error>> {
    let workspace = Config::load(folders)?.workspace;
    Ok(Gateway::of(&workspace).hold_gated_call(&workspace.hook_key, payload)?)
}
