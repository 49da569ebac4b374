//! The route table.

use slopdeck_core::{
    keys::Scope,
    limits::{ANSWER_BYTES, HOOK_BYTES, LINK_BYTES, REPORT_BYTES, STOP_BYTES},
    wire::{CardId, SessionId, WorkspaceId},
};
use worker::{Method, Request};

use crate::http::Refusal;

pub enum Route {
    Health,
    Mint,
    ListWorkspaces,
    RemoveWorkspace(WorkspaceId),
    /// Served by the object of the key's workspace.
    Workspace(Call),
}

pub enum Call {
    Event,
    Permission,
    Report,
    Hold,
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
    Stop(SessionId),
    Greeting,
    Reload,
    Pause,
    Rotate,
    Remove,
}

impl Route {
    pub fn of(request: &Request) -> Result<Self, Refusal> {
        use Method::{Delete, Get, Post};
        use Route::Workspace;
        let path = request.path();
        let segments: Vec<_> = path.strip_prefix("/api/").unwrap_or_default().split('/').collect();
        let (method, route) = match segments[..] {
            ["health"] => (Get, Self::Health),
            ["mint", "hosted"] => (Post, Self::Mint),
            ["workspaces"] => (Get, Self::ListWorkspaces),
            ["workspaces", id] => (Delete, Self::RemoveWorkspace(id.into())),
            ["events" | "question"] => (Post, Workspace(Call::Event)),
            ["permission"] => (Post, Workspace(Call::Permission)),
            ["report"] => (Post, Workspace(Call::Report)),
            ["hold"] => (Post, Workspace(Call::Hold)),
            ["hook-check"] => (Get, Workspace(Call::HookCheck)),
            ["link", "socket"] => (Get, Workspace(Call::LinkSocket)),
            ["link", "update"] => (Post, Workspace(Call::LinkUpdate)),
            ["link", "wait"] => (Post, Workspace(Call::LinkWait)),
            // Some tunnels hold back the reply to a GET until it ends, and let the reply to a POST stream.
            ["stream"] if request.method() == Post => (Post, Workspace(Call::Stream)),
            ["stream"] => (Get, Workspace(Call::Stream)),
            ["socket"] => (Get, Workspace(Call::Socket)),
            ["poll"] => (Post, Workspace(Call::Poll)),
            ["state"] => (Get, Workspace(Call::State)),
            ["cards", id, "answer"] => (Post, Workspace(Call::Answer(id.into()))),
            ["cards", id, "extend"] => (Post, Workspace(Call::Extend(id.into()))),
            ["sessions", id, "stop"] => (Post, Workspace(Call::Stop(id.into()))),
            ["greeting"] => (Post, Workspace(Call::Greeting)),
            ["reload"] => (Post, Workspace(Call::Reload)),
            ["pause"] => (Post, Workspace(Call::Pause)),
            ["rotate"] => (Post, Workspace(Call::Rotate)),
            ["remove"] => (Post, Workspace(Call::Remove)),
            _ => return Err(Refusal::new(404, "no such route")),
        };
        if request.method() == method {
            Ok(route)
        } else {
            Err(Refusal::new(405, format!("this route takes {method}")).with_header("allow", method))
        }
    }
}

impl Call {
    /// The key that it needs. `None` is either.
    pub fn scope(&self) -> Option<Scope> {
        match self {
            Self::Event
            | Self::Permission
            | Self::Report
            | Self::Hold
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
            | Self::Stop(_)
            | Self::Greeting
            | Self::Reload
            | Self::Rotate
            | Self::Remove => Some(Scope::Deck),
            Self::Pause => None,
        }
    }

    pub fn body_limit(&self) -> usize {
        match self {
            Self::Event | Self::Permission => HOOK_BYTES,
            Self::Report | Self::Hold => REPORT_BYTES,
            Self::LinkUpdate => LINK_BYTES,
            Self::Stop(_) => STOP_BYTES,
            _ => ANSWER_BYTES,
        }
    }
}
