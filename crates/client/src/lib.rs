//! What slopdeck's workstation programs share: folders, the config, the gate and calls to the station.

pub mod address;
pub mod agents;
pub mod background;
mod clock;
pub mod companion;
pub mod config;
mod disk;
pub mod files;
mod folders;
pub mod gate;
pub mod heard;
pub mod hooks;
mod key;
pub mod last_error;
pub mod local_gateway;
pub mod log;
pub mod output;
mod patience;
pub mod rules;
pub mod station;
mod visible;
mod workstation;

use std::time::{Duration, SystemTime};

use slopdeck_core::Millis;

pub use self::{
    address::Address,
    clock::uptime,
    config::{Config, Workspace},
    disk::Disk,
    folders::{Folders, claude_folder, claude_managed_folder},
    key::Key,
    patience::within,
    visible::{marked_line, visible_line},
    workstation::{Memory, Workstation},
};

/// Random bytes from the operating system.
///
/// # Panics
/// If the system has no randomness to give, as nothing can be sealed safely then.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system's random numbers");
    bytes
}

/// 128 random bits as hex, for ids and challenges.
pub fn random_id() -> String {
    format!("{:032x}", u128::from_le_bytes(random()))
}

/// This machine's time of day, in milliseconds since the Unix epoch. For a duration, use [`uptime`].
pub fn now() -> Millis {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or(Duration::ZERO).as_millis().try_into().unwrap_or(u64::MAX)
}

/// This program's version.
///
/// # Panics
/// Never, since cargo builds no package whose version is malformed.
pub fn version() -> semver::Version {
    env!("CARGO_PKG_VERSION").parse().expect("a package's version")
}
