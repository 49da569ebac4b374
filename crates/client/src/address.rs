//! A gateway's address, and the link that pairs a deck with it.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr},
    str::FromStr,
    sync::Arc,
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use http::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use slopdeck_core::seal::Secret;

use crate::Key;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const CLOSERS: &str = "\"'`”’»>)]}.,;!";
/// What comes between an address and its root certificate, where both are stored.
const ROOT: &str = "#root=";
const NO_PATH: &str = "must have no path, since every other page of that host could read the deck's key";

/// An http or https address with no credentials, query or fragment. It prints with no slash at the end.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address {
    uri: Box<Uri>,
    /// The one root certificate to trust there, in DER, for a gateway that makes its own. It is stored, but not printed.
    root: Option<Arc<[u8]>>,
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.uri == other.uri
    }
}

impl Eq for Address {}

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
        Ok(Self { uri: uri.into(), root: None })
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
        let Some((address, root)) = text.split_once(ROOT) else { return text.parse() };
        let root = URL_SAFE_NO_PAD.decode(root).map_err(|_| BadAddress("has a damaged certificate"))?;
        Ok(address.parse::<Self>()?.trusting(&root))
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        match address.root() {
            Some(root) => format!("{address}{ROOT}{}", URL_SAFE_NO_PAD.encode(root)),
            None => address.to_string(),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.uri.to_string().trim_end_matches('/'))
    }
}

impl Address {
    /// Reads an address at which a browser is to open the deck.
    ///
    /// # Errors
    /// If it is no address, or has a path.
    pub fn for_deck(text: &str) -> Result<Self, BadAddress> {
        let address: Self = text.parse()?;
        if address.has_path() { Err(BadAddress(NO_PATH)) } else { Ok(address) }
    }

    /// The same address, where only this root certificate is trusted.
    #[must_use]
    pub fn trusting(self, root: &[u8]) -> Self {
        Self { root: Some(root.into()), ..self }
    }

    /// The root certificate that is trusted there in place of the system's.
    pub fn root(&self) -> Option<&[u8]> {
        self.root.as_deref()
    }

    /// Whether anything follows its host and port. A browser cannot open the deck there.
    pub fn has_path(&self) -> bool {
        !matches!(self.uri.path(), "" | "/")
    }

    /// Whether a page with this `location.origin` was loaded from here.
    pub fn is_origin(&self, origin: &str) -> bool {
        origin.parse().is_ok_and(|origin: Self| {
            let is_same_host = origin.host().eq_ignore_ascii_case(self.host());
            is_same_host && origin.port() == self.port() && origin.is_secure() == self.is_secure()
        })
    }

    /// Whether it is https.
    pub fn is_secure(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }

    /// The host's name or address.
    pub fn host(&self) -> &str {
        self.uri.host().unwrap_or_default()
    }

    /// The port, stated or implied.
    pub fn port(&self) -> u16 {
        self.uri.port_u16().unwrap_or(if self.is_secure() { 443 } else { 80 })
    }

    /// Whether only this machine can reach it.
    pub fn is_loopback(&self) -> bool {
        let host = self.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// Whether it names another machine of a home or office network.
    pub fn is_on_local_network(&self) -> bool {
        let is_named_so = self.host().rsplit('.').next().is_some_and(|ending| ending.eq_ignore_ascii_case("local"));
        is_named_so || self.host().parse().is_ok_and(|ip: Ipv4Addr| ip.is_private() || ip.is_link_local())
    }

    /// The same, for an HTTP client.
    pub fn uri(&self) -> &Uri {
        &self.uri
    }
}

/// The link that pairs a deck. Both secrets are in the fragment, which a browser never sends.
pub fn pairing(address: &Address, deck_key: &Key, secret: &Secret) -> String {
    format!("{address}/#deck-token={}&seal={}", utf8_percent_encode(deck_key.reveal(), RESERVED), secret.reveal())
}
