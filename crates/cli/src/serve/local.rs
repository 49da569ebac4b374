//! How each gateway that `serve` has run is to be started again.
//!
//! The record lives beside the config, so that a gateway's state folder holds no token.

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use slopdeck_client::{
    Address, Config, Folders, Workspace,
    config::{ServedBy, Store},
    files::write_private,
};
use slopdeck_core::Millis;

use super::options::{Options, Reach};
use crate::{keys, package::Package};

/// Version 1 also held the gateway's workspaces, which the store takes from it.
const VERSION: u32 = 2;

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
    lan: bool,
    /// A record from before https has none, so its network gets https.
    #[serde(default)]
    plain: bool,
    pub public_url: Option<Address>,
    pub package: Package,
    /// The `SLOPDECK_*` variables.
    pub settings: BTreeMap<String, String>,
}

impl Local {
    /// The gateway that is starting in the state folder with this `id`.
    pub fn starting(id: String, port: u16, options: Options, package: Package) -> Self {
        let Options { state, reach, public_url, settings, .. } = options;
        Self {
            version: VERSION,
            id,
            started_at: slopdeck_client::now(),
            state,
            port,
            lan: reach != Reach::Loopback,
            plain: reach == Reach::Plain,
            public_url,
            package,
            settings,
        }
    }

    /// The options that it last ran with.
    pub fn options(self) -> Options {
        let reach = self.reach();
        let Self { port, state, public_url, settings, .. } = self;
        Options { port, state, reach, public_url, settings, new_workspace: false }
    }

    pub fn reach(&self) -> Reach {
        Reach::of(self.lan, self.plain)
    }

    /// The one that this machine is installed with, or else the last one started.
    pub fn current(folders: &Folders) -> Result<Option<Self>> {
        let installed =
            Config::load(folders).ok().map(|config| Self::of(folders, &config.workspace)).transpose()?.flatten();
        Ok(installed.or(Self::all(folders)?.into_iter().next()))
    }

    /// All of them, the last started first.
    pub fn all(folders: &Folders) -> Result<Vec<Self>> {
        let paths = fs::read_dir(folders.gateway_records()).into_iter().flatten().flatten().map(|entry| entry.path());
        let read = |path: PathBuf| {
            // serde's own words could quote a key.
            let local = serde_json::from_slice(&fs::read(&path)?).ok().filter(|local: &Self| local.version <= VERSION);
            local.with_context(|| {
                format!("{} is damaged or from a newer slopdeck: update, or remove it", path.display())
            })
        };
        let mut all =
            paths.filter(|path| path.extension() == Some("json".as_ref())).map(read).collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|local| std::cmp::Reverse(local.started_at));
        Ok(all)
    }

    /// The one that serves this workspace.
    pub fn of(folders: &Folders, workspace: &Workspace) -> Result<Option<Self>> {
        Ok(Self::all(folders)?.into_iter().find(|local| local.serves(workspace)))
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        let path = store.folders().gateway_records().join(format!("{}.json", self.id));
        write_private(&path, &serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Whether the variables name a standing workspace.
    pub fn is_standing(&self) -> bool {
        self.settings.contains_key(keys::DECK_TOKEN)
    }

    /// What marks the workspace that it last served.
    pub fn served_by(&self) -> ServedBy {
        ServedBy { gateway: self.id.clone(), standing: self.is_standing() }
    }

    /// That workspace, if it is among `known`.
    pub fn workspace<'a>(&self, known: &'a [Workspace]) -> Option<&'a Workspace> {
        known.iter().find(|workspace| self.serves(workspace))
    }

    /// Whether `address` is one of its own.
    pub fn is_at(&self, address: &Address, known: &[Workspace]) -> bool {
        let public = self.workspace(known).and_then(|workspace| workspace.public_url.as_ref());
        (address.is_loopback() && address.port() == self.port) || public == Some(address)
    }

    fn serves(&self, workspace: &Workspace) -> bool {
        workspace.served_by == Some(self.served_by())
    }
}
