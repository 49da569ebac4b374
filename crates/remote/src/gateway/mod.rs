//! Calls to a gateway. They block, except those on a socket.
#![expect(clippy::missing_errors_doc, reason = "every call fails in the ways that `ErrorKind` lists")]

mod error;
mod link;
mod socket;

use std::time::Duration;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Map;
use slopdeck_client::{Address, Key, Workspace};
use slopdeck_core::{
    decision::Decision,
    keys::Seed,
    limits::REPLY_BYTES,
    wire::{
        BothKeys, CardId, DECK_HEADER, Greeting, Health, Minted, NotTaken, Opaque, Pause, Sealed, SessionId, State,
    },
};
use ureq::{Agent, Body, RequestBuilder, http::Response, typestate::WithBody};

pub(crate) use self::socket::Unopened;
pub use self::{
    error::{Error, ErrorKind},
    link::Uplink,
    socket::Socket,
};
use crate::http;

/// The gateway sends a heartbeat every few seconds, so this much silence is a dead connection.
const SILENCE: Duration = Duration::from_secs(15);

/// What the gateway says of an answer.
#[derive(Clone, Debug, PartialEq)]
pub enum AnswerReply {
    /// The card's station has given it to the hook.
    Done,
    /// The station has yet to confirm it.
    OnItsWay,
    /// The card takes no answer now.
    NotTaken(NotTaken),
}

/// A client of one gateway. Clones share their connections.
#[derive(Clone, Debug)]
pub struct Gateway {
    address: Address,
    client: Agent,
    patience: Duration,
}

impl Gateway {
    /// Connects at the first call. Each call gives up after ten seconds.
    pub fn new(address: Address) -> Self {
        Self { client: http::config(&address).new_agent(), address, patience: Duration::from_secs(10) }
    }

    /// The gateway that has this workspace.
    pub fn of(workspace: &Workspace) -> Self {
        Self::new(workspace.gateway.clone())
    }

    /// Sets how long a call may take.
    #[must_use]
    pub fn with_timeout(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Where it is.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// What it is and how to connect.
    pub fn health(&self) -> Result<Health, Error> {
        let health: Health = self.get("/api/health", None)?;
        if health.name == "slopdeck" { Ok(health) } else { Err(self.error(ErrorKind::Nonsense)) }
    }

    /// Succeeds if the hook key works.
    pub fn hook_check(&self, hook_key: &Key) -> Result<(), Error> {
        self.get("/api/hook-check", Some(hook_key)).map(|_: Map<_, _>| ())
    }

    /// The workspace's state, without counting as a deck.
    pub fn state(&self, deck_key: &Key) -> Result<State, Error> {
        self.get("/api/state", Some(deck_key))
    }

    /// Makes a workspace.
    pub fn mint(&self, mint_token: Option<&Key>) -> Result<Minted, Error> {
        self.post("/api/mint/hosted", mint_token, &Map::new())
    }

    /// Replaces both keys by those that follow from `seed`.
    pub fn rotate_from(&self, deck_key: &Key, hook_key: &Key, seed: &Seed) -> Result<Minted, Error> {
        self.post("/api/rotate", Some(deck_key), &serde_json::json!({ "hookKey": hook_key, "seed": seed }))
    }

    /// Deletes a minted workspace.
    pub fn remove(&self, deck_key: &Key, hook_key: &Key) -> Result<(), Error> {
        self.tell("/api/remove", deck_key, &BothKeys { hook_key: hook_key.reveal().into() })
    }

    /// Pauses or resumes, with either key.
    pub fn pause(&self, key: &Key, paused: bool) -> Result<(), Error> {
        self.tell("/api/pause", key, &Pause { paused })
    }

    /// Answers a card with an `Answer` or a `Sealed` response.
    pub fn answer(&self, deck_key: &Key, card: &CardId, answer: &Opaque) -> Result<AnswerReply, Error> {
        let request = authorise(self.client.post(self.url(&format!("/api/cards/{card}/answer"))), Some(deck_key));
        let request = request.content_type("application/json").config().timeout_global(Some(self.patience)).build();
        let mut response = request.send(answer.as_str()).map_err(|error| self.failure(&error))?;
        match response.status().as_u16() {
            202 => Ok(AnswerReply::OnItsWay),
            404 => self.parse(response.body_mut(), REPLY_BYTES).map(AnswerReply::NotTaken),
            _ => self.parse(self.accept(Ok(response))?.body_mut(), REPLY_BYTES).map(|_: Map<_, _>| AnswerReply::Done),
        }
    }

    /// Puts a gated call of an unattended run to the decks as a direct hook would, and waits for what comes of it.
    pub fn hold_gated_call(&self, hook_key: &Key, payload: &[u8]) -> Result<Decision, Error> {
        let request = authorise(self.client.post(self.url("/api/link/gate")), Some(hook_key));
        let request = self.long(request.content_type("application/json"));
        self.parse(self.accept(request.send(payload))?.body_mut(), REPLY_BYTES)
    }

    /// Restarts a card's time-out.
    pub fn extend(&self, deck_key: &Key, card: &CardId) -> Result<(), Error> {
        self.tell(&format!("/api/cards/{card}/extend"), deck_key, &serde_json::json!({}))
    }

    /// Passes a sealed request to stop a turn on to the session's station.
    pub fn stop(&self, deck_key: &Key, session: &SessionId, stop: &Sealed) -> Result<(), Error> {
        self.tell(&format!("/api/sessions/{session}/stop"), deck_key, stop)
    }

    /// Passes a sealed request to go to a terminal on to the session's station.
    pub fn go(&self, deck_key: &Key, session: &SessionId, go: &Sealed) -> Result<(), Error> {
        self.tell(&format!("/api/sessions/{session}/go"), deck_key, go)
    }

    /// Replies to an installer's handshake.
    pub fn greet(&self, deck_key: &Key, greeting: &Greeting) -> Result<(), Error> {
        self.tell("/api/greeting", deck_key, greeting)
    }

    /// Any GET that answers JSON.
    pub fn get<T: DeserializeOwned>(&self, path: &str, key: Option<&Key>) -> Result<T, Error> {
        let request = authorise(self.client.get(self.url(path)), key).config().timeout_global(Some(self.patience));
        self.parse(self.accept(request.build().call())?.body_mut(), REPLY_BYTES)
    }

    /// Any POST that takes and answers JSON.
    pub fn post<T: DeserializeOwned>(&self, path: &str, key: Option<&Key>, body: &impl Serialize) -> Result<T, Error> {
        self.send(authorise(self.client.post(self.url(path)), key), body, self.patience, REPLY_BYTES)
    }

    /// Asks for a deck's server-sent events: by a POST with this path and body.
    pub(crate) fn events(
        &self,
        deck_key: &Key,
        deck: &str,
        last_event: Option<&str>,
        (path, body): (&str, &str),
    ) -> Result<Body, Error> {
        let request = self.client.post(self.url(path)).content_type("application/json");
        let mut request = authorise(request, Some(deck_key)).header(DECK_HEADER, deck);
        if let Some(id) = last_event {
            request = request.header("last-event-id", id);
        }
        Ok(self.accept(self.long(request).send(body))?.into_body())
    }

    pub(crate) fn error(&self, kind: ErrorKind) -> Error {
        Error { address: self.address.clone(), kind }
    }

    fn send<T: DeserializeOwned>(
        &self,
        request: RequestBuilder<WithBody>,
        body: &impl Serialize,
        patience: Duration,
        limit: usize,
    ) -> Result<T, Error> {
        let request = request.content_type("application/json").config().timeout_global(Some(patience)).build();
        self.parse(self.accept(request.send(Opaque::new(body).as_str()))?.body_mut(), limit)
    }

    fn tell(&self, path: &str, key: &Key, body: &impl Serialize) -> Result<(), Error> {
        self.post(path, Some(key), body).map(|_: Map<_, _>| ())
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.address)
    }

    /// For a reply whose head comes at once and whose body takes its time.
    fn long<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let soon = Some(self.patience);
        let config = request.config().timeout_resolve(soon).timeout_connect(soon).timeout_recv_response(soon);
        config.timeout_per_write(soon).timeout_per_read(Some(SILENCE)).build()
    }

    fn accept(&self, outcome: Result<Response<Body>, ureq::Error>) -> Result<Response<Body>, Error> {
        let mut response = outcome.map_err(|error| self.failure(&error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let body = response.body_mut().with_config().limit(4096).read_to_vec().unwrap_or_default();
        Err(self.error(ErrorKind::of_refusal(&response, &body)))
    }

    fn parse<T: DeserializeOwned>(&self, body: &mut Body, limit: usize) -> Result<T, Error> {
        let bytes = body.with_config().limit(limit as u64).read_to_vec().map_err(|error| self.failure(&error))?;
        serde_json::from_slice(&bytes).map_err(|_| self.error(ErrorKind::Nonsense))
    }

    fn failure(&self, error: &ureq::Error) -> Error {
        self.error(match error {
            ureq::Error::Protocol(_) | ureq::Error::BodyExceedsLimit(_) => ErrorKind::Nonsense,
            ureq::Error::Timeout(_) => ErrorKind::timed_out(),
            ureq::Error::Http(_) => ErrorKind::unreachable(&"the key holds a character that no header can carry"),
            _ => ErrorKind::unreachable(error),
        })
    }
}

fn authorise<B>(request: RequestBuilder<B>, key: Option<&Key>) -> RequestBuilder<B> {
    match key {
        Some(key) => request.header("authorization", format!("Bearer {}", key.reveal())),
        None => request,
    }
}
