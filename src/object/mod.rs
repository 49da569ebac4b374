//! A workspace's Durable Object: wakes it, checks each key, and hands it its inputs.

mod answers;
mod calls;
mod housekeeping;
mod link;
mod live;
mod outlet;
mod polls;
mod replacement;
mod sockets;
mod streams;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use slopdeck_core::{
    Millis,
    gateway::{Call, Denial, Door, Route},
    hub::Hub,
    keys::KeyHash,
    wire::WorkspaceId,
    workspace::Workspace,
};
use worker::{DurableObject, Env, Request, Response, State, Stub, WebSocket, WebSocketIncomingMessage, durable_object};

use self::{
    housekeeping::Housekeeping,
    live::Live,
    sockets::{Peer, Sockets},
};
use crate::{
    directory::Directory,
    http::{self, Refusal, Reply},
    runtime,
};

pub fn stub(env: &Env, workspace: &WorkspaceId) -> worker::Result<Stub> {
    env.durable_object("WORKSPACES")?.get_by_name(workspace.as_str())
}

/// What the Worker can tell an object with no key. No public route leads to these paths.
#[derive(Clone, Copy)]
pub enum Order {
    Lease,
    Remove,
}

impl Order {
    fn prefix(self) -> &'static str {
        match self {
            Self::Lease => "/order/lease/",
            Self::Remove => "/order/remove/",
        }
    }

    pub async fn give(self, env: &Env, workspace: &WorkspaceId) -> Reply {
        stub(env, workspace)?.fetch_with_str(&format!("https://workspace{}{workspace}", self.prefix())).await?;
        http::nothing()
    }

    fn of(path: &str) -> Option<(Self, WorkspaceId)> {
        [Self::Lease, Self::Remove]
            .into_iter()
            .find_map(|order| Some((order, path.strip_prefix(order.prefix())?.into())))
    }
}

#[durable_object]
pub struct WorkspaceObject(Rc<Object>);

/// Shared with the timers of open responses. No borrow of its cells lasts across an `await`.
struct Object {
    state: State,
    env: Env,
    /// `None` until a key or a socket wakes the workspace.
    live: RefCell<Option<Live>>,
    /// `None` until read from storage.
    housekeeping: RefCell<Option<Housekeeping>>,
    /// When the alarm is set for, if it was set since waking.
    alarm: Cell<Option<Millis>>,
    /// Whether a timer keeps the object awake for the cards of stations.
    minding_queue: Cell<bool>,
    /// When storage last showed that no other object has replaced this one.
    checked_in_at: Cell<Millis>,
    rotating: Cell<bool>,
    removed: Cell<bool>,
}

impl DurableObject for WorkspaceObject {
    fn new(state: State, env: Env) -> Self {
        let (live, housekeeping, alarm, minding_queue, rotating, removed) = Default::default();
        let checked_in_at = Cell::new(runtime::now());
        Self(Rc::new(Object { state, env, live, housekeeping, alarm, minding_queue, checked_in_at, rotating, removed }))
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        let object = &self.0;
        // An order that fails is thrown, so that the Worker's `?` sees it.
        match Order::of(&request.path()) {
            Some((Order::Lease, workspace)) => object.begin_lease(workspace).await?,
            Some((Order::Remove, workspace)) => object.remove(&workspace).await?,
            None => return object.serve(&mut request).await.or_else(Refusal::into_response),
        }
        Response::empty()
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.0.on_alarm().await?;
        Response::empty()
    }

    /// The runtime answers a deck's pings itself. Anything else from a deck would wake the object past every rate limit.
    async fn websocket_message(&self, socket: WebSocket, message: WebSocketIncomingMessage) -> worker::Result<()> {
        match sockets::peer_of(&socket) {
            Some(Peer::Station(station)) => Ok(self.0.on_link_message(&station, &socket, &message).await?),
            _ => Ok(self.0.on_socket_end(&socket).await?),
        }
    }

    async fn websocket_close(&self, socket: WebSocket, _: usize, _: String, _: bool) -> worker::Result<()> {
        Ok(self.0.on_socket_end(&socket).await?)
    }

    async fn websocket_error(&self, socket: WebSocket, _: worker::Error) -> worker::Result<()> {
        Ok(self.0.on_socket_end(&socket).await?)
    }
}

impl Object {
    async fn serve(self: &Rc<Self>, request: &mut Request) -> Reply {
        let Route::Workspace(call) = http::route(request)? else { return Err(Denial::NoSuchRoute.into()) };
        let admitted = self.admit(request, &call).await;
        // Objects share their memory, so a refused body is not kept.
        let body = http::body(request, if admitted.is_ok() { call.body_limit() } else { 0 }).await;
        let (key, settings) = (admitted?, runtime::settings(&self.env)?);
        // From here to the workspace's input nothing awaits, so a rotation cannot slip between check and use.
        self.live.borrow().as_ref().and_then(|live| live.door.lock.scope_of(&key)).ok_or_else(Refusal::unknown_key)?;
        let reply = self.call(call, request, &body?, &settings).await;
        self.touch(runtime::now()).await?;
        reply
    }

    async fn admit(&self, request: &Request, call: &Call) -> Result<KeyHash, Refusal> {
        let key = http::key(request)?.hash();
        self.wake(Some(&key), None).await?;
        let (now, settings) = (runtime::now(), runtime::settings(&self.env)?);
        self.live.borrow_mut().as_mut().ok_or_else(Refusal::unknown_key)?.door.admit(
            now,
            &key,
            call.scope(),
            &settings,
        )?;
        Ok(key)
    }

    /// The one place that wakes a workspace: from its sockets if it has any, else for the bearer of `key`.
    async fn wake(&self, key: Option<&KeyHash>, closing: Option<&WebSocket>) -> Result<(), Refusal> {
        if self.live.borrow().is_some() {
            return Ok(());
        }
        let settings = runtime::settings(&self.env)?;
        let paused = self.read_housekeeping().await?.paused;
        let (sockets, kept) = Sockets::recall(&self.state, closing);
        let door = match (&kept, key) {
            (Some(kept), _) => Some(kept.door.clone()),
            (None, None) => None,
            (None, Some(key)) => match settings.standing.as_ref().filter(|lock| lock.scope_of(key).is_some()) {
                Some(standing) => Some(Door::new(standing.clone())),
                None => Directory::of(&self.env)?.lock_for(key).await?.map(Door::new),
            },
        };
        // Another request may have woken it, or removed it, meanwhile.
        if let Some(door) = door.filter(|_| self.live.borrow().is_none() && !self.removed.get()) {
            let mut live = Live::new(door, Hub::new(settings.timing, &hex::encode(runtime::random::<6>()), paused));
            if let Some(kept) = kept {
                live.resume(runtime::now(), sockets, &kept);
            }
            self.live.replace(Some(live));
        }
        Ok(())
    }

    /// Runs `input` on the workspace, having dropped the decks that are gone, and carries out what follows.
    fn awake<T>(&self, input: impl FnOnce(&mut Live, Millis) -> T) -> Result<T, Refusal> {
        let mut live = self.live.borrow_mut();
        let live = live.as_mut().ok_or_else(Refusal::unknown_key)?;
        let now = runtime::now();
        live.drop_the_dead(now, &self.state);
        let result = input(live, now);
        live.flush(now);
        Ok(result)
    }

    /// The same, for an input that only the workspace itself takes.
    fn tell<T>(&self, input: impl FnOnce(&mut Workspace, Millis) -> T) -> Result<T, Refusal> {
        self.awake(|live, now| live.hub.with(now, |workspace| input(workspace, now)))
    }

    async fn on_socket_end(&self, socket: &WebSocket) -> Result<(), Refusal> {
        self.wake(None, Some(socket)).await?;
        let peer = sockets::peer_of(socket);
        sockets::close(socket);
        match peer.and_then(|peer| self.awake(|live, now| live.disconnect(now, &peer)).ok()) {
            Some(()) => self.touch(runtime::now()).await,
            None => Ok(()),
        }
    }
}
