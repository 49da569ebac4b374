//! The config file: which workspace is in use, and where hooks were installed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    file::{self, Error, VersionedFile},
    version1::{self, OldWorkspace},
    workspace::Workspace,
    workspaces::workspaces,
};
use crate::{
    Folders,
    agents::AgentInstall,
    hooks::{Gate, Options},
};

const VERSION: u32 = 2;

/// What is installed on a workstation. Every install, for the user or for a project, shares one workspace.
#[derive(Clone, Debug)]
pub struct Config {
    /// The workspace in use.
    pub workspace: Workspace,
    /// Where our hooks were installed.
    pub installs: Vec<Install>,
    /// Where other agents were connected.
    pub agents: Vec<AgentInstall>,
    /// Any other member of the file, such as a newer release's, kept as it is.
    pub other: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// An id in the store of workspaces.
    #[serde(default)]
    workspace: String,
    #[serde(default)]
    installs: Vec<Install>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    agents: Vec<AgentInstall>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

/// Our hooks for one project, or for one of Claude Code's config folders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Install {
    /// Claude Code's settings file.
    pub settings: PathBuf,
    /// The project's folder, unless the install is for every project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    /// Whether the hooks are http hooks, not the relay.
    #[serde(default)]
    pub direct: bool,
    /// Whether hooks that a plugin could carry are in the settings file instead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_settings: bool,
    /// What is held.
    #[serde(flatten)]
    pub options: Options,
    /// Any other member, kept as it is.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Install {
    /// Claude Code's config folder, if the install is for every project.
    pub fn claude_folder(&self) -> Option<&Path> {
        if self.project.is_none() { self.settings.parent() } else { None }
    }

    /// That folder, if a plugin there is to carry the hooks.
    pub fn plugin_home(&self) -> Option<&Path> {
        if self.direct || self.in_settings { None } else { self.claude_folder() }
    }
}

impl Config {
    /// A config with no installs.
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, installs: Vec::new(), agents: Vec::new(), other: Map::new() }
    }

    /// Reads the config, and its workspace from the store.
    ///
    /// # Errors
    /// If either is missing, unreadable, malformed or from a later release.
    pub fn load(folders: &Folders) -> Result<Self, Error> {
        let file = VersionedFile::read(folders.config_file(), VERSION)?;
        let Stored { workspace: id, mut installs, agents, mut other, .. } = file.parse()?;
        let mut known = workspaces(folders)?.into_iter();
        let workspace = if file.version == VERSION {
            known.find(|known| known.id == id)
        } else {
            let old: OldWorkspace = file.parse()?;
            version1::strip(&mut other);
            known.find(|known| known.deck_key == old.deck_key)
        };
        let workspace = workspace.ok_or_else(|| Error::Missing(folders.workspaces_file()))?;
        // On Windows, version 0.1 wrote a project's paths as `\\?\C:\…`, which does not compare equal to `C:\…`.
        for install in &mut installs {
            for path in install.project.iter_mut().chain([&mut install.settings]) {
                *path = dunce::simplified(path).to_owned();
            }
        }
        Ok(Self { workspace, installs, agents, other })
    }

    /// Whether any agent is connected.
    pub fn has_installs(&self) -> bool {
        !self.installs.is_empty() || !self.agents.is_empty()
    }

    /// The gate on another agent's calls in a folder. Whatever is gated for Claude Code there is gated for it too.
    pub fn gate_of(&self, agent: &AgentInstall, folder: &Path) -> Gate {
        let applies = |install: &&Install| install.project.as_ref().is_none_or(|project| folder.starts_with(project));
        let of_claude = self.installs.iter().filter(applies).map(|install| &install.options.gate);
        Gate::of_all(of_claude.chain([&agent.gate]))
    }

    /// Whether any of another agent's calls are gated, in whichever folder.
    pub fn gates(&self, agent: &AgentInstall) -> bool {
        agent.gate != Gate::Off || self.installs.iter().any(|install| install.options.gate != Gate::Off)
    }

    pub(super) fn write(&self, folders: &Folders) -> Result<(), Error> {
        let Self { workspace, installs, agents, other } = self.clone();
        file::write(
            folders.config_file(),
            &Stored { version: VERSION, workspace: workspace.id, installs, agents, other },
        )
    }
}
