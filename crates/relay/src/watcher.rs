//! The watcher: one process for each running turn, which reports what no hook does.

use std::{
    env, io,
    process::{self, Command, Stdio},
    thread,
    time::Duration,
};

use slopdeck_client::{Folders, last_error, stamp};
use slopdeck_core::wire::{Envelope, Kind, SessionContent, SessionId};

use crate::{
    Failure,
    claude::{Doing, Status},
    store::{Record, Store},
    uplink::Uplink,
};

pub const FLAG: &str = "--watch";
const POLL: Duration = Duration::from_millis(100);

/// Starts a session's watcher, and returns its process id.
pub fn spawn(folders: &Folders, session: &SessionId) -> io::Result<u32> {
    let mut command = Command::new(env::current_exe()?);
    command.args([slopdeck_client::hooks::COMMAND, FLAG, session.as_str()]);
    // It must not keep the project's folder in use, nor go when Claude Code ends the hook that started it.
    command.current_dir(&folders.data).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 0x8;
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP,
        );
    }
    command.spawn().map(|child| child.id())
}

#[derive(PartialEq)]
enum Next {
    Watch,
    Rest,
    SessionOver,
}

pub fn run(folders: &Folders, session: &SessionId) -> Result<(), Failure> {
    let store = Store::new(folders, session);
    store.sweep();
    let mut status = None;
    while let Some((reports, project, next)) = store.amend(|record| look(record, session, &mut status)) {
        if next == Next::SessionOver {
            store.remove();
        }
        // The config is read afresh, as keys may be rotated during a turn.
        if !reports.is_empty()
            && let Err(failure) = Uplink::new(folders)?.report(reports, &SessionContent { project, activity: None })
        {
            last_error::record(folders, &failure);
        }
        if next != Next::Watch {
            break;
        }
        thread::sleep(POLL);
    }
    Ok(())
}

fn look(record: &mut Record, session: &SessionId, status: &mut Option<Status>) -> (Vec<Envelope>, String, Next) {
    let project = record.project.clone();
    if record.watcher != Some(process::id()) {
        return (Vec::new(), project, Next::Rest);
    }
    let now = stamp();
    *status =
        record.claude.status(session).and_then(|new| if new.doing == Doing::InMenu { *status } else { Some(new) });
    if !record.claude.is_alive() {
        let end = Envelope { stamp: Some(now), ..Envelope::new(Kind::End, session.clone()) };
        return (record.journal.hear(end), project, Next::SessionOver);
    }
    let reports = record.journal.look(*status, now);
    if record.journal.needs_watching() {
        return (reports, project, Next::Watch);
    }
    record.watcher = None;
    (reports, project, Next::Rest)
}
