//! Takes one hook to the station and brings back its reply, in a bounded time whatever the station does.

use std::{env, io, thread, time::Duration};

use slopdeck_client::{
    Folders,
    station::{Connection, HookCall, Reply, Request},
};
use slopdeck_core::decision::Decision;

/// The longest that a station may take to say whether the hook is held.
const TAKING: Duration = Duration::from_secs(5);
/// Between the station's own 540 s and Claude Code's 600 s.
const HOLDING: Duration = Duration::from_secs(570);
/// A held hook that is told to ask again lets the hook that caused this start the next station.
const MAKING_WAY: Duration = Duration::from_millis(300);
const TRIES: usize = 5;

/// What a person decided about the hook, if it waits for that.
///
/// # Errors
/// If no station took the hook.
pub fn run(folders: &Folders, mut call: HookCall, payload: &[u8]) -> io::Result<Decision> {
    let program = env::current_exe()?;
    call.bytes = payload.len();
    for _ in 0..TRIES {
        let mut station = Connection::open_or_start(&program, folders, &Request::Hook(call.clone().into()))?;
        _ = station.writer().send_bytes(payload);
        let mut reply = station.read(Some(TAKING));
        if let (Ok(Reply::Held), Some(hold)) = (&reply, &mut call.hold) {
            hold.was_held = true;
            reply = station.read(Some(HOLDING));
        }
        let was_held = call.hold.as_ref().is_some_and(|hold| hold.was_held);
        match reply {
            Ok(Reply::Done) => return Ok(Decision::Undecided),
            Ok(Reply::Decided(decision)) => return Ok(decision),
            Ok(Reply::Again) if was_held => thread::sleep(MAKING_WAY),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                return Err(io::Error::other("the station does not answer: if it is suspended, end its process"));
            }
            // A station that was killed has lost the card. One that was just leaving never took the hook.
            _ if was_held => return Ok(Decision::Undecided),
            _ => {}
        }
    }
    Err(io::Error::other("the station keeps closing its connections"))
}
