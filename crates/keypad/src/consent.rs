//! What a person has agreed that the keys may do. It is kept in slopdeck's own folder, because whoever can reach OpenDeck
//! can press any key and change any key's settings.

use std::{collections::BTreeMap, fs, io, path::PathBuf};

use serde::{Deserialize, Serialize};
use slopdeck_client::{Folders, files::write_private};

use crate::action::{Action, Settings};

/// The prompts of the Keycap keys in our own layout, which need no confirming.
pub const GO_ON: &str = "Continue.";
pub const COMPACT: &str = "/compact";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Consent {
    /// Whether the keys may approve and send. `None` until the person has been asked.
    pub trusts_host: Option<bool>,
    /// What each Keycap or Dispatch key was last confirmed to run, by the host's name for the key.
    pub confirmed: BTreeMap<String, Deed>,
}

/// What a Keycap or Dispatch key runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Deed {
    Keycap { prompt: String },
    Dispatch { prompt: String, folder: String, tools: String },
}

impl Deed {
    /// `None` for another kind of key, and for one that lacks what it needs.
    pub fn of(action: Action, settings: &Settings) -> Option<Self> {
        let [prompt, folder, tools] =
            [&settings.prompt, &settings.folder, &settings.tools].map(|text| text.trim().to_owned());
        match action {
            _ if prompt.is_empty() => None,
            Action::Keycap => Some(Self::Keycap { prompt }),
            Action::Dispatch if !folder.is_empty() => Some(Self::Dispatch { prompt, folder, tools }),
            _ => None,
        }
    }
}

impl Consent {
    /// A file that is missing or damaged agrees to nothing.
    pub fn load(folders: &Folders) -> Self {
        fs::read(file(folders)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, folders: &Folders) -> io::Result<()> {
        write_private(&file(folders), &serde_json::to_vec_pretty(self)?)
    }

    pub fn forget(folders: &Folders) {
        _ = fs::remove_file(file(folders));
        _ = fs::remove_file(unconfirmed_file(folders));
    }

    /// A key that is moved gets a new name from its host, so what counts is what it runs.
    pub fn covers(&self, deed: &Deed) -> bool {
        let is_ours = matches!(deed, Deed::Keycap { prompt } if [GO_ON, COMPACT].contains(&prompt.as_str()));
        is_ours || self.confirmed.values().any(|confirmed| confirmed == deed)
    }
}

/// The keys that wait to be confirmed, as the plugin last noted them.
pub fn unconfirmed(folders: &Folders) -> BTreeMap<String, Deed> {
    fs::read(unconfirmed_file(folders)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub fn note_unconfirmed(folders: &Folders, deeds: &BTreeMap<String, Deed>) -> io::Result<()> {
    write_private(&unconfirmed_file(folders), &serde_json::to_vec(deeds)?)
}

fn file(folders: &Folders) -> PathBuf {
    folders.config.join("keypad-consent-v1.json")
}

fn unconfirmed_file(folders: &Folders) -> PathBuf {
    folders.data.join("keypad-unconfirmed.json")
}
