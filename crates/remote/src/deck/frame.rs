//! What every kind of connection gives a deck, and what it needs to connect.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Gateway, gateway::ErrorKind};
use slopdeck_client::Key;

/// One message, however it came.
#[derive(Deserialize)]
pub struct Frame {
    pub event: String,
    pub data: Box<RawValue>,
    pub id: Option<String>,
}

/// An open connection.
pub trait Feed: Send {
    /// Waits a few seconds at most. `None` is a sign of life, or a message that this release cannot read.
    fn next(&mut self) -> Result<Option<Frame>, ErrorKind>;
}

/// Who connects, and how far it had got.
#[derive(Clone)]
pub struct Caller {
    pub gateway: Gateway,
    pub key: Key,
    pub deck: String,
    pub last_event: Option<String>,
}
