//! Forwards the gateway's port to workerd. It keeps the port open while workerd restarts, and tells the Worker each
//! client's address, as Cloudflare would.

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
    net::{TcpListener, TcpStream},
    sync::watch,
};

/// workerd closes a connection that is idle for 5 s, and a request sent at that moment would be lost.
const IDLE: Duration = Duration::from_secs(2);

type Reply = Response<Either<Incoming, Full<Bytes>>>;

#[derive(Clone)]
struct Upstream {
    client: Client<HttpConnector, Incoming>,
    address: watch::Receiver<Option<SocketAddr>>,
}

/// Forwards every connection of `listener` to wherever workerd listens, until dropped.
pub async fn run(listener: TcpListener, address: watch::Receiver<Option<SocketAddr>>) -> Infallible {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    let client =
        Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE).build(connector);
    let upstream = Upstream { client, address };
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => drop(tokio::spawn(serve(stream, peer, upstream.clone()))),
            // Out of file descriptors, most likely: some will close.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn serve(stream: TcpStream, peer: SocketAddr, upstream: Upstream) -> Result<()> {
    stream.set_nodelay(true)?;
    let service = service_fn(|request| async {
        Ok::<_, Infallible>(pass(request, peer, &upstream).await.unwrap_or_else(|_| unavailable()))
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
