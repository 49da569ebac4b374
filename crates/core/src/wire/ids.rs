//! Ids: short, printable, and each of its own type.

use std::fmt;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::limits::ID_BYTES;

/// Keeps an ordinary id, and replaces a long or odd one by its hash, so that every id has a bounded size.
fn tame(id: String) -> String {
    if id.len() <= ID_BYTES && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte)) {
        id
    } else {
        URL_SAFE_NO_PAD.encode(Sha256::digest(id))
    }
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(from = "String")]
        pub struct $name(String);

        impl $name {
            /// The id as text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(tame(id))
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                id.to_owned().into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    )*};
}

ids! {
    /// A Claude Code session.
    SessionId,
    /// A turn: Claude Code's `prompt_id`.
    TurnId,
    /// A subagent.
    SubagentId,
    /// A card. Never reused, even after a restart.
    CardId,
    /// One running deck, named at random by itself.
    DeckId,
    /// A station. It stays the same until its machine restarts.
    StationId,
    /// A workspace.
    WorkspaceId,
    /// A hash of a call's tool and normalised input.
    Fingerprint,
}
