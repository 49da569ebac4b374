//! Why the gateway refuses a request, with the status and the words that the client is given.

use std::cmp::Ordering;

use crate::{keys::Scope, tenancy::RetryAfter, wire::LINK_VERSION};

/// A reason to refuse a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    /// No route has this path.
    #[error("no such route")]
    NoSuchRoute,
    /// The route takes another method, which is named here.
    #[error("this route takes {0}")]
    WrongMethod(&'static str),
    /// The key opens no workspace.
    #[error("unknown key: it has expired, was rotated, or belongs to another gateway")]
    UnknownKey,
    /// The key opens the workspace, but the route needs its other key.
    #[error("this route takes the {} key, not the {} key", needed.name(), given.name())]
    WrongScope {
        /// The key that the route takes.
        needed: Scope,
        /// The key that was sent.
        given: Scope,
    },
    /// An openly minted workspace has used up its rate limit.
    #[error("too many requests for this workspace")]
    TooManyRequests(RetryAfter),
    /// The hook key in the request's body belongs to another workspace, or to none.
    #[error("hookKey is not this workspace's hook key")]
    NotItsHookKey,
    /// The standing workspace's keys cannot be changed by a request.
    #[error(
        "the standing workspace's keys are the gateway's secrets: change SLOPDECK_HOOK_TOKEN and \
                SLOPDECK_DECK_TOKEN with `npx wrangler secret put`"
    )]
    Standing,
    /// The workspace's keys are being replaced already.
    #[error("another rotation is under way")]
    Rotating,
    /// The route is for the gateway's operator.
    #[error("this route takes the gateway's SLOPDECK_ADMIN_TOKEN")]
    NotTheOperator,
    /// The key is not the mint token.
    #[error("that is not this gateway's SLOPDECK_MINT_TOKEN")]
    WrongMintToken,
    /// Minting needs the mint token, and no key was sent.
    #[error("minting here takes the gateway's SLOPDECK_MINT_TOKEN")]
    NoMintToken,
    /// The gateway mints for nobody.
    #[error("minting is off: set SLOPDECK_MINT_TOKEN or SLOPDECK_HOSTED_MINT")]
    MintingOff,
    /// The gateway has as many openly minted workspaces as it allows.
    #[error("this gateway has as many workspaces as it allows")]
    Full,
    /// The gateway serves sockets, and a stream was asked for.
    #[error(
        "this gateway does not serve SSE, which would keep a workspace awake and use up its free plan: \
                connect a WebSocket to /api/socket"
    )]
    NoStreams,
    /// The gateway serves streams, and a socket was asked for.
    #[error("this gateway serves no WebSocket: read SSE from /api/stream")]
    NoSockets,
    /// The station's link is of an earlier version than the gateway's.
    #[error("this workstation's slopdeck is older than its gateway: upgrade it, and run `slopdeck repair`")]
    OlderStation,
    /// The station's link is of a later version than the gateway's.
    #[error("this gateway is older than the workstation's slopdeck: upgrade the gateway")]
    NewerStation,
}

impl Denial {
    /// Checks the version that a station names for its link.
    ///
    /// # Errors
    /// If it is not the gateway's, with the side to upgrade.
    pub fn check_link(version: Option<&str>) -> Result<(), Self> {
        match version.and_then(|version| version.parse().ok()).unwrap_or(1).cmp(&LINK_VERSION) {
            Ordering::Less => Err(Self::OlderStation),
            Ordering::Equal => Ok(()),
            Ordering::Greater => Err(Self::NewerStation),
        }
    }

    /// The response's HTTP status.
    pub fn status(self) -> u16 {
        match self {
            Self::UnknownKey | Self::NotTheOperator | Self::WrongMintToken | Self::NoMintToken => 401,
            Self::WrongScope { .. } | Self::NotItsHookKey | Self::MintingOff => 403,
            Self::NoSuchRoute => 404,
            Self::WrongMethod(_) => 405,
            Self::Standing
            | Self::Rotating
            | Self::NoStreams
            | Self::NoSockets
            | Self::OlderStation
            | Self::NewerStation => 409,
            Self::TooManyRequests(_) | Self::Full => 429,
        }
    }

    /// When the same request may pass, if waiting can help.
    pub fn retry_after(self) -> Option<RetryAfter> {
        match self {
            Self::TooManyRequests(wait) => Some(wait),
            Self::Full => Some(RetryAfter(3600)),
            _ => None,
        }
    }
}
