//! Our entries in Codex's `hooks.json`, and whether a person has trusted them.

use std::{
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use slopdeck_client::{
    agents::{Agent, AgentInstall, FLAG},
    hooks::{COMMAND, TIMED_HOLD_SECONDS},
};

use super::Job;
use crate::settings::{
    Settings,
    hooks::{self, Entry},
};

pub const HOW_TO_TRUST: &str = "start `codex`, and choose to trust the hooks when it asks, or type /hooks in it";
const PATIENCE: Duration = Duration::from_secs(15);

/// Each event, whether Codex goes on without waiting for its hook, and the seconds that the hook may take.
///
/// Codex trusts an entry by its hash, so any change here makes every user trust our hooks again.
const EVENTS: [(&str, bool, u64); 9] = [
    // Without the daemon, this one stays for the whole turn.
    ("UserPromptSubmit", true, 7 * 24 * 3600),
    ("PreToolUse", true, 60),
    ("PermissionRequest", false, TIMED_HOLD_SECONDS),
    ("PostToolUse", true, 60),
    ("SubagentStart", true, 60),
    ("SubagentStop", true, 60),
    // Codex may exit right after these, which would end a hook that it does not wait for.
    ("Stop", false, 60),
    ("Interrupt", false, 3),
    ("SessionEnd", false, 3),
];

pub fn file(folder: &Path) -> PathBuf {
    folder.join("hooks.json")
}

fn entries(program: &str) -> Vec<Entry> {
    let entry = |(event, is_async, timeout)| {
        let hook =
            json!({ "type": "command", "command": program, "args": [COMMAND], "async": is_async, "timeout": timeout });
        (event, json!({ "hooks": [hook] }))
    };
    hooks::guarded(&EVENTS.map(entry), &[FLAG, Agent::Codex.id()])
}

pub fn carry_out(job: Job, program: &str, install: &mut AgentInstall) -> Result<bool> {
    ensure!(cfg!(unix) || job == Job::Disconnect, "slopdeck cannot connect Codex on Windows, except inside WSL");
    let wanted = if job == Job::Disconnect { Vec::new() } else { entries(program) };
    let mut settings = Settings::with_record(&file(&install.folder), Some(&install.other))?;
    settings.change(|edit| hooks::replace(edit, hooks::is_ours, &wanted))?;
    if job != Job::Compare {
        settings.check_writable()?;
    }
    if matches!(job, Job::Connect | Job::Disconnect) {
        settings.save(false)?;
        settings.record_in(&mut install.other);
    }
    Ok(settings.is_changed())
}

/// Whether Codex will run all of our hooks in this config folder. `None` if Codex cannot be asked.
pub fn trusts_us(folder: &Path) -> Option<bool> {
    let mut codex = Command::new(which::which(Agent::Codex.id()).ok()?);
    codex
        .arg("app-server")
        .env("CODEX_HOME", folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut codex = codex.spawn().ok()?;
    let (mut input, output) = codex.stdin.take().zip(codex.stdout.take())?;
    let (sender, replies) = mpsc::channel();
    let lines = BufReader::new(output).lines().map_while(Result::ok);
    thread::spawn(move || {
        lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).try_for_each(|reply| sender.send(reply))
    });
    let mut call = |method: &str, params: Value| {
        writeln!(input, "{}", json!({ "id": method, "method": method, "params": params })).ok()?;
        std::iter::from_fn(|| replies.recv_timeout(PATIENCE).ok()).find(|reply| reply["id"] == method)
    };
    let client = json!({ "clientInfo": { "name": "slopdeck", "version": env!("CARGO_PKG_VERSION") } });
    let listed = call("initialize", client).and_then(|_| call("hooks/list", json!({ "cwds": [folder] })));
    // It leaves when its input closes. A launcher such as npm's would not pass a kill on.
    drop(input);
    let listed = listed?;
    let ours = listed["result"]["data"][0]["hooks"].as_array()?.iter().filter(|hook| hooks::is_ours(hook));
    Some(ours.filter(|hook| hook["trustStatus"] == "trusted" && hook["enabled"] == true).count() >= EVENTS.len())
}

#[cfg(all(test, unix))]
mod tests {
    use slopdeck_core::keys::Key;

    use super::*;

    #[test]
    fn the_entries_are_the_ones_that_users_have_trusted() {
        let written = hooks::document(&entries("/bin/slopdeck")).to_string();
        assert_eq!(&Key::new(&written).hash().as_str()[..16], "2a7e8d7e5cb30663", "{written}");
    }
}
