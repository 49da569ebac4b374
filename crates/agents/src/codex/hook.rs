//! One of Codex's hooks. It prints nothing but a person's allow or deny, as Codex takes `ask` for a yes.

use std::{
    io::{self, Write},
    os::unix::process::parent_id,
    time::Duration,
};

use serde_json::{Value, json};
use slopdeck_client::{
    Folders,
    agents::Agent,
    heard,
    station::{AdapterUpdate, Client, Connection, Holding, Request, ToAdapter},
    uptime,
};
use slopdeck_core::{
    Millis,
    decision::DENIED,
    hook::news::{Event, News},
    wire::Answer,
};

use super::{follower::Daemon, payload::Payload, transcript};
use crate::station;

/// While a hook is held, the terminal shows no dialog. So its card soon leaves, unless a person is at work on it.
const BRIEFLY: Millis = 30_000;
/// Between the station's own 540 s and the 600 s that Codex gives the hook.
const HOLDING: Duration = Duration::from_secs(570);

pub fn run(folders: &Folders) -> io::Result<()> {
    let at = uptime();
    let codex = parent_id();
    let client = Client::new(folders)?;
    let Some(home) = Agent::Codex.folder() else { return Ok(()) };
    let daemon = Daemon::of(folders, &home).filter(|daemon| daemon.pid == codex);
    let is_followed = daemon.as_ref().map_or(Ok(false), Daemon::follow)?;
    let payload = match Payload::read() {
        Ok(payload) => payload,
        Err(error) => {
            if error.is_data() {
                Agent::Codex.note_fault(folders, Some("a hook's payload has a shape that slopdeck does not know"));
            }
            return Ok(());
        }
    };
    // The follower hears of every call, and each read of the transcript would slow one down.
    if is_followed && matches!(payload.hook_event_name.as_str(), "PreToolUse" | "PostToolUse") {
        return Ok(());
    }
    let facts = payload.facts();
    heard::note(folders, Agent::Codex.id(), &facts.version);
    // Codex's automatic reviewer settles the request, and waits for this hook before it does.
    if is_followed || (payload.hook_event_name == "PermissionRequest" && facts.is_reviewed) {
        return Ok(());
    }
    let context = payload.context(&facts);
    let tell = |at, events: Vec<Event>| -> io::Result<Option<Connection>> {
        if events.is_empty() || station::install(folders, Agent::Codex).is_none() {
            return Ok(None);
        }
        let station = client.connect(&Request::Adapter(station::source(Agent::Codex, codex)), &[])?;
        let mut is_held = false;
        for event in events {
            let hold = match event {
                Event::Asks(_, Some(_)) => Some(Holding { patience: Some(BRIEFLY), ..Holding::fresh() }),
                _ => None,
            };
            let mut update =
                AdapterUpdate { at, news: News { context: context.clone(), event }, hold, stoppable: false };
            station::send(&station.writer(), &mut update)?;
            is_held |= update.hold.is_some();
        }
        Ok(if is_held { Some(station) } else { None })
    };

    // With a daemon that cannot be followed, the terminal keeps its dialogs.
    if let Some(mut station) = tell(at, payload.events(daemon.is_none()))?
        && let Ok(ToAdapter::Settled(_, Some(answer))) = station.read(Some(HOLDING))
        && let Some(decision) = decision(answer)
    {
        let reply = json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } });
        writeln!(io::stdout(), "{reply}")?;
    }
    // No hook tells of an API error or of a title, so this one stays for the turn and reads them from Codex's files.
    if let ("UserPromptSubmit", None, Some(path)) =
        (&*payload.hook_event_name, &context.subagent, &payload.transcript_path)
    {
        for event in transcript::follow(&home, path, &context, || parent_id() == codex) {
            tell(uptime(), vec![event])?;
        }
    }
    Ok(())
}

fn decision(answer: Answer) -> Option<Value> {
    match answer {
        Answer::Allow => Some(json!({ "behavior": "allow" })),
        Answer::Deny { message } => {
            Some(json!({ "behavior": "deny", "message": message.as_deref().unwrap_or(DENIED) }))
        }
        _ => None,
    }
}
