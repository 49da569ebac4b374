//! What each of a workspace's routes does, once its key has been accepted.

use std::rc::Rc;

use serde_json::json;
use slopdeck_core::{
    gateway::{Call, RotationStep},
    hook::{self, Origin},
    keys::{Key, Seeded},
    settings::Settings,
    wire::{BothKeys, Pause, SessionId, WorkspaceId},
    workspace::Workspace,
};
use worker::Request;

use super::{Object, live::Live};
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
                    Some(hook) => self.take_hook(hook),
                }
            }
            Call::HookCheck => http::reply(200, &json!({ "ok": true })),
            Call::LinkSocket => self.link_socket(request),
            Call::LinkUpdate => self.link_post(request, body),
            Call::LinkWait => self.link_wait(request, body, settings).await,
            Call::Stream => self.stream(request, settings.stream_lifetime),
            Call::Socket => self.socket(request),
            Call::Poll => self.poll(request, body, settings),
            Call::State => {
                self.tick()?;
                http::reply(200, &self.tell(|workspace, now| workspace.state(now))?)
            }
            Call::Answer(card) => self.answer(&card, body).await,
            Call::Extend(card) if self.tell(|workspace, now| workspace.extend(now, &card))? => http::nothing(),
            Call::Extend(_) => Err(Refusal::new(404, "no such card: it has ended, or its workstation is out of touch")),
            Call::Order(session) => self.order(&session, body),
            Call::Greeting => {
                let greeting = http::parse(body, r#"{"session": "…", "opened": true or false}"#)?;
                self.tell(|workspace, now| workspace.pass_on(now, greeting))?;
                http::nothing()
            }
            Call::Reload => {
                self.tell(Workspace::expect_reload)?;
                http::nothing()
            }
            Call::Pause => {
                let pause: Pause = http::parse(body, r#"{"paused": true or false}"#)?;
                self.tell(|workspace, now| workspace.pause(now, pause.paused))?;
                self.keep(|upkeep, _| upkeep.pause(pause.paused)).await?;
                http::reply(200, &pause)
            }
            Call::Rotate => self.rotate(body).await,
            Call::Remove => {
                self.remove(&self.owned_workspace(&hook_key(body)?)?).await?;
                http::nothing()
            }
        }
    }

    fn order(&self, session: &SessionId, body: &[u8]) -> Reply {
        let sealed = http::parse(body, r#"{"sealed": "v1.…"}"#)?;
        if self.tell(|workspace, now| workspace.order(now, session, sealed))? {
            http::nothing()
        } else {
            Err(Refusal::new(404, "no station that is in touch runs this session"))
        }
    }

    /// The minted workspace whose hook key this is. The deck key has been checked already.
    fn owned_workspace(&self, hook_key: &Key) -> Result<WorkspaceId, Refusal> {
        Ok(self.awake(|live, _| live.access.owned_with(&hook_key.hash()))??)
    }

    async fn rotate(&self, body: &[u8]) -> Reply {
        let hook_key = hook_key(body)?;
        let workspace = self.owned_workspace(&hook_key)?;
        let Seeded { seed } = http::parse(body, r#"{"hookKey": "…", "seed": "32 bytes as base64url"}"#)?;
        let directory = Directory::of(&self.env)?;
        let keys = seed.map_or_else(runtime::random_keys, |seed| seed.keys_after(&hook_key));
        let (lock, minted) = runtime::issue(workspace, keys);
        let mut step = self.awake(|live, _| live.access.begin_rotation(lock))??;
        let mut written = Ok(());
        loop {
            let succeeded = match step {
                RotationStep::Write(lock) => {
                    written = directory.replace(&lock).await;
                    written.is_ok()
                }
                RotationStep::LookUp(key) => matches!(directory.lock_for(&key).await, Ok(Some(_))),
                RotationStep::Done => {
                    self.awake(Live::revoke)?;
                    return http::reply(200, &minted);
                }
                RotationStep::Failed => return Err(written.err().unwrap_or_else(Refusal::unknown_key)),
            };
            step = self.awake(|live, _| live.access.continue_rotation(succeeded))?;
        }
    }
}

fn hook_key(body: &[u8]) -> Result<Key, Refusal> {
    http::parse(body, r#"{"hookKey": "…"}"#).map(|BothKeys { hook_key }| Key::new(&hook_key))
}
