//! The relay, `slopdeck-relay hook`. Claude Code runs it for each hook. It is the gate, and a messenger to the station.

mod claude;
mod flags;
mod gate;

use std::{
    error::Error,
    ffi::OsString,
    io::{self, BufReader, IsTerminal, Read, Write},
    panic,
};

use slopdeck_client::{
    Folders, heard, last_error, say_aside,
    station::{Holding, HookCall, errand},
    uptime,
};
use slopdeck_core::{
    decision::Decision,
    hook::{self, BadHook},
    limits::{HOOK_BYTES, LONGEST_HOLD, LONGEST_PROMPT},
};

use self::flags::Flags;

/// Holds a gated call at the gateway itself, for an install that has direct hooks and so no station.
pub type AskGateway = fn(&Folders, &[u8]) -> Result<Decision, Box<dyn Error>>;

/// Runs the relay with the arguments that follow `hook`. Only a program that has a network can give `gateway`.
///
/// Claude Code shows whatever a hook prints and takes some exit codes as a veto. So this prints nothing but a
/// reply, and leaves any failure for `slopdeck status`.
pub fn run(arguments: impl Iterator<Item = OsString>, gateway: Option<AskGateway>) {
    let at = uptime();
    if io::stdin().is_terminal() {
        say_aside!("Claude Code runs this command, with a hook's payload as input. To set that up: slopdeck install");
        return;
    }
    let folders = Folders::noted().or_else(|| Folders::find().ok());
    if let Some(folders) = &folders {
        last_error::record_panics(folders, "a hook");
        claude::version().inspect(|version| heard::note(folders, heard::CLAUDE, version));
    }
    let flags = Flags::new(arguments);
    let hold = if flags.holds() { Some(Holding::fresh()) } else { None };
    let call = claude::call(at, hold, flags.is_from_plugin());

    // A payload that ends early is not valid JSON, and is treated as any other that is not.
    let mut payload = Vec::new();
    _ = io::stdin().lock().take(HOOK_BYTES as u64 + 1).read_to_end(&mut payload);
    let is_call = || hook::is_call(BufReader::new(payload.as_slice().chain(io::stdin())));
    let reply = if flags.is_gate() || (flags.holds() && is_call()) {
        let gateway = if flags.is_direct() { gateway } else { None };
        gate::run(folders.as_ref(), &flags, gateway, call, &payload)
    } else {
        folders.and_then(|folders| panic::catch_unwind(|| relay(&folders, call, &payload)).unwrap_or_default())
    };
    if let Some(reply) = reply {
        _ = writeln!(io::stdout(), "{reply}");
    }
    ignore_payload();
}

/// Reads a payload to its end, since Claude Code reports a broken pipe if it is left unread.
pub fn ignore_payload() {
    if !io::stdin().is_terminal() {
        _ = io::copy(&mut io::stdin().lock(), &mut io::sink());
    }
}

/// Takes a hook to the station, and gives the reply to print if a person has decided.
fn relay(folders: &Folders, call: HookCall, payload: &[u8]) -> Option<String> {
    // Hooks that outlive an uninstall must not bring its folders back.
    if !folders.config_file().exists() {
        return None;
    }
    if payload.len() > HOOK_BYTES {
        last_error::record(folders, &BadHook::TooLarge);
        return None;
    }
    // A subagent's terminal shows nothing while its hook is held, so even a suspended station must not hold it for long.
    let is_timed = call.hold.is_none() || call.unattended || hook::is_of_subagent(payload);
    let longest = if is_timed { LONGEST_HOLD } else { LONGEST_PROMPT };
    match errand::run(folders, call, payload, longest) {
        Ok(decision) => decision.permission_json(),
        Err(error) => {
            last_error::record(folders, &error);
            None
        }
    }
}
