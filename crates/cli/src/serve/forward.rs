//! Forwards the gateway's port to workerd. It keeps the port open while workerd restarts, and tells the Worker each
//! client's address, as Cloudflare would. With `--lan` it also ends TLS, and lets only this machine in over plain http.

use std::{convert::Infallible, net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use http_body_util::{Either, Full};
use hyper::{
    Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{CONNECTION, CONTENT_TYPE, HeaderValue},
    service::service_fn,
};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use slopdeck_core::wire::Failure;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::watch,
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

use super::lan::{self, Lan, trust};

/// workerd closes a connection that is idle for 5 s, and a request sent at that moment would be lost.
const IDLE: Duration = Duration::from_secs(2);
/// How long a client may take to send its first byte, and then to finish a TLS handshake.
const OPENING: Duration = Duration::from_secs(30);
/// Every TLS connection begins with this byte, and no HTTP request does.
const TLS_HANDSHAKE: u8 = 0x16;

type Reply = Response<Either<Incoming, Full<Bytes>>>;

#[derive(Clone)]
struct Upstream {
    client: Client<HttpConnector, Incoming>,
    address: watch::Receiver<Option<SocketAddr>>,
}

/// What a connection may ask for.
enum Access {
    Gateway,
    /// The gateway, and whether its trust works.
    Secure(Lan),
    /// Only how to trust the gateway.
    TrustPage(Lan),
}

/// Forwards every connection of `listener` to wherever workerd listens, until dropped.
pub async fn run(
    listener: TcpListener,
    address: watch::Receiver<Option<SocketAddr>>,
    lan: Option<Lan>,
) -> Result<Infallible> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    let client =
        Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE).build(connector);
    let upstream = Upstream { client, address };
    let acceptor = lan.as_ref().map(|lan| lan::tls::acceptor(lan.authority.clone())).transpose()?;
    let secure = acceptor.zip(lan);
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => drop(tokio::spawn(admit(stream, peer, upstream.clone(), secure.clone()))),
            // Out of file descriptors, most likely: some will close.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

/// One port takes both https and plain http, so that a phone which has the old address is told of the new.
async fn admit(
    stream: TcpStream,
    peer: SocketAddr,
    upstream: Upstream,
    secure: Option<(TlsAcceptor, Lan)>,
) -> Result<()> {
    stream.set_nodelay(true)?;
    let Some((acceptor, lan)) = secure else { return serve(stream, peer, upstream, Access::Gateway).await };
    let mut first = [0];
    timeout(OPENING, stream.peek(&mut first)).await??;
    if first == [TLS_HANDSHAKE] {
        serve(timeout(OPENING, acceptor.accept(stream)).await??, peer, upstream, Access::Secure(lan)).await
    } else if peer.ip().is_loopback() {
        serve(stream, peer, upstream, Access::Gateway).await
    } else {
        serve(stream, peer, upstream, Access::TrustPage(lan)).await
    }
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    peer: SocketAddr,
    upstream: Upstream,
    access: Access,
) -> Result<()> {
    let service = service_fn(|request| async {
        let page = match &access {
            Access::Gateway => None,
            Access::Secure(lan) => trust::over_https(lan, &request),
            Access::TrustPage(lan) => Some(trust::over_http(lan, &request)),
        };
        Ok::<_, Infallible>(match page {
            Some(page) => page.map(|body| Either::Right(body.into())),
            None => pass(request, peer, &upstream).await.unwrap_or_else(|_| unavailable()),
        })
    });
    let mut server = hyper::server::conn::http1::Builder::new();
    // The timer enables hyper's limit on how long a request's headers may take.
    Ok(server.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service).with_upgrades().await?)
}

/// A client that hangs up drops the reply, which closes its connection to workerd. That is how a held hook's card
/// leaves the decks.
async fn pass(mut request: Request<Incoming>, peer: SocketAddr, upstream: &Upstream) -> Result<Reply> {
    let address = (*upstream.address.borrow()).context("workerd is restarting")?;
    let client_side = hyper::upgrade::on(&mut request);
    let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
    *request.uri_mut() =
        hyper::Uri::builder().scheme("http").authority(address.to_string()).path_and_query(target).build()?;
    request.headers_mut().insert("cf-connecting-ip", peer.ip().to_string().parse()?);

    let mut response = upstream.client.request(request).await?;
    if response.status() == StatusCode::SWITCHING_PROTOCOLS {
        let gateway_side = hyper::upgrade::on(&mut response);
        tokio::spawn(async move {
            let client = client_side.await?;
            let gateway = gateway_side.await?;
            tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(gateway)).await?;
            anyhow::Ok(())
        });
    }
    Ok(response.map(Either::Left))
}

fn unavailable() -> Reply {
    let failure = Failure { error: "the gateway is not answering; try again".into() };
    let mut reply = Response::new(Either::Right(Full::from(serde_json::to_vec(&failure).unwrap_or_default())));
    *reply.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    reply
}
