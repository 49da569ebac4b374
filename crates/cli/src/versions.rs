//! Compares versions, and says which side to upgrade when a gateway and this command cannot work together.

use std::{
    cmp::Ordering,
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Result, bail};
use semver::Version;
use slopdeck_client::{Address, Workspace, within};
use slopdeck_core::wire::{Health, LINK_VERSION, PROTOCOL};
use slopdeck_remote::Gateway;

/// This command's version.
pub const OURS: &str = env!("CARGO_PKG_VERSION");

/// The version that a program has printed, as in `2.1.0` or `v24.1.0`.
pub fn parse(printed: &str) -> Option<Version> {
    printed.trim().trim_start_matches('v').parse().ok()
}

/// The version among the words that a program has printed for `--version`.
pub fn among(printed: &[u8]) -> Option<Version> {
    String::from_utf8_lossy(printed).split_whitespace().find_map(parse)
}

/// The version of a program on the PATH, if it tells one soon.
pub fn on_path(name: &str) -> Option<Version> {
    let program = which::which(name).ok()?;
    let ask = move || Command::new(program).arg("--version").stdin(Stdio::null()).output();
    among(&within(Duration::from_secs(15), ask)?.ok()?.stdout)
}

/// Whether a printed version is before `other`. One that cannot be read is.
pub fn is_before(printed: &str, other: &str) -> bool {
    parse(printed) < parse(other)
}

/// For before the hooks' program is replaced, which must then not be too new for their gateway.
pub fn check_if_reachable(workspace: &Workspace) -> Result<()> {
    Gateway::of(workspace).health().map_or(Ok(()), |health| check(&workspace.gateway, &health))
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
