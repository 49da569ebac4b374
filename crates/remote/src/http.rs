//! Sets up HTTP: the proxy that the environment names, the system's certificates, and no redirects.

use std::{env, sync::Arc, time::Duration};

use rustls::crypto::CryptoProvider;
use ureq::{
    Proxy,
    config::Config,
    tls::{RootCerts, TlsConfig},
};

use slopdeck_client::Address;

pub(crate) const CONNECT: Duration = Duration::from_secs(5);
pub(crate) const USER_AGENT: &str = concat!("slopdeck/", env!("CARGO_PKG_VERSION"));

/// How every slopdeck program speaks HTTP to `address`.
pub fn config(address: &Address) -> Config {
    let proxy = proxy(address);
    let secure_proxy = proxy.as_ref().is_some_and(is_secure);
    let builder = Config::builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(USER_AGENT)
        .proxy(proxy)
        .timeout_connect(Some(CONNECT))
        .input_buffer_size(32 * 1024)
        .output_buffer_size(32 * 1024)
        .max_response_header_size(16 * 1024);
    if let Some(root) = address.root() {
        return builder.tls_config(trusting([root])).build();
    }
    // Reading the system's certificates takes several milliseconds.
    if address.is_secure() || secure_proxy { builder.tls_config(tls()).build() } else { builder.build() }
}

/// Whether the connection to the proxy itself is encrypted.
pub(crate) fn is_secure(proxy: &Proxy) -> bool {
    proxy.uri().scheme_str() == Some("https")
}

/// ureq's own choice ignores the address's scheme, and would send loopback to a proxy.
pub(crate) fn proxy(address: &Address) -> Option<Proxy> {
    // A gateway with a root of its own is on the local network.
    if address.is_loopback() || address.root().is_some() || Proxy::try_from_env()?.is_no_proxy(address.uri()) {
        return None;
    }
    let own = if address.is_secure() { ["https_proxy", "HTTPS_PROXY"] } else { ["http_proxy", "HTTP_PROXY"] };
    let named = own.into_iter().chain(["all_proxy", "ALL_PROXY"]).filter_map(|name| env::var(name).ok());
    named
        .filter_map(|url| Proxy::new(&url).ok())
        .find(|proxy| matches!(proxy.uri().scheme_str(), Some("http" | "https")))
}

#[cfg(any(windows, target_os = "macos"))]
fn tls() -> TlsConfig {
    TlsConfig::builder().provider(ureq::tls::TlsProvider::NativeTls).root_certs(RootCerts::PlatformVerifier).build()
}

#[cfg(not(any(windows, target_os = "macos")))]
fn tls() -> TlsConfig {
    trusting(rustls_native_certs::load_native_certs().certs)
}

/// The cryptography of every TLS connection that the system does not make.
#[expect(deprecated, reason = "the other provider is minutes of C to build, on a user's first start")]
pub fn cryptography() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn trusting(roots: impl IntoIterator<Item = impl AsRef<[u8]>>) -> TlsConfig {
    let roots = roots.into_iter().map(|root| ureq::tls::Certificate::from_der(root.as_ref()).to_owned());
    TlsConfig::builder().root_certs(RootCerts::from(roots)).unversioned_rustls_crypto_provider(cryptography()).build()
}
