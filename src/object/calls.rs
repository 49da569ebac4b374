//! What each of a workspace's routes does, once its key has been accepted.

use std::rc::Rc;

use serde_json::json;
use slopdeck_core::{
    gateway::Call,
    hook::{self, Origin},
    keys::Key,
    settings::Settings,
    wire::{BothKeys, Pause, Report, Seeded, SessionId, WorkspaceId},
    workspace::{self, Rejected},
};
use worker::Request;

use super::{Object, link};
use crate::{
    directory::Directory,
    http::{self, Refusal, Reply},
    runtime,
};

impl Object {
    pub async fn call(self: &Rc<Self>, call: Call, request: &Request, body: &[u8], settings: &Settings) -> Reply {
        call.check_transport(settings.transport)?;
        match call {
            Call::Event | Call::Permission | Call::Gate => {
                let origin = Origin { holds: call != Call::Event, unattended: call == Call::Gate, ..Origin::default() };
                match hook::read(body, origin).map_err(|bad| Refusal::new(400, bad.to_string()))? {
                    None => http::nothing(),
                    Some(hook) => match (hook.plain(), hook.card) {
                        (report, Some((_, offer))) => self.hold(report, Some(offer)),
                        (report, None) => self.report(&report),
                    },
                }
            }
            Call::Report => self.report(&relayed(body)?),
            Call::Hold => match relayed(body)? {
                report if report.envelope.sealed => self.hold(report, None),
                _ => Err(Refusal::new(400, "only a sealed report is held here: send a raw hook to /api/permission")),
            },
            Call::HookCheck => http::reply(200, &json!({ "ok": true })),
            Call::LinkSocket => self.link_socket(request),
            Call::LinkUpdate => http::reply(200, &self.link_update(&link::station(request)?, body)?),
            Call::LinkWait => self.link_wait(request, body, settings).await,
            Call::Stream => self.stream(request, settings.stream_lifetime),
            Call::Socket => self.socket(request),
            Call::Poll => self.poll(request, body, settings),
            Call::State => {
                let state = self.awake(|live, now| {
                    live.workspace.tick(now);
                    live.workspace.state(now)
                })?;
                http::reply(200, &state)
            }
            Call::Answer(card) => settled(self.awake(|live, now| live.workspace.answer(now, &card, body))?),
            Call::Extend(card) => settled(self.awake(|live, now| live.workspace.extend(now, &card))?),
            Call::Stop(session) => self.stop(&session, body),
            Call::Greeting => {
                let greeting = http::parse(body, r#"{"session": "…", "opened": true or false}"#)?;
                self.awake(|live, now| live.workspace.pass_on(now, greeting))?;
                http::nothing()
            }
            Call::Reload => {
                self.awake(|live, now| live.workspace.expect_reload(now))?;
                http::nothing()
            }
            Call::Pause => {
                let pause: Pause = http::parse(body, r#"{"paused": true or false}"#)?;
                self.awake(|live, now| live.workspace.pause(now, pause.paused))?;
                self.keep_paused(pause.paused).await?;
                http::reply(200, &pause)
            }
            Call::Rotate => self.rotate(body).await,
            Call::Remove => {
                self.remove(&self.owned_workspace(&hook_key(body)?)?).await?;
                http::nothing()
            }
        }
    }

    fn report(&self, report: &Report) -> Reply {
        self.awake(|live, now| live.workspace.report(now, report))?;
        http::nothing()
    }

    fn stop(&self, session: &SessionId, body: &[u8]) -> Reply {
        let sealed = http::parse(body, r#"{"sealed": "v1.…"}"#)?;
        if self.awake(|live, now| live.workspace.stop(now, session, sealed))? {
            http::nothing()
        } else {
            Err(Refusal::new(404, "no station that is in touch runs this session"))
        }
    }

    /// The minted workspace whose hook key this is. The deck key has been checked already.
    fn owned_workspace(&self, hook_key: &Key) -> Result<WorkspaceId, Refusal> {
        Ok(self.awake(|live, _| live.door.owned_with(&hook_key.hash()))??)
    }

    async fn rotate(&self, body: &[u8]) -> Reply {
        let hook_key = hook_key(body)?;
        let workspace = self.owned_workspace(&hook_key)?;
        let Seeded { seed } = http::parse(body, r#"{"hookKey": "…", "seed": "32 bytes as base64url"}"#)?;
        let directory = Directory::of(&self.env)?;
        if self.rotating.replace(true) {
            return Err(Refusal::new(409, "another rotation is under way"));
        }
        let keys = seed.map_or_else(runtime::random_keys, |seed| seed.keys_after(&hook_key));
        let (lock, minted) = runtime::issue(workspace, keys);
        let mut stored = directory.replace(&lock).await;
        // Only D1's reply may have been lost, and then the old keys are gone.
        if stored.is_err() && matches!(directory.lock_for(&lock.deck).await, Ok(Some(_))) {
            stored = Ok(());
        }
        self.rotating.set(false);
        stored?;
        self.awake(|live, now| {
            live.door.lock = lock;
            live.revoke(now);
        })?;
        http::reply(200, &minted)
    }
}

fn hook_key(body: &[u8]) -> Result<Key, Refusal> {
    http::parse(body, r#"{"hookKey": "…"}"#).map(|BothKeys { hook_key }| Key::new(&hook_key))
}

fn settled(outcome: Result<(), Rejected>) -> Reply {
    match outcome {
        Ok(()) => http::nothing(),
        Err(gone @ Rejected::Gone) => Err(Refusal::new(404, gone.to_string())),
        Err(Rejected::Misfit(why)) => Err(Refusal::new(400, why)),
    }
}

fn relayed(body: &[u8]) -> Result<Report, Refusal> {
    let report = http::parse(body, "a report")?;
    workspace::check_size(&report).map_err(|why| Refusal::new(413, why))?;
    Ok(report)
}
