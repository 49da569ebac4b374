//! A station's calls to the gateway.

use std::time::Duration;

use serde::Serialize;
use slopdeck_core::{
    limits::LINK_BYTES,
    wire::{Closing, LINK_HEADER, LINK_VERSION, Opaque, Receipt, STATION_HEADER, StationId, Update, Wait},
};
use tokio_tungstenite::tungstenite::ClientRequestBuilder;

use super::{Error, ErrorKind, Gateway, Socket, Unopened, authorise};
use slopdeck_client::Key;

/// Longer than the gateway keeps a request waiting for news.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// One station's way to its workspace.
#[derive(Clone, Debug)]
pub struct Uplink {
    /// The gateway.
    pub gateway: Gateway,
    /// The workspace's hook key.
    pub key: Key,
    /// The station's id.
    pub station: StationId,
}

impl Uplink {
    /// Opens the socket. `None` if something in between declines sockets, so that plain requests are worth a try.
    pub async fn socket(&self) -> Result<Option<Socket>, Error> {
        let introduce = |request: ClientRequestBuilder| {
            request
                .with_header("authorization", format!("Bearer {}", self.key.reveal()))
                .with_header(STATION_HEADER, self.station.as_str())
                .with_header(LINK_HEADER, LINK_VERSION.to_string())
        };
        let opened = Socket::open(self.gateway.address(), "/api/link/socket", introduce).await;
        match opened {
            Ok(socket) => Ok(Some(socket)),
            Err(Unopened::Declined(why)) if why != ErrorKind::Unauthorized && why.retry_after().is_none() => Ok(None),
            Err(Unopened::Declined(why) | Unopened::Unreached(why)) => Err(self.gateway.error(why)),
        }
    }

    /// Waits for the socket's next receipt. None is lost if the wait is given up.
    pub async fn read(&self, socket: &mut Socket) -> Result<Receipt, Error> {
        let text = socket.read().await.map_err(|why| self.gateway.error(why))?;
        if let Ok(Closing { status, error, retry_after }) = serde_json::from_str(&text) {
            return Err(self.gateway.error(ErrorKind::of_status(status, Some(&error), retry_after)));
        }
        let receipt = serde_json::from_str(&text).map_err(|_| self.gateway.error(ErrorKind::Nonsense))?;
        self.checked(receipt)
    }

    /// Sends an update over the socket.
    pub async fn write(&self, socket: &mut Socket, update: &Update) -> Result<(), Error> {
        socket.send(Opaque::new(update).as_str()).await.map_err(|why| self.gateway.error(why))
    }

    /// Sends an update as a plain request.
    pub fn update(&self, update: &Update) -> Result<Receipt, Error> {
        self.post("/api/link/update", update, self.gateway.patience)
    }

    /// Asks by a plain request for news. The gateway may wait some seconds for there to be any.
    pub fn wait(&self, wait: Wait) -> Result<Receipt, Error> {
        self.post("/api/link/wait", &wait, LONGEST_WAIT)
    }

    fn post(&self, path: &str, body: &impl Serialize, patience: Duration) -> Result<Receipt, Error> {
        let request = authorise(self.gateway.client.post(self.gateway.url(path)), Some(&self.key));
        let request = request.header(STATION_HEADER, self.station.as_str()).header(LINK_HEADER, LINK_VERSION);
        self.checked(self.gateway.send(request, body, patience, LINK_BYTES)?)
    }

    /// A later gateway refuses our link by itself. An earlier one may not know that the two differ.
    fn checked(&self, receipt: Receipt) -> Result<Receipt, Error> {
        if receipt.link < LINK_VERSION { Err(self.gateway.error(ErrorKind::TooOld)) } else { Ok(receipt) }
    }
}
