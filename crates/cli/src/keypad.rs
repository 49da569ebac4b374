//! `slopdeck keypad`: hands over to slopdeck-keypad, so that this program stays small and quick to build.

use std::{env, ffi::OsString, io::ErrorKind, process};

use anyhow::{Result, anyhow};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<()> {
    let name = format!("slopdeck-keypad{}", env::consts::EXE_SUFFIX);
    let beside = env::current_exe()?.with_file_name(&name);
    let program = if beside.exists() { beside } else { name.into() };
    let status = process::Command::new(&program).args(&args.arguments).status().map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            anyhow!("slopdeck-keypad is neither beside slopdeck nor on the PATH: run `npm run build:keypad` in a checkout")
        }
        _ => anyhow!("cannot run {}: {error}", program.display()),
    })?;
    process::exit(status.code().unwrap_or(1))
}
