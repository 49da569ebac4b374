//! Drops the second copy of a hook that Claude Code runs twice, from our plugin and from a settings file.
//!
//! That happens in a project that has an install of its own, and when a tool puts back an old copy of settings.json.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hash, Hasher},
};

use crate::Millis;

/// Claude Code starts both at once, so this allows for a very busy machine.
const MOST_APART: Millis = 10_000;
const MOST_REMEMBERED: usize = 256;

/// Where Claude Code found a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// In our plugin.
    Plugin,
    /// In a settings file.
    Settings,
}

/// One run of a hook, as far as is needed to know its duplicate.
#[derive(Clone, Copy, Debug)]
pub struct HookRun {
    /// The same for two hooks that ask the same of the station.
    digest: u64,
    source: Source,
}

impl HookRun {
    /// For a hook with this payload, which `waits` for a decision or does not.
    pub fn new(source: Source, waits: bool, payload: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        waits.hash(&mut hasher);
        payload.hash(&mut hasher);
        Self { digest: hasher.finish(), source }
    }
}

/// The recent runs whose duplicate has not come, oldest first, each with its time.
#[derive(Default)]
pub struct DuplicateHooks(VecDeque<(HookRun, Millis)>);

impl DuplicateHooks {
    /// Whether this run is the duplicate of one that has been taken. Identical calls have a duplicate each.
    pub fn is_second(&mut self, run: HookRun, at: Millis) -> bool {
        let is_its_first = |(first, first_at): &(HookRun, Millis)| {
            first.digest == run.digest && first.source != run.source && first_at.abs_diff(at) < MOST_APART
        };
        if let Some(index) = self.0.iter().position(is_its_first) {
            self.0.remove(index);
            return true;
        }
        if self.0.len() >= MOST_REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back((run, at));
        false
    }
}
