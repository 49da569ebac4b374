//! Claude Code's part of an install: its options, the questions about them, its hooks and the steering mod.

use anyhow::Result;
use serde_json::Map;
use slopdeck_client::{
    Config, Folders,
    config::{Install, Store},
    hooks::Options,
};
use slopdeck_steer::plugin;

use super::{args::Args, old_token};
use crate::{
    claude::{self, project_folder},
    installed::{gate, gate_record, hooks_plugin, plan},
    program,
    settings::{self, hooks},
    ui,
};

/// What is to be installed.
pub struct Wanted {
    pub install: Install,
    /// The install that it replaces.
    before: Option<Install>,
    is_first: bool,
    steers: bool,
}

impl Wanted {
    /// What the flags ask for. It fails now if a file would not take that later.
    pub fn new(args: &Args, folders: &Folders, saved: Option<&Config>) -> Result<Self> {
        let installs = gate_record::earlier(folders, saved).installs;
        let first = first_install(args)?;
        let before = installs.iter().find(|before| before.settings == first.settings).cloned();
        let mut install = before.clone().unwrap_or(first);
        args.choices.apply(&mut install)?;
        if install.direct && args.choices.direct().is_none() && !args.yes {
            install.direct =
                ui::confirm("Keep the direct hooks, which upload everything to the gateway unsealed?", true)?;
        }
        plan::avoid(&mut install, hooks_plugin::obstacle(claude::version().as_deref()).as_deref());
        plan::rehearse(folders, &install)?;
        Ok(Self { install, before, is_first: installs.is_empty(), steers: false })
    }

    /// Settles what the flags have left open.
    pub fn ask(&mut self, args: &Args, folders: &Folders) -> Result<()> {
        let options = &mut self.install.options;
        if !args.yes && args.choices.questions().is_none() {
            options.questions = ui::confirm("Answer Claude's questions and plans on the deck too?", options.questions)?;
        }
        if !args.yes && args.choices.gate.is_none() {
            options.gate = gate::offer(self.before.as_ref().map(|before| &before.options.gate))?;
        }
        self.steers = wants_steering(args, folders, self.is_first)?;
        Ok(())
    }

    pub fn write(&self, store: &Store, config: &mut Config) -> Result<()> {
        let old_hooks = hooks::count(&settings::read(&self.install.settings), hooks::is_old);
        plan::report(&self.install, plan::apply(store, config, &self.install)?);
        if old_hooks > 0 {
            ui::done("They replace the Node slopdeck's hooks");
        }
        set_steering(store.folders(), self.steers)
    }

    /// Offers to clear up after the Node slopdeck, and says what the chosen options mean.
    pub fn finish(&self, args: &Args, folders: &Folders, config: &Config) -> Result<()> {
        old_token::offer_removal(args, folders, config)?;
        if self.install.direct {
            ui::warn(format!(
                "Direct hooks upload every prompt, reply, command output and edited file, whole and unsealed, to {}, \
                 and whoever runs it can approve commands. The hook key is in that settings file, which only you can now read.",
                config.workspace.gateway
            ));
        }
        gate::promise(&self.install.options.gate).into_iter().for_each(ui::note);
        if let Some(before) = &self.before {
            gate::warn_of_loss(&self.install.options.gate, &before.options.gate);
        }
        if self.install.project.is_some() {
            ui::note("That file holds no key, but it names a path on this machine: keep it out of version control.");
        }
        if let Some(clash) = plan::clash(config) {
            ui::warn(clash);
        }
        Ok(())
    }
}

/// What a first install is, where the flags say that it goes.
fn first_install(args: &Args) -> Result<Install> {
    let project = args.project.as_deref().map(project_folder).transpose()?;
    let settings = match &project {
        Some(folder) => claude::project_settings(folder),
        None => claude::user_settings()?,
    };
    Ok(Install { settings, project, direct: false, in_settings: false, options: Options::default(), other: Map::new() })
}

/// The mod loads in every project, so a project's install does not bring it unasked. An earlier answer stands.
fn wants_steering(args: &Args, folders: &Folders, is_first: bool) -> Result<bool> {
    let default = plugin::is_installed(&folders.data) || (is_first && args.project.is_none());
    let question = "Let the deck's Stop button and commands such as `slopdeck send` steer your sessions?";
    match args.choices.steering() {
        Some(steers) => Ok(steers),
        None if args.yes => Ok(default),
        None => ui::confirm(question, default),
    }
}

fn set_steering(folders: &Folders, steers: bool) -> Result<()> {
    if steers {
        let path = plugin::install(folders, &claude::folder()?, &program::path(folders))?;
        ui::done(format!("Steering is in {}, for sessions started from now on", path.display()));
    } else if plugin::remove_from(&folders.data, &claude::folder()?)? {
        ui::done("Removed steering");
    }
    Ok(())
}
