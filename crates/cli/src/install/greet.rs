//! Waits for a deck, sends it a handshake the way Claude Code would, and hears whether the deck could open it.

use std::{
    io::Write,
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use slopdeck_client::{Folders, Workspace, hooks, last_error, random, random_id};
use slopdeck_core::{
    hook::HANDSHAKE_EVENT,
    wire::{Greeting, SessionId},
};
use slopdeck_remote::{
    Gateway,
    deck::{Connectivity, Deck, Event},
};

use super::program;
use crate::ui;

const PATIENCE: Duration = Duration::from_mins(10);
const POLL: Duration = Duration::from_secs(1);
const ROUND_TRIP: Duration = Duration::from_secs(30);
/// How long the decks get to reply to a handshake.
const REPLY: Duration = Duration::from_secs(5);
/// The pause before a deck that could not open a handshake is sent another.
const AGAIN: Duration = Duration::from_secs(3);

const ARRIVED: &str = "A handshake went through the hook to the deck";
const LOCKED_OUT: &str = "the deck that is connected cannot read this computer, because its link was cut short or is \
    an old one. Pair it again with the whole of the link above";

/// What the decks made of a handshake.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    /// One of them opened it.
    Opened,
    /// Those that replied lack the secret.
    LockedOut,
    /// Those that replied are at another address than the link's.
    Elsewhere,
    /// None replied.
    Silence,
}

/// Greets a deck that is connected, or if `waits`, the first that connects and can read this computer.
pub fn phone(folders: &Folders, workspace: &Workspace, is_direct: bool, waits: bool) -> Result<()> {
    let deadline = Instant::now() + if waits { PATIENCE } else { Duration::ZERO };
    let gateway = Gateway::of(workspace);
    let is_there = || gateway.state(&workspace.deck_key).is_ok_and(|state| state.decks > 0);
    let mut found = is_there();
    if waits && !found {
        ui::note("Waiting for the deck. The install is complete, so Ctrl+C loses nothing.");
    }
    while !found && Instant::now() < deadline {
        thread::sleep(POLL);
        found = is_there();
    }
    if !found {
        ui::done(format!("Installed. Once a deck is open, `{}` checks the whole chain.", ui::command("status")));
        return Ok(());
    }
    test(folders, workspace, is_direct, deadline).context("the hooks are installed, but the test through them failed")
}

fn test(folders: &Folders, workspace: &Workspace, is_direct: bool, deadline: Instant) -> Result<()> {
    let (sender, events) = mpsc::channel();
    let _listening = Deck::observe(workspace, move |event| drop(sender.send(event)));
    let is_online = |event| matches!(event, Event::View(view) if view.link == Connectivity::Online);
    let address = &workspace.gateway;
    ensure!(
        within(ROUND_TRIP, &events).any(is_online),
        "no stream comes from {address}: a proxy in between may be holding it back"
    );

    let mut outcome = handshake(folders, workspace, is_direct, &events)?;
    if outcome == Outcome::Silence {
        ui::warn(format!(
            "{ARRIVED}, but the deck did not confirm that it can read this computer. It may be asleep: wake it, \
             and use the link above if it asks you to pair again."
        ));
        return Ok(());
    }
    let elsewhere = format!("a deck is connected, but none at {}", workspace.phone_address());
    let mut told = Outcome::Opened;
    while outcome != Outcome::Opened {
        let obstacle = if outcome == Outcome::Elsewhere { &elsewhere } else { LOCKED_OUT };
        if Instant::now() >= deadline {
            ensure!(outcome == Outcome::Elsewhere, LOCKED_OUT);
            ui::warn(format!("Installed, and {obstacle}. `{}` checks that address.", ui::command("status")));
            return Ok(());
        }
        if outcome != told && outcome != Outcome::Silence {
            ui::warn(format!("Still waiting: {obstacle}."));
            told = outcome;
        }
        thread::sleep(AGAIN);
        outcome = handshake(folders, workspace, is_direct, &events)?;
    }
    ui::done(format!("{ARRIVED}, where Clawd the crab is waving. You are set."));
    Ok(())
}

fn handshake(folders: &Folders, workspace: &Workspace, is_direct: bool, events: &Receiver<Event>) -> Result<Outcome> {
    // Direct hooks seal nothing, so their deck needs no secret.
    let session = if is_direct { random_id().into() } else { workspace.keys().seal_handshake(random()) };
    send(folders, workspace, is_direct, &session)?;
    if !within(ROUND_TRIP, events).any(|event| matches!(event, Event::Handshake(heard) if heard == session)) {
        let error = last_error::read(folders).filter(|error| !error.over);
        bail!(error.map_or_else(|| "the handshake never reached the deck".into(), |error| error.message));
    }
    let decks = Gateway::of(workspace).state(&workspace.deck_key)?.decks;
    let replies = within(REPLY, events).filter_map(|event| match event {
        Event::Greeting(greeting) if greeting.session == session => Some(greeting),
        _ => None,
    });
    let mut outcome = Outcome::Silence;
    for Greeting { opened, origin, .. } in replies.take(decks) {
        match (opened, is_at_link(workspace, origin.as_deref())) {
            (true, true) => return Ok(Outcome::Opened),
            (false, true) => outcome = Outcome::LockedOut,
            (_, false) if outcome == Outcome::Silence => outcome = Outcome::Elsewhere,
            (_, false) => {}
        }
    }
    Ok(outcome)
}

/// Whether a deck at `origin` shows that the pairing link works. If the link has the gateway's own address, any deck does.
fn is_at_link(workspace: &Workspace, origin: Option<&str>) -> bool {
    workspace.public_url.as_ref().is_none_or(|public| origin.is_some_and(|origin| public.is_origin(origin)))
}

fn send(folders: &Folders, workspace: &Workspace, is_direct: bool, session: &SessionId) -> Result<()> {
    let payload = json!({ "hook_event_name": HANDSHAKE_EVENT, "session_id": session });
    if is_direct {
        Gateway::of(workspace)
            .post("/api/events", Some(&workspace.hook_key), &payload)
            .map(|_: serde_json::Value| ())?;
    } else {
        let path = program::relay_path(folders);
        let hook = Command::new(&path).arg(hooks::COMMAND).stdin(Stdio::piped()).spawn();
        let mut hook = hook.with_context(|| format!("cannot run {}", path.display()))?;
        hook.stdin.take().context("the hook has no input")?.write_all(payload.to_string().as_bytes())?;
        hook.wait()?;
    }
    Ok(())
}

/// The events that arrive within `span`.
fn within(span: Duration, events: &Receiver<Event>) -> impl Iterator<Item = Event> {
    let deadline = Instant::now() + span;
    std::iter::from_fn(move || events.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok())
}
