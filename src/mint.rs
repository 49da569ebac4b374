//! Minting workspaces, and the object that counts strangers' mints.

use slopdeck_core::{
    keys::Tenure,
    settings::Settings,
    tenancy::{Crowd, MintLog, RetryAfter},
    wire::Transport,
};
use worker::{DurableObject, Env, Method, Request, RequestInit, Response, State, durable_object};

use crate::{
    directory::Directory,
    http::{self, Refusal, Reply},
    object::Order,
    runtime,
};

const ADDRESS_HEADER: &str = "cf-connecting-ip";
const LOG_KEY: &str = "mints-v1";
const SSE_WARNING: &str = "This gateway now has more than one workspace and streams by SSE. On Cloudflare's free plan \
    one docked deck uses 85% of a day's Durable Object time, so a second will exhaust it. Set SLOPDECK_TRANSPORT=socket.";

pub async fn mint(request: &Request, settings: &Settings, env: &Env) -> Reply {
    let tenure = match (&settings.mint_token, http::key(request)) {
        (Some(token), Ok(key)) if key.hash() == *token => Tenure::Kept,
        // A mistyped token must not quietly buy a workspace that expires.
        (Some(_), Ok(_)) => return Err(Refusal::unauthorized("that is not this gateway's SLOPDECK_MINT_TOKEN")),
        _ if settings.open_mint => Tenure::Open,
        (Some(_), Err(_)) => return Err(Refusal::unauthorized("minting here takes the gateway's SLOPDECK_MINT_TOKEN")),
        (None, _) => return Err(Refusal::new(403, "minting is off: set SLOPDECK_MINT_TOKEN or SLOPDECK_HOSTED_MINT")),
    };
    let directory = Directory::of(env)?;
    let (lock, mut minted) = runtime::issue(tenure.id(runtime::random()), runtime::random_keys());
    let full = || Refusal::too_many("this gateway has as many workspaces as it allows", RetryAfter(3600));
    let most_open = (tenure == Tenure::Open).then_some(settings.max_workspaces);
    if most_open.is_some() {
        let counted = count(request, env).await?;
        if counted.status_code() != 200 {
            return Ok(counted);
        }
    }
    directory.migrate().await?;
    let others = directory.workspaces().await?;
    if let Some(most) = most_open {
        if others.iter().filter(|other| Tenure::of(other) == Tenure::Open).count() as u64 >= most {
            return Err(full());
        }
        // Before the keys, so that no key row can exist without an alarm to sweep it.
        Order::Lease.give(env, &lock.workspace).await?;
    }
    if !directory.add(&lock, most_open).await? {
        return Err(full());
    }
    let crowded = settings.transport == Transport::Sse && (settings.standing.is_some() || !others.is_empty());
    minted.warning = crowded.then(|| SSE_WARNING.into());
    http::reply(201, &minted)
}

async fn count(request: &Request, env: &Env) -> worker::Result<Response> {
    let mut init = RequestInit::new();
    init.with_method(Method::Post)
        .headers
        .set(ADDRESS_HEADER, &http::header(request, ADDRESS_HEADER).unwrap_or_default())?;
    env.durable_object("MINT")?
        .get_by_name("mint")?
        .fetch_with_request(Request::new_with_init("https://mint/", &init)?)
        .await
}

/// Counts open mints by address. It keeps the count in storage, as its memory lasts ten idle seconds, not a minute.
#[durable_object(fetch)]
pub struct MintObject {
    state: State,
    env: Env,
}

impl DurableObject for MintObject {
    fn new(state: State, env: Env) -> Self {
        Self { state, env }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        self.count(&request).await.or_else(Refusal::into_response)
    }
}

impl MintObject {
    async fn count(&self, request: &Request) -> Reply {
        let crowd = Crowd::of(&http::header(request, ADDRESS_HEADER).unwrap_or_default());
        let limit = runtime::settings(&self.env)?.mints_per_minute;
        let storage = self.state.storage();
        let mut log: MintLog = storage.get(LOG_KEY).await?.unwrap_or_default();
        log.admit(runtime::now(), crowd, limit)
            .map_err(|wait| Refusal::too_many("too many mints from this address", wait))?;
        storage.put(LOG_KEY, &log).await?;
        http::nothing()
    }
}
