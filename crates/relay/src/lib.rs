//! The relay, `slopdeck hook`. Claude Code runs it for each hook, and it is only a messenger to the station.

mod claude;
mod errand;

use std::{
    ffi::OsString,
    io::{self, IsTerminal, Read, Write},
    panic,
};

use slopdeck_client::{
    Folders, hooks, last_error, rules,
    station::{Holding, HookCall},
    uptime,
};
use slopdeck_core::{
    decision::NO_DECISION,
    gate,
    hook::{self, BadHook, Origin},
    limits::HOOK_BYTES,
};

/// Runs the relay with the arguments that follow `hook`.
///
/// Claude Code shows whatever a hook prints and takes some exit codes as a veto. So this prints nothing but a
/// decision, ignores flags that it does not know, and leaves any failure for `slopdeck status`.
pub fn run(arguments: impl Iterator<Item = OsString>) {
    let at = uptime();
    let arguments: Vec<_> = arguments.collect();
    if io::stdin().is_terminal() {
        eprintln!("Claude Code runs this command, with a hook's payload as input. To set that up: slopdeck install");
        return;
    }
    let Some(folders) = Folders::noted().or_else(|| Folders::find().ok()) else { return };
    last_error::record_panics(&folders, "a hook");

    let has = |flag: &str| arguments.iter().any(|given| given == flag);
    let hold = has(hooks::HOLD).then(|| Holding { only_high_risk: has(hooks::HIGH_RISK), ..Holding::fresh() });
    let call = claude::call(at, hold, has(hooks::PLUGIN));
    if let Ok(Some(decision)) = panic::catch_unwind(|| relay(&folders, call))
        && decision != NO_DECISION
    {
        _ = writeln!(io::stdout(), "{decision}");
    }
    ignore_payload();
}

/// Reads a payload to its end, since Claude Code reports a broken pipe if it is left unread.
pub fn ignore_payload() {
    _ = io::copy(&mut io::stdin().lock(), &mut io::sink());
}

fn relay(folders: &Folders, call: HookCall) -> Option<String> {
    let mut payload = Vec::new();
    let read = io::stdin().lock().take(HOOK_BYTES as u64 + 1).read_to_end(&mut payload);
    // Hooks that outlive an uninstall must not bring its folders back.
    if !folders.config_file().exists() {
        return None;
    }
    if let Err(error) = read {
        last_error::record(folders, &format_args!("cannot read the hook's payload: {error}"));
        return None;
    }
    if payload.len() > HOOK_BYTES {
        last_error::record(folders, &BadHook::TooLarge);
        return call.hold.and_then(|_| gate::unread(io::BufReader::new(payload.as_slice().chain(io::stdin()))));
    }
    let call = HookCall { bytes: payload.len(), ..call };
    errand::run(folders, &call, &payload).unwrap_or_else(|error| {
        last_error::record(folders, &error);
        without_a_station(folders, &call, &payload)
    })
}

/// A gate that only worked while a station runs would vanish when it is needed most.
fn without_a_station(folders: &Folders, call: &HookCall, payload: &[u8]) -> Option<String> {
    let only_high_risk = call.hold.as_ref()?.only_high_risk;
    let origin = Origin {
        holds: true,
        project_dir: call.project_dir.as_deref(),
        unattended: call.unattended,
        ..Origin::default()
    };
    let (grader, _) = rules::load(folders);
    gate::screen(payload, hook::read_on(payload, origin, &grader).ok().flatten().as_ref(), only_high_risk).reply()
}
