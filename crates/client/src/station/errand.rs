//! Takes one hook to the station and brings back its decision, in a bounded time whatever the station does.

use std::{io, thread, time::Duration};

use slopdeck_core::{Millis, decision::Decision};

use super::{Client, HookCall, MAKING_WAY, Reply, Request};
use crate::{Folders, uptime};

/// How much longer than its station a hook waits, in case that is suspended.
const SPARE: Millis = 30_000;

/// What a person decided about the hook, if it waits for that. A station holds it for `longest` at most.
///
/// # Errors
/// If no station took the hook.
pub fn run(folders: &Folders, mut call: HookCall, payload: &[u8], longest: Millis) -> io::Result<Decision> {
    let client = Client::new(folders)?;
    let give_up_at = call.at + longest + SPARE;
    call.bytes = payload.len();
    while uptime() < give_up_at {
        let mut station = client.connect(&Request::Hook(call.clone().into()), payload)?;
        let Some(hold) = &mut call.hold else { break };
        let time_left = Duration::from_millis(give_up_at.saturating_sub(uptime()).max(1));
        match station.read(Some(time_left)) {
            Ok(Reply::Decided(decision)) => return Ok(decision),
            Ok(Reply::Again) => {
                hold.was_held = true;
                thread::sleep(MAKING_WAY);
            }
            // A station that was killed or suspended has lost the card.
            Ok(_) | Err(_) => break,
        }
    }
    Ok(Decision::Undecided)
}
