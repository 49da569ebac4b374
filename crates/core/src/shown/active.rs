//! The `active` and `next` sessions of a workspace's state, which a program can show without remembering anything.

use super::stage::LINGER;
use crate::{
    Millis,
    wire::{Phase, Turn},
};

/// The active session, and the live one to follow it. `turns` is in the order in which the sessions last moved.
pub fn active_and_next<T: Copy>(now: Millis, turns: impl Iterator<Item = (T, Turn)>) -> (Option<T>, Option<T>) {
    let mut believed: Vec<_> = turns.filter(|(_, turn)| turn.phase(now).is_some()).collect();
    let active = take_foremost(now, &mut believed);
    believed.retain(|(_, turn)| turn.is_live(now));
    let next = take_foremost(now, &mut believed);
    (active, next)
}

/// Takes out the session that has waited longest, or else the one that moved last, a person's before a script's.
fn take_foremost<T: Copy>(now: Millis, turns: &mut Vec<(T, Turn)>) -> Option<T> {
    let waits = |turn: &Turn| turn.phase(now) == Some(Phase::Waiting);
    let is_recent = |turn: &Turn| turn.end.is_none_or(|(_, at)| now < at + LINGER);
    let longest_wait = turns.iter().position(|(_, turn)| !turn.unattended && waits(turn));
    let latest_of_a_person = turns.iter().rposition(|(_, turn)| !turn.unattended && is_recent(turn));
    let latest = turns.len().checked_sub(1);
    let (session, _) = turns.remove(longest_wait.or(latest_of_a_person).or(latest)?);
    Some(session)
}
