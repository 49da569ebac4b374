//! One connection to the local socket: a hook, a bridge, another agent's adapter, or a command with a question.

use std::{io, sync::Arc, time::Duration};

use interprocess::local_socket::tokio::Stream;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use slopdeck_client::{
    station::{FromBridge, Greeting, Holding, HookCall, LINE_BYTES, Reply, Request, Source, ToAdapter, Told},
    uptime,
};
use slopdeck_core::{
    decision::Decision,
    hook::{self, Origin},
    limits::{CARDS, HOOK_BYTES},
    station::{Caller, Waiter},
    wire::{Kind, Opaque},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    sync::mpsc,
    task::spawn_local,
    time::timeout,
};

use crate::{Shared, stay::Departure, twins};

/// How long a caller may take to say what it wants, or to read a reply.
const PATIENCE: Duration = Duration::from_secs(3);
/// Longer than a bridge waits for its session, so that the bridge's own verdict arrives.
const STEERING: Duration = Duration::from_secs(30);

type Reader<'a> = BufReader<&'a Stream>;

pub async fn serve(server: &Shared, stream: Stream) -> io::Result<()> {
    let mut reader = BufReader::new(&stream);
    let Greeting { starter, request } = timeout(PATIENCE, read(&mut reader)).await??;
    let Some(caller) = server.borrow_mut().admit(starter) else { return write(&stream, &Reply::Again).await };
    let reply = match request.parse()? {
        Request::Hook(call) => take_hook(server, caller, *call, reader).await?,
        Request::Bridge => {
            let outcome = bridge(server, caller, reader).await;
            server.borrow_mut().lose_bridge(caller);
            return outcome;
        }
        Request::Adapter(source) => {
            let outcome = adapter(server, caller, &source, reader).await;
            server.borrow_mut().lose_adapter(caller);
            return outcome;
        }
        Request::Choose(session) => {
            server.borrow_mut().adapters.choose(uptime(), &session);
            Reply::Done
        }
        Request::Stop(session) => {
            server.borrow().adapters.stop(&session);
            Reply::Done
        }
        Request::Posts => Reply::Posts(server.borrow().posts()),
        Request::Steer(bridge, request) => {
            let reply = server.borrow_mut().bridges.ask(&bridge, request);
            Reply::Steered(if let Some(reply) = reply { timeout(STEERING, reply).await?.ok() } else { None })
        }
        Request::Condition => Reply::Condition(server.borrow().condition()),
        Request::Leave => {
            server.borrow_mut().dismiss(Departure::Removed);
            // The caller learns that the station has gone when this connection closes.
            return std::future::pending().await;
        }
    };
    write(&stream, &reply).await
}

async fn take_hook(server: &Shared, caller: Caller, call: HookCall, mut reader: Reader<'_>) -> io::Result<Reply> {
    let mut payload = Vec::new();
    let mut limited = (&mut reader).take(call.bytes.min(HOOK_BYTES) as u64);
    if timeout(PATIENCE, limited.read_to_end(&mut payload)).await?? != call.bytes {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let likeness = twins::likeness(&call, &payload);
    let payload = Arc::new(payload);
    let understand = {
        let machine = server.borrow().setup.machine.clone();
        let HookCall { hold, project_dir, unattended, .. } = call.clone();
        let payload = payload.clone();
        move || {
            let origin = Origin { holds: hold.is_some(), project_dir: project_dir.as_deref(), unattended, keys: None };
            hook::read_on(&payload, origin, &*machine)
        }
    };
    // Making a card reads files and grades a whole command, which must not hold up the other sessions.
    let hook = if call.hold.is_some() { tokio::task::spawn_blocking(understand).await? } else { understand() };
    let hook = match hook {
        Ok(Some(hook)) => hook,
        Ok(None) => return Ok(Reply::Done),
        Err(bad) => {
            server.borrow_mut().trouble(&bad);
            return Ok(Reply::Done);
        }
    };
    // Two gates on one call share a card instead, since each must get the answer.
    let is_gate = hook.envelope.kind == Kind::Gate;
    if !is_gate && server.borrow_mut().twins.is_second(likeness, call.from_plugin, call.at) {
        return Ok(Reply::Done);
    }
    let (Some(Holding { card, challenge, was_held, .. }), Some(_)) = (call.hold.clone(), &hook.card) else {
        let is_taken = server.borrow_mut().tell(&call, hook);
        return Ok(if is_taken { Reply::Done } else { Reply::Again });
    };

    let id = if is_gate { call_id(&payload) } else { None };
    let waiter = Waiter { caller, card, challenge, call: id, was_held, patience: None };
    write(reader.get_ref(), &Reply::Held).await?;
    let Some(decision) = server.borrow_mut().hold(&call, hook, waiter) else { return Ok(Reply::Again) };
    tokio::select! {
        decision = decision => Ok(decision.map_or(Reply::Again, Reply::Decided)),
        // A hook says nothing more, so anything but silence is its end.
        _ = reader.read_u8() => {
            server.borrow_mut().hang_up(caller);
            Err(io::ErrorKind::UnexpectedEof.into())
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

async fn bridge(server: &Shared, caller: Caller, mut reader: Reader<'_>) -> io::Result<()> {
    let (stream, mut outbox) = (*reader.get_ref(), server.borrow_mut().bridges.add(caller));
    let sending = async {
        while let Some(message) = outbox.recv().await {
            write(stream, &message).await?;
        }
        Ok(())
    };
    let hearing = async {
        loop {
            match read(&mut reader).await? {
                FromBridge::Post(post) => server.borrow_mut().take_post(caller, post),
                FromBridge::Reply(number, reply) => server.borrow_mut().bridges.reply(caller, number, reply),
            }
        }
    };
    tokio::select! { outcome = sending => outcome, outcome = hearing => outcome }
}

async fn adapter(server: &Shared, caller: Caller, source: &Source, mut reader: Reader<'_>) -> io::Result<()> {
    let (stream, (outbox, mut messages)) = (*reader.get_ref(), mpsc::channel(2 * CARDS));
    server.borrow_mut().adapters.add(caller, outbox.clone());
    write(stream, &ToAdapter::Ready).await?;
    let sending = async {
        while let Some(message) = messages.recv().await {
            write(stream, &message).await?;
        }
        Ok(())
    };
    let hearing = async {
        loop {
            let told: Told = read(&mut reader).await?;
            let (news, agent, machine) =
                (told.news.clone(), source.agent.clone(), server.borrow().setup.machine.clone());
            // Making a card reads files and grades a whole command, which must not hold up the other sessions.
            let hook = tokio::task::spawn_blocking(move || news.hook(&agent, &*machine)).await?;
            let waiting = server.borrow_mut().take_news(caller, source, &told, hook);
            let Some(((waiter, reply), Holding { card, .. })) = waiting.zip(told.hold) else { continue };
            let (server, outbox) = (server.clone(), outbox.clone());
            spawn_local(async move {
                tokio::select! {
                    // No reply comes if this station gives way, and then the adapter offers the card to the next.
                    Ok(decision) = reply => {
                        let answer = if let Decision::Adapted(answer) = decision { Some(answer) } else { None };
                        let _ = outbox.send(ToAdapter::Settled(card, answer)).await;
                    }
                    () = outbox.closed() => server.borrow_mut().hang_up(waiter),
                }
            });
        }
    };
    tokio::select! { outcome = sending => outcome, outcome = hearing => outcome }
}

async fn read<T: DeserializeOwned>(reader: &mut Reader<'_>) -> io::Result<T> {
    let mut line = Vec::new();
    reader.take(LINE_BYTES as u64).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}

async fn write(mut stream: &Stream, message: &impl Serialize) -> io::Result<()> {
    timeout(PATIENCE, stream.write_all(format!("{}\n", Opaque::new(message).as_str()).as_bytes())).await?
}
