//! A WebSocket to the gateway, for a deck or a station.

use std::{io, time::Duration};

use slopdeck_core::limits::LINK_BYTES;
use tungstenite::{
    ClientRequestBuilder, HandshakeError, Message, WebSocket, protocol::WebSocketConfig, stream::MaybeTlsStream,
};

use super::{
    ErrorKind,
    line::{Line, Waker},
};
use crate::{Address, http};

/// Short, so that a proxy that swallows the upgrade leaves a held hook time to go by plain requests.
const HANDSHAKE: Duration = Duration::from_secs(3);

/// Why a socket did not open.
pub enum Unopened {
    /// Nothing took the connection.
    Unreached(ErrorKind),
    /// Something did, and did not upgrade it.
    Declined(ErrorKind),
}

/// An open socket that carries text.
pub struct Socket {
    wire: WebSocket<MaybeTlsStream<Line>>,
    waker: Waker,
}

impl Socket {
    /// Opens `route`, with the headers or subprotocols that `prepare` adds. A read then waits for `patience` at most.
    pub(crate) fn open(
        address: &Address,
        route: &str,
        patience: Duration,
        prepare: impl FnOnce(ClientRequestBuilder) -> ClientRequestBuilder,
    ) -> Result<Self, Unopened> {
        let url = format!("{address}{route}").replacen("http", "ws", 1).parse();
        let url = url.map_err(|error| Unopened::Unreached(ErrorKind::unreachable(&error)))?;
        let request = prepare(ClientRequestBuilder::new(url).with_header("user-agent", http::USER_AGENT));
        let limit = Some(LINK_BYTES);
        let config =
            WebSocketConfig::default().read_buffer_size(16 * 1024).max_message_size(limit).max_frame_size(limit);
        let proxy = http::proxy(address);
        if proxy.as_ref().is_some_and(http::is_secure) {
            return Err(Unopened::Declined(ErrorKind::unreachable(&"an https proxy carries only plain requests")));
        }
        let dialed = Line::dial(address, proxy.as_ref(), HANDSHAKE);
        let dialed = dialed.map_err(|error| Unopened::Unreached(ErrorKind::unreachable(&error)))?;
        let waker = dialed.waker.clone();

        let refusal = match tungstenite::client_tls_with_config(request, dialed, Some(config), None) {
            Ok((mut wire, _)) => {
                if let Some(line) = line(wire.get_mut()) {
                    line.patience = patience;
                }
                return Ok(Self { wire, waker });
            }
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => {
                ErrorKind::of_refusal(&response, response.body().as_deref().unwrap_or_default())
            }
            Err(HandshakeError::Interrupted(_)) => ErrorKind::unreachable(&"it took too long"),
            Err(error) => ErrorKind::unreachable(&error),
        };
        Err(Unopened::Declined(refusal))
    }

    /// What makes [`Self::read`] return at once, from another thread.
    pub fn waker(&self) -> Waker {
        self.waker.clone()
    }

    /// Sends one message.
    pub fn send(&mut self, text: &str) -> Result<(), ErrorKind> {
        self.wire.send(Message::text(text)).map_err(|error| ErrorKind::unreachable(&error))
    }

    /// The next message. `None` if none came in time, or the waker was used.
    pub fn read(&mut self) -> Result<Option<String>, ErrorKind> {
        match self.wire.read() {
            Ok(Message::Text(text)) => Ok(Some(text.as_str().into())),
            Ok(Message::Close(_)) => Err(ErrorKind::unreachable(&"the socket closed")),
            Ok(_) => Ok(None),
            Err(tungstenite::Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(tungstenite::Error::Capacity(_)) => Err(ErrorKind::Nonsense),
            Err(error) => Err(ErrorKind::unreachable(&error)),
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        _ = self.wire.close(None);
    }
}

fn line(stream: &mut MaybeTlsStream<Line>) -> Option<&mut Line> {
    match stream {
        MaybeTlsStream::Plain(line) => Some(line),
        #[cfg(any(windows, target_os = "macos"))]
        MaybeTlsStream::NativeTls(tls) => Some(tls.get_mut()),
        #[cfg(not(any(windows, target_os = "macos")))]
        MaybeTlsStream::Rustls(tls) => Some(tls.get_mut()),
        _ => None,
    }
}
