//! Where slopdeck's folders and programs are. A host started from the desktop lacks the shell's variables, so the
//! installer notes them in the plugin's folder.

use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use serde::{Deserialize, Serialize};
use slopdeck_client::Folders;

const FILE: &str = "workstation.json";
const CLAUDE_FOLDER: &str = "CLAUDE_CONFIG_DIR";

#[derive(Clone, Serialize, Deserialize)]
pub struct Workstation {
    version: u32,
    config: PathBuf,
    pub data: PathBuf,
    /// The folders to find programs in.
    path: Vec<PathBuf>,
    /// `CLAUDE_CONFIG_DIR`, which holds the login that Dispatch needs.
    claude: Option<PathBuf>,
}

impl Workstation {
    /// As this process sees it.
    pub fn here() -> io::Result<Self> {
        let Folders { config, data } = Folders::find()?;
        let mut path: Vec<_> = env::current_exe()?.parent().map(Path::to_owned).into_iter().collect();
        path.push(data.join("bin"));
        path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()));
        // Where Claude Code's own installer puts it.
        path.extend(std::env::home_dir().map(|home| home.join(".local").join("bin")));
        Ok(Self { version: 1, config, data, path, claude: env::var_os(CLAUDE_FOLDER).map(PathBuf::from) })
    }

    /// As the installer saw it, or as this process does if the plugin was installed by hand.
    pub fn of_plugin() -> io::Result<Self> {
        let here = Self::here()?;
        // Not `current_exe`, which follows the link of a `--dev` install out of the plugin's folder.
        let file = PathBuf::from(env::args_os().next().unwrap_or_default()).with_file_name(FILE);
        Ok(match fs::read(file).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok()) {
            Some(noted) => Self { path: [noted.path.clone(), here.path].concat(), ..noted },
            None => here,
        })
    }

    pub fn note_in(&self, plugin: &Path) -> io::Result<()> {
        fs::write(plugin.join(FILE), serde_json::to_vec_pretty(self)?)
    }

    pub fn folders(&self) -> Folders {
        Folders { config: self.config.clone(), data: self.data.clone() }
    }

    /// A command for the named program, if it can be found.
    pub fn command(&self, name: &str) -> Option<Command> {
        let path: OsString = env::join_paths(&self.path).ok()?;
        let mut command = Command::new(which::which_in(name, Some(&path), &self.data).ok()?);
        command.env("PATH", path).envs(self.claude.iter().map(|folder| (CLAUDE_FOLDER, folder)));
        // So that slopdeck's other programs find the same folders.
        if self.config == self.data {
            command.env(Folders::VARIABLE, &self.data);
        } else {
            let folders = [("XDG_CONFIG_HOME", &self.config), ("XDG_DATA_HOME", &self.data)];
            command.envs(folders.into_iter().filter_map(|(name, folder)| Some((name, folder.parent()?))));
        }
        slopdeck_client::background::without_window(&mut command);
        Some(command)
    }
}
