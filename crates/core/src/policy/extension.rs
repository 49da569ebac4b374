//! When a deck asks for more time for the card that a person is working on. A hosted gateway allows few requests a
//! day, so most touches ask for nothing.

use crate::Millis;

/// A card with more time left than this does not need more yet.
pub(super) const PLENTY: Millis = 120_000;
/// Many touches answer the card, which then needs no more time.
pub(super) const DELAY: Millis = 1000;
/// The time between requests while a person keeps typing.
pub(super) const GAP: Millis = 15_000;

/// How long after a touch to ask, or `None` for not at all. `since` is the time since the last request.
pub(super) fn wait(left: Millis, since: Option<Millis>) -> Option<Millis> {
    let unhurried = since.map_or(0, |since| GAP.saturating_sub(since)).max(DELAY);
    if left <= PLENTY { Some(unhurried.min(left / 3)) } else { None }
}

/// The requests for one card. Times are on the gateway's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extension {
    due: Option<Millis>,
    /// When the deck last asked, and when the card was to expire then.
    asked: Option<(Millis, Millis)>,
}

impl Extension {
    /// Notes that a person touched the card.
    pub fn touch(&mut self, now: Millis, expires_at: Millis) {
        let since = self.asked.map(|(at, _)| now.saturating_sub(at));
        // If the last request changed nothing, the card is at its ceiling or the request was lost. Neither is worth
        // hurrying the next one for.
        let in_vain = self.asked.is_some_and(|(at, expiry)| expiry == expires_at && now < at + GAP);
        if self.due.is_none() && !in_vain {
            self.due = wait(expires_at.saturating_sub(now), since).map(|wait| now + wait);
        }
    }

    /// Whether to ask now. It says so once for each request.
    pub fn take_due(&mut self, now: Millis, expires_at: Millis) -> bool {
        let due = self.due.take_if(|due| *due <= now).is_some();
        if due {
            self.asked = Some((now, expires_at));
        }
        due
    }
}
