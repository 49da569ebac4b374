//! Compares versions, and says which side to upgrade when a gateway and this command cannot work together.

use std::cmp::Ordering;

use anyhow::{Result, bail};
pub use slopdeck_client::version_numbers as numbers;
use slopdeck_client::{Address, Config};
use slopdeck_core::wire::{Health, LINK_VERSION, PROTOCOL};

/// This command's version.
pub const OURS: &str = env!("CARGO_PKG_VERSION");

/// For before the hooks' program is replaced, which must then not be too new for their gateway.
pub fn check_if_reachable(config: &Config) -> Result<()> {
    config.connect().health().map_or(Ok(()), |health| check(&config.gateway, &health))
}

/// Versions may differ as long as the protocol and the link are the same.
pub fn check(gateway: &Address, health: &Health) -> Result<()> {
    let theirs = slopdeck_client::visible_line(&health.version);
    match (health.protocol, health.link).cmp(&(PROTOCOL, LINK_VERSION)) {
        Ordering::Equal => Ok(()),
        Ordering::Greater => bail!("{gateway} runs slopdeck {theirs}, too new for {OURS}: upgrade this command"),
        Ordering::Less => bail!(
            "{gateway} runs slopdeck {theirs}, too old for {OURS}: upgrade the gateway, with `slopdeck deploy` or by restarting `slopdeck serve`"
        ),
    }
}
