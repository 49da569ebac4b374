//! The relay's way to the gateway. Nothing leaves by it unsealed but the envelope.

use std::{cell::OnceCell, time::Duration};

use slopdeck_client::{
    Config, Folders, Gateway,
    gateway::{Hold, seal_report},
    last_error, random,
};
use slopdeck_core::{
    hook::Hook,
    seal::Keys,
    wire::{Envelope, SessionContent},
};

use crate::{Failure, store::Store};

/// The longest that a stalled gateway can delay a gated call or a subagent's dialog.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Uplink {
    pub keys: Keys,
    folders: Folders,
    config: Config,
    gateway: OnceCell<Gateway>,
}

impl Uplink {
    pub fn new(folders: &Folders) -> Result<Self, Failure> {
        let config = Config::load(folders)?;
        Ok(Self { keys: config.keys(), folders: folders.clone(), config, gateway: OnceCell::new() })
    }

    /// Sends reports in order, up to the first that fails.
    pub fn report(&self, reports: Vec<Envelope>, content: &SessionContent) -> Result<(), Failure> {
        for envelope in reports {
            self.gateway().report(&self.config.hook_key, &seal_report(&self.keys, envelope.clone(), content))?;
            last_error::mark_over(&self.folders);
            if crate::journal::ends_turn(envelope.kind) {
                Store::new(&self.folders, &envelope.session).amend(|record| record.journal.delivered(&envelope));
            }
        }
        Ok(())
    }

    pub fn hold(&self, hook: &Hook, challenge: &str) -> Result<Hold, Failure> {
        let report = hook.sealed(&self.keys, [random(), random()], challenge);
        let hold = self.gateway().hold(&self.config.hook_key, &report)?;
        last_error::mark_over(&self.folders);
        Ok(hold)
    }

    /// Made only when there is something to send, as https first reads the system's certificates.
    fn gateway(&self) -> &Gateway {
        self.gateway.get_or_init(|| self.config.connect().with_timeout(PATIENCE))
    }
}
