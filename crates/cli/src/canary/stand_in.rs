//! One server on loopback that plays the model, which makes one call, and a gateway whose deck answers it.
//! The gateway is a real workspace, which a station reaches by plain requests.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    Request, Response, StatusCode,
    body::{Bytes, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use slopdeck_client::{Config, now, random, random_id};
use slopdeck_core::{
    limits::HOOK_BYTES,
    seal::Keys,
    settings::Settings,
    wire::{self, Answer, CardContent, Opaque, Phase, Receipt, StationId, Update},
    workspace::Workspace,
};
use tokio::{net::TcpListener, sync::watch};

use super::models::Api;

/// The call that the model makes, and the deck's answer to it.
pub struct Script {
    pub tool: &'static str,
    pub input: Value,
    pub answer: Answer,
}

#[derive(Default)]
pub struct Seen {
    pub asked_model: bool,
    /// What the model was told after its call.
    pub told_model: String,
    pub had_card: bool,
    pub finished: bool,
}

struct StandIn {
    script: Script,
    keys: Keys,
    workspace: Mutex<Workspace>,
    seen: watch::Sender<Seen>,
}

/// Returns a config that points at it, and what it has seen so far.
pub async fn start(script: Script) -> Result<(Config, watch::Receiver<Seen>)> {
    let listener = TcpListener::bind("127.0.0.1:0").await.context("cannot listen on 127.0.0.1")?;
    let address = format!("http://{}", listener.local_addr()?).parse()?;
    let config = Config::new(slopdeck_client::Workspace::new(address, random_id().into(), random_id().into()));
    let (seen, watching) = watch::channel(Seen::default());
    let mut workspace = Workspace::new(Settings::read(|_| None)?.timing, "canary", false);
    workspace.connect(now(), None, None);
    let stand_in = Arc::new(StandIn { script, keys: config.workspace.keys(), workspace: workspace.into(), seen });
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let stand_in = Arc::clone(&stand_in);
            let service = service_fn(move |request| Arc::clone(&stand_in).serve(request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    });
    Ok((config, watching))
}

impl StandIn {
    async fn serve(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>> {
        let (head, body) = request.into_parts();
        let body = Limited::new(body, HOOK_BYTES).collect().await.map_err(anyhow::Error::from_boxed)?.to_bytes();
        let reply = Response::builder();
        if let Some(api) = Api::at(head.uri.path()) {
            let stream = self.model(api, &serde_json::from_slice(&body)?);
            return Ok(reply.header("content-type", "text/event-stream").body(stream.into())?);
        }
        let (reply, text) = match head.uri.path() {
            "/api/link/update" => (reply, json!(self.gateway(Some(&serde_json::from_slice(&body)?))?).to_string()),
            "/api/link/wait" => (reply, json!(self.gateway(None)?).to_string()),
            _ => (reply.status(StatusCode::NOT_FOUND), "{}".into()),
        };
        Ok(reply.body(text.into())?)
    }

    fn gateway(&self, update: Option<&Update>) -> Result<Receipt> {
        let now = now();
        let station = StationId::from("canary");
        let mut workspace = self.workspace.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(update) = update {
            workspace.sync(now, &station, update);
            for card in &update.cards {
                let content: CardContent =
                    self.keys.open_content(&card.content.parse()?).context("the card does not open")?;
                let response = wire::Response {
                    challenge: content.challenge.unwrap_or_default(),
                    answer: self.script.answer.clone(),
                };
                _ = workspace.answer(now, &card.id, &Opaque::new(&self.keys.seal_answer(&response, random())));
                self.seen.send_modify(|seen| seen.had_card = true);
            }
        }
        let finished = workspace.state(now).active.is_some_and(|session| session.phase == Phase::Done);
        self.seen.send_modify(|seen| seen.finished |= finished);
        Ok(workspace.receipt(now, &station))
    }

    /// Makes the call until it has a result, and says a last word after.
    fn model(&self, api: Api, request: &Value) -> String {
        let told = api.after_call(request);
        let has_result = told.is_some();
        self.seen.send_modify(|seen| {
            seen.asked_model = true;
            seen.told_model.extend(told);
        });
        // A request with no tools is one of the agent's own, such as for a title.
        let has_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        let call = if has_tools && !has_result { Some((self.script.tool, &self.script.input)) } else { None };
        api.stream(request, call)
    }
}
