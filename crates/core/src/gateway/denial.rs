//! Why the gateway refuses a request, with the status and the words that the client is given.

use std::{cmp::Ordering, fmt};

use crate::{keys::Scope, tenancy::RetryAfter, wire::LINK_VERSION};

/// A reason to refuse a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    /// No route has this path.
    NoSuchRoute,
    /// The route takes another method, which is named here.
    WrongMethod(&'static str),
    /// The key opens no workspace.
    UnknownKey,
    /// The key opens the workspace, but the route needs its other key.
    WrongScope {
        /// The key that the route takes.
        needed: Scope,
        /// The key that was sent.
        given: Scope,
    },
    /// An openly minted workspace has used up its rate limit.
    TooManyRequests(RetryAfter),
    /// The hook key in the request's body belongs to another workspace, or to none.
    NotItsHookKey,
    /// The standing workspace's keys cannot be changed by a request.
    Standing,
    /// The route is for the gateway's operator.
    NotTheOperator,
    /// The key is not the mint token.
    WrongMintToken,
    /// Minting needs the mint token, and no key was sent.
    NoMintToken,
    /// The gateway mints for nobody.
    MintingOff,
    /// The gateway has as many openly minted workspaces as it allows.
    Full,
    /// The gateway serves sockets, and a stream was asked for.
    NoStreams,
    /// The gateway serves streams, and a socket was asked for.
    NoSockets,
    /// The station's link is of an earlier version than the gateway's.
    OlderStation,
    /// The station's link is of a later version than the gateway's.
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
            Self::Standing | Self::NoStreams | Self::NoSockets | Self::OlderStation | Self::NewerStation => 409,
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

impl fmt::Display for Denial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::WrongMethod(method) => return write!(formatter, "this route takes {method}"),
            Self::WrongScope { needed, given } => {
                return write!(formatter, "this route takes the {} key, not the {} key", needed.name(), given.name());
            }
            Self::NoSuchRoute => "no such route",
            Self::UnknownKey => "unknown key: it has expired, was rotated, or belongs to another gateway",
            Self::TooManyRequests(_) => "too many requests for this workspace",
            Self::NotItsHookKey => "hookKey is not this workspace's hook key",
            Self::Standing => {
                "the standing workspace's keys are the gateway's secrets: change SLOPDECK_HOOK_TOKEN and \
                SLOPDECK_DECK_TOKEN with `npx wrangler secret put`"
            }
            Self::NotTheOperator => "this route takes the gateway's SLOPDECK_ADMIN_TOKEN",
            Self::WrongMintToken => "that is not this gateway's SLOPDECK_MINT_TOKEN",
            Self::NoMintToken => "minting here takes the gateway's SLOPDECK_MINT_TOKEN",
            Self::MintingOff => "minting is off: set SLOPDECK_MINT_TOKEN or SLOPDECK_HOSTED_MINT",
            Self::Full => "this gateway has as many workspaces as it allows",
            Self::NoStreams => {
                "this gateway does not serve SSE, which would keep a workspace awake and use up its free plan: \
                connect a WebSocket to /api/socket"
            }
            Self::OlderStation => {
                "this workstation's slopdeck is older than its gateway: upgrade it, and run `slopdeck repair`"
            }
            Self::NewerStation => "this gateway is older than the workstation's slopdeck: upgrade the gateway",
            Self::NoSockets => "this gateway serves no WebSocket: read SSE from /api/stream",
        })
    }
}
