//! The config file: the workstation's one workspace, its keys, and where hooks were installed.

use std::{
    fmt, fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use slopdeck_core::{
    keys::Seed,
    seal::{Keys, Secret},
};

use crate::{Address, Folders, Gateway, address, agents::AgentInstall, files, hooks::Options};

const VERSION: u32 = 1;

/// A hook key, deck key or mint token.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Key(String);

impl Key {
    /// The key as text, for a header or a link.
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl<T: Into<String>> From<T> for Key {
    fn from(key: T) -> Self {
        Self(key.into())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Key(..)")
    }
}

/// What a workstation knows of its workspace. Every install, for the user or for a project, shares it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    version: u32,
    /// Where this workstation reaches the gateway.
    pub gateway: Address,
    /// Where a phone reaches it, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public_url: Option<Address>,
    /// Whether this is the workspace of `slopdeck serve` on this machine.
    #[serde(default)]
    pub local: bool,
    /// For reports.
    pub hook_key: Key,
    /// For decks.
    pub deck_key: Key,
    /// The sealing secret.
    #[serde(with = "secret")]
    pub secret: Secret,
    /// A rotation that was asked for, and whose outcome is not yet known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<Rotation>,
    /// Where our hooks were installed.
    #[serde(default)]
    pub installs: Vec<Install>,
    /// Where other agents were connected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<AgentInstall>,
    /// Any other member, such as a newer release's, kept as it is.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// All that a rotation will change. It is saved before the gateway is asked, so that a lost reply loses nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rotation {
    /// What the new keys follow from.
    pub seed: Seed,
    /// The new sealing secret, which the gateway is never told.
    #[serde(with = "secret")]
    pub secret: Secret,
}

impl Rotation {
    /// With a fresh seed and secret.
    pub fn random() -> Self {
        Self { seed: Seed::new(crate::random()), secret: Secret::new(crate::random()) }
    }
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
        self.settings.parent().filter(|_| self.project.is_none())
    }

    /// That folder, if a plugin there is to carry the hooks.
    pub fn plugin_home(&self) -> Option<&Path> {
        self.claude_folder().filter(|_| !self.direct && !self.in_settings)
    }
}

/// Why the config could not be read or written. Each names the file.
#[derive(Debug)]
pub enum Error {
    /// There is none.
    Missing(PathBuf),
    /// The file system refused.
    Io(PathBuf, io::Error),
    /// It is not what slopdeck wrote.
    Malformed(PathBuf, serde_json::Error),
    /// Its format is a later one.
    Newer(PathBuf),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(path) => {
                write!(formatter, "there is no config at {}: run `slopdeck install`", path.display())
            }
            Self::Io(path, error) => write!(formatter, "cannot use {}: {error}", path.display()),
            // serde's own words could quote a key.
            Self::Malformed(path, error) => write!(
                formatter,
                "{} {} at line {}, column {}: repair it, or remove it and run `slopdeck install`",
                path.display(),
                if error.is_data() { "has a missing or wrong value" } else { "is not valid JSON" },
                error.line(),
                error.column()
            ),
            Self::Newer(path) => write!(formatter, "{} is from a newer slopdeck: update this one", path.display()),
        }
    }
}

impl std::error::Error for Error {}

impl Config {
    /// A config with a fresh sealing secret and no installs.
    pub fn new(gateway: Address, hook_key: Key, deck_key: Key) -> Self {
        let (public_url, local, rotation, installs, agents, other) = Default::default();
        let secret = Secret::new(crate::random());
        Self {
            version: VERSION,
            gateway,
            public_url,
            local,
            hook_key,
            deck_key,
            secret,
            rotation,
            installs,
            agents,
            other,
        }
    }

    /// Reads the config.
    ///
    /// # Errors
    /// If it is missing, unreadable, malformed or from a later release.
    pub fn load(folders: &Folders) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let path = folders.config_file();
        let text = match fs::read_to_string(&path) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(Error::Missing(path)),
            Err(error) => return Err(Error::Io(path, error)),
        };
        let text = text.trim_start_matches('\u{feff}');
        if serde_json::from_str(text).is_ok_and(|Versioned { version }| version > VERSION) {
            return Err(Error::Newer(path));
        }
        let mut config: Self = serde_json::from_str(text).map_err(|error| Error::Malformed(path, error))?;
        // On Windows, version 0.1 wrote a project's paths as `\\?\C:\…`, which does not compare equal to `C:\…`.
        for install in &mut config.installs {
            for path in install.project.iter_mut().chain([&mut install.settings]) {
                *path = dunce::simplified(path).to_owned();
            }
        }
        Ok(config)
    }

    /// Writes the config atomically, for the user's eyes only.
    ///
    /// # Errors
    /// If the file system refuses, or a path is not Unicode.
    pub fn save(&self, folders: &Folders) -> Result<(), Error> {
        let path = folders.config_file();
        serde_json::to_string_pretty(self)
            .map_err(io::Error::other)
            .and_then(|text| files::write_private(&path, format!("{text}\n").as_bytes()))
            .map_err(|error| Error::Io(path, error))
    }

    /// Replaces the sealing secret. Every deck must then pair again.
    pub fn renew_secret(&mut self) {
        self.secret = Secret::new(crate::random());
    }

    /// Whether any agent is connected.
    pub fn has_installs(&self) -> bool {
        !self.installs.is_empty() || !self.agents.is_empty()
    }

    /// The sealing keys.
    pub fn keys(&self) -> Keys {
        self.secret.keys()
    }

    /// A client of this workspace's gateway.
    pub fn connect(&self) -> Gateway {
        Gateway::new(self.gateway.clone())
    }

    /// The link that pairs a phone.
    pub fn pairing_link(&self) -> String {
        address::pairing(self.public_url.as_ref().unwrap_or(&self.gateway), &self.deck_key, &self.secret)
    }
}

mod secret {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use slopdeck_core::seal::Secret;

    pub fn serialize<S: Serializer>(secret: &Secret, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&secret.reveal())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Secret, D::Error> {
        Secret::parse(&String::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("not a sealing secret"))
    }
}
