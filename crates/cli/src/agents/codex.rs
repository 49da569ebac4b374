//! Our entries in Codex's `hooks.json`, and whether a person has trusted them.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use slopdeck_client::{
    Folders,
    agents::{Agent, AgentInstall, FLAG},
    hooks::{COMMAND, GATE, HOLD_SECONDS, REFUSAL, TIMED_HOLD_SECONDS},
};

use super::{Job, app_server::AppServer};
use crate::{
    program,
    settings::{
        Settings,
        hooks::{self, Entry},
    },
};

pub const HOW_TO_TRUST: &str = "start `codex`, and choose to trust the hooks when it asks, or type /hooks in it";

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

/// The gate's reason when its program gives no reply. It is spelled out here, since other words would need new trust.
const WITHOUT_PROGRAM: &str = concat!(
    "The gate of slopdeck cannot judge this call, because its program is missing or does not run. The user must run ",
    "`slopdeck repair` in a terminal. This call did not run. Do not try to reach the same end another way.",
);

pub fn file(folder: &Path) -> PathBuf {
    folder.join("hooks.json")
}

/// The gate's entry. It covers every tool, so that a change of what is gated needs no new trust.
///
/// Codex runs a call whose hook fails, so the script refuses it unless the relay has replied, if one of the gate's records
/// shows that this machine has a gate. It refuses with exit code 2, because the shell's start-up file may print something,
/// and Codex then ignores a reply in JSON.
///
/// Every call waits for this command, so it starts as few processes as it can: a POSIX shell runs the script itself, and
/// only fish, which has no `PPID`, hands it to `sh`.
fn gate_entry(relay: &str, folders: &Folders) -> Entry {
    let script = [
        &format!(r#"reply=$(exec "$relay" {COMMAND} {FLAG} {} {GATE} $PPID 2>/dev/null) || reply="#, Agent::Codex.id()),
        r#"case $reply in "{"*"}") printf %s "$reply"; exit 0;; esac"#,
        &format!(r#"case $reply in {REFUSAL}*) printf %s "$reply" >&2; exit 2;; esac"#),
        "cat >/dev/null 2>&1",
        r#"if [ -e "$first" ] || [ -e "$second" ]; then printf %s "$refusal" >&2; exit 2; fi"#,
        "exit 0",
    ]
    .join("; ");
    let [first, second] = folders.gate_records().map(|record| record.to_string_lossy().into_owned());
    let variables =
        [("relay", relay), ("first", &first), ("second", &second), ("refusal", WITHOUT_PROGRAM), ("script", &script)];
    let variables = variables.map(|(name, value)| format!("{name}={}", hooks::quote(value))).join(" ");
    let command = format!(r#"export {variables}; [ -n "$PPID" ] && eval "$script"; exec /bin/sh -c "$script""#);
    ("PreToolUse", json!({ "hooks": [{ "type": "command", "command": command, "timeout": HOLD_SECONDS }] }))
}

/// Every entry of an install.
pub fn entries(folders: &Folders, has_gate: bool) -> Result<Vec<Entry>> {
    let mut entries = reporting_entries(&program::text(&program::path(folders))?);
    if has_gate {
        entries.push(gate_entry(&program::text(&program::relay_path(folders))?, folders));
    }
    Ok(entries)
}

fn reporting_entries(program: &str) -> Vec<Entry> {
    let entry = |(event, is_async, timeout)| {
        let hook =
            json!({ "type": "command", "command": program, "args": [COMMAND], "async": is_async, "timeout": timeout });
        (event, json!({ "hooks": [hook] }))
    };
    hooks::guarded(&EVENTS.map(entry), &[FLAG, Agent::Codex.id()])
}

pub fn carry_out(job: Job, entries: Vec<Entry>, install: &mut AgentInstall) -> Result<bool> {
    ensure!(cfg!(unix) || job == Job::Disconnect, "slopdeck cannot connect Codex on Windows, except inside WSL");
    let wanted = if job == Job::Disconnect { Vec::new() } else { entries };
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

/// Which of our hooks Codex will run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    All,
    /// All but the gate's.
    WithoutGate,
    Lacking,
}

/// How far our hooks in this config folder are trusted. `None` if Codex cannot be asked.
pub fn trust(folder: &Path) -> Option<Trust> {
    let mut codex = Command::new(which::which(Agent::Codex.id()).ok()?);
    codex.env("CODEX_HOME", folder);
    let listed = AppServer::start(&mut codex)?.hooks(folder)?;
    let ours = listed.iter().filter(|hook| hooks::is_ours(hook));
    let (gates, reporting): (Vec<_>, Vec<_>) = ours.partition(|hook| hook["timeoutSec"] == HOLD_SECONDS);
    let runs = |hook: &&Value| hook["trustStatus"] == "trusted" && hook["enabled"] == true;
    if reporting.into_iter().filter(runs).count() < EVENTS.len() {
        Some(Trust::Lacking)
    } else if gates.iter().all(runs) {
        Some(Trust::All)
    } else {
        Some(Trust::WithoutGate)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use slopdeck_core::keys::Key;

    use super::*;

    #[test]
    fn the_entries_are_the_ones_that_users_have_trusted() {
        let folders = Folders { config: "/config".into(), data: "/".into() };
        for (has_gate, hash) in [(false, "2a7e8d7e5cb30663"), (true, "550e0c3703ba50a1")] {
            let written = hooks::document(&entries(&folders, has_gate).unwrap()).to_string();
            assert_eq!(&Key::new(&written).hash().as_str()[..16], hash, "{written}");
        }
    }
}
