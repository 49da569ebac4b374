//! The tracker's timers, and how long each runs.

use crate::Millis;

/// The tracker's timers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    /// The agent has gone idle and no hook says why, so the person stopped it. The hook of a finish gets this long.
    Escape,
    /// The same, when the agent was idle before the turn began or only subagents are at work. Its status may lag then.
    Lull,
    /// The status and the hooks are written apart, and agree about prompts after this long.
    Settle,
    /// The agent shows a dialog and no hook has told of one.
    Unannounced,
    /// The agent is busy again after a finish, so a prompt that was typed ahead has begun.
    Sequel,
    /// The agent has begun afresh and no hook tells of a finish, so Esc cut the turn short for a prompt typed ahead.
    Overtaken,
    /// A hook may start this long after the end of its turn without meaning that the turn goes on.
    Straggler,
    /// With only hooks to go by, a running turn is believed for longer than the longest command or hold.
    RunningSilence,
    /// A dialog waits for as long as the person is away. This only clears one whose agent was killed.
    WaitingSilence,
}

impl Timer {
    /// Those that change something when they run out. The others only bound how reports are read.
    pub(super) const FIRING: [Self; 6] =
        [Self::Overtaken, Self::Escape, Self::Lull, Self::Settle, Self::Unannounced, Self::Sequel];

    /// How long it runs.
    pub const fn span(self) -> Millis {
        match self {
            Self::Escape | Self::Settle => 250,
            Self::Sequel => 400,
            Self::Unannounced | Self::Overtaken => 750,
            Self::Lull | Self::Straggler => 2000,
            Self::RunningSilence => 15 * 60_000,
            Self::WaitingSilence => 8 * 60 * 60_000,
        }
    }
}
