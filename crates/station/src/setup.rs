//! Notices changes to the config, the gate's rules, and the station's own program.

use std::{env, io, path::Path};

use slopdeck_client::{Config, Folders, Workspace, Workstation, config, rules};

use crate::followed::Followed;

pub struct Setup {
    folders: Folders,
    files: [Followed; 3],
    program: Followed,
    /// `None` if there is none, or it cannot be read.
    pub config: Option<Config>,
    /// Why it cannot be read.
    pub fault: Option<String>,
    /// Reads files for cards, and grades calls by the person's rules.
    pub machine: Workstation,
}

impl Setup {
    pub fn load(folders: &Folders) -> Self {
        let files = [folders.config_file(), folders.workspaces_file(), rules::path(folders)].map(Followed::new);
        let (config, fault) = match Config::load(folders) {
            Ok(config) => (Some(config), None),
            Err(config::Error::Missing(_)) => (None, None),
            Err(error) => (None, Some(error.to_string())),
        };
        let installs = config.iter().flat_map(|config| &config.installs);
        let mut gates: Vec<_> = installs.map(|install| install.options.gate.clone()).collect();
        gates.extend(config.iter().flat_map(|config| &config.agents).map(|install| install.gate.clone()));
        Self {
            folders: folders.clone(),
            files,
            program: Followed::new(env::current_exe().unwrap_or_default()),
            config,
            fault,
            machine: Workstation::new(rules::load(folders).grader).teaching(gates),
        }
    }

    pub fn add_rules(&self, lines: &[String]) -> io::Result<()> {
        rules::add(&self.folders, lines)
    }

    pub fn workspace(&self) -> Option<&Workspace> {
        Some(&self.config.as_ref()?.workspace)
    }

    pub fn is_program_replaced(&self) -> bool {
        self.program.is_replaced()
    }

    /// Reads what has changed. Returns whether that means another gateway or other keys.
    pub fn refresh(&mut self) -> bool {
        if self.files.iter().all(Followed::is_unchanged) {
            return false;
        }
        let before = std::mem::replace(self, Self::load(&self.folders));
        // Once the program's file has been replaced, the system no longer says where it was.
        self.program = before.program.clone();
        let link =
            |workspace: &Workspace| (workspace.gateway.clone(), workspace.hook_key.clone(), workspace.secret.reveal());
        before.workspace().map(link) != self.workspace().map(link)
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
