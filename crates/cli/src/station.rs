//! `slopdeck station`, which hooks and bridges run when there is no station. It also connects other commands to a
//! running station.

use std::{io, path::PathBuf, time::Duration};

use anyhow::Result;
use slopdeck_client::{
    Folders,
    station::{self, Condition, Place, Reply, Request},
};
use slopdeck_core::wire::Asking;

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    config: PathBuf,
    data: PathBuf,
}

pub fn run(Args { config, data }: Args) -> Result<()> {
    Ok(slopdeck_station::run(&Folders { config, data })?)
}

/// How this machine's station is, or `None` if none runs. It starts none.
pub fn condition(folders: &Folders) -> io::Result<Option<Condition>> {
    match station::ask(&Place::here(&folders.data), &Request::Condition, PATIENCE) {
        Ok(Reply::Condition(condition)) => Ok(Some(condition)),
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(error),
        _ => Ok(None),
    }
}

/// Has this machine's station leave, and waits until it has.
pub fn dismiss(folders: &Folders) {
    _ = station::ask(&Place::here(&folders.data), &Request::Leave, PATIENCE);
}

/// The calls that the running station has seen the gate refuse, each with its project, the oldest first.
pub fn refusals(folders: &Folders) -> Vec<(String, Asking)> {
    let reply = station::ask(&Place::here(&folders.data), &Request::Refusals, PATIENCE);
    let Ok(Reply::Refusals(mut refusals)) = reply else { return Vec::new() };
    refusals.sort_by_key(|(_, asking)| asking.since);
    refusals
}
