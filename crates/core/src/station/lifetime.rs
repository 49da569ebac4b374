//! When a station exits, and when it hands over to another.

use serde::{Deserialize, Serialize};

use super::Timer;
use crate::Millis;

/// Why a station goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Departure {
    /// No session is open.
    Idle,
    /// slopdeck, or its folder, is being removed.
    Removed,
    /// A caller will start a better station.
    GivesWay,
    /// Its program has been replaced, and it starts the new one itself.
    Replaced,
}

/// What may make one station better than another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// Its version's three numbers.
    pub version: [u64; 3],
    /// A hash of the variables that name its proxy and certificates.
    pub network: String,
}

/// The network settings with which recent stations gave way, and when.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedNetworks(Vec<(String, Millis)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// A session is at work, its process or its bridge is still there, or a person has yet to see how it ended.
    Needed,
    /// None has been since this time.
    Lingering(Millis),
    Leaving(Departure),
}

pub struct Lifetime {
    pub presence: Presence,
    pub failed_networks: FailedNetworks,
    ours: Build,
}

impl Lifetime {
    pub fn new(now: Millis, ours: Build, failed_networks: FailedNetworks) -> Self {
        Self { presence: Presence::Lingering(now), failed_networks, ours }
    }

    /// Whether a caller would start a newer station, or one whose proxy or certificates may reach the gateway.
    pub fn gives_way_to(&mut self, now: Millis, theirs: &Build, link_is_down: bool) -> bool {
        if theirs.version != self.ours.version {
            return theirs.version > self.ours.version;
        }
        let failed = &mut self.failed_networks.0;
        failed.retain(|(_, at)| now < at + Timer::FailedNetwork.span());
        let has_failed_too = failed.iter().any(|(network, _)| *network == theirs.network);
        if !link_is_down || theirs.network == self.ours.network || has_failed_too {
            return false;
        }
        failed.push((self.ours.network.clone(), now));
        true
    }

    pub fn note_need(&mut self, now: Millis, is_needed: bool) {
        self.presence = match self.presence {
            Presence::Leaving(why) => Presence::Leaving(why),
            _ if is_needed => Presence::Needed,
            Presence::Needed => Presence::Lingering(now),
            Presence::Lingering(since) => Presence::Lingering(since),
        };
    }

    /// When it leaves for want of sessions.
    pub fn idle_at(&self, is_delivered: bool) -> Option<Millis> {
        let Presence::Lingering(since) = self.presence else { return None };
        let timer = if is_delivered { Timer::Linger } else { Timer::LingerUndelivered };
        Some(since + timer.span())
    }
}
