//! What is remembered of each gateway that `serve` ran: how to start it again, and its workspace.
//!
//! It lives beside the config, so that a gateway's state folder holds no key.

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use slopdeck_client::{Address, Config, Folders, files::write_private};
use slopdeck_core::Millis;

use super::options::Options;
use crate::{keys, package::Package};

const VERSION: u32 = 1;

/// One state folder's gateway, as it last ran.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Local {
    version: u32,
    /// Also in the state folder, which can thus be moved.
    pub id: String,
    pub started_at: Millis,
    pub state: PathBuf,
    pub port: u16,
    pub lan: bool,
    pub public_url: Option<Address>,
    pub package: Package,
    /// The `SLOPDECK_*` variables.
    pub settings: BTreeMap<String, String>,
    pub workspaces: Workspaces,
}

/// Both are kept, so that a run with standing tokens does not cost the minted workspace its pairings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Workspaces {
    minted: Option<Config>,
    standing: Option<Config>,
}

impl Local {
    /// The gateway that is starting in the state folder with this `id`, with the workspaces that it had before.
    pub fn starting(folders: &Folders, id: String, port: u16, options: Options, package: Package) -> Result<Self> {
        let Options { state, lan, public_url, settings, .. } = options;
        let before = Self::all(folders)?.into_iter().find(|before| before.id == id);
        let (started_at, workspaces) = (slopdeck_client::now(), before.map(|one| one.workspaces).unwrap_or_default());
        Ok(Self { version: VERSION, id, started_at, state, port, lan, public_url, package, settings, workspaces })
    }

    /// The one that this machine is installed with, or else the last one started.
    pub fn current(folders: &Folders) -> Result<Option<Self>> {
        let installed = Config::load(folders).ok().map(|config| Self::of(folders, &config)).transpose()?.flatten();
        Ok(installed.or(Self::all(folders)?.into_iter().next()))
    }

    /// All of them, the last started first.
    pub fn all(folders: &Folders) -> Result<Vec<Self>> {
        let paths = fs::read_dir(folder(folders)).into_iter().flatten().flatten().map(|entry| entry.path());
        let read = |path: PathBuf| {
            // serde's own words could quote a key.
            let local = serde_json::from_slice(&fs::read(&path)?).ok().filter(|local: &Self| local.version == VERSION);
            local.with_context(|| {
                format!("{} is damaged or from a newer slopdeck: update, or remove it", path.display())
            })
        };
        let mut all =
            paths.filter(|path| path.extension() == Some("json".as_ref())).map(read).collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|local| std::cmp::Reverse(local.started_at));
        Ok(all)
    }

    /// The one whose workspace is `config`'s.
    pub fn of(folders: &Folders, config: &Config) -> Result<Option<Self>> {
        let is_same = |local: &Self| local.workspace().is_some_and(|own| own.deck_key == config.deck_key);
        Ok(Self::all(folders)?.into_iter().find(is_same))
    }

    pub fn save(&self, folders: &Folders) -> Result<()> {
        let path = folder(folders).join(format!("{}.json", self.id));
        write_private(&path, &serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Whether the variables name a standing workspace.
    pub fn is_standing(&self) -> bool {
        self.settings.contains_key(keys::DECK_TOKEN)
    }

    /// The workspace that it last served.
    pub fn workspace(&self) -> Option<&Config> {
        if self.is_standing() { self.workspaces.standing.as_ref() } else { self.workspaces.minted.as_ref() }
    }

    pub fn set_workspace(&mut self, workspace: Option<Config>) {
        let slot = if self.is_standing() { &mut self.workspaces.standing } else { &mut self.workspaces.minted };
        *slot = workspace.map(|mut workspace| {
            workspace.installs.clear();
            workspace.agents.clear();
            workspace
        });
    }

    /// Whether `address` is one of its own.
    pub fn is_at(&self, address: &Address) -> bool {
        let public = self.workspace().and_then(|workspace| workspace.public_url.as_ref());
        (address.is_loopback() && address.port() == self.port) || public == Some(address)
    }
}

fn folder(folders: &Folders) -> PathBuf {
    folders.config.join("gateways")
}
