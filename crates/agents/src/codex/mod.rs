//! Codex's adapter, which has two halves.
//!
//! Codex's terminal is usually a client of a background daemon. Then its hooks only see to it that a follower runs, which
//! joins the daemon as a second client. Without a daemon the hooks tell everything themselves.

mod facts;
mod follower;
mod gate;
mod hook;
mod payload;
mod requests;
#[cfg(test)]
mod tests;
mod threads;
mod transcript;

use std::{ffi::OsString, io};

use slopdeck_client::{Folders, hooks};

pub use self::{
    follower::{DaemonSocket, connect_to_daemon},
    gate::run as run_gate,
};

/// Whether these are the arguments of the gate's hook.
pub fn is_gate(arguments: &[OsString]) -> bool {
    arguments.first().is_some_and(|flag| flag == hooks::GATE)
}

/// With no arguments it is a hook.
pub fn run(folders: &Folders, arguments: &[OsString]) -> io::Result<()> {
    match arguments {
        [flag, home] if flag == follower::FLAG => follower::run(folders, home.as_ref()),
        _ => hook::run(folders),
    }
}
