//! A connection from one of Claude Code's hooks, or from another agent's gate, from its payload to its reply.

use std::{io, sync::Arc};

use serde::Deserialize;
use slopdeck_client::{
    Workstation,
    station::{Holding, HookCall, Reply},
};
use slopdeck_core::{
    Millis,
    decision::Decision,
    hook::{self, BadHook, Hook, Origin, news::News},
    limits::HOOK_BYTES,
    station::{Caller, HookRun, Source, Waiter},
    tracker::Kind,
    wire::{Body, SessionId},
};
use tokio::{io::AsyncReadExt, sync::oneshot, time::timeout};

use crate::{
    aside::{self, GLANCE},
    drawings::Drawing,
    lines::{PATIENCE, Reader, write},
    memories, names, rivals,
    server::{Shared, Taken},
};

/// For how long the command of a card that the terminal mirrors is looked for.
const QUICK_RIVAL: Millis = 5000;

pub async fn take_hook(server: &Shared, caller: Caller, call: HookCall, mut reader: Reader<'_>) -> io::Result<Reply> {
    let payload = Arc::new(read_payload(&mut reader, call.bytes).await?);
    let pid = call.process.as_ref().map(|process| process.pid);
    let mut machine = server.borrow().setup.machine.clone();
    // Making a card reads files and grades a whole command, which must not hold up the other sessions.
    let understood = if call.hold.is_some() {
        let memory = session_of(&call, &payload).map(|session| server.borrow().memory(&session, pid));
        machine = machine.remembering(|| memory.unwrap_or_default());
        let call = call.clone();
        let payload = payload.clone();
        let machine = machine.clone();
        tokio::task::spawn_blocking(move || understand(&call, &payload, &machine)).await?
    } else {
        understand(&call, &payload, &machine)
    };
    let understood = understood.unwrap_or_else(|bad| {
        server.borrow_mut().links.note_trouble(&bad);
        None
    });
    let Some(hook) = understood else {
        write(reader.get_ref(), &Reply::Ready).await?;
        return Ok(Reply::Done);
    };

    let has_rival = has_rival(&call, &hook).await;

    if hook.report.kind == Kind::Activity {
        let session = server.borrow().id_here(&hook.report.session, pid);
        tokio::task::spawn_local(note_files(server.clone(), session, payload.clone(), machine.clone()));
    }

    let source = if call.from_plugin { Source::Plugin } else { Source::Settings };
    let run = HookRun::new(source, call.hold.is_some(), &payload);
    let waiter = call.hold.clone().map(|Holding { card, challenge, was_held, .. }| {
        let id = if hook.report.kind == Kind::Gate { call_id(&payload) } else { None };
        Waiter { caller, card, challenge, call: id, was_held, patience: None, has_rival }
    });
    let overtaken = overtaken(&call, &hook, has_rival);
    let drawing = Drawing::of(&hook, {
        let call = call.clone();
        move || understand(&call, &payload, &machine).ok()?
    })
    .await;
    names::read_checkout(server, call.project_dir.as_deref(), hook.report.kind).await;
    let session = hook.report.session.clone();
    let taken = server.borrow_mut().take_hook(&call, hook, Some(run), waiter);
    match taken {
        Taken::Done => Ok(Reply::Ready),
        Taken::Again => Ok(Reply::Again),
        Taken::Held(decision) => {
            if let Some(drawing) = drawing {
                drawing.follow(server, caller);
            }
            let outcome = hold(server, caller, decision, overtaken, reader).await;
            match &outcome {
                Err(_) => server.borrow_mut().hang_up(caller),
                // Another agent's gate can only refuse its call, so that agent's adapter ends the turn.
                Ok(Reply::Decided(Decision::Stop { .. })) => server.borrow().adapters.stop(&session),
                Ok(_) => {}
            }
            outcome
        }
    }
}

async fn note_files(server: Shared, session: SessionId, payload: Arc<Vec<u8>>, machine: Workstation) {
    let files = aside::run(move || memories::authored(&payload, &machine)).await;
    server.borrow_mut().memories.add_files(session, files.unwrap_or_default());
}

async fn read_payload(reader: &mut Reader<'_>, bytes: usize) -> io::Result<Vec<u8>> {
    if bytes > HOOK_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut payload = vec![0; bytes];
    timeout(PATIENCE, reader.read_exact(&mut payload)).await??;
    Ok(payload)
}

/// Waits for a hook's decision. It fails if the hook goes first.
async fn hold(
    server: &Shared,
    caller: Caller,
    decision: oneshot::Receiver<Decision>,
    overtaken: impl Future<Output = ()>,
    mut reader: Reader<'_>,
) -> io::Result<Reply> {
    write(reader.get_ref(), &Reply::Ready).await?;
    let watching = async {
        overtaken.await;
        server.borrow_mut().see_running(caller);
        std::future::pending().await
    };
    tokio::select! {
        decision = decision => Ok(decision.map_or(Reply::Again, Reply::Decided)),
        never = watching => never,
        // A hook says nothing more, so anything but silence is its end.
        _ = reader.read_u8() => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

fn session_of(call: &HookCall, payload: &[u8]) -> Option<SessionId> {
    match call.agent {
        Some(_) => Some(serde_json::from_slice::<News>(payload).ok()?.context.session.into()),
        None => hook::session_of(payload),
    }
}

/// It reads files only for a hook that waits, and gives up on one that does not answer.
fn understand(call: &HookCall, payload: &[u8], machine: &Workstation) -> Result<Option<Hook>, BadHook> {
    if let Some(agent) = &call.agent {
        let news: News = serde_json::from_slice(payload)?;
        return Ok(Some(news.hook(agent, machine)));
    }
    let origin =
        Origin { holds: call.hold.is_some(), project_dir: call.project_dir.as_deref(), unattended: call.unattended };
    hook::read_on(payload, origin, machine)
}

/// Whether the hook asks Claude Code's permission, and another tool's hook may give that.
async fn has_rival(call: &HookCall, hook: &Hook) -> bool {
    let Some((card, _)) = &hook.card else { return false };
    if call.agent.is_some() || hook.report.kind == Kind::Gate {
        return false;
    }
    let call = call.clone();
    let tool = card.tool.clone();
    aside::within(GLANCE, move || rivals::exist(&call, &tool)).await.unwrap_or(false)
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
