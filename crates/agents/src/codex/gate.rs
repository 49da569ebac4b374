//! The gate's `PreToolUse` hook for Codex.
//!
//! Codex runs a call if this hook fails, times out or says `ask`. So it always prints a reply, and the shell command around
//! it refuses the call if the reply says so or is missing.

use std::{
    env,
    ffi::OsString,
    io::{self, Write},
};

use slopdeck_client::{Folders, agents::Agent, hooks::REFUSAL, uptime};
use slopdeck_core::{
    gate::{OFF, Ruling, VARIABLE},
    hook::news::Context,
};

use super::{follower::Daemon, payload::Payload};
use crate::{
    gate::{self, GatedCall, Verdict},
    station,
};

/// The one argument is Codex's process id.
pub fn run(folders: &Folders, arguments: &[OsString]) -> io::Result<()> {
    let at = uptime();
    let codex = arguments.first().and_then(|pid| pid.to_str()?.parse().ok()).ok_or(io::ErrorKind::InvalidInput)?;
    let verdict = match call() {
        Some(call) if !is_off(folders, codex) => {
            gate::decide(folders, Agent::Codex, &station::source(Agent::Codex, codex), at, call)
        }
        _ => Verdict { ruling: Ruling::Pass, warning: None },
    };
    // A call that a person has allowed goes on as it would have, so Codex may still ask to leave its sandbox.
    match verdict.ruling.refusal() {
        Some(reason) => writeln!(io::stdout(), "{REFUSAL} {reason}"),
        None => writeln!(io::stdout(), "{}", Ruling::Pass.json(verdict.warning.as_deref())),
    }
}

/// `None` for a call that no gate covers.
fn call() -> Option<GatedCall> {
    let Ok(payload) = Payload::read() else {
        // Codex starts a hook in the call's folder.
        let folder = env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        return Some(GatedCall { context: Context { folder, ..Context::default() }, id: String::new(), ask: None });
    };
    if payload.is_question() {
        return None;
    }
    let context = payload.context(&payload.facts());
    let ask = payload.call(&context.folder);
    Some(GatedCall { context, id: payload.tool_use_id, ask })
}

/// The daemon has the variables of whichever terminal started it, which must not open the gate for the others.
fn is_off(folders: &Folders, codex: u32) -> bool {
    let daemon = || Daemon::of(folders, &Agent::Codex.folder()?);
    env::var_os(VARIABLE).is_some_and(|value| value == OFF) && daemon().is_none_or(|daemon| daemon.pid != codex)
}
