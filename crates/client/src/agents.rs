//! The agents besides Claude Code, and what this workstation remembers of each.

use std::{
    env, fs,
    path::{self, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Folders, files, hooks::Gate};

/// The relay's flag that names the agent which runs it.
pub const FLAG: &str = "--agent";

/// An agent besides Claude Code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    /// OpenAI's Codex CLI.
    Codex,
    /// OpenCode.
    OpenCode,
}

/// Our hooks or our plugin in one of an agent's config folders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentInstall {
    /// The agent's [`Agent::id`]. A later release may know more of them.
    pub agent: String,
    /// Its config folder.
    pub folder: PathBuf,
    /// Whether its questions go to the deck.
    pub questions: bool,
    /// Whether sessions' titles stay on the workstation.
    #[serde(default)]
    pub no_titles: bool,
    /// Its own gate. Those of Claude Code cover it too.
    #[serde(default)]
    pub gate: Gate,
    /// Any other member, kept as it is.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl AgentInstall {
    /// Whether both are of one agent's config folder.
    pub fn is_same(&self, other: &Self) -> bool {
        self.agent == other.agent && self.folder == other.folder
    }
}

impl Agent {
    /// Every one.
    pub const ALL: [Self; 2] = [Self::Codex, Self::OpenCode];

    /// The agent with this [`Self::id`].
    pub fn with_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.id() == id)
    }

    /// Its word in flags and files, which is also the name of its program.
    pub fn id(self) -> &'static str {
        match self {
            Self::Codex => "codex",
            Self::OpenCode => "opencode",
        }
    }

    /// Its name for a person.
    pub fn name(self) -> &'static str {
        match self {
            Self::Codex => "Codex",
            Self::OpenCode => "OpenCode",
        }
    }

    /// The newest version that slopdeck was tested with.
    pub fn tested(self) -> &'static str {
        match self {
            Self::Codex => "0.177.3",
            Self::OpenCode => "2.2.5",
        }
    }

    /// Its config folder, if the user has a home. OpenCode follows the XDG rule on every system.
    pub fn folder(self) -> Option<PathBuf> {
        let named = |variable| env::var_os(variable).and_then(|folder| path::absolute(folder).ok());
        let in_home = |folder| Some(env::home_dir()?.join(folder));
        match self {
            Self::Codex => named("CODEX_HOME").or_else(|| in_home(".codex")),
            Self::OpenCode => Some(named("XDG_CONFIG_HOME").or_else(|| in_home(".config"))?.join("opencode")),
        }
    }

    /// The folder for what the agents' adapters keep.
    pub fn files(folders: &Folders) -> PathBuf {
        folders.data.join("agents")
    }

    /// How its interface was last found to differ from the one that we know. It holds no payload.
    pub fn fault(self, folders: &Folders) -> Option<String> {
        fs::read_to_string(self.fault_file(folders)).ok()
    }

    /// Keeps a [`Self::fault`] for `slopdeck status`, or clears it.
    pub fn note_fault(self, folders: &Folders, fault: Option<&str>) {
        let file = self.fault_file(folders);
        _ = fault.map_or_else(|| fs::remove_file(&file), |fault| files::write_private(&file, fault.as_bytes()));
    }

    fn fault_file(self, folders: &Folders) -> PathBuf {
        Self::files(folders).join(format!("{}-fault.txt", self.id()))
    }
}
