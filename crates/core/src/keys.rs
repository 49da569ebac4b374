//! Keys, their hashes, and what each may do.

use std::fmt;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::{seal::expand, wire::WorkspaceId};

/// Characters in a minted key: the prefix, and 32 bytes as base64url.
const MINTED_CHARS: usize = 4 + 43;
const OPEN_PREFIX: &str = "open-";

/// What a key may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    /// Report, and hold.
    Hook,
    /// Watch, and answer.
    Deck,
}

impl Scope {
    /// Its name in errors and in D1.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hook => "hook",
            Self::Deck => "deck",
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Hook => "sdh_",
            Self::Deck => "sdd_",
        }
    }
}

/// A key, as a client presents it.
#[derive(Clone)]
pub struct Key(String);

impl Key {
    /// As presented.
    pub fn new(text: &str) -> Self {
        Self(text.trim().into())
    }

    /// A new key, from random bytes.
    pub fn mint(scope: Scope, random: [u8; 32]) -> Self {
        Self(format!("{}{}", scope.prefix(), URL_SAFE_NO_PAD.encode(random)))
    }

    /// The key in an `Authorization` header.
    pub fn from_bearer(header: &str) -> Option<Self> {
        let (scheme, key) = header.trim().split_once(' ')?;
        if scheme.eq_ignore_ascii_case("bearer") { Some(Self::new(key)) } else { None }
    }

    /// The key in a socket's `key.` subprotocol.
    pub fn from_base64(text: &str) -> Option<Self> {
        Some(Self::new(str::from_utf8(&URL_SAFE_NO_PAD.decode(text).ok()?).ok()?))
    }

    /// Whether [`Self::mint`] could have made it. No other key is worth a query.
    pub fn looks_minted(&self) -> bool {
        self.0.len() == MINTED_CHARS
            && [Scope::Hook, Scope::Deck].iter().any(|scope| self.0.starts_with(scope.prefix()))
    }

    /// All that the gateway keeps of it.
    pub fn hash(&self) -> KeyHash {
        KeyHash(hex::encode(Sha256::digest(&self.0)))
    }

    /// The text, for its owner.
    pub fn reveal(self) -> String {
        self.0
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Key(..)")
    }
}

/// The random bytes from which a workstation and its gateway both work out a rotation's new keys.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Seed([u8; 32]);

impl Seed {
    /// From random bytes.
    pub fn new(random: [u8; 32]) -> Self {
        Self(random)
    }

    /// The hook key and the deck key that follow `hook_key`. They depend on it too, so that no seed can give one
    /// workspace the keys of another.
    pub fn keys_after(&self, hook_key: &Key) -> [Key; 2] {
        [Scope::Hook, Scope::Deck].map(|scope| {
            let purpose = format!("slopdeck v1 {} key after {}", scope.name(), hook_key.0);
            Key::mint(scope, expand(&self.0, purpose.as_bytes()))
        })
    }
}

impl TryFrom<String> for Seed {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or("a seed is 32 bytes as base64url")
    }
}

impl From<Seed> for String {
    fn from(seed: Seed) -> Self {
        URL_SAFE_NO_PAD.encode(seed.0)
    }
}

impl fmt::Debug for Seed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Seed(..)")
    }
}

/// A key's SHA-256, in hex. Equality takes constant time.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct KeyHash(String);

impl KeyHash {
    /// The hex.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl PartialEq for KeyHash {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_bytes().ct_eq(other.0.as_bytes()).into()
    }
}

/// What `POST /api/rotate` may have in its body beside the hook key. It has no `Debug`, as the new keys follow from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Seeded {
    /// With a seed, the caller can work out the new keys even if the reply is lost. Without, they are random.
    #[serde(default)]
    pub seed: Option<Seed>,
}

/// A workspace and the two keys that open it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lock {
    /// The workspace.
    pub workspace: WorkspaceId,
    /// Its hook key.
    pub hook: KeyHash,
    /// Its deck key.
    pub deck: KeyHash,
}

impl Lock {
    /// What the key may do here, if anything.
    pub fn scope_of(&self, key: &KeyHash) -> Option<Scope> {
        match (self.hook == *key, self.deck == *key) {
            (true, _) => Some(Scope::Hook),
            (_, true) => Some(Scope::Deck),
            _ => None,
        }
    }
}

/// How a workspace came to be, which its id tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkspaceKind {
    /// Made of the gateway's two secrets.
    Standing,
    /// Minted with the mint token, and kept for good.
    Kept,
    /// Minted by anyone: rate limited, and swept when unused.
    Open,
}

impl WorkspaceKind {
    /// An id for a new workspace.
    pub fn id(self, random: [u8; 12]) -> WorkspaceId {
        match self {
            Self::Standing => "standing".into(),
            Self::Kept => format!("kept-{}", hex::encode(random)).into(),
            Self::Open => format!("{OPEN_PREFIX}{}", hex::encode(random)).into(),
        }
    }

    /// The kind of the workspace with this id.
    pub fn of(workspace: &WorkspaceId) -> Self {
        match workspace.as_str() {
            "standing" => Self::Standing,
            id if id.starts_with(OPEN_PREFIX) => Self::Open,
            _ => Self::Kept,
        }
    }
}
