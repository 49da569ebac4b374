//! A WebSocket to the gateway, for a deck or a station.

use std::{error::Error, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::{SinkExt, StreamExt};
use hyper_util::client::legacy::connect::{HttpConnector, proxy::Tunnel};
use slopdeck_core::limits::LINK_BYTES;
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    Connector, MaybeTlsStream, WebSocketStream, client_async_tls_with_config,
    tungstenite::{self, ClientRequestBuilder, Message, protocol::WebSocketConfig},
};
use tower_service::Service;
use ureq::Proxy;

use super::error::ErrorKind;
use crate::http;
use slopdeck_client::Address;

/// Short, so that a proxy that swallows the upgrade leaves a held hook time to go by plain requests.
const HANDSHAKE: Duration = Duration::from_secs(3);
const WRITE: Duration = Duration::from_secs(10);
const GOODBYE: Duration = Duration::from_millis(100);

/// Why a socket did not open.
pub enum Unopened {
    /// Nothing took the connection.
    Unreached(ErrorKind),
    /// Something did, and did not upgrade it.
    Declined(ErrorKind),
}

/// An open socket that carries text.
pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// Opens `route`, with the headers or subprotocols that `prepare` adds.
    pub(crate) async fn open(
        address: &Address,
        route: &str,
        prepare: impl FnOnce(ClientRequestBuilder) -> ClientRequestBuilder,
    ) -> Result<Self, Unopened> {
        let url = format!("{address}{route}").replacen("http", "ws", 1).parse();
        let url = url.map_err(|error| Unopened::Unreached(ErrorKind::unreachable(&error)))?;
        let request = prepare(ClientRequestBuilder::new(url).with_header("user-agent", http::USER_AGENT));
        let proxy = http::proxy(address);
        if proxy.as_ref().is_some_and(http::is_secure) {
            return Err(Unopened::Declined(ErrorKind::unreachable(&"an https proxy carries only plain requests")));
        }
        let stream = match timeout(http::CONNECT, connect(address, proxy.as_ref())).await {
            Ok(Ok(stream)) => stream,
            Ok(Err(error)) => return Err(Unopened::Unreached(ErrorKind::unreachable(&first_cause(&*error)))),
            Err(_) => return Err(Unopened::Unreached(ErrorKind::timed_out())),
        };

        let tls = address.root().map(trusting).transpose();
        let tls = tls.map_err(|error| Unopened::Unreached(ErrorKind::unreachable(&error)))?;
        let limit = Some(LINK_BYTES);
        let config =
            WebSocketConfig::default().read_buffer_size(16 * 1024).max_message_size(limit).max_frame_size(limit);
        let upgrade = Box::pin(client_async_tls_with_config(request, stream, Some(config), tls));
        let refusal = match timeout(HANDSHAKE, upgrade).await {
            Ok(Ok((wire, _))) => return Ok(Self(wire)),
            Ok(Err(tungstenite::Error::Http(response))) => {
                ErrorKind::of_refusal(&response, response.body().as_deref().unwrap_or_default())
            }
            Ok(Err(error)) => ErrorKind::unreachable(&error),
            Err(_) => ErrorKind::timed_out(),
        };
        Err(Unopened::Declined(refusal))
    }

    /// Sends one message.
    pub async fn send(&mut self, text: &str) -> Result<(), ErrorKind> {
        let sent = timeout(WRITE, self.0.send(Message::text(text))).await.map_err(|_| ErrorKind::timed_out())?;
        sent.map_err(|error| ErrorKind::unreachable(&error))
    }

    /// The next message. None is lost if the wait for it is given up.
    pub async fn read(&mut self) -> Result<String, ErrorKind> {
        loop {
            match self.0.next().await {
                Some(Ok(Message::Text(text))) => return Ok(text.as_str().into()),
                Some(Ok(Message::Close(_))) | None => return Err(ErrorKind::unreachable(&"the socket closed")),
                Some(Ok(_)) => {}
                Some(Err(tungstenite::Error::Capacity(_))) => return Err(ErrorKind::Nonsense),
                Some(Err(error)) => return Err(ErrorKind::unreachable(&error)),
            }
        }
    }

    /// Tells the gateway that this end is leaving.
    pub async fn close(&mut self) {
        _ = timeout(GOODBYE, self.0.close(None)).await;
    }
}

fn trusting(root: &[u8]) -> Result<Connector, rustls::Error> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(root.into())?;
    let config =
        rustls::ClientConfig::builder_with_provider(http::cryptography()).with_safe_default_protocol_versions()?;
    Ok(Connector::Rustls(config.with_root_certificates(roots).with_no_client_auth().into()))
}

async fn connect(address: &Address, proxy: Option<&Proxy>) -> Result<TcpStream, Box<dyn Error + Send + Sync>> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    // TLS is added later, so here the scheme says nothing.
    let gateway = format!("http://{}:{}", address.host(), address.port()).parse()?;
    let Some(proxy) = proxy else { return Ok(connector.call(gateway).await?.into_inner()) };

    let mut tunnel = Tunnel::new(format!("http://{}:{}", proxy.host(), proxy.port()).parse()?, connector);
    if let Some(name) = proxy.username() {
        let login = STANDARD.encode(format!("{name}:{}", proxy.password().unwrap_or_default()));
        tunnel = tunnel.with_auth(format!("Basic {login}").parse()?);
    }
    Ok(tunnel.call(gateway).await?.into_inner())
}

/// The connector's own words, such as "tcp connect error", do not say what went wrong.
fn first_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, first_cause)
}
