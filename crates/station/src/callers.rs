//! One connection to the local socket: a hook, a bridge, another agent's adapter, or a command with a question.

use std::{io, time::Duration};

use interprocess::local_socket::tokio::Stream;
use slopdeck_client::{
    station::{AdapterUpdate, FromBridge, Greeting, Holding, Reply, Request, Source, ToAdapter},
    uptime,
};
use slopdeck_core::{
    decision::Decision,
    limits::{CARDS, SESSIONS},
    station::{Caller, Departure},
};
use tokio::{
    io::BufReader,
    sync::{Semaphore, mpsc},
    task::spawn_local,
    time::timeout,
};

use crate::{
    drawings::Drawing,
    hook_caller::take_hook,
    lines::{PATIENCE, Reader, read, write},
    names,
    server::Shared,
    writings,
};

/// Longer than a bridge waits for its session, so that the bridge's own verdict arrives.
const STEERING: Duration = Duration::from_secs(30);

/// Bridges and adapters stay for as long as their sessions. Each kind has only so many seats, so that hooks always find room.
pub struct Seats {
    bridges: Semaphore,
    adapters: Semaphore,
}

impl Seats {
    pub fn new() -> Self {
        Self { bridges: Semaphore::new(SESSIONS), adapters: Semaphore::new(SESSIONS) }
    }
}

pub async fn serve(server: &Shared, seats: &Seats, stream: Stream) -> io::Result<()> {
    let mut reader = BufReader::new(&stream);
    let Greeting { starter, request } = timeout(PATIENCE, read(&mut reader)).await??;
    let Some(caller) = server.borrow_mut().admit(starter) else { return write(&stream, &Reply::Again).await };
    let reply = match request.parse()? {
        Request::Hook(call) => take_hook(server, caller, *call, reader).await?,
        Request::Bridge => {
            let Ok(_seat) = seats.bridges.try_acquire() else { return write(&stream, &Reply::Full).await };
            let outcome = bridge(server, caller, reader).await;
            server.borrow_mut().lose_bridge(caller);
            return outcome;
        }
        Request::Adapter(source) => {
            let Ok(_seat) = seats.adapters.try_acquire() else { return write(&stream, &Reply::Full).await };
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
        Request::Memory(session, pid) => Reply::Memory(server.borrow().memory(&session, pid)),
        Request::Writing(session, call, paths) => {
            writings::note_files(server, (session, call), paths).await;
            Reply::Done
        }
        Request::Refusals => Reply::Refusals(server.borrow().refusals()),
        Request::Condition => Reply::Condition(server.borrow().condition()),
        Request::Leave => {
            server.borrow_mut().dismiss(Departure::Removed);
            // The caller learns that the station has gone when this connection closes.
            return std::future::pending().await;
        }
    };
    write(&stream, &reply).await
}

async fn bridge(server: &Shared, caller: Caller, mut reader: Reader<'_>) -> io::Result<()> {
    let stream = *reader.get_ref();
    let mut outbox = server.borrow_mut().bridges.add(caller);
    write(stream, &Reply::Ready).await?;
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
                FromBridge::Hook(payload) => server.borrow_mut().take_hook_of_mod(caller, &payload),
                FromBridge::Reply(number, reply) => server.borrow_mut().bridges.reply(caller, number, reply),
            }
        }
    };
    tokio::select! { outcome = sending => outcome, outcome = hearing => outcome }
}

async fn adapter(server: &Shared, caller: Caller, source: &Source, mut reader: Reader<'_>) -> io::Result<()> {
    let stream = *reader.get_ref();
    let (outbox, mut messages) = mpsc::channel(2 * CARDS);
    server.borrow_mut().adapters.add(caller, outbox.clone());
    write(stream, &Reply::Ready).await?;
    let sending = async {
        while let Some(message) = messages.recv().await {
            write(stream, &message).await?;
        }
        Ok(())
    };
    let hearing = async {
        loop {
            let update: AdapterUpdate = read(&mut reader).await?;
            writings::follow(server, &update).await;
            let news = update.news.clone();
            let agent = source.agent.clone();
            let machine = server.borrow().setup.machine.clone();
            // Making a card reads files and grades a whole command, which must not hold up the other sessions.
            let hook = tokio::task::spawn_blocking(move || news.hook(&agent, &machine)).await?;
            let drawing = Drawing::of(&hook, {
                let news = update.news.clone();
                let agent = source.agent.clone();
                let machine = server.borrow().setup.machine.clone();
                move || Some(news.clone().hook(&agent, &machine))
            })
            .await;
            names::read_checkout(server, Some(&update.news.context.folder), hook.report.kind).await;
            let waiting = server.borrow_mut().take_news(caller, source, &update, hook);
            let Some(((waiter, reply), Holding { card, .. })) = waiting.zip(update.hold) else { continue };
            if let Some(drawing) = drawing {
                drawing.follow(server, waiter);
            }
            let server = server.clone();
            let outbox = outbox.clone();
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
