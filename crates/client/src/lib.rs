//! What slopdeck's workstation programs share: folders, the config, calls to the gateway and a deck's connection.

mod agent;
pub mod companion;
pub mod config;
pub mod deck;
mod disk;
pub mod files;
mod folders;
pub mod gateway;
pub mod hooks;
pub mod last_error;
pub mod link;
pub mod rules;
mod visible;

use std::time::{Duration, SystemTime};

use slopdeck_core::Millis;

pub use self::{
    agent::config as http_config,
    config::{Config, Key},
    disk::Disk,
    folders::{Folders, claude_folder},
    gateway::Gateway,
    link::Address,
    visible::{marked_line, visible_line},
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

/// This machine's clock, in milliseconds since the Unix epoch.
pub fn now() -> Millis {
    stamp() / 1000
}

/// This machine's clock in microseconds, which orders a session's reports.
pub fn stamp() -> u64 {
    let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or(Duration::ZERO);
    since_epoch.as_micros().try_into().unwrap_or(u64::MAX)
}
