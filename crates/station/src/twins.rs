//! Drops the second copy of a hook that Claude Code runs twice, from our plugin and from a settings file.
//!
//! That happens in a project that has an install of its own, and when a tool puts back an old copy of settings.json.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hash, Hasher},
};

use slopdeck_client::station::HookCall;
use slopdeck_core::Millis;

/// Claude Code starts both at once, so this allows for a very busy machine.
const APART: Millis = 10_000;
const MOST: usize = 256;

/// The recent hooks whose twin has not come, oldest first.
#[derive(Default)]
pub struct Twins(VecDeque<Single>);

struct Single {
    likeness: u64,
    from_plugin: bool,
    at: Millis,
}

/// The same for two hooks that ask the same of the station.
pub fn likeness(call: &HookCall, payload: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (call.hold.is_some(), payload).hash(&mut hasher);
    hasher.finish()
}

impl Twins {
    /// Whether this hook's twin has been taken already. Identical calls have a twin each.
    pub fn is_second(&mut self, likeness: u64, from_plugin: bool, at: Millis) -> bool {
        let is_twin = |first: &Single| {
            first.likeness == likeness && first.from_plugin != from_plugin && first.at.abs_diff(at) < APART
        };
        if let Some(index) = self.0.iter().position(is_twin) {
            self.0.remove(index);
            return true;
        }
        if self.0.len() >= MOST {
            self.0.pop_front();
        }
        self.0.push_back(Single { likeness, from_plugin, at });
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identical_calls_count_once_each_in_any_order_and_a_late_hook_is_no_twin() {
        let mut twins = Twins::default();
        assert_eq!([true, true, false, false].map(|plugin| twins.is_second(1, plugin, 0)), [false, false, true, true]);
        assert_eq!([false, true, true].map(|plugin| twins.is_second(2, plugin, 0)), [false, true, false]);
        assert!(!twins.is_second(3, false, 0) && !twins.is_second(2, false, APART));
    }
}
