//! The gateway's front door. `wrangler dev` serves its own tooling beside the Worker, so it stays on a private
//! loopback port, and only requests that can reach nothing but the Worker and the deck are passed on.

use std::{convert::Infallible, net::SocketAddr, time::Duration};

use anyhow::Result;
use http_body_util::{Either, Full};
use hyper::{
    Method, Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{CONNECTION, CONTENT_TYPE, HOST, HeaderName, HeaderValue},
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use slopdeck_core::wire::Failure;
use tokio::net::{TcpListener, TcpStream};

type Reply = Response<Either<Incoming, Full<Bytes>>>;

/// Forwards every connection of `listener` to `upstream`, until dropped.
pub async fn run(listener: TcpListener, upstream: SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => drop(tokio::spawn(serve(stream, peer, upstream))),
            // Out of file descriptors, most likely: some will close.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn serve(stream: TcpStream, peer: SocketAddr, upstream: SocketAddr) -> Result<()> {
    stream.set_nodelay(true)?;
    let service = service_fn(|request| async move { Ok::<_, Infallible>(answer(request, peer, upstream).await) });
    let mut server = hyper::server::conn::http1::Builder::new();
    // The timer enables hyper's limit on how long a request's headers may take.
    Ok(server.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service).with_upgrades().await?)
}

async fn answer(request: Request<Incoming>, peer: SocketAddr, upstream: SocketAddr) -> Reply {
    if request.method() == Method::CONNECT || !is_public(request.uri().path()) {
        return refuse(StatusCode::NOT_FOUND, "no such route");
    }
    if !request.headers().get_all(HOST).iter().all(|host| is_host(host.as_bytes())) {
        return refuse(StatusCode::BAD_REQUEST, "the Host header is not a host name");
    }
    let reply = pass(request, peer, upstream).await;
    reply.unwrap_or_else(|_| refuse(StatusCode::SERVICE_UNAVAILABLE, "the gateway is not answering; try again"))
}

/// Each request gets a connection of its own, which closes when the client hangs up: that is how a held hook's
/// card leaves the decks.
async fn pass(mut request: Request<Incoming>, peer: SocketAddr, upstream: SocketAddr) -> Result<Reply> {
    let client_side = hyper::upgrade::on(&mut request);
    *request.uri_mut() = request.uri().path_and_query().map_or("/", |target| target.as_str()).parse()?;
    let headers = request.headers_mut();
    // Miniflare obeys these; `MF-Original-URL` even replaces the path.
    let is_internal = |name: &&HeaderName| name.as_str().starts_with("mf-") || name.as_str().starts_with("cf-");
    for name in headers.keys().filter(is_internal).cloned().collect::<Vec<_>>() {
        headers.remove(name);
    }
    headers.insert("cf-connecting-ip", peer.ip().to_string().parse()?);
    headers.entry(HOST).or_insert(upstream.to_string().parse()?);

    let stream = TcpStream::connect(upstream).await?;
    stream.set_nodelay(true)?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection.with_upgrades());
    let mut response = sender.send_request(request).await?;
    if response.status() == StatusCode::SWITCHING_PROTOCOLS {
        let gateway_side = hyper::upgrade::on(&mut response);
        tokio::spawn(async move {
            let (client, gateway) = (client_side.await?, gateway_side.await?);
            tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(gateway)).await?;
            anyhow::Ok(())
        });
    }
    Ok(response.map(Either::Left))
}

/// Only plainly spelled paths pass, so what is checked here is what any URL parser behind would see.
fn is_public(path: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.~:".contains(&byte);
    path.starts_with('/')
        && path.bytes().all(plain)
        && !["//", "/.", "/__", "cdn-cgi"].iter().any(|banned| path.to_ascii_lowercase().contains(banned))
}

/// workerd builds the URL by joining this header and the path, so a slash in it would choose another path.
fn is_host(host: &[u8]) -> bool {
    !host.is_empty() && host.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:[]".contains(byte))
}

fn refuse(status: StatusCode, cause: &str) -> Reply {
    let body = serde_json::to_vec(&Failure { error: cause.to_owned() }).unwrap_or_default();
    let mut reply = Response::new(Either::Right(Full::from(body)));
    *reply.status_mut() = status;
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    reply
}
