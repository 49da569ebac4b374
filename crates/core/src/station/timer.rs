//! The station's timers: how long each runs.

use crate::Millis;

/// A station's timers. How often it sends a heartbeat and tries to connect depends on its [`Pace`](super::Pace).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    /// The least time between two updates that only change content, which keeps a station inside the rate limit.
    Routine,
    /// The first pause before connecting again. It doubles with each failure.
    FirstRetry,
    /// A call that has run for this long is shown as running.
    Lasting,
    /// A hook has gone and its session has no status, so the session may be about to say that it has closed.
    Closing,
    /// A card is kept from the decks this long if another tool's hook may decide its prompt.
    Rival,
    /// The workspace has not said that a card has expired, though it should have.
    Overdue,
    /// A prompt that no terminal dialog mirrors waits this long for a link.
    Patience,
    /// A link that has lasted this long starts its retries afresh when it fails.
    Steady,
    /// An update has had no receipt, so the link is dead.
    Receipt,
    /// A session was dropped to make room, so everything is sent again. The wait gathers all that are dropped meanwhile.
    Crowded,
    /// A link has neither opened nor failed.
    Connect,
    /// An installer has stopped waiting for its test of the chain.
    Handshake,
    /// The pause before trying a key again that the gateway has refused.
    Refused,
    /// The same pause when a hook or an installer waits.
    RefusedInHaste,
    /// A turn's end that has not been delivered counts as urgent for this long.
    Undelivered,
    /// A station stays this long after its last session, since scripts start one headless run after another.
    Linger,
    /// The same if the gateway has yet to hear how that session ended. Its notes then tell the next station.
    LingerUndelivered,
    /// Network settings that have failed are not tried again for this long, or two sessions could swap stations for ever.
    FailedNetwork,
}

impl Timer {
    /// How long it runs.
    pub const fn span(self) -> Millis {
        match self {
            Self::Routine | Self::FirstRetry => 250,
            Self::Lasting | Self::Closing => 1000,
            Self::Rival => 1500,
            Self::Overdue | Self::RefusedInHaste => 2000,
            Self::Patience | Self::Steady => 5000,
            Self::Receipt => 6000,
            Self::Crowded => 10_000,
            Self::Connect => 20_000,
            Self::Handshake => 30_000,
            Self::Linger => 45_000,
            Self::Refused => 60_000,
            Self::LingerUndelivered => 110_000,
            Self::Undelivered | Self::FailedNetwork => 300_000,
        }
    }
}
