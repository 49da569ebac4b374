//! OpenCode's adapter. Our plugin starts it, and passes it OpenCode's events on standard input.

mod asking;
mod calls;
mod events;
mod orders;
mod owner;
mod requests;
mod sessions;
#[cfg(test)]
mod tests;

use std::{
    ffi::OsString,
    io::{self, BufRead, BufReader, Write},
    path::Path,
};

use serde_json::{Value, json};
use slopdeck_client::{Folders, agents::Agent};

use self::{owner::Processes, sessions::OpenCode};
use crate::{gate, pump};

/// The source of the plugin that is written to `file`, and runs the `slopdeck` at `program`.
pub fn plugin(program: &str, file: &Path, folders: &Folders) -> String {
    let install = json!({
        "program": program,
        "version": env!("CARGO_PKG_VERSION"),
        "plugin": file.to_string_lossy(),
        "gateRecords": folders.gate_records().map(|record| record.to_string_lossy().into_owned()),
        "broken": gate::broken("its program is missing or does not run").refusal(),
    });
    include_str!("../../opencode-plugin.js").replacen("JSON.parse('{}')", &format!("{install:#}"), 1)
}

/// The one argument is OpenCode's process id.
pub fn run(folders: &Folders, arguments: &[OsString]) -> io::Result<()> {
    let Some(pid) = arguments.first().and_then(|pid| pid.to_str()?.parse().ok()) else { return Ok(()) };
    let lines = BufReader::new(io::stdin()).split(b'\n').map_while(Result::ok);
    let events = lines.filter_map(|line| serde_json::from_slice(&line).ok());
    let send = |calls: &Value| writeln!(io::stdout(), "{calls}");
    pump::run(folders, (Agent::OpenCode, pid), OpenCode::new(Processes::of(pid)), events, send).map(drop)
}
