//! Decides when a station exits, and when it hands over to a newer one.

use serde::{Deserialize, Serialize};
use slopdeck_client::station::Starter;
use slopdeck_core::Millis;

/// How long it stays after its last session, since scripts start one headless run after another.
const LINGER: Millis = 45_000;
/// How long it stays if the gateway has yet to hear how that session ended. Its notes then tell the next station.
const LINGER_UNDELIVERED: Millis = 110_000;
/// How long network settings that have failed are not tried again, so that two sessions cannot swap stations for ever.
const SPENT: Millis = 300_000;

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

/// Whether a station that has had no session for this long is to go.
pub fn has_lingered(alone_for: Millis, is_delivered: bool) -> bool {
    alone_for >= if is_delivered { LINGER } else { LINGER_UNDELIVERED }
}

/// The network settings with which recent stations gave way, and when.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tried(Vec<(String, Millis)>);

impl Tried {
    /// Whether a caller would start a newer station, or one whose proxy or certificates may reach the gateway.
    pub fn gives_way(&mut self, now: Millis, ours: &Starter, theirs: &Starter, link_is_down: bool) -> bool {
        self.0.retain(|(_, at)| now < at + SPENT);
        let is_new = theirs.network != ours.network && self.0.iter().all(|(network, _)| *network != theirs.network);
        let may_reach = link_is_down && is_new && theirs.version == ours.version;
        self.0.extend(may_reach.then(|| (ours.network.clone(), now)));
        may_reach || theirs.version > ours.version
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_leaves_within_two_minutes_and_sooner_if_all_is_delivered() {
        assert_eq!([10_000, 60_000, 115_000].map(|span| has_lingered(span, true)), [false, true, true]);
        assert_eq!([10_000, 60_000, 115_000].map(|span| has_lingered(span, false)), [false, false, true]);
    }

    #[test]
    fn it_gives_way_to_a_newer_version_and_to_another_proxy_only_when_its_own_fails() {
        let starter = |minor, network: &str| Starter { version: vec![0, minor], network: network.into(), trace: None };
        let (office, home, mut tried) = (starter(9, "office"), starter(9, "home"), Tried::default());
        assert!(tried.gives_way(0, &office, &starter(10, "office"), false));
        for (theirs, link_is_down) in [(&starter(8, "home"), true), (&home, false), (&office, true)] {
            assert!(!tried.gives_way(0, &office, theirs, link_is_down), "{theirs:?}");
        }
        assert!(tried.gives_way(0, &office, &home, true));
        assert_eq!([1000, SPENT].map(|now| tried.gives_way(now, &home, &office, true)), [false, true]);
    }
}
