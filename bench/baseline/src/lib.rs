//! The least that could carry a hook to a deck and an answer back: no keys, no parsing, no state, no drip.
#![allow(missing_docs, reason = "`durable_object` exports undocumented glue")]

use std::cell::RefCell;

use futures::{
    StreamExt,
    channel::{mpsc, oneshot},
};
use worker::{Context, DurableObject, Env, Request, Response, Result, State, WebSocketPair, durable_object, event};

#[event(fetch)]
async fn fetch(request: Request, env: Env, _: Context) -> Result<Response> {
    env.durable_object("WORKSPACES")?.get_by_name("only")?.fetch_with_request(request).await
}

/// Passes each hook's body to every deck, and an answer's body to the one held hook.
#[durable_object(fetch)]
pub struct WorkspaceObject {
    state: State,
    streams: RefCell<Vec<mpsc::UnboundedSender<String>>>,
    held: RefCell<Option<oneshot::Sender<String>>>,
}

impl WorkspaceObject {
    fn broadcast(&self, event: &str, data: &str) -> Result<()> {
        self.streams
            .borrow_mut()
            .retain(|stream| stream.unbounded_send(format!("event: {event}\ndata: {data}\n\n")).is_ok());
        let frame = || format!(r#"{{"event":"{event}","data":{data}}}"#);
        self.state.get_websockets().iter().try_for_each(|socket| socket.send_with_str(frame()))
    }
}

impl DurableObject for WorkspaceObject {
    fn new(state: State, _: Env) -> Self {
        Self { state, streams: RefCell::default(), held: RefCell::default() }
    }

    async fn fetch(&self, mut request: Request) -> Result<Response> {
        match request.path().as_str() {
            "/api/stream" => {
                let (sender, receiver) = mpsc::unbounded();
                self.streams.borrow_mut().push(sender);
                self.broadcast("state", "{}")?;
                Response::builder()
                    .with_header("content-encoding", "identity")?
                    .from_stream(receiver.map(Ok::<_, worker::Error>))
            }
            "/api/socket" => {
                let pair = WebSocketPair::new()?;
                self.state.accept_web_socket(&pair.server);
                self.broadcast("state", "{}")?;
                let response = Response::builder().with_status(101).with_websocket(pair.client);
                Ok(response.with_header("sec-websocket-protocol", "slopdeck.v1")?.empty())
            }
            "/api/events" => {
                self.broadcast("state", &request.text().await?)?;
                Response::ok("{}")
            }
            "/api/permission" => {
                let (sender, answer) = oneshot::channel();
                self.held.replace(Some(sender));
                self.broadcast("card", &request.text().await?)?;
                Response::ok(answer.await.unwrap_or_default())
            }
            _ => {
                let answer = request.text().await?;
                let _gone = self.held.take().map(|hook| hook.send(answer));
                Response::ok("{}")
            }
        }
    }
}
