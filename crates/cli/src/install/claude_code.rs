//! Claude Code's part of an install: its options, the questions about them, its hooks and the steering mod.

use anyhow::{Result, bail};
use serde_json::Map;
use slopdeck_client::{
    Config, Folders,
    config::Install,
    hooks::{Gate, Options},
};
use slopdeck_steer::plugin;

use super::{Args, gate, hooks_plugin, old_token, plan, program, project_folder};
use crate::{
    claude,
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
        let installs = saved.map_or(&[][..], |config| &config.installs);
        let mut install = describe(args)?;
        let before = installs.iter().find(|before| before.settings == install.settings).cloned();
        if let Some(before) = before.as_ref().filter(|_| !args.yes && ui::attended()) {
            start_from(&mut install, before)?;
        }
        plan::avoid(&mut install, hooks_plugin::obstacle(claude::version().as_deref()).as_deref());
        plan::rehearse(folders, &install)?;
        Ok(Self { install, before, is_first: installs.is_empty(), steers: false })
    }

    /// Settles what the flags have left open.
    pub fn ask(&mut self, args: &Args, folders: &Folders) -> Result<()> {
        let options = &mut self.install.options;
        if !args.yes && !args.no_questions {
            options.questions = ui::confirm("Answer Claude's questions and plans on the deck too?", options.questions)?;
        }
        if !args.yes && args.gate.is_none() && !self.install.direct {
            options.gate = gate::offer(self.before.as_ref())?;
        }
        self.steers = wants_steering(args, folders, self.is_first)?;
        Ok(())
    }

    /// The caller holds the lock.
    pub fn write(&self, folders: &Folders, config: &mut Config) -> Result<()> {
        let old_hooks = hooks::count(&settings::read(&self.install.settings), hooks::is_old);
        plan::report(&self.install, plan::apply(folders, config, &self.install)?);
        if old_hooks > 0 {
            ui::done("They replace the Node slopdeck's hooks");
        }
        set_steering(folders, self.steers)
    }

    /// Offers to clear up after the Node slopdeck, and says what the chosen options mean.
    pub fn finish(&self, args: &Args, folders: &Folders, config: &Config) -> Result<()> {
        old_token::offer_removal(args, folders, config)?;
        if self.install.direct {
            ui::warn(format!(
                "Direct hooks upload every prompt, reply, command output and edited file, whole and unsealed, to {}, \
                 and whoever runs it can approve commands. The hook key is in that settings file, which only you can now read.",
                config.gateway
            ));
        }
        gate::explain(&self.install, self.before.as_ref());
        if self.install.project.is_some() {
            ui::note("That file holds no key, but it names a path on this machine: keep it out of version control.");
        }
        if let Some(clash) = plan::clash(config) {
            ui::warn(clash);
        }
        Ok(())
    }
}

/// Takes over the earlier choices that no flag has made anew.
fn start_from(install: &mut Install, before: &Install) -> Result<()> {
    let may_be_direct = !install.in_settings && !install.options.no_titles && !install.options.gate.is_on_high_risk();
    if before.direct && !install.direct && may_be_direct {
        install.direct = ui::confirm("Keep the direct hooks, which upload everything to the gateway unsealed?", true)?;
    }
    if install.direct && install.options.gate == Gate::Off {
        install.options.gate = Gate::new(false, &before.options.gate.tools());
    }
    install.in_settings |= before.in_settings && !install.direct;
    install.options.questions &= before.options.questions;
    install.options.no_titles |= before.options.no_titles && !install.direct;
    Ok(())
}

/// The install that the flags ask for.
fn describe(args: &Args) -> Result<Install> {
    let gate = args.gate.clone().unwrap_or_default();
    if args.direct && args.project.is_some() {
        bail!("--direct puts a key in the settings file, which must not be in a project: drop --direct or --project");
    }
    if args.direct && gate.is_on_high_risk() {
        bail!("--gate high needs the relay to grade each call: drop --direct, or name tools, as in --gate Bash");
    }
    let project = args.project.as_deref().map(project_folder).transpose()?;
    Ok(Install {
        settings: project
            .as_deref()
            .map_or_else(claude::user_settings, |folder| Ok(claude::project_settings(folder)))?,
        project,
        direct: args.direct,
        in_settings: args.in_settings,
        options: Options { questions: !args.no_questions, gate, no_titles: args.no_titles },
        other: Map::new(),
    })
}

/// The mod loads in every project, so a project's install does not bring it unasked. An earlier answer stands.
fn wants_steering(args: &Args, folders: &Folders, is_first: bool) -> Result<bool> {
    let default = plugin::is_installed(&folders.data) || (is_first && args.project.is_none());
    let question = "Let the deck's Stop button and commands such as `slopdeck send` steer your sessions?";
    Ok(!args.no_steering && if args.yes { default } else { ui::confirm(question, default)? })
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
