//! How a gateway is to run.

use std::{collections::BTreeMap, env, path::PathBuf};

use serde::{Deserialize, Serialize};
use slopdeck_client::{Address, Folders};

use crate::package;

/// Where `serve` listens unless told otherwise.
pub const PORT: u16 = 8484;

/// Who can reach a gateway, and how.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    /// Only this machine.
    Loopback,
    /// The local network too, over https.
    Secure,
    /// The local network too, over plain http.
    Plain,
}

impl Reach {
    /// What `--lan` and `--plain` ask for.
    pub fn of(lan: bool, plain: bool) -> Self {
        match (lan, plain) {
            (false, _) => Self::Loopback,
            (true, false) => Self::Secure,
            (true, true) => Self::Plain,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Options {
    /// 0 takes any free one.
    pub port: u16,
    /// The state folder, as a full path.
    pub state: PathBuf,
    pub reach: Reach,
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
        let state = folders.data.join("gateway");
        let settings = settings.collect();
        Self { port: PORT, state, reach: Reach::Loopback, public_url: None, settings, new_workspace: false }
    }
}
