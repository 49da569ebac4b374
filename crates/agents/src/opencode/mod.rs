//! OpenCode's adapter. Our plugin starts it, and passes it OpenCode's events on standard input.

mod requests;
mod sessions;
#[cfg(test)]
mod tests;

use std::{
    ffi::OsString,
    io::{self, BufRead, BufReader, Write},
};

use serde_json::{Value, json};
use slopdeck_client::{Folders, agents::Agent};

use self::sessions::OpenCode;
use crate::pump;

/// The source of the plugin, which runs the `slopdeck` at `program`.
pub fn plugin(program: &str) -> String {
    include_str!("../../opencode-plugin.js").replacen(
        "PROGRAM = 'slopdeck'",
        &format!("PROGRAM = {}", json!(program)),
        1,
    )
}

/// The one argument is OpenCode's process id.
pub fn run(folders: &Folders, arguments: &[OsString]) -> io::Result<()> {
    let Some(pid) = arguments.first().and_then(|pid| pid.to_str()?.parse().ok()) else { return Ok(()) };
    let lines = BufReader::new(io::stdin()).split(b'\n').map_while(Result::ok);
    let events = lines.filter_map(|line| serde_json::from_slice(&line).ok());
    let send = |calls: &Value| writeln!(io::stdout(), "{calls}");
    pump::run(folders, (Agent::OpenCode, pid), OpenCode::default(), events, send).map(drop)
}
