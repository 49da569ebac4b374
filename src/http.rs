//! Requests and responses: keys, bodies and refusals.

use futures::StreamExt;
use serde::{Serialize, de::DeserializeOwned};
use slopdeck_core::{
    gateway::{Denial, Route},
    keys::Key,
    settings::BadSetting,
    tenancy::RetryAfter,
    wire::{Closing, Failure, Opaque},
};
use worker::{Request, Response, ResponseBuilder, console_error};

pub type Reply = Result<Response, Refusal>;

/// A response that is an error.
pub struct Refusal {
    status: u16,
    cause: String,
    header: Option<(&'static str, String)>,
}

impl Refusal {
    pub fn new(status: u16, cause: impl Into<String>) -> Self {
        Self { status, cause: cause.into(), header: None }
    }

    pub fn with_header(self, name: &'static str, value: impl Into<String>) -> Self {
        Self { header: Some((name, value.into())), ..self }
    }

    fn unauthorized(cause: String) -> Self {
        Self::new(401, cause).with_header("www-authenticate", "Bearer")
    }

    pub fn unknown_key() -> Self {
        Denial::UnknownKey.into()
    }

    pub fn too_many(what: &str, RetryAfter(seconds): RetryAfter) -> Self {
        Self::new(429, format!("{what}: try again in {seconds} s")).with_header("retry-after", seconds.to_string())
    }

    /// Never a 401, which would make a deck forget its pairing.
    pub fn unavailable(what: &str, error: &worker::Error) -> Self {
        console_error!("{what} failed: {error}");
        Self::new(503, format!("{what} is unavailable: try again shortly")).with_header("retry-after", "5")
    }

    /// The same refusal, as the last message of a socket.
    pub fn into_closing(self) -> Closing {
        let retry_after =
            self.header.filter(|(name, _)| *name == "retry-after").and_then(|(_, wait)| wait.parse().ok());
        Closing { status: self.status, error: self.cause, retry_after }
    }

    pub fn into_response(self) -> worker::Result<Response> {
        let mut response = json(self.status)?;
        if let Some((name, value)) = self.header {
            response = response.with_header(name, &value)?;
        }
        Ok(response.fixed(Opaque::new(&Failure { error: self.cause }).as_str().into()))
    }
}

impl From<Denial> for Refusal {
    fn from(denial: Denial) -> Self {
        let cause = denial.to_string();
        match (denial, denial.status(), denial.retry_after()) {
            (.., Some(wait)) => Self::too_many(&cause, wait),
            (Denial::WrongMethod(method), status, _) => Self::new(status, cause).with_header("allow", method),
            (_, 401, _) => Self::unauthorized(cause),
            (_, status, _) => Self::new(status, cause),
        }
    }
}

impl From<worker::Error> for Refusal {
    fn from(error: worker::Error) -> Self {
        Self::unavailable("the workspace", &error)
    }
}

impl From<Refusal> for worker::Error {
    fn from(refusal: Refusal) -> Self {
        Self::RustError(refusal.cause)
    }
}

impl From<BadSetting> for Refusal {
    fn from(error: BadSetting) -> Self {
        Self::new(500, format!("the gateway is set up wrongly: {error}"))
    }
}

fn json(status: u16) -> worker::Result<ResponseBuilder> {
    Response::builder()
        .with_status(status)
        .with_header("content-type", "application/json")?
        .with_header("cache-control", "no-store")
}

pub fn reply(status: u16, value: &impl Serialize) -> Reply {
    Ok(json(status)?.fixed(Opaque::new(value).as_str().into()))
}

/// `{}`, which Claude Code takes silently.
pub fn nothing() -> Reply {
    reply(200, &serde_json::Map::new())
}

pub fn route(request: &Request) -> Result<Route, Denial> {
    Route::of(request.method().as_ref(), &request.path())
}

pub fn header(request: &Request, name: &str) -> Option<String> {
    request.headers().get(name).ok().flatten()
}

/// What follows `prefix` in one of the subprotocols that a socket offers.
pub fn offered(request: &Request, prefix: &str) -> Option<String> {
    header(request, "sec-websocket-protocol")?
        .split(',')
        .find_map(|offer| Some(offer.trim().strip_prefix(prefix)?.to_owned()))
}

pub fn key(request: &Request) -> Result<Key, Refusal> {
    let bearer = header(request, "authorization").and_then(|header| Key::from_bearer(&header));
    bearer
        .or_else(|| Key::from_base64(&offered(request, "key.")?))
        .ok_or_else(|| Refusal::unauthorized("no key: send one as \"Authorization: Bearer KEY\"".into()))
}

/// Reads a body of up to `limit` bytes. A longer one is read to its end too, but not kept: workerd resets the
/// connection of a request that is answered unread.
pub async fn body(request: &mut Request, limit: usize) -> Result<Vec<u8>, Refusal> {
    let broken = |_| Refusal::new(400, "the request's body broke off");
    if request.inner().body().is_none() {
        return Ok(Vec::new());
    }
    if header(request, "content-length")
        .and_then(|length| length.parse().ok())
        .is_some_and(|length: usize| length <= limit)
    {
        return request.bytes().await.map_err(broken);
    }
    let mut kept = Some(Vec::new());
    let mut chunks = request.stream()?;
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(broken)?;
        kept = kept.filter(|kept| kept.len() + chunk.len() <= limit);
        if let Some(kept) = &mut kept {
            kept.extend(chunk);
        }
    }
    let size = if limit >= 1 << 20 { format!("{} MiB", limit >> 20) } else { format!("{} KiB", limit >> 10) };
    kept.ok_or_else(|| Refusal::new(413, format!("the request's body is too large: the limit is {size}")))
}

pub fn parse<T: DeserializeOwned>(body: &[u8], shape: &str) -> Result<T, Refusal> {
    serde_json::from_slice(body).map_err(|error| Refusal::new(400, format!("the body must be JSON, {shape}: {error}")))
}
