//! Ends TLS, with a certificate that follows this machine's addresses and never gets old.

use std::{
    fmt,
    net::Ipv4Addr,
    sync::{Arc, Mutex, PoisonError},
};

use rustls::{
    ServerConfig,
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use slopdeck_client::now;
use slopdeck_core::Millis;
use slopdeck_remote::cryptography;
use tokio_rustls::TlsAcceptor;

use super::{Authority, private_addresses};

/// A certificate is replaced after this long, far ahead of its end.
const RENEWAL: Millis = 30 * 24 * 3_600_000;

struct Certificates {
    authority: Authority,
    latest: Mutex<Option<Issued>>,
}

struct Issued {
    at: Millis,
    addresses: Vec<Ipv4Addr>,
    key: Arc<CertifiedKey>,
}

pub fn acceptor(authority: Authority) -> Result<TlsAcceptor, rustls::Error> {
    let certificates = Certificates { authority, latest: Mutex::default() };
    let config = ServerConfig::builder_with_provider(cryptography()).with_safe_default_protocol_versions()?;
    let mut config = config.with_no_client_auth().with_cert_resolver(Arc::new(certificates));
    config.alpn_protocols = vec![b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let addresses = private_addresses();
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let is_good =
            |issued: &Issued| issued.addresses == addresses && (issued.at..issued.at + RENEWAL).contains(&now());
        if !latest.as_ref().is_some_and(is_good) {
            let key = self.authority.issue(&addresses).ok()?.into();
            *latest = Some(Issued { at: now(), addresses, key });
        }
        latest.as_ref().map(|issued| issued.key.clone())
    }
}

impl fmt::Debug for Certificates {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Certificates")
    }
}
