//! Where slopdeck keeps its files.

use std::{
    env, io,
    path::{self, PathBuf},
};

/// slopdeck's folders. Nothing creates them before it has something to write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folders {
    /// Holds the config, and so the keys: `~/.config/slopdeck` on Linux.
    pub config: PathBuf,
    /// Holds programs, logs and what running sessions note: `~/.local/share/slopdeck` on Linux.
    pub data: PathBuf,
}

impl Folders {
    /// Names one folder to use for both. Windows has no other way to move them.
    pub const VARIABLE: &str = "SLOPDECK_DIR";

    /// The current user's, by `HOME` and the XDG variables or the platform's own rule.
    ///
    /// # Errors
    /// If the user has no home folder.
    pub fn find() -> io::Result<Self> {
        if let Some(folder) = env::var_os(Self::VARIABLE).filter(|folder| !folder.is_empty()) {
            return path::absolute(folder).map(|folder| Self { config: folder.clone(), data: folder });
        }
        // The local folder, because Windows copies the roaming one to other machines.
        let (config, data) = dirs::config_local_dir()
            .zip(dirs::data_local_dir())
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "cannot find your home folder: set HOME"))?;
        Ok(Self { config: config.join("slopdeck"), data: data.join("slopdeck") })
    }

    /// The config file.
    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.json")
    }

    /// Where the relay notes its last error and each session's turn.
    pub fn relay(&self) -> PathBuf {
        self.data.join("relay")
    }
}
