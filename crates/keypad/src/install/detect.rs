//! Finds the hosts on this machine, their keypads, and what might get in the way. Changes nothing.

use std::{
    fs,
    path::{Path, PathBuf},
};

use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::{json::read_json, layout::Layout};

/// The start of the ids of the devices that the opendeck-akp03 driver registers.
const AKP03_NAMESPACE: &str = "n3";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum App {
    OpenDeck,
    Flatpak,
    StreamDeck,
}

pub struct Host {
    pub app: App,
    pub folder: PathBuf,
}

pub struct Device {
    pub id: String,
    /// The layout that fits it, if one does.
    pub layout: Option<Layout>,
    /// `None` if none of its profiles can be read.
    pub keys: Option<usize>,
}

pub fn hosts() -> Vec<Host> {
    let under = |base: Option<PathBuf>, app, path: &str| {
        Some(Host { app, folder: path.split('/').fold(base?, |base, part| base.join(part)) })
    };
    let places = [
        under(dirs::config_dir(), App::OpenDeck, "opendeck"),
        under(std::env::home_dir(), App::Flatpak, &format!(".var/app/{}/config/opendeck", crate::flatpak::APP)),
        under(dirs::config_dir(), App::StreamDeck, "Elgato/StreamDeck"),
        under(dirs::config_dir(), App::StreamDeck, "com.elgato.StreamDeck"),
    ];
    places.into_iter().flatten().filter(|host| host.folder.is_dir()).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

impl Host {
    pub fn name(&self) -> &'static str {
        if self.app == App::StreamDeck { "Stream Deck" } else { "OpenDeck" }
    }

    pub fn plugins(&self) -> PathBuf {
        self.folder.join(if self.app == App::StreamDeck { "Plugins" } else { "plugins" })
    }

    /// The keypads that OpenDeck has seen. It sizes each profile to its device, which tells them apart.
    pub fn devices(&self) -> Vec<Device> {
        let folders = entries(&self.folder.join("profiles"))
            .into_iter()
            .filter(|path| path.is_dir() && self.app != App::StreamDeck);
        let device = |folder: PathBuf| {
            let id = folder.file_name()?.to_str()?.to_owned();
            let keys = entries(&folder).iter().find_map(|profile| Some(read_json(profile)?["keys"].as_array()?.len()));
            let layout = match keys {
                _ if id.starts_with(AKP03_NAMESPACE) => Some(Layout::Akp03),
                Some(6) => Some(Layout::Six),
                Some(15) => Some(Layout::Fifteen),
                _ => None,
            };
            Some(Device { id, layout, keys })
        };
        folders.filter_map(device).collect()
    }

    pub fn has_akp03_driver(&self) -> bool {
        let mut manifests =
            entries(&self.plugins()).into_iter().filter_map(|plugin| read_json(&plugin.join("manifest.json")));
        manifests.any(|manifest| manifest["DeviceNamespace"] == AKP03_NAMESPACE)
    }
}

/// The names of the running programs, in lower case and with only their letters.
pub struct Running(Vec<String>);

impl Running {
    pub fn now() -> Self {
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
        let alive = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
        let plain = |name: String| name.trim_end_matches(".exe").chars().filter(char::is_ascii_alphanumeric).collect();
        Self(alive.map(|process| plain(process.name().to_string_lossy().to_lowercase())).collect())
    }

    pub fn has(&self, app: App) -> bool {
        self.0.iter().any(|name| name == if app == App::StreamDeck { "streamdeck" } else { "opendeck" })
    }

    /// Whether Ajazz's or Mirabox's own software is running.
    pub fn has_vendor_software(&self) -> bool {
        self.0.iter().any(|name| name.starts_with("streamdock"))
    }
}
