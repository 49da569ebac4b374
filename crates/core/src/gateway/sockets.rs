//! Which of a workspace's sockets must be closed.

use serde::{Deserialize, Serialize};

use crate::{Millis, limits::STATIONS, wire::StationId, workspace::ConnectionId};

/// How long a deck's socket counts as connected after its last ping. A deck pings three times in this time.
const SILENCE: Millis = 30_000;
/// The runtime buffers without limit for a client that writes but never reads, and does not say how much it holds. So a
/// workspace's open sockets may together be sent this many bytes.
pub const MOST_SENT: usize = 48 * 1024 * 1024;

/// Who is at the other end of a connection.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Peer {
    /// A deck.
    Deck(ConnectionId),
    /// A station.
    Station(StationId),
}

/// What is known of one open socket.
#[derive(Clone, Debug)]
pub struct SocketUse {
    /// Whose it is.
    pub peer: Peer,
    /// When it opened.
    pub opened_at: Millis,
    /// When it last pinged, or else opened.
    pub seen_at: Millis,
    /// How many bytes it has been sent.
    pub sent: usize,
}

/// The peers whose sockets must be closed. A station's silence is the workspace's to judge.
pub fn to_close(now: Millis, sockets: &[SocketUse]) -> Vec<Peer> {
    let (mut stations, decks): (Vec<_>, Vec<_>) =
        sockets.iter().partition(|socket| matches!(socket.peer, Peer::Station(_)));
    let mut closing: Vec<_> = decks.into_iter().filter(|deck| deck.seen_at + SILENCE < now).collect();

    // One station too many displaces the oldest.
    stations.sort_by_key(|station| station.opened_at);
    closing.extend(stations.into_iter().rev().skip(STATIONS));

    // A real client whose socket is closed for this opens another.
    let total_sent = sockets.iter().map(|socket| socket.sent).fold(0, usize::saturating_add);
    if total_sent >= MOST_SENT {
        closing.extend(sockets.iter().max_by_key(|socket| socket.sent));
    }
    closing.into_iter().map(|socket| socket.peer.clone()).collect()
}
