//! Waits for the phone, then sends a handshake the way Claude Code would and watches it arrive.

use std::{
    io::Write,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use serde_json::json;
use slopdeck_client::{
    Config, Folders,
    config::Install,
    deck::{Deck, Event, Link},
    hooks, last_error, random_id,
};
use slopdeck_core::hook::HANDSHAKE_EVENT;

use super::program;
use crate::ui;

const PATIENCE: Duration = Duration::from_mins(10);
const POLL: Duration = Duration::from_secs(1);
const ROUND_TRIP: Duration = Duration::from_secs(30);

/// Greets a deck that is connected, or if `waits`, the first that connects.
pub fn phone(folders: &Folders, config: &Config, install: &Install, waits: bool) -> Result<()> {
    let gateway = config.connect();
    // Asked for, not streamed: a stream would count as a deck, and hold prompts that nobody sees.
    let is_there = || gateway.state(&config.deck_key).is_ok_and(|state| state.decks > 0);
    let mut found = is_there();
    if waits && !found {
        ui::note("Waiting for the phone. The install is complete, so Ctrl+C loses nothing.");
        let since = Instant::now();
        while !found && since.elapsed() < PATIENCE {
            thread::sleep(POLL);
            found = is_there();
        }
    }
    if found {
        handshake(folders, config, install).context("the hooks are installed, but the test through them failed")?;
        ui::done("A handshake went through the hook to the deck, where Clawd is waving. You are set.");
    } else {
        ui::done(format!("Installed. Once a deck is open, `{}` checks the whole chain.", ui::command("status")));
    }
    Ok(())
}

fn handshake(folders: &Folders, config: &Config, install: &Install) -> Result<()> {
    let (sender, events) = mpsc::channel();
    let _deck = Deck::connect(config, move |event| drop(sender.send(event)));
    let deadline = Instant::now() + ROUND_TRIP;
    let mut events = std::iter::from_fn(|| events.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok());
    if !events.any(|event| matches!(event, Event::View(view) if view.link == Link::Online)) {
        bail!("no stream comes from {}: a proxy in between may be holding it back", config.gateway);
    }

    let session = random_id();
    let payload = json!({ "hook_event_name": HANDSHAKE_EVENT, "session_id": session });
    if install.direct {
        config.connect().post("/api/events", Some(&config.hook_key), &payload).map(|_: serde_json::Value| ())?;
    } else {
        let path = program::path(folders);
        let hook = Command::new(&path).arg(hooks::COMMAND).stdin(Stdio::piped()).spawn();
        let mut hook = hook.with_context(|| format!("cannot run {}", path.display()))?;
        hook.stdin.take().context("the hook has no input")?.write_all(payload.to_string().as_bytes())?;
        hook.wait()?;
    }
    if !events.any(|event| matches!(event, Event::Handshake(heard) if heard.as_str() == session)) {
        let error = last_error::read(folders).filter(|error| !error.over);
        bail!(error.map_or_else(|| "the handshake never reached the deck".into(), |error| error.message));
    }
    Ok(())
}
