//! A short hash that stands for an id or an answer, where there is no room for the whole.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Stands for a text. It is short so that 64 sessions fit in a sleeping workspace's snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark(u32);

impl Mark {
    /// The mark of a text.
    pub fn of(text: &str) -> Self {
        let [a, b, c, d, ..]: [u8; 32] = Sha256::digest(text).into();
        Self(u32::from_be_bytes([a, b, c, d]))
    }
}
