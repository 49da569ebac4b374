//! The small bodies and the headers of the gateway's routes.

use serde::{Deserialize, Serialize};

use super::WorkspaceId;

/// The version of the protocol of decks and direct hooks. It rises only when an old peer could not cope.
pub const PROTOCOL: u32 = 1;
/// Request header of `GET /api/stream`: the deck's id. A new stream replaces an older one of the same id.
pub const DECK_HEADER: &str = "slopdeck-deck";
/// How the id of an onlooker begins. It is sent all that a deck is, but does not count as one, so no prompt waits for it.
pub const ONLOOKER: &str = "onlooker-";
/// Response header of a hold whose card is up: the card's id.
pub const CARD_HEADER: &str = "slopdeck-card";
/// The subprotocol of `GET /api/socket`. A deck also offers `key.<base64url of its key>`, `deck.<its id>`
/// and `last.<event id>`, since a browser cannot set a socket's headers.
pub const SOCKET_PROTOCOL: &str = "slopdeck.v1";
/// What a deck sends over a socket every ten seconds.
pub const PING: &str = "ping";
/// What the runtime answers, without waking the workspace.
pub const PONG: &str = "pong";

/// The reply of `GET /api/health`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Health {
    /// Always `slopdeck`.
    pub name: String,
    /// The gateway's version.
    pub version: String,
    /// The gateway's protocol version.
    pub protocol: u32,
    /// The version of its link for stations.
    #[serde(default)]
    pub link: u32,
    /// How decks connect.
    pub transport: Transport,
    /// Who may mint a workspace.
    pub mint: Minting,
    /// Whether there is a standing workspace.
    pub standing: bool,
    /// What it can do beyond the protocol's first version.
    #[serde(default)]
    pub features: Vec<String>,
}

/// How decks connect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Transport {
    /// `GET /api/stream`.
    Sse,
    /// `GET /api/socket`.
    Socket,
}

/// Who may mint a workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Minting {
    /// Anyone.
    Open,
    /// The bearer of the mint token.
    Token,
    /// Nobody.
    Closed,
}

/// The reply of minting and of rotation. It has no `Debug`, as it holds keys.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Minted {
    /// For hooks.
    pub hook_key: String,
    /// For decks.
    pub deck_key: String,
    /// The workspace's id, by which an operator can remove it. No secret.
    pub workspace: WorkspaceId,
    /// Something to tell the person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// The body of `POST /api/rotate` and `POST /api/remove`, whose bearer is the deck key.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BothKeys {
    /// The same workspace's hook key.
    pub hook_key: String,
}

/// The body and the reply of `POST /api/pause`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    /// Whether prompts bypass the decks.
    pub paused: bool,
}

/// The body of every refusal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The cause.
    pub error: String,
}
