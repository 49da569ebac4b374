//! One hook: reads its payload, notes it in the session's journal, and reports or holds it.

use std::{
    env,
    io::{self, Read},
};

use serde::Deserialize;
use slopdeck_client::{Disk, Folders, last_error};
use slopdeck_core::{
    hook::{self, Hook, Origin},
    limits::HOOK_BYTES,
    wire::{Envelope, Kind, Tier},
};

use crate::{
    Failure,
    claude::{self, Process},
    hold,
    store::Store,
    uplink::Uplink,
    watcher,
};

pub fn run(folders: &Folders, stamp: u64, holds: bool, only_high_risk: bool) -> Result<(), Failure> {
    let payload = read_input().map_err(|error| format!("cannot read the hook's payload: {error}"))?;
    let uplink = Uplink::new(folders)?;
    let project_dir = env::var("CLAUDE_PROJECT_DIR").ok().filter(|folder| !folder.is_empty());
    let (project_dir, unattended) = (project_dir.as_deref(), claude::is_unattended());
    let origin = Origin { holds, project_dir, unattended, keys: Some(&uplink.keys) };
    let Some(mut hook) = hook::read_on(&payload, origin, &Disk)? else { return Ok(()) };
    hook.envelope.stamp = Some(stamp);

    let risk = hook.card.as_ref().and_then(|(card, _)| card.risk.as_ref());
    let too_mild = only_high_risk && risk.is_none_or(|risk| risk.tier < Tier::High);
    // A call that the gate lets through must not wait for the network.
    if too_mild || (holds && hook.envelope.kind == Kind::Progress) {
        return Ok(());
    }

    let store = Store::new(folders, &hook.envelope.session);
    let claude = Process::parent().filter(|_| hook.envelope.kind != Kind::Handshake);
    let noted = claude.clone().map(|claude| note(folders, &store, &hook, claude, &payload, holds)).transpose();
    // With no journal the reports lack their age, and are otherwise as good.
    let mut reports = noted
        .unwrap_or_else(|error| {
            last_error::record(folders, &error);
            None
        })
        .unwrap_or_else(|| vec![hook.envelope.clone()]);
    drop(payload);

    if hook.envelope.kind == Kind::End {
        store.remove();
    }
    if hook.card.is_none() {
        return uplink.report(reports, &hook.content);
    }
    reports.pop().map_or(Ok(()), |envelope| hold::run(&uplink, &store, &Hook { envelope, ..hook }, claude))
}

/// Reads to the end even when the payload is too large, since Claude Code reports a broken pipe.
fn read_input() -> io::Result<Vec<u8>> {
    let (mut input, mut payload) = (io::stdin().lock(), Vec::new());
    input.by_ref().take(HOOK_BYTES as u64 + 1).read_to_end(&mut payload)?;
    io::copy(&mut input, &mut io::sink())?;
    Ok(payload)
}

/// Enters the hook in the journal, sees that a watcher runs, and returns what to report.
fn note(
    folders: &Folders,
    store: &Store,
    hook: &Hook,
    claude: Process,
    payload: &[u8],
    holds: bool,
) -> io::Result<Vec<Envelope>> {
    #[derive(Deserialize)]
    struct Call {
        tool_use_id: String,
    }

    let gated = (hook.envelope.kind == Kind::Gate).then(|| serde_json::from_slice::<Call>(payload).ok()).flatten();
    // On Windows a child inherits this hook's output pipe, whose end Claude Code would wait for.
    let may_spawn = hook.envelope.kind != Kind::End && !(cfg!(windows) && holds);
    store.edit(|record| {
        if gated.is_some_and(|call| !record.journal.first_to_gate(call.tool_use_id)) {
            return Vec::new();
        }
        record.claude = claude;
        record.project.clone_from(&hook.content.project);
        let reports = record.journal.hear(hook.envelope.clone());
        if may_spawn && record.journal.needs_watching() && !record.watcher.is_some_and(claude::is_alive) {
            let tell = |error: &_| last_error::record(folders, &format_args!("cannot start the watcher: {error}"));
            record.watcher = watcher::spawn(folders, &hook.envelope.session).inspect_err(tell).ok();
        }
        reports
    })
}
