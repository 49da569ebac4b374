//! Starts a station that inherits no folder, open file or private variable from the session that needed it first.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use slopdeck_core::{keys::Key, station::Build};

use super::messages::Starter;
use crate::{
    Folders,
    background::{self, LOG, network},
};

/// The subcommand that runs a station.
pub const COMMAND: &str = "station";

impl Starter {
    /// This process, as a starter of stations.
    pub fn this(folders: &Folders) -> Self {
        let trace = env::var_os(LOG).filter(|value| !value.is_empty() && value != "0").map(PathBuf::from);
        let trace = trace.map(|path| if path.is_absolute() { path } else { folders.data.join("station.log") });
        let ours = crate::version();
        let version = [ours.major, ours.minor, ours.patch];
        let network = Key::new(&format!("{:?}", network())).hash().as_str().into();
        Self { build: Build { version, network }, trace }
    }
}

/// Starts a station with `program`, which is a `slopdeck`. If one runs already, the new one ends by itself.
///
/// # Errors
/// If the program cannot be run.
pub fn start(program: &Path, folders: &Folders) -> io::Result<()> {
    background::start(program, &[COMMAND.as_ref(), folders.config.as_ref(), folders.data.as_ref()]).map_err(|error| {
        io::Error::new(error.kind(), format!("the station cannot start: {}: {error}", program.display()))
    })
}
