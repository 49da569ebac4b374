//! What a workstation knows of one workspace: where it is, and its keys.

use serde::{Deserialize, Serialize};
use slopdeck_core::{
    keys::Seed,
    seal::{Keys, Secret},
};

use crate::{Address, Key, address};

/// One workspace, as this machine knows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    /// Names it on this machine, whatever its keys are.
    pub id: String,
    /// Where this workstation reaches the gateway.
    pub gateway: Address,
    /// Where a phone reaches it, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public_url: Option<Address>,
    /// Set if `slopdeck serve` runs it on this machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub served_by: Option<ServedBy>,
    /// For stations and hooks.
    pub hook_key: Key,
    /// For decks.
    pub deck_key: Key,
    /// The sealing secret.
    #[serde(with = "secret")]
    pub secret: Secret,
    /// A rotation that was asked for, and whose outcome is not yet known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<Rotation>,
}

/// Which of a local gateway's workspaces one is. It has two, so that a run with standing tokens does not cost the
/// minted one its pairings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServedBy {
    /// The id of the gateway's state folder.
    pub gateway: String,
    /// Whether its keys are the gateway's standing tokens.
    pub standing: bool,
}

impl Workspace {
    /// One that is new to this machine, with a fresh sealing secret.
    pub fn new(gateway: Address, hook_key: Key, deck_key: Key) -> Self {
        Self {
            id: crate::random_id()[..16].into(),
            gateway,
            public_url: None,
            served_by: None,
            hook_key,
            deck_key,
            secret: Secret::new(crate::random()),
            rotation: None,
        }
    }

    /// Whether `slopdeck serve` runs it on this machine.
    pub fn is_local(&self) -> bool {
        self.served_by.is_some()
    }

    /// Where a phone reaches its gateway.
    pub fn phone_address(&self) -> &Address {
        self.public_url.as_ref().unwrap_or(&self.gateway)
    }

    /// Whether `address` is its gateway's. A key is only ever sent to the gateway that it came from.
    pub fn belongs_at(&self, address: &Address) -> bool {
        let is_same_port_here =
            self.gateway.is_loopback() && address.is_loopback() && self.gateway.port() == address.port();
        self.gateway == *address || self.public_url.as_ref() == Some(address) || is_same_port_here
    }

    /// The sealing keys.
    pub fn keys(&self) -> Keys {
        self.secret.keys()
    }

    /// The link that pairs a phone.
    pub fn pairing_link(&self) -> String {
        address::pairing(self.phone_address(), &self.deck_key, &self.secret)
    }
}

/// All that a rotation will change. It is saved before the gateway is asked, so that a lost reply loses nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rotation {
    /// What the new keys follow from.
    pub seed: Seed,
    /// The new sealing secret, which the gateway is never told.
    #[serde(with = "secret")]
    pub secret: Secret,
}

impl Rotation {
    /// With a fresh seed and secret.
    pub fn random() -> Self {
        Self { seed: Seed::new(crate::random()), secret: Secret::new(crate::random()) }
    }
}

pub mod secret {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use slopdeck_core::seal::Secret;

    pub fn serialize<S: Serializer>(secret: &Secret, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&secret.reveal())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Secret, D::Error> {
        Secret::parse(&String::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("not a sealing secret"))
    }
}
