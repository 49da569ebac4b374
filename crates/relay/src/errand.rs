//! Takes one hook to the station and brings back its reply, in a bounded time whatever the station does.

use std::{
    env, io,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use slopdeck_client::{
    Folders,
    station::{Connection, HookCall, Reply, Request},
};

/// The longest that a station may take to start and to say whether the hook is held.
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
pub fn run(folders: &Folders, call: &HookCall, payload: &Arc<Vec<u8>>) -> io::Result<Option<String>> {
    let (sender, replies) = mpsc::channel();
    let (folders, call, payload) = (folders.clone(), call.clone(), payload.clone());
    thread::spawn(move || {
        if let Err(error) = converse(&folders, call, &payload, &|reply| _ = sender.send(Ok(reply))) {
            _ = sender.send(Err(error));
        }
    });
    let mut fallback = None;
    loop {
        let silent = |_| Err(io::Error::other("the station does not answer: if it is suspended, end its process"));
        match replies.recv_timeout(if fallback.is_some() { HOLDING } else { TAKING }).unwrap_or_else(silent) {
            Ok(Reply::Done(decision)) => return Ok(decision),
            Ok(Reply::Held(reply)) => fallback = Some(reply),
            Ok(_) => {}
            Err(error) => return fallback.map(Some).ok_or(error),
        }
    }
}

fn converse(folders: &Folders, mut call: HookCall, payload: &[u8], hear: &dyn Fn(Reply)) -> io::Result<()> {
    let (program, mut is_held) = (env::current_exe()?, false);
    for _ in 0..TRIES {
        let mut station = Connection::open_or_start(&program, folders, &Request::Hook(call.clone().into()))?;
        _ = station.writer().send_bytes(payload);
        let mut reply = station.read();
        while let Ok(held @ Reply::Held(_)) = reply {
            is_held = true;
            call.hold.iter_mut().for_each(|hold| hold.was_held = true);
            hear(held);
            reply = station.read();
        }
        match reply {
            Ok(done @ Reply::Done(_)) => {
                hear(done);
                return Ok(());
            }
            Ok(Reply::Again) if is_held => thread::sleep(MAKING_WAY),
            // A station that was killed has lost the card. One that was just leaving never took the hook.
            _ if is_held => break,
            _ => {}
        }
    }
    Err(io::Error::other("the station keeps closing its connections"))
}
