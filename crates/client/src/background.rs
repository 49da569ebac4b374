//! Starts the processes that outlive whoever needed them first, such as the station.
//!
//! An agent ends a hook with all of its descendants, and waits until every copy of the hook's output is closed. So a
//! short-lived process, `slopdeck detach`, stands between the two and passes on no open file.

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    path::Path,
    process::{Command, Stdio},
};

/// The subcommand that calls [`detach`] with the arguments that follow it.
pub const COMMAND: &str = "detach";
/// Turns the station's trace on: `1` for `station.log` in the data folder, or the full path of a file.
pub const LOG: &str = "SLOPDECK_LOG";

/// The variables that say how to reach the network. Each proxy's is also read in capitals.
const PROXIES: [&str; 4] = ["https_proxy", "http_proxy", "all_proxy", "no_proxy"];
/// Windows' network library does not start without the first. The next four say where git and its settings are.
const KEPT: [&str; 6] = ["SystemRoot", "PATH", "HOME", "USERPROFILE", "XDG_CONFIG_HOME", LOG];
const CERTIFICATES: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];

/// Runs `program`, which is a `slopdeck`, in the background. It keeps only a few of this process's variables.
///
/// # Errors
/// If the program cannot be run.
pub fn start(program: &Path, arguments: &[&OsStr]) -> io::Result<()> {
    let mut command = Command::new(program);
    command.arg(COMMAND).args(arguments).current_dir(program.ancestors().last().unwrap_or(program));
    command.env_clear().envs(network()).envs(KEPT.into_iter().filter_map(variable));
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let status =
        without_window(&mut command).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    if status.success() { Ok(()) } else { Err(io::Error::other(format!("it ended with {status}"))) }
}

/// Runs this program again with `arguments`, and returns at once.
///
/// # Errors
/// If it cannot be run.
#[cfg(unix)]
pub fn detach(arguments: &[OsString]) -> io::Result<()> {
    close_fds::set_fds_cloexec(3, &[]);
    Command::new(env::current_exe()?).args(arguments).spawn().map(drop)
}

/// Runs this program again with `arguments`, and returns at once.
///
/// # Errors
/// If it cannot be run.
#[cfg(windows)]
pub fn detach(arguments: &[OsString]) -> io::Result<()> {
    use winsafe::co::CREATE;

    // The standard library would pass on every handle that can be inherited. The arguments are words and paths, which
    // hold no quotation mark, and a final backslash is doubled so that it does not escape ours.
    let quote = |word: &OsString| {
        let word = word.to_string_lossy();
        format!(r#""{word}{}""#, &word[word.trim_end_matches('\\').len()..])
    };
    let line = [env::current_exe()?.into()].iter().chain(arguments).map(quote).collect::<Vec<_>>().join(" ");
    let create = |flags| {
        let flags = flags | CREATE::DETACHED_PROCESS | CREATE::NEW_PROCESS_GROUP;
        winsafe::CreateProcess(
            None,
            Some(&line),
            None,
            None,
            false,
            flags,
            &[],
            None,
            &mut winsafe::STARTUPINFO::default(),
        )
    };
    // An agent that keeps its hooks in a job may not let them leave it.
    create(CREATE::BREAKAWAY_FROM_JOB).or_else(|_| create(CREATE::NoValue)).map(drop).map_err(io::Error::other)
}

/// Keeps a child off this console on Windows, and from opening a window of its own.
pub fn without_window(command: &mut Command) -> &mut Command {
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, winsafe::co::CREATE::NO_WINDOW.raw());
    command
}

/// Leaves the terminal and the process group that this process was started in, so that their signals miss it.
pub fn leave_terminal() {
    #[cfg(unix)]
    let _has_left_already = rustix::process::setsid();
}

/// This process's proxy and certificate variables.
pub(crate) fn network() -> Vec<(OsString, OsString)> {
    let proxies = PROXIES.into_iter().flat_map(|name| [variable(name), variable(&name.to_uppercase())]).flatten();
    // A background process has another working folder.
    let in_full = |(name, paths): (OsString, OsString)| {
        let paths: Vec<_> = env::split_paths(&paths).filter_map(|path| std::path::absolute(path).ok()).collect();
        Some((name, env::join_paths(paths).ok()?))
    };
    proxies.chain(CERTIFICATES.into_iter().filter_map(variable).filter_map(in_full)).collect()
}

fn variable(name: &str) -> Option<(OsString, OsString)> {
    Some((name.into(), env::var_os(name)?))
}
