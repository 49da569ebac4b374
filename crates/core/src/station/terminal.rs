//! Going to one session's terminal: the token that a deck must return, and what came of the last one.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use subtle::ConstantTimeEq;

use crate::{
    hook::cut,
    seal::Nonce,
    wire::{Way, Went},
};

/// A token is in every state of its session, so it is shorter than a nonce.
const TOKEN_BYTES: usize = 12;
const WHEREABOUTS_CHARS: usize = 160;

#[derive(Default)]
pub enum Terminal {
    /// No process of the session is known.
    #[default]
    Unknown,
    /// It needs a token, which goes out with what came of the last one.
    Due(Option<Went>),
    Offered(Way),
    /// The token has been spent. Decks still see it, so that a new one tells them of the result.
    Going(Way),
}

impl Terminal {
    pub fn way(&self) -> Option<&Way> {
        match self {
            Self::Offered(way) | Self::Going(way) => Some(way),
            Self::Unknown | Self::Due(_) => None,
        }
    }

    pub fn note_process(&mut self) {
        if matches!(self, Self::Unknown) {
            *self = Self::Due(None);
        }
    }

    pub fn renew_token(&mut self, is_closed: bool, random: &mut dyn FnMut() -> Nonce) {
        if is_closed {
            *self = Self::Unknown;
        } else if let Self::Due(went) = self {
            let bytes: Vec<u8> = random().into_iter().take(TOKEN_BYTES).collect();
            *self = Self::Offered(Way { token: URL_SAFE_NO_PAD.encode(bytes), went: went.take() });
        }
    }

    pub fn spend_token(&mut self, token: &str) -> bool {
        let Self::Offered(way) = self else { return false };
        let is_ours = way.token.as_bytes().ct_eq(token.as_bytes()).into();
        if is_ours {
            *self = Self::Going(way.clone());
        }
        is_ours
    }

    pub fn arrive(&mut self, went: Went) {
        if matches!(self, Self::Going(_)) {
            *self = Self::Due(Some(match went {
                Went::There => Went::There,
                Went::Nowhere(whereabouts) => Went::Nowhere(cut::middle(&whereabouts, WHEREABOUTS_CHARS)),
            }));
        }
    }
}
