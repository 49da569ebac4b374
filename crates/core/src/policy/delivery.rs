//! How every deck delivers an answer, and what it says when a card leaves.

use crate::{
    Millis,
    wire::{Answer, Decided, Leaving},
};

/// The pause before an answer that the station has not confirmed is sent again.
pub const RESEND: Millis = 1000;
/// The same pause once the answer is [`OVERDUE`].
pub const SLOW_RESEND: Millis = 3000;
/// After this long, a deck says that the answer has not arrived, and that it is still trying.
pub const OVERDUE: Millis = 10_000;
/// How long after its card's time-out an answer is still sent, since the station may have taken it in time.
pub const AFTER_EXPIRY: Millis = 10_000;
/// How long an answer to a card with no time-out is sent.
pub const LONGEST: Millis = crate::limits::LONGEST_HOLD;
/// How long a deck waits to hear what came of going to a terminal.
pub const GO_PATIENCE: Millis = 12_000;

/// What a person calls an answer of theirs.
pub fn name(answer: &Answer) -> &'static str {
    match answer {
        Answer::Allow | Answer::Always { .. } | Answer::Learn { .. } | Answer::Approve { .. } => "Allow",
        Answer::Deny { .. } | Answer::Stop { .. } => "Deny",
        Answer::Ask | Answer::Choose { .. } => "answer",
    }
}

/// Why a card left, for a deck whose own answer did not settle it. With no terminal, an undecided call is refused.
pub fn reason(why: Leaving, has_terminal: bool) -> &'static str {
    match (why, has_terminal) {
        (Leaving::Answered, _) => "answered on another deck",
        (Leaving::Terminal, _) => "answered in the terminal",
        (Leaving::Elsewhere, _) => "settled on the workstation",
        (Leaving::Closed, _) => "its session was closed",
        (Leaving::Withdrawn, _) => "no longer waits for a deck",
        (Leaving::Changed, _) => "its files have changed, so it is shown again",
        (Leaving::Away, _) => "its workstation is offline",

        (Leaving::Asked, true) => "sent to the terminal by another deck",
        (Leaving::Expired, true) => "timed out",
        (Leaving::Paused, true) => "left to the terminal by Pause",
        (Leaving::NoDeck, true) => "left to the terminal, as no deck could take it",
        (Leaving::Offline, true) => "left to the terminal while its workstation was offline",
        (Leaving::Rejected, true) => "left to the terminal, as an answer could not be read",

        (Leaving::Asked, false) => "refused, as another deck left it undecided",
        (Leaving::Expired, false) => "timed out, so it did not run",
        (Leaving::Paused, false) => "refused because of Pause",
        (Leaving::NoDeck, false) => "refused, as no deck could take it",
        (Leaving::Offline, false) => "refused while its workstation was offline",
        (Leaving::Rejected, false) => "refused, as an answer could not be read",
    }
}

/// What follows the reason when another deck's answer has decided something.
pub fn consequence(decided: Decided) -> &'static str {
    match decided {
        Decided::Allowed => "It was allowed, and ran.",
        Decided::Approved => "It was approved.",
        Decided::Denied => "It was denied.",
    }
}

/// What became of a person's own answer, when its card left for this reason instead.
pub fn fate_of_answer(why: Leaving) -> &'static str {
    match why {
        Leaving::Withdrawn | Leaving::Away => "may not have arrived",
        _ => "had no effect",
    }
}
