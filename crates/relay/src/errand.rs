//! Takes one hook to the station and brings back its decision, in a bounded time whatever the station does.

use std::{io, thread, time::Duration};

use slopdeck_client::{
    Folders,
    station::{Client, HookCall, MAKING_WAY, Reply, Request},
};
use slopdeck_core::decision::Decision;

/// Between the station's own 540 s and Claude Code's 600 s.
const HOLDING: Duration = Duration::from_secs(570);
/// How many stations in a row may hold one hook.
const MOST_STATIONS: usize = 5;

/// What a person decided about the hook, if it waits for that.
///
/// # Errors
/// If no station took the hook.
pub fn run(folders: &Folders, mut call: HookCall, payload: &[u8]) -> io::Result<Decision> {
    let client = Client::new(folders)?;
    call.bytes = payload.len();
    for _ in 0..MOST_STATIONS {
        let mut station = client.connect(&Request::Hook(call.clone().into()), payload)?;
        let Some(hold) = &mut call.hold else { break };
        match station.read(Some(HOLDING)) {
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
