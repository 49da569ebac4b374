//! The route table: each path, its method, the key that it needs and the largest body that it takes.
//! docs/http.md says what each route does.

use super::Denial;
use crate::{
    keys::Scope,
    limits::{ANSWER_BYTES, HOOK_BYTES, LINK_BYTES, ORDER_BYTES},
    wire::{CardId, SessionId, Transport, WorkspaceId},
};

/// What a request asks of the gateway.
#[derive(Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the table in `Route::of` gives each variant's path")]
pub enum Route {
    Health,
    Mint,
    ListWorkspaces,
    RemoveWorkspace(WorkspaceId),
    /// Served by the object of the key's workspace.
    Workspace(Call),
}

/// What a request asks of a workspace.
#[derive(Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the table in `Route::of` gives each variant's path")]
pub enum Call {
    Event,
    Permission,
    Gate,
    HookCheck,
    LinkSocket,
    LinkUpdate,
    LinkWait,
    Stream,
    Socket,
    Poll,
    State,
    Answer(CardId),
    Extend(CardId),
    Order(SessionId),
    Greeting,
    Reload,
    Pause,
    Rotate,
    Remove,
}

impl Route {
    /// The route of a request.
    ///
    /// # Errors
    /// If no route has the path, or the route takes another method.
    pub fn of(method: &str, path: &str) -> Result<Self, Denial> {
        use Route::Workspace;
        const GET: &str = "GET";
        const POST: &str = "POST";
        let segments: Vec<_> = path.strip_prefix("/api/").unwrap_or_default().split('/').collect();
        let (takes, route) = match segments[..] {
            ["health"] => (GET, Self::Health),
            ["mint", "hosted"] => (POST, Self::Mint),
            ["workspaces"] => (GET, Self::ListWorkspaces),
            ["workspaces", id] => ("DELETE", Self::RemoveWorkspace(id.into())),
            ["events" | "question"] => (POST, Workspace(Call::Event)),
            ["permission"] => (POST, Workspace(Call::Permission)),
            ["link", "gate"] => (POST, Workspace(Call::Gate)),
            ["hook-check"] => (GET, Workspace(Call::HookCheck)),
            ["link", "socket"] => (GET, Workspace(Call::LinkSocket)),
            ["link", "update"] => (POST, Workspace(Call::LinkUpdate)),
            ["link", "wait"] => (POST, Workspace(Call::LinkWait)),
            // Some tunnels hold back the reply to a GET until it ends, and let the reply to a POST stream.
            ["stream"] if method == POST => (POST, Workspace(Call::Stream)),
            ["stream"] => (GET, Workspace(Call::Stream)),
            ["socket"] => (GET, Workspace(Call::Socket)),
            ["poll"] => (POST, Workspace(Call::Poll)),
            ["state"] => (GET, Workspace(Call::State)),
            ["cards", id, "answer"] => (POST, Workspace(Call::Answer(id.into()))),
            ["cards", id, "extend"] => (POST, Workspace(Call::Extend(id.into()))),
            ["sessions", id, "stop" | "go"] => (POST, Workspace(Call::Order(id.into()))),
            ["greeting"] => (POST, Workspace(Call::Greeting)),
            ["reload"] => (POST, Workspace(Call::Reload)),
            ["pause"] => (POST, Workspace(Call::Pause)),
            ["rotate"] => (POST, Workspace(Call::Rotate)),
            ["remove"] => (POST, Workspace(Call::Remove)),
            _ => return Err(Denial::NoSuchRoute),
        };
        if method == takes { Ok(route) } else { Err(Denial::WrongMethod(takes)) }
    }
}

impl Call {
    /// The key that it needs. `None` means that either key will do.
    pub fn scope(&self) -> Option<Scope> {
        match self {
            Self::Event
            | Self::Permission
            | Self::Gate
            | Self::HookCheck
            | Self::LinkSocket
            | Self::LinkUpdate
            | Self::LinkWait => Some(Scope::Hook),
            Self::Stream
            | Self::Socket
            | Self::Poll
            | Self::State
            | Self::Answer(_)
            | Self::Extend(_)
            | Self::Order(_)
            | Self::Greeting
            | Self::Reload
            | Self::Rotate
            | Self::Remove => Some(Scope::Deck),
            Self::Pause => None,
        }
    }

    /// Checks that the gateway serves the kind of connection that this call opens for a deck.
    ///
    /// # Errors
    /// If it serves the other kind.
    pub fn check_transport(&self, served: Transport) -> Result<(), Denial> {
        match (self, served) {
            (Self::Stream, Transport::Socket) => Err(Denial::NoStreams),
            (Self::Socket, Transport::Sse) => Err(Denial::NoSockets),
            _ => Ok(()),
        }
    }

    /// The most bytes that its body may have.
    pub fn body_limit(&self) -> usize {
        match self {
            Self::Event | Self::Permission | Self::Gate => HOOK_BYTES,
            Self::LinkUpdate => LINK_BYTES,
            Self::Order(_) => ORDER_BYTES,
            _ => ANSWER_BYTES,
        }
    }
}
