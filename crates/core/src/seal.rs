//! Seals content and answers between a workstation and its decks, so that the gateway can neither read nor forge them.

use std::fmt;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, aead::Aead};
use hkdf::Hkdf;
use serde::{Serialize, de::DeserializeOwned};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::wire::{Answer, Go, Opaque, Response, Sealed, SessionId, Stop};

const VERSION: &str = "v1.";

/// Random bytes, used for one seal only.
pub type Nonce = [u8; 24];

/// What a workstation shares with its decks, in the pairing link's fragment.
#[derive(Clone)]
pub struct Secret([u8; 32]);

impl Secret {
    /// From random bytes.
    pub fn new(random: [u8; 32]) -> Self {
        Self(random)
    }

    /// Reads what [`Self::reveal`] wrote.
    pub fn parse(text: &str) -> Option<Self> {
        URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok().map(Self)
    }

    /// As base64url, for the link and the config.
    pub fn reveal(&self) -> String {
        URL_SAFE_NO_PAD.encode(self.0)
    }

    /// Derives one key for each purpose.
    pub fn keys(&self) -> Keys {
        let derive = |purpose: &str| expand(&self.0, format!("slopdeck v1 {purpose}").as_bytes());
        Keys { content: derive("content"), answer: derive("answer"), stop: derive("stop"), go: derive("go") }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

/// The keys derived from a [`Secret`].
#[derive(Clone)]
pub struct Keys {
    content: [u8; 32],
    answer: [u8; 32],
    stop: [u8; 32],
    go: [u8; 32],
}

impl fmt::Debug for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Keys(..)")
    }
}

impl Keys {
    /// Seals a session's content, a gauge or a card.
    pub fn seal_content(&self, content: &impl Serialize, nonce: Nonce) -> Sealed {
        seal(&self.content, content, nonce)
    }

    /// `None` if it was sealed with another secret or in another format, or was altered.
    pub fn open_content<T: DeserializeOwned>(&self, sealed: &Sealed) -> Option<T> {
        open(&self.content, sealed)
    }

    /// Seals a deck's answer to a card.
    pub fn seal_answer(&self, response: &Response, nonce: Nonce) -> Sealed {
        seal(&self.answer, response, nonce)
    }

    /// `None` unless a deck with the secret gave this answer to the card that held `challenge`.
    pub fn open_answer(&self, sealed: &Sealed, challenge: &str) -> Option<Answer> {
        let response: Response = open(&self.answer, sealed)?;
        let is_for_this_card = bool::from(response.challenge.as_bytes().ct_eq(challenge.as_bytes()));
        if is_for_this_card { Some(response.answer) } else { None }
    }

    /// Seals a deck's request to stop the turn whose content held `token`.
    pub fn seal_stop(&self, token: &str, nonce: Nonce) -> Sealed {
        seal(&self.stop, &Stop { stop: token.into() }, nonce)
    }

    /// The token of the turn that a deck with the secret asks to stop.
    pub fn open_stop(&self, sealed: &Sealed) -> Option<String> {
        open(&self.stop, sealed).map(|Stop { stop }| stop)
    }

    /// Seals a deck's request to go to the terminal of the session whose way held `token`.
    pub fn seal_go(&self, token: &str, nonce: Nonce) -> Sealed {
        seal(&self.go, &Go { go: token.into() }, nonce)
    }

    /// The token of the session to whose terminal a deck with the secret asks to go.
    pub fn open_go(&self, sealed: &Sealed) -> Option<String> {
        open(&self.go, sealed).map(|Go { go }| go)
    }

    /// A session id for an installer's handshake. The id is itself a sealed `true`, so it tests each deck's secret
    /// without the hook, the station or the gateway having to carry anything else.
    pub fn seal_handshake(&self, nonce: Nonce) -> SessionId {
        self.seal_content(&true, nonce).sealed.into()
    }

    /// Whether a deck with these keys can read the workstation that sent this handshake. An id that is not sealed
    /// needs no secret: it comes through direct hooks.
    pub fn opens_handshake(&self, session: &SessionId) -> bool {
        let sealed = Sealed { sealed: session.to_string() };
        !sealed.sealed.starts_with(VERSION) || self.open_content(&sealed) == Some(true)
    }
}

#[expect(clippy::expect_used, reason = "HKDF refuses only outputs of over 8,160 bytes")]
pub(crate) fn expand(key: &[u8; 32], info: &[u8]) -> [u8; 32] {
    let mut derived = [0; 32];
    Hkdf::<Sha256>::new(None, key).expand(info, &mut derived).expect("32 bytes");
    derived
}

fn seal(key: &[u8; 32], value: &impl Serialize, nonce: Nonce) -> Sealed {
    // Encryption fails only past 256 GiB, and an empty ciphertext opens for nobody.
    let cipher = XChaCha20Poly1305::new(key.into());
    let ciphertext = cipher.encrypt(&nonce.into(), Opaque::new(value).as_str().as_bytes()).unwrap_or_default();
    Sealed { sealed: format!("{VERSION}{}", URL_SAFE_NO_PAD.encode([&nonce[..], &ciphertext].concat())) }
}

fn open<T: DeserializeOwned>(key: &[u8; 32], sealed: &Sealed) -> Option<T> {
    let bytes = URL_SAFE_NO_PAD.decode(sealed.sealed.strip_prefix(VERSION)?).ok()?;
    let (nonce, ciphertext): (&Nonce, _) = bytes.split_first_chunk()?;
    let json = XChaCha20Poly1305::new(key.into()).decrypt(nonce.into(), ciphertext).ok()?;
    serde_json::from_slice(&json).ok()
}
