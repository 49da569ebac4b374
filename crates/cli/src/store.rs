//! Locks the store for a command that changes it.

use anyhow::Result;
use slopdeck_client::{Folders, config::Store};

use crate::{program, ui};

pub fn lock(folders: &Folders) -> Result<Store> {
    let store = Store::lock(folders, || ui::warn("Waiting for another slopdeck command to finish its changes."))?;
    // The hooks' program must be able to read what is about to be written, or its gate could not tell what to do.
    if store.will_migrate() && program::path(folders).exists() {
        program::copy(folders)?;
    }
    Ok(store)
}
