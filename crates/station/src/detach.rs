//! Cuts the station loose from the hook that started it.
//!
//! An agent ends a hook with all of its descendants, and waits until every copy of the hook's output is closed. So a
//! short-lived process stands between the two, and passes on no open file.

use std::{env, io};

use slopdeck_client::{Folders, station::COMMAND};

/// Starts a station in the background, and returns at once.
///
/// # Errors
/// If this program cannot be run again.
#[cfg(unix)]
pub fn detach(folders: &Folders) -> io::Result<()> {
    close_fds::set_fds_cloexec(3, &[]);
    std::process::Command::new(env::current_exe()?)
        .arg(COMMAND)
        .args([&folders.config, &folders.data])
        .spawn()
        .map(drop)
}

/// Starts a station in the background, and returns at once.
///
/// # Errors
/// If this program cannot be run again.
#[cfg(windows)]
pub fn detach(folders: &Folders) -> io::Result<()> {
    use winsafe::co::CREATE;

    // The standard library would pass on every handle that can be inherited. A Windows path holds no quotation mark,
    // and the dot keeps a final backslash from escaping ours.
    let (program, [config, data]) = (env::current_exe()?, [&folders.config, &folders.data].map(|path| path.join(".")));
    let line = format!(r#""{}" {COMMAND} "{}" "{}""#, program.display(), config.display(), data.display());
    let create = |flags| {
        let flags = flags | CREATE::DETACHED_PROCESS | CREATE::NEW_PROCESS_GROUP;
        winsafe::CreateProcess(None, Some(&line), None, None, false, flags, &[], None, &mut Default::default())
    };
    // An agent that keeps its hooks in a job may not let them leave it.
    create(CREATE::BREAKAWAY_FROM_JOB).or_else(|_| create(CREATE::NoValue)).map(drop).map_err(io::Error::other)
}

/// Leaves the terminal and the process group that the station was started in.
pub fn lead_own_session() {
    #[cfg(unix)]
    let _leads_one_already = rustix::process::setsid();
}
