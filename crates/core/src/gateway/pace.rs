//! The timing of connections: how often the gateway writes to them, how long they last, and when a silent one has gone.

use crate::{
    Millis,
    wire::{Receipt, Transport, Wait},
};

/// How often a held hook is sent a space. The runtime notices a closed connection only when it writes to it, and that
/// can take three writes.
pub const HOLD_HEARTBEAT: Millis = 500;
/// How long a station's request waits for news. This is shorter than the time after which proxies give up on a reply.
pub const LONGEST_WAIT: Millis = 20_000;
/// How long the reply to a deck's answer waits for the station to confirm it.
pub const CONFIRMATION: Millis = 2000;
/// How long an object may go without reading its storage while it serves decks. Only storage tells it that it has been
/// replaced. Its timers come round at least every three seconds, so it finds out within fifteen.
pub const CHECK_IN: Millis = 10_000;

const STREAM_HEARTBEAT: Millis = 3000;
/// How long before a stream's end its deck is told to open another.
const RENEWAL_NOTICE: Millis = 20_000;
/// How soon a deck or a station that has fallen silent is noticed while a card is held.
const QUEUE_CHECK: Millis = 1000;
/// How long a deck that polls counts as connected after its last request.
const POLL_SILENCE: Millis = 15_000;

/// What to do with a deck's SSE stream when its timer comes round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beat {
    /// Write a comment, which shows whether the deck is still there.
    Heartbeat,
    /// Tell the deck to open another stream.
    Renew,
    /// End the stream.
    End,
}

/// The schedule of one SSE stream.
#[derive(Debug)]
pub struct StreamLife {
    /// The time between two beats.
    pub interval: Millis,
    renew_at: Option<Millis>,
    ends_at: Millis,
}

impl StreamLife {
    /// A stream that opens now, and must have ended when `lifetime` has passed.
    pub fn new(now: Millis, lifetime: Millis) -> Self {
        let interval = STREAM_HEARTBEAT.min(lifetime / 6);
        let ends_at = now + lifetime - interval;
        Self { interval, renew_at: Some(ends_at - RENEWAL_NOTICE.min(lifetime / 2)), ends_at }
    }

    /// What is due now.
    pub fn beat(&mut self, now: Millis) -> Beat {
        if now >= self.ends_at {
            Beat::End
        } else if self.renew_at.take_if(|at| now >= *at).is_some() {
            Beat::Renew
        } else {
            Beat::Heartbeat
        }
    }
}

/// The schedule of one deck that polls.
#[derive(Debug)]
pub struct PollLife {
    asked_at: Millis,
    renew_at: Option<Millis>,
}

impl PollLife {
    /// A deck that begins to poll now.
    pub fn new(now: Millis, lifetime: Millis) -> Self {
        Self { asked_at: now, renew_at: Some(now + lifetime) }
    }

    /// Notes a request. Returns true, once, when it is time for the deck to try a stream or a socket again.
    pub fn ask(&mut self, now: Millis) -> bool {
        self.asked_at = now;
        self.renew_at.take_if(|at| *at <= now).is_some()
    }

    /// Whether the deck has stopped asking.
    pub fn is_over(&self, now: Millis) -> bool {
        self.asked_at + POLL_SILENCE < now
    }
}

/// The pause between two polls. A gateway that serves sockets shares one allowance of requests among its workspaces, so
/// its decks ask less often. Both pauses are shorter than the ten idle seconds after which an object loses its memory.
pub fn poll_pause(transport: Transport) -> Millis {
    if transport == Transport::Sse { 1000 } else { 4000 }
}

/// How long an object that holds a station's card sleeps before it looks at its queue again.
pub fn queue_pause(now: Millis, deadline: Millis) -> Millis {
    deadline.saturating_sub(now).clamp(1, QUEUE_CHECK)
}

/// Whether a station should wait for more news, when `receipt` is what it would be told now. An open request keeps the
/// object awake, so where workspaces are meant to sleep, it waits only while it expects an answer.
pub fn station_waits(receipt: &Receipt, wait: Wait, transport: Transport) -> bool {
    let may_stay_awake = transport == Transport::Sse || (wait.expects_answer && !receipt.cards.is_empty());
    may_stay_awake && receipt.version.is_some() && receipt.news == wait.news
}
