//! Takes one hook to the station and brings back its reply, in a bounded time whatever the station does.

use std::{env, io, thread, time::Duration};

use slopdeck_client::{
    Folders,
    station::{Connection, HookCall, Reply, Request},
};

/// The longest that a station may take to say whether the hook is held.
const TAKING: Duration = Duration::from_secs(5);
/// Between the station's own 540 s and Claude Code's 600 s.
const HOLDING: Duration = Duration::from_secs(570);
/// A held hook that is told to ask again lets the hook that caused this start the next station.
const MAKING_WAY: Duration = Duration::from_millis(300);
const TRIES: usize = 5;

/// What the hook is to print, if anything.
///
/// # Errors
/// If no station took the hook.
pub fn run(folders: &Folders, call: &HookCall, payload: &[u8]) -> io::Result<Option<String>> {
    let mut fallback = None;
    converse(folders, call.clone(), payload, &mut fallback).or_else(|error| fallback.map(Some).ok_or(error))
}

/// Sets `fallback` once a station holds the hook.
fn converse(
    folders: &Folders,
    mut call: HookCall,
    payload: &[u8],
    fallback: &mut Option<String>,
) -> io::Result<Option<String>> {
    let program = env::current_exe()?;
    for _ in 0..TRIES {
        let mut station = Connection::open_or_start(&program, folders, &Request::Hook(call.clone().into()))?;
        _ = station.writer().send_bytes(payload);
        let mut reply = station.read(Some(TAKING));
        if let Ok(Reply::Held(if_lost)) = reply {
            *fallback = Some(if_lost);
            call.hold.iter_mut().for_each(|hold| hold.was_held = true);
            reply = station.read(Some(HOLDING));
        }
        match reply {
            Ok(Reply::Done(decision)) => return Ok(decision),
            Ok(Reply::Again) if fallback.is_some() => thread::sleep(MAKING_WAY),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                return Err(io::Error::other("the station does not answer: if it is suspended, end its process"));
            }
            // A station that was killed has lost the card. One that was just leaving never took the hook.
            _ if fallback.is_some() => break,
            _ => {}
        }
    }
    Err(io::Error::other("the station keeps closing its connections"))
}
