//! The relay, `slopdeck hook`. Each hook is a process of its own; one more, the watcher, lives as long as a turn.

mod claude;
mod hold;
mod hook;
mod journal;
mod store;
mod uplink;
mod watcher;

use std::{
    ffi::OsString,
    io::{self, IsTerminal},
    panic,
};

use slopdeck_client::{Folders, config, hooks, last_error, stamp};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Runs the relay with the arguments that follow `hook`.
///
/// Claude Code shows whatever a hook prints and takes some exit codes as a veto. So this prints nothing but a
/// decision, ignores flags that it does not know, and leaves any failure for `slopdeck status`.
pub fn run(arguments: impl Iterator<Item = OsString>) {
    let stamp = stamp();
    let arguments: Vec<_> = arguments.collect();
    if io::stdin().is_terminal() {
        eprintln!("Claude Code runs this command, with a hook's payload as input. To set that up: slopdeck install");
        return;
    }
    let Some(folders) = Folders::noted().or_else(|| Folders::find().ok()) else { return };
    let folders_on_panic = folders.clone();
    panic::set_hook(Box::new(move |panic| {
        // A panic's message could quote the payload.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        last_error::record(&folders_on_panic, &format_args!("the relay crashed at {place}: please report this"));
    }));

    let outcome = panic::catch_unwind(|| match arguments.as_slice() {
        [flag, session] if flag == watcher::FLAG => watcher::run(&folders, &session.to_string_lossy().as_ref().into()),
        flags => {
            let has = |flag: &str| flags.iter().any(|given| given == flag);
            hook::run(&folders, stamp, has(hooks::HOLD), has(hooks::HIGH_RISK))
        }
    });
    match outcome {
        // Hooks that outlive an uninstall must not bring its folders back.
        Ok(Err(failure)) if !matches!(failure.downcast_ref(), Some(config::Error::Missing(_))) => {
            last_error::record(&folders, &failure);
        }
        _ => {}
    }
}
