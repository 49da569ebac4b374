//! Notices changes to the config, the gate's rules, and the station's own program.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use slopdeck_client::{Config, Folders, Workstation, config, rules};

/// Notices that a file has been changed, replaced, made or removed.
pub struct Followed {
    pub path: PathBuf,
    mark: Option<Mark>,
}

/// When a file was made and last changed, and its length.
type Mark = (Option<SystemTime>, Option<SystemTime>, u64);

fn mark(path: &Path) -> Option<Mark> {
    fs::metadata(path).ok().map(|file| (file.created().ok(), file.modified().ok(), file.len()))
}

impl Followed {
    pub fn new(path: PathBuf) -> Self {
        Self { mark: mark(&path), path }
    }

    pub fn is_unchanged(&self) -> bool {
        mark(&self.path) == self.mark
    }

    pub fn is_replaced(&self) -> bool {
        mark(&self.path).is_some_and(|now| Some(now) != self.mark)
    }
}

pub struct Setup {
    folders: Folders,
    files: [Followed; 2],
    /// `None` if there is none, or it cannot be read.
    pub config: Option<Config>,
    /// Why it cannot be read.
    pub fault: Option<String>,
    /// Reads files for cards, and grades calls by the person's rules.
    pub machine: Arc<Workstation>,
}

impl Setup {
    pub fn load(folders: &Folders) -> Self {
        let files = [folders.config_file(), rules::path(folders)].map(Followed::new);
        let (config, fault) = match Config::load(folders) {
            Ok(config) => (Some(config), None),
            Err(config::Error::Missing(_)) => (None, None),
            Err(error) => (None, Some(error.to_string())),
        };
        Self {
            folders: folders.clone(),
            files,
            config,
            fault,
            machine: Workstation(rules::load(folders).grader).into(),
        }
    }

    /// Reads what has changed. Returns whether that means another gateway or other keys.
    pub fn refresh(&mut self) -> bool {
        if self.files.iter().all(Followed::is_unchanged) {
            return false;
        }
        let before = std::mem::replace(self, Self::load(&self.folders));
        let link = |setup: &Self| {
            setup
                .config
                .as_ref()
                .map(|config| (config.gateway.clone(), config.hook_key.clone(), config.secret.reveal()))
        };
        link(&before) != link(self)
    }

    /// Whether titles may leave this machine. One install that withholds them is enough to withhold all.
    pub fn sends_titles(&self) -> bool {
        self.config.as_ref().is_some_and(|config| {
            config.installs.iter().all(|install| !install.options.no_titles)
                && config.agents.iter().all(|install| !install.no_titles)
        })
    }

    /// The mod loads in every project, but the user may have connected only some.
    pub fn covers(&self, folder: &Path) -> bool {
        self.config.as_ref().is_some_and(|config| {
            let mut projects = config.installs.iter().map(|install| install.project.as_ref());
            config.installs.is_empty() || projects.any(|project| project.is_none_or(|root| folder.starts_with(root)))
        })
    }
}
