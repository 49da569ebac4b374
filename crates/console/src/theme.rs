//! The phone deck's accents, from the 256 colours that every terminal has.

use std::time::Duration;

use ratatui::style::Color;
use slopdeck_core::wire::Tier;

pub const QUIET: Color = Color::Indexed(246);
pub const RUNNING: Color = Color::Indexed(209);
pub const DONE: Color = Color::Indexed(78);
pub const ATTENTION: Color = Color::Indexed(220);
pub const PAUSED: Color = Color::Indexed(141);
pub const DANGER: Color = Color::Indexed(203);
pub const CODE: Color = Color::Indexed(117);
pub const INK: Color = Color::Indexed(16);

pub fn tier(tier: Tier) -> (&'static str, Color) {
    match tier {
        Tier::Routine => ("Routine", QUIET),
        Tier::Notable => ("Notable", ATTENTION),
        Tier::High => ("High risk", DANGER),
    }
}

pub fn clock(time: Duration) -> String {
    match (time.as_secs() / 3600, time.as_secs() / 60 % 60, time.as_secs() % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
