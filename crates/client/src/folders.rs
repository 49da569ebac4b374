//! Where slopdeck keeps its files.

use std::{
    env, fs, io,
    path::{self, Path, PathBuf},
};

use serde::{Deserialize, Serialize};

/// slopdeck's folders. Nothing creates them before it has something to write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

    /// Where an install notes its folders for its copy of the program.
    pub fn note_for(program: &Path) -> PathBuf {
        program.with_file_name("folders-v1.json")
    }

    /// Those noted for the running program, if any. An app that hosts Claude Code may lack the shell's variables.
    pub fn noted() -> Option<Self> {
        serde_json::from_slice(&fs::read(Self::note_for(&env::current_exe().ok()?)).ok()?).ok()
    }

    /// The installed copy of a program, such as `slopdeck`.
    pub fn program(&self, name: &str) -> PathBuf {
        self.data.join("bin").join(format!("{name}{}", env::consts::EXE_SUFFIX))
    }

    /// The config file.
    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.json")
    }

    /// The store of workspaces, which holds their keys.
    pub fn workspaces_file(&self) -> PathBuf {
        self.config.join("workspaces.json")
    }

    /// The folder that says how each gateway of `slopdeck serve` last ran.
    pub fn gateway_records(&self) -> PathBuf {
        self.config.join("gateways")
    }

    /// The two files that say that this machine has a gate. No one folder holds both, so whichever folder is lost, the
    /// gate's hooks can still tell a broken install from none.
    pub fn gate_records(&self) -> [PathBuf; 2] {
        const NAME: &str = "gate-v1.json";
        let outside =
            if self.config == self.data { self.data.with_added_extension(NAME) } else { self.config.join(NAME) };
        [self.data.join(NAME), outside]
    }

    /// Where hooks and the station note their last error.
    pub fn relay(&self) -> PathBuf {
        self.data.join("relay")
    }
}

/// Claude Code's config folder, if the user has a home.
pub fn claude_folder() -> Option<PathBuf> {
    match env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => path::absolute(folder).ok(),
        None => Some(env::home_dir()?.join(".claude")),
    }
}

/// Where an organisation puts its settings for Claude Code.
pub fn claude_managed_folder() -> &'static Path {
    Path::new(if cfg!(windows) {
        r"C:\Program Files\ClaudeCode"
    } else if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode"
    } else {
        "/etc/claude-code"
    })
}
