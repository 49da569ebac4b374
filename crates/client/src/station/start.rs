//! Starts a station that keeps nothing of the session which happened to need it first.

use std::{
    env,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use slopdeck_core::keys::Key;

use super::Starter;
use crate::Folders;

/// The subcommand that runs a station. With [`DETACH`] it starts one in the background and exits.
pub const COMMAND: &str = "station";
/// See [`COMMAND`].
pub const DETACH: &str = "--detach";
/// Turns the trace on: `1` for `station.log` in the data folder, or the full path of a file.
pub const LOG: &str = "SLOPDECK_LOG";

/// The variables that say how to reach the network. Each proxy's is also read in capitals.
const PROXIES: [&str; 4] = ["https_proxy", "http_proxy", "all_proxy", "no_proxy"];
const CERTIFICATES: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];

impl Starter {
    /// This process, as a starter of stations.
    pub fn this(folders: &Folders) -> Self {
        let trace = env::var_os(LOG).filter(|value| !value.is_empty() && value != "0").map(PathBuf::from);
        let trace = trace.map(|path| if path.is_absolute() { path } else { folders.data.join("station.log") });
        let version = crate::version_numbers(env!("CARGO_PKG_VERSION"));
        Self { version, network: Key::new(&format!("{:?}", network())).hash().as_str().into(), trace }
    }
}

/// Starts a station with `program`, which is a `slopdeck`. If one runs already, the new one ends by itself.
///
/// # Errors
/// If the program cannot be run.
pub fn start(program: &Path, folders: &Folders) -> io::Result<()> {
    let mut command = Command::new(program);
    command.args([COMMAND, DETACH]).args([&folders.config, &folders.data]);
    // Windows' network library does not start without `SystemRoot`.
    command.env_clear().envs(network()).envs(["SystemRoot", LOG].into_iter().filter_map(variable));
    command.current_dir(program.ancestors().last().unwrap_or(program));
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // Keeps a console window from flashing up.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, winsafe::co::CREATE::DETACHED_PROCESS.raw());
    let ended = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    match ended {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => {
            Err(io::Error::other(format!("the station cannot start: {} ended with {status}", program.display())))
        }
        Err(error) => {
            Err(io::Error::new(error.kind(), format!("the station cannot start: {}: {error}", program.display())))
        }
    }
}

fn network() -> Vec<(OsString, OsString)> {
    let proxies = PROXIES.into_iter().flat_map(|name| [variable(name), variable(&name.to_uppercase())]).flatten();
    // The station has another working folder.
    let in_full = |(name, paths): (OsString, OsString)| {
        let paths: Vec<_> = env::split_paths(&paths).filter_map(|path| std::path::absolute(path).ok()).collect();
        Some((name, env::join_paths(paths).ok()?))
    };
    proxies.chain(CERTIFICATES.into_iter().filter_map(variable).filter_map(in_full)).collect()
}

fn variable(name: &str) -> Option<(OsString, OsString)> {
    Some((name.into(), env::var_os(name)?))
}
