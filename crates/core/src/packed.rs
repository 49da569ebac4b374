//! A value packed for a snapshot. As JSON, its field names and digits would take four times the room.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Serialize, Deserialize)]
pub struct Packed(String);

impl Packed {
    pub fn new(value: &impl Serialize) -> Self {
        Self(STANDARD_NO_PAD.encode(postcard::to_allocvec(value).unwrap_or_default()))
    }

    pub fn unpack<T: DeserializeOwned>(&self) -> Option<T> {
        postcard::from_bytes(&STANDARD_NO_PAD.decode(&self.0).ok()?).ok()
    }
}
