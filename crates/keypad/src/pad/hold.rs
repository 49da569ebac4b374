//! The two ways to confirm something that must not happen by accident: hold the key down, or tap it, wait, and press it
//! again.
//!
//! The original Ajazz AKP03 reports a press and its release together, so only the second way works there.

use slopdeck_core::Millis;

use crate::draw::{Button, Colour, Finish};

/// How long an archive or a cancel must be held, and how long a tapped key waits before a press confirms.
pub const LONG_PRESS: Millis = 1500;
/// A key that is let go later than this was being held, and its owner has thought better of it.
const TAP: Millis = 200;
/// How long a tapped key can be confirmed for, after its wait.
const WINDOW: Millis = 4000;

#[derive(Clone, Copy)]
pub struct Hold {
    since: Millis,
    span: Millis,
    is_down: bool,
}

impl Hold {
    pub fn begin(now: Millis, span: Millis) -> Self {
        Self { since: now, span, is_down: true }
    }

    /// What is left of it once the key is let go.
    pub fn release(self, now: Millis) -> Option<Self> {
        (self.is_down && now < self.since + TAP).then_some(Self { since: now, span: LONG_PRESS, is_down: false })
    }

    pub fn is_down(self) -> bool {
        self.is_down
    }

    /// Leaves out time in which the plugin was stalled, as a release or a press may not have been heard yet.
    pub fn stalled(self, now: Millis, span: Millis) -> Self {
        Self { since: now.min(self.since + span), ..self }
    }

    pub fn has_filled(self, now: Millis) -> bool {
        self.is_down && self.since + self.span <= now
    }

    /// Whether a press now confirms.
    pub fn is_armed(self, now: Millis) -> bool {
        !self.is_down && self.since + self.span <= now && !self.has_lapsed(now)
    }

    pub fn has_lapsed(self, now: Millis) -> bool {
        !self.is_down && self.since + self.span + WINDOW <= now
    }

    /// A key's face while this goes on. `deed` is what it would do, in a word.
    pub fn face(self, now: Millis, button: Button, deed: &str) -> Button {
        let percent = u8::try_from((now - self.since).min(self.span) * 100 / self.span).unwrap_or(100);
        // In tenths, since each step is a picture for the host to push.
        let filling = Finish::Filling(percent / 10 * 10 + 10);
        let telling = |words| Button::new("", deed, Colour::ORANGE).saying(words);
        match (self.is_down, self.is_armed(now)) {
            (true, _) => button.finish(filling),
            (false, false) => telling("Wait, then press again").finish(filling),
            (false, true) => telling("Press again to").finish(Finish::Lit),
        }
    }
}
