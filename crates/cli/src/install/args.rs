//! The command line of `slopdeck install`.

use std::path::PathBuf;

use slopdeck_client::{Address, Key};

use super::choices::Choices;
use crate::agents::Named;

#[derive(clap::Args, Default)]
#[command(after_help = "Keys: SLOPDECK_HOOK_TOKEN and SLOPDECK_DECK_TOKEN if set, else the ones this machine already \
has for that gateway, else a new workspace is minted, with SLOPDECK_MINT_TOKEN if the gateway wants one. \
CLAUDE_CONFIG_DIR is honoured. A choice that no flag names stays as it was.")]
pub struct Args {
    /// The gateway [default: the one in use, else the local one]
    #[arg(long, value_name = "URL")]
    pub gateway: Option<Address>,
    /// The agent to connect. It may be repeated [default: claude, and the guided install offers the others]
    #[arg(long, value_name = "AGENT")]
    pub agent: Vec<Named>,
    /// Take the defaults, ask nothing and wait for no phone
    #[arg(long, short)]
    pub yes: bool,
    /// Join the workspace of `slopdeck invite`. Without CODE, it is asked for or read from standard input
    #[arg(long, value_name = "CODE", num_args = 0..=1, default_missing_value = "")]
    pub join: Option<String>,
    /// Install for one project only [default: this folder]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    pub project: Option<PathBuf>,
    #[command(flatten)]
    pub choices: Choices,
    /// Remove the Node slopdeck's token from settings.json and .zshrc without asking
    #[arg(long)]
    pub remove_old_token: bool,
    #[arg(skip)]
    pub mint_token: Option<Key>,
}
