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

use slopdeck_client::Folders;

pub use self::{
    follower::{DaemonSocket, connect_to_daemon},
    gate::run as run_gate,
};

/// With no arguments it is a hook.
pub fn run(folders: &Folders, arguments: &[OsString]) -> io::Result<()> {
    match arguments {
        [flag, home] if flag == follower::FLAG => follower::run(folders, home.as_ref()),
        _ => hook::run(folders),
    }
}
