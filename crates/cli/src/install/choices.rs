//! The flags for an install's choices. Each has an opposite, and a choice that no flag names stays as it was.

use anyhow::{Result, ensure};
use slopdeck_client::{agents::AgentInstall, config::Install, hooks::Gate};

use crate::installed::gate;

#[derive(clap::Args, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Choices {
    /// Ask you about calls that an agent would have run: `high` for high-risk ones, tools by name, or both, as in
    /// `high,mcp__db__*,WebFetch`. `off` removes the gate
    #[arg(long, value_name = "WHAT", value_parser = gate::parse)]
    pub gate: Option<Gate>,
    /// Put questions and plans on the deck, as a first install does
    #[arg(long, conflicts_with = "no_questions")]
    questions: bool,
    /// Leave questions and plans to the terminal
    #[arg(long)]
    no_questions: bool,
    /// Show sessions' titles on the decks, as a first install does
    #[arg(long, conflicts_with = "no_titles")]
    titles: bool,
    /// Keep sessions' titles off the decks. Claude Code may make a title from what you wrote
    #[arg(long, conflicts_with = "direct")]
    no_titles: bool,
    /// Add the Claude Code mod that `stop`, `send`, `model` and the keypad steer through, as a first install does
    #[arg(long, conflicts_with = "no_steering")]
    steering: bool,
    /// Leave out, or remove, that mod
    #[arg(long)]
    no_steering: bool,
    /// Write http hooks, which upload whole payloads unsealed, in place of the relay
    #[arg(long, conflicts_with = "no_direct")]
    direct: bool,
    /// Use the relay, as a first install does
    #[arg(long)]
    no_direct: bool,
    /// Write the hooks in settings.json, for a Claude Code that does not load our plugin
    #[arg(long, conflicts_with_all = ["no_in_settings", "direct", "project"])]
    in_settings: bool,
    /// Write the hooks in our plugin, as a first install does
    #[arg(long)]
    no_in_settings: bool,
}

/// What a flag and its opposite say. `None` if neither is given.
fn said(yes: bool, no: bool) -> Option<bool> {
    if yes || no { Some(yes) } else { None }
}

impl Choices {
    pub fn questions(&self) -> Option<bool> {
        said(self.questions, self.no_questions)
    }

    pub fn steering(&self) -> Option<bool> {
        said(self.steering, self.no_steering)
    }

    pub fn direct(&self) -> Option<bool> {
        said(self.direct, self.no_direct)
    }

    /// Whether a flag asks for something that only Claude Code has.
    pub fn are_for_claude_only(&self) -> bool {
        self.direct || self.in_settings
    }

    /// Changes what the flags name in an install for Claude Code.
    pub fn apply(&self, install: &mut Install) -> Result<()> {
        install.direct = self.direct().unwrap_or(install.direct);
        install.in_settings = said(self.in_settings, self.no_in_settings).unwrap_or(install.in_settings);
        let options = &mut install.options;
        options.questions = self.questions().unwrap_or(options.questions);
        options.no_titles = said(self.no_titles, self.titles).unwrap_or(options.no_titles);
        if let Some(gate) = &self.gate {
            options.gate = gate.clone();
        }
        ensure!(
            !install.direct || install.project.is_none(),
            "--direct puts a key in the settings file, which must not be in a project: drop --direct or --project"
        );
        ensure!(
            !(install.direct && self.no_titles),
            "this install has direct hooks, which upload titles with everything else: add --no-direct"
        );
        Ok(())
    }

    /// Changes what the flags name in another agent's install.
    pub fn apply_to_agent(&self, install: &mut AgentInstall) {
        install.questions = self.questions().unwrap_or(install.questions);
        install.no_titles = said(self.no_titles, self.titles).unwrap_or(install.no_titles);
    }
}
