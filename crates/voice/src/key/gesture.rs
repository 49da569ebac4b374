//! Tells holding to talk from tapping to start and tapping to stop.

use std::time::{Duration, Instant};

/// A press this long is a hold.
const HOLD: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Gesture {
    /// When the press that is still down began a dictation.
    began: Option<Instant>,
}

impl Gesture {
    pub fn begin(&mut self, at: Instant) {
        self.began = Some(at);
    }

    /// The dictation is over, so that letting go now means nothing.
    pub fn end(&mut self) {
        self.began = None;
    }

    /// Whether letting go ends the dictation.
    pub fn release(&mut self, at: Instant) -> bool {
        self.began.take().is_some_and(|began| at.duration_since(began) >= HOLD)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letting_go_ends_a_hold_but_not_a_tap_or_what_is_already_over() {
        let (mut gesture, start) = (Gesture::default(), Instant::now());
        gesture.begin(start);
        assert!(!gesture.release(start + HOLD / 2));
        assert!(!gesture.release(start + HOLD * 9));
        gesture.begin(start);
        assert!(gesture.release(start + HOLD));
        gesture.begin(start);
        gesture.end();
        assert!(!gesture.release(start + HOLD));
    }
}
