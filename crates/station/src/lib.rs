//! The station's process: a shell over [`slopdeck_core::station`] that gives it hooks, statuses, a link and a clock.
//!
//! One thread does all of the deciding. Whatever reads a project's files, going to a terminal and the link's plain requests
//! run on others, since they block.

mod adapters;
mod aside;
mod bridges;
mod callers;
mod claude;
mod drawings;
mod followed;
mod hook_caller;
mod journeys;
mod lines;
mod link;
mod links;
mod memories;
mod names;
mod notes;
mod repository;
mod rivals;
mod server;
mod setup;
mod trace;
mod watch;
mod watches;
mod writings;

use std::{cell::RefCell, fs::File, io, rc::Rc, thread, time::Duration};

use interprocess::local_socket::{ListenerOptions, tokio::Listener, traits::tokio::Listener as _};
use slopdeck_client::{Folders, background, last_error, station::Place, uptime};
use slopdeck_core::station::Departure;
use tokio::{
    sync::{Semaphore, mpsc},
    task::{LocalSet, spawn_local},
    time::sleep,
};

use self::{
    journeys::Journeys,
    server::{Server, Shared},
};

/// Fewer than the 256 open files that macOS allows, so that the link and the notes can always be opened.
const MOST_CALLERS: usize = 200;
/// Time for the last replies and the last update to get out.
const FAREWELL: Duration = Duration::from_millis(100);

/// Runs this machine's station until it has no more to do. Returns at once if there is one already.
///
/// # Errors
/// If it cannot start. The error is also kept for `slopdeck status`.
pub fn run(folders: &Folders) -> io::Result<()> {
    background::leave_terminal();
    last_error::record_panics(folders, "the station");
    let place = Place::here(&folders.data);
    let program = std::env::current_exe()?;
    let outcome = lock(&place).and_then(|lock| {
        let Some(_lock) = lock else { return Ok(None) };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(32).build()?;
        let departure = LocalSet::new().block_on(&runtime, async {
            let listener = place.listen(|options: ListenerOptions<'_>| options.create_tokio())?;
            io::Result::Ok(serve(folders, &place, listener).await)
        });
        // A read of a file on a dead network share must not keep the next station waiting for the lock.
        runtime.shutdown_background();
        departure.map(Some)
    });
    match outcome {
        Ok(Some(Departure::Replaced)) => slopdeck_client::station::start(&program, folders),
        Err(error) => {
            last_error::record(folders, &error);
            Err(error)
        }
        Ok(_) => Ok(()),
    }
}

/// The system frees a lock however its process ends, so neither a stale socket nor a reused process id can mislead.
fn lock(place: &Place) -> io::Result<Option<File>> {
    let file = place.lock_file()?;
    // The station that holds it may be on its way out.
    for _ in 0..40 {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(std::fs::TryLockError::Error(error)) => return Err(error),
            Err(std::fs::TryLockError::WouldBlock) if place.connect().is_ok() => break,
            Err(std::fs::TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(20)),
        }
    }
    Ok(None)
}

async fn serve(folders: &Folders, place: &Place, listener: Listener) -> Departure {
    let (events, from_link) = mpsc::channel(16);
    let (journeys, mut arrivals) = Journeys::new();
    let server = Rc::new(RefCell::new(Server::new(folders, place, events, journeys)));
    let changed = server.borrow().changed.clone();
    let status_changed = server.borrow().watches.changed.clone();
    let accepting = spawn_local(accept(listener, server.clone()));
    let hearing = spawn_local(server::hear_link(server.clone(), from_link));
    let departure = loop {
        let wake_at = match server.borrow_mut().keep_time(uptime()) {
            Ok(wake_at) => wake_at,
            Err(departure) => break departure,
        };
        tokio::select! {
            Some((session, went)) = arrivals.recv() => server.borrow_mut().take_arrival(&session, went),
            () = status_changed.notified() => server.borrow_mut().tick(uptime()),
            () = changed.notified() => {}
            () = sleep(Duration::from_millis(wake_at.saturating_sub(uptime()))) => {}
        }
    };
    accepting.abort();
    hearing.abort();
    sleep(FAREWELL).await;
    departure
}

async fn accept(listener: Listener, server: Shared) {
    let room = std::sync::Arc::new(Semaphore::new(MOST_CALLERS));
    let seats = Rc::new(callers::Seats::new());
    while let Ok(seat) = room.clone().acquire_owned().await {
        match listener.accept().await {
            Ok(stream) => {
                let server = server.clone();
                let seats = seats.clone();
                spawn_local(async move {
                    // Whatever goes wrong costs this connection and nothing else.
                    _ = callers::serve(&server, &seats, stream).await;
                    drop(seat);
                });
            }
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
    }
}
