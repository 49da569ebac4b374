//! How a gateway is to run.

use std::{collections::BTreeMap, env, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use slopdeck_client::{Address, Folders};

use super::{PORT, local::Local};
use crate::package;

#[derive(Serialize, Deserialize)]
pub struct Options {
    /// 0 takes any free one.
    pub port: u16,
    /// The state folder, as a full path.
    pub state: PathBuf,
    pub lan: bool,
    pub public_url: Option<Address>,
    /// The `SLOPDECK_*` variables.
    pub settings: BTreeMap<String, String>,
    /// Whether to mint a workspace even if there is one.
    pub new_workspace: bool,
}

impl Options {
    /// Those of `slopdeck serve` with no flag, in this process's environment.
    pub fn usual(folders: &Folders) -> Self {
        let ours = [package::FOLDER_VARIABLE, package::NODE_VARIABLE];
        let text = env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let settings = text.filter(|(name, value)| {
            name.starts_with("SLOPDECK_") && !ours.contains(&name.as_str()) && !value.trim().is_empty()
        });
        let (state, settings) = (folders.data.join("gateway"), settings.collect());
        Self { port: PORT, state, lan: false, public_url: None, settings, new_workspace: false }
    }

    /// Those that [`Local::current`] last ran with, if a gateway has run here.
    pub fn last(folders: &Folders) -> Result<Option<Self>> {
        Ok(Local::current(folders)?.map(|Local { port, state, lan, public_url, settings, .. }| Self {
            port,
            state,
            lan,
            public_url,
            settings,
            new_workspace: false,
        }))
    }
}
