//! A workspace's Durable Object: wakes it, checks each key, and hands it its inputs.

mod answers;
mod calls;
mod decks;
mod frames;
mod holds;
mod link;
mod live;
mod mailboxes;
mod outlet;
mod replacement;
mod sockets;
mod upkeep;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use slopdeck_core::{
    Millis,
    gateway::{Access, Call, Denial, Route, Upkeep, sockets::Peer},
    hub::Hub,
    keys::{KeyHash, Lock},
    settings::Settings,
    wire::WorkspaceId,
    workspace::Workspace,
};
use worker::{DurableObject, Env, Request, Response, State, Stub, WebSocket, WebSocketIncomingMessage, durable_object};

use self::{live::Live, sockets::Sockets};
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
    upkeep: RefCell<Option<Upkeep>>,
    /// Whether a timer keeps the object awake for the cards of stations.
    minding_queue: Cell<bool>,
    /// When storage last showed that no other object has replaced this one.
    checked_in_at: Cell<Millis>,
    removed: Cell<bool>,
}

impl DurableObject for WorkspaceObject {
    fn new(state: State, env: Env) -> Self {
        Self(Rc::new(Object {
            state,
            env,
            live: RefCell::default(),
            upkeep: RefCell::default(),
            minding_queue: Cell::default(),
            checked_in_at: Cell::new(runtime::now()),
            removed: Cell::default(),
        }))
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        let object = &self.0;
        // An order that fails is thrown, so that the Worker's `?` sees it.
        match Order::of(&request.path()) {
            Some((Order::Lease, workspace)) => {
                object.keep(|upkeep, term| upkeep.begin_lease(runtime::now(), workspace, term)).await?;
            }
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
        let key = admitted?;
        let settings = runtime::settings(&self.env)?;
        // From here to the workspace's input nothing awaits, so a rotation cannot slip between check and use.
        self.live
            .borrow()
            .as_ref()
            .and_then(|live| live.access.lock.scope_of(&key))
            .ok_or_else(Refusal::unknown_key)?;
        let reply = self.call(call, request, &body?, &settings).await;
        self.touch().await?;
        reply
    }

    async fn admit(&self, request: &Request, call: &Call) -> Result<KeyHash, Refusal> {
        let key = http::key(request)?.hash();
        self.wake(Some(&key), None).await?;
        let now = runtime::now();
        let settings = runtime::settings(&self.env)?;
        self.live.borrow_mut().as_mut().ok_or_else(Refusal::unknown_key)?.access.admit(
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
        let paused = self.with_upkeep(|upkeep| upkeep.is_paused()).await?;
        let (mut sockets, mut kept) = Sockets::recall(&self.state, closing);
        // Sockets outlive a change of the gateway's secrets, and then still hold the keys that they were opened with.
        if kept.take_if(|kept| kept.access.is_outdated(&settings)).is_some() {
            sockets.close_all();
        }
        let access = match (&kept, key) {
            (Some(kept), _) => Some(kept.access.clone()),
            (None, Some(key)) => self.lock_for(key, &settings).await?.map(Access::new),
            (None, None) => None,
        };
        let Some(access) = access else { return Ok(()) };
        // Another request may have woken it, or removed it, meanwhile.
        if self.live.borrow().is_some() || self.removed.get() {
            return Ok(());
        }
        let epoch = hex::encode(runtime::random::<6>());
        let timing = settings.timing_of(&access.lock.workspace);
        let mut live = Live::new(access, Hub::new(timing, &epoch, paused));
        if let Some(kept) = kept {
            live.resume(runtime::now(), sockets, &kept);
        }
        self.live.replace(Some(live));
        Ok(())
    }

    async fn lock_for(&self, key: &KeyHash, settings: &Settings) -> Result<Option<Lock>, Refusal> {
        match &settings.standing {
            Some(standing) if standing.scope_of(key).is_some() => Ok(Some(standing.clone())),
            _ => Directory::of(&self.env)?.lock_for(key).await,
        }
    }

    /// Lets time pass, and returns the next deadline.
    fn tick(&self) -> Result<Option<Millis>, Refusal> {
        self.awake(|live, now| {
            live.hub.tick(now);
            live.hub.workspace().next_deadline()
        })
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
            Some(()) => self.touch().await,
            None => Ok(()),
        }
    }
}
