//! A connection from one of Claude Code's hooks, from its payload to its reply.

use std::{io, pin::pin, sync::Arc};

use serde::Deserialize;
use slopdeck_client::{
    Workstation,
    station::{Holding, HookCall, Reply},
};
use slopdeck_core::{
    Millis,
    hook::{self, BadHook, Hook, Origin},
    limits::HOOK_BYTES,
    station::{Caller, Waiter},
    tracker::Kind,
    wire::Body,
};
use tokio::{io::AsyncReadExt, time::timeout};

use crate::{
    Shared,
    lines::{PATIENCE, Reader, write},
    rivals, twins,
};

/// For how long the command of a card that the terminal mirrors is looked for.
const QUICK_RIVAL: Millis = 5000;

pub async fn take_hook(server: &Shared, caller: Caller, call: HookCall, mut reader: Reader<'_>) -> io::Result<Reply> {
    let mut payload = Vec::new();
    let mut limited = (&mut reader).take(call.bytes.min(HOOK_BYTES) as u64);
    if timeout(PATIENCE, limited.read_to_end(&mut payload)).await?? != call.bytes {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let likeness = twins::likeness(&call, &payload);
    let payload = Arc::new(payload);
    let machine = server.borrow().setup.machine.clone();
    // Making a card reads files and grades a whole command, which must not hold up the other sessions.
    let understood = if call.hold.is_some() {
        let (call, payload) = (call.clone(), payload.clone());
        tokio::task::spawn_blocking(move || understand(&call, &payload, &machine)).await?
    } else {
        understand(&call, &payload, &machine)
    };
    let Understood { hook, has_rival } = match understood {
        Ok(Some(understood)) => understood,
        Ok(None) => return Ok(Reply::Done),
        Err(bad) => {
            server.borrow_mut().trouble(&bad);
            return Ok(Reply::Done);
        }
    };
    // Two gates on one call share a card instead, since each must get the answer.
    let is_gate = hook.report.kind == Kind::Gate;
    if !is_gate && server.borrow_mut().twins.is_second(likeness, call.from_plugin, call.at) {
        return Ok(Reply::Done);
    }
    let (Some(Holding { card, challenge, was_held, .. }), Some(_)) = (call.hold.clone(), &hook.card) else {
        let is_taken = server.borrow_mut().tell(&call, hook);
        return Ok(if is_taken { Reply::Done } else { Reply::Again });
    };

    let id = if is_gate { call_id(&payload) } else { None };
    let waiter = Waiter { caller, card, challenge, call: id, was_held, patience: None, has_rival };
    let mut overtaken = pin!(overtaken(&call, &hook, has_rival));
    write(reader.get_ref(), &Reply::Held).await?;
    let Some(mut decision) = server.borrow_mut().hold(&call, hook, waiter) else { return Ok(Reply::Again) };
    let mut is_watching = true;
    loop {
        tokio::select! {
            decision = &mut decision => return Ok(decision.map_or(Reply::Again, Reply::Decided)),
            () = &mut overtaken, if is_watching => {
                is_watching = false;
                server.borrow_mut().see_running(caller);
            }
            // A hook says nothing more, so anything but silence is its end.
            _ = reader.read_u8() => {
                server.borrow_mut().hang_up(caller);
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
}

struct Understood {
    hook: Hook,
    /// Whether it asks for permission, and another tool's hook may give that.
    has_rival: bool,
}

fn understand(call: &HookCall, payload: &[u8], machine: &Workstation) -> Result<Option<Understood>, BadHook> {
    let origin =
        Origin { holds: call.hold.is_some(), project_dir: call.project_dir.as_deref(), unattended: call.unattended };
    let Some(hook) = hook::read_on(payload, origin, machine)? else { return Ok(None) };
    let has_rival =
        hook.report.kind != Kind::Gate && hook.card.as_ref().is_some_and(|(card, _)| rivals::exist(call, &card.tool));
    Ok(Some(Understood { hook, has_rival }))
}

/// Ends once the command that a hook asks about is seen to run, which is the only sign that another hook has allowed it.
fn overtaken(call: &HookCall, hook: &Hook, has_rival: bool) -> impl Future<Output = ()> + use<> {
    let command = match hook.card.as_ref().map(|(card, _)| &card.body) {
        Some(Body::Command { command, .. }) if hook.report.kind == Kind::Permission => Some(command.clone()),
        _ => None,
    };
    let watched_until = match (hook.report.terms().mirrored, has_rival) {
        (false, _) => Millis::MAX,
        // The status tells when a dialog closes, unless the other hook was so quick that none was seen.
        (true, true) => call.at + QUICK_RIVAL,
        (true, false) => 0,
    };
    let agent = call.process.as_ref().map(|process| process.pid);
    let asked_at = call.at;
    async move {
        match agent.zip(command) {
            Some((agent, command)) => rivals::see_running(agent, &command, asked_at, watched_until).await,
            None => std::future::pending().await,
        }
    }
}

/// Claude Code's id for a gated call, by which two gates that match it share one card.
fn call_id(payload: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Call {
        tool_use_id: String,
    }

    serde_json::from_slice(payload).ok().map(|Call { tool_use_id }| tool_use_id)
}
