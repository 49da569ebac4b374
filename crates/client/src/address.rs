//! A gateway's address, and the link that pairs a deck with it.

use std::{fmt, net::IpAddr, str::FromStr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use slopdeck_core::seal::Secret;
use ureq::http::Uri;

use crate::Key;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const CLOSERS: &str = "\"'`”’»>)]}.,;!";

/// An http or https address with no credentials, query or fragment. It prints with no slash at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address(Uri);

/// Why some text is no gateway's address.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the address {0}: write it like https://deck.example.com or http://127.0.0.1:8484")]
pub struct BadAddress(&'static str);

impl FromStr for Address {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        if text.contains(['?', '#', '@']) {
            return Err(BadAddress("must have no user name, query or fragment"));
        }
        let uri: Uri = unwrapped(text).trim_end_matches('/').parse().map_err(|_| BadAddress("is not a URL"))?;
        let (Some("http" | "https"), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(BadAddress("must start with http:// or https://"));
        };
        if authority.host().is_empty() || (authority.port().is_none() && authority.as_str() != authority.host()) {
            return Err(BadAddress("has no valid host and port"));
        }
        Ok(Self(uri))
    }
}

/// Drops the quotes, brackets and punctuation that copying from a sentence brings along.
fn unwrapped(text: &str) -> &str {
    let start = text.trim_start_matches(|character: char| !character.is_alphanumeric());
    let bare = start.trim_end_matches(|character: char| character.is_whitespace() || CLOSERS.contains(character));
    // The bracket that closes an IPv6 address belongs to it.
    let is_open = bare.contains('[') && !bare.contains(']');
    if is_open { start.split_inclusive(']').next().unwrap_or(bare) } else { bare }
}

impl TryFrom<String> for Address {
    type Error = BadAddress;

    fn try_from(text: String) -> Result<Self, BadAddress> {
        text.parse()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.to_string().trim_end_matches('/'))
    }
}

impl Address {
    /// Whether it is https.
    pub fn is_secure(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    /// The host's name or address.
    pub fn host(&self) -> &str {
        self.0.host().unwrap_or_default()
    }

    /// The port, stated or implied.
    pub fn port(&self) -> u16 {
        self.0.port_u16().unwrap_or(if self.is_secure() { 443 } else { 80 })
    }

    /// Whether only this machine can reach it.
    pub fn is_loopback(&self) -> bool {
        let host = self.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    pub(crate) fn uri(&self) -> &Uri {
        &self.0
    }
}

/// The link that pairs a deck. Both secrets are in the fragment, which a browser never sends.
pub fn pairing(address: &Address, deck_key: &Key, secret: &Secret) -> String {
    format!("{address}/#deck-token={}&seal={}", utf8_percent_encode(deck_key.reveal(), RESERVED), secret.reveal())
}
