//! Compares versions, and says which side to upgrade when a gateway and this command cannot work together.

use std::cmp::Ordering;

use anyhow::{Result, bail};
use slopdeck_client::Address;
use slopdeck_core::wire::{Health, PROTOCOL};

/// This command's version.
pub const OURS: &str = env!("CARGO_PKG_VERSION");

/// A version's leading numbers, which sort as versions do.
pub fn numbers(version: &str) -> Vec<u64> {
    version.trim().trim_start_matches('v').split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
}

/// Versions may differ as long as the protocol is the same.
pub fn check(gateway: &Address, health: &Health) -> Result<()> {
    let theirs = slopdeck_client::visible_line(&health.version);
    match health.protocol.cmp(&PROTOCOL) {
        Ordering::Equal => Ok(()),
        Ordering::Greater => bail!("{gateway} runs slopdeck {theirs}, too new for {OURS}: upgrade this command"),
        Ordering::Less => bail!("{gateway} runs slopdeck {theirs}, too old for {OURS}: upgrade the gateway"),
    }
}
