//! The relay's flags. Those that it does not know are ignored, since an exit code of 2 would block the call.

use std::ffi::OsString;

use slopdeck_client::hooks;

pub struct Flags(Vec<OsString>);

impl Flags {
    pub fn new(arguments: impl Iterator<Item = OsString>) -> Self {
        Self(arguments.collect())
    }

    pub fn holds(&self) -> bool {
        self.has(hooks::HOLD)
    }

    /// Whether the hook is the gate's, whatever its payload turns out to be.
    pub fn is_gate(&self) -> bool {
        self.has(hooks::GATE) || self.is_for_high_risk()
    }

    pub fn is_for_high_risk(&self) -> bool {
        self.has(hooks::HIGH_RISK)
    }

    /// Whether the shell command that runs the hook takes silence for a failure.
    pub fn must_reply(&self) -> bool {
        self.has(hooks::GATE)
    }

    pub fn is_direct(&self) -> bool {
        self.has(hooks::DIRECT)
    }

    pub fn is_from_plugin(&self) -> bool {
        self.has(hooks::PLUGIN)
    }

    fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|given| given == flag)
    }
}
