//! One connection to the local socket: a hook, a bridge, another agent's adapter, or a command with a question.

use std::{io, time::Duration};

use interprocess::local_socket::tokio::Stream;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use slopdeck_client::{
    station::{FromBridge, Greeting, Holding, HookCall, LINE_BYTES, Reply, Request, Source, ToAdapter, Told},
    uptime,
};
use slopdeck_core::{
    gate::{self, Screened},
    hook::{self, Hook, Machine, Origin},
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
            Reply::Done(None)
        }
        Request::Stop(session) => {
            server.borrow().adapters.stop(&session);
            Reply::Done(None)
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
    let (machine, its_call) = (server.borrow().setup.machine.clone(), call.clone());
    let understand = move || {
        let HookCall { hold, project_dir, unattended, .. } = its_call;
        let origin = Origin { holds: hold.is_some(), project_dir: project_dir.as_deref(), unattended, keys: None };
        let read_on = |machine: &dyn Machine| {
            let hook = hook::read_on(&payload, origin, machine);
            let known = hook.as_ref().ok().and_then(Option::as_ref);
            let screened = hold.as_ref().map(|hold| gate::screen(&payload, known, hold.only_high_risk));
            let held = screened.zip(hold.clone()).map(|(screened, hold)| (screened, call_id(known, &payload), hold));
            (hook, held)
        };
        // Most calls pass a gate on high risk, and for those no file need be read.
        let graded = hold.as_ref().is_some_and(|hold| hold.only_high_risk).then(|| read_on(&machine.0));
        graded.filter(|(_, held)| matches!(held, Some((Screened::Pass(_), ..)))).unwrap_or_else(|| read_on(&*machine))
    };
    // Making a card reads files and grades a whole command, which must not hold up the other sessions.
    let (hook, held) = if call.hold.is_some() { tokio::task::spawn_blocking(understand).await? } else { understand() };
    let hook = hook.unwrap_or_else(|bad| {
        server.borrow_mut().trouble(&bad);
        None
    });
    // Two gates on one call share a card instead, since each must give the answer.
    let has_twin = |hook: &Hook| {
        hook.envelope.kind != Kind::Gate && server.borrow_mut().twins.is_second(likeness, call.from_plugin, call.at)
    };
    if hook.as_ref().is_some_and(has_twin) {
        return Ok(Reply::Done(None));
    }

    match (hook, held) {
        (Some(hook), Some((Screened::Hold(without_a_deck), id, Holding { card, challenge, was_held, .. }))) => {
            let fallback = hook.card.as_ref().map(|(_, offer)| offer.fallback().json).unwrap_or_default();
            // Its card may have been up already, and then a gated call must not run unasked.
            let without_a_deck = if was_held { fallback.clone() } else { without_a_deck };
            let waiter = Waiter { caller, card, challenge, call: id, without_a_deck, was_held, patience: None };
            write(reader.get_ref(), &Reply::Held(fallback)).await?;
            let Some(reply) = server.borrow_mut().hold(&call, hook, waiter) else { return Ok(Reply::Again) };
            tokio::select! {
                reply = reply => Ok(reply.map_or(Reply::Again, |json| Reply::Done(Some(json)))),
                // A hook says nothing more, so anything but silence is its end.
                _ = reader.read_u8() => {
                    server.borrow_mut().hang_up(caller);
                    Err(io::ErrorKind::UnexpectedEof.into())
                }
            }
        }
        (hook, held) => {
            // A call that the gate lets through tells nothing, and must not wait for anything.
            let tells = |hook: &Hook| held.is_none() || !matches!(hook.envelope.kind, Kind::Gate | Kind::Progress);
            let is_taken = hook.filter(tells).is_none_or(|hook| server.borrow_mut().tell(&call, hook));
            Ok(if is_taken { Reply::Done(held.and_then(|(screened, ..)| screened.reply())) } else { Reply::Again })
        }
    }
}

/// Claude Code's id for a gated call, by which two gates that match it share one card.
fn call_id(hook: Option<&Hook>, payload: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Call {
        tool_use_id: String,
    }

    hook.filter(|hook| hook.envelope.kind == Kind::Gate)?;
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
                    Ok(json) = reply => {
                        let _ = outbox.send(ToAdapter::Settled(card, serde_json::from_str(&json).ok())).await;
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
