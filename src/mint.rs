//! Minting workspaces, and the object that counts strangers' mints.

use slopdeck_core::{
    gateway::{Denial, check_room, kind_to_mint, mint_warning},
    keys::WorkspaceKind,
    settings::Settings,
    tenancy::{AddressGroup, MintLog},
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

pub async fn mint(request: &Request, settings: &Settings, env: &Env) -> Reply {
    let kind = kind_to_mint(settings, http::key(request).ok().map(|key| key.hash()).as_ref())?;
    let directory = Directory::of(env)?;
    let (lock, mut minted) = runtime::issue(kind.id(runtime::random()), runtime::random_keys());
    let most_open = if kind == WorkspaceKind::Open { Some(settings.max_workspaces) } else { None };
    if most_open.is_some() {
        let counted = count(request, env).await?;
        if counted.status_code() != 200 {
            return Ok(counted);
        }
    }
    directory.migrate().await?;
    let others = directory.workspaces().await?;
    if most_open.is_some() {
        check_room(settings, &others)?;
        // Before the keys, so that no key row can exist without an alarm to sweep it.
        Order::Lease.give(env, &lock.workspace).await?;
    }
    if !directory.add(&lock, most_open).await? {
        return Err(Denial::Full.into());
    }
    minted.warning = mint_warning(settings, &others).map(Into::into);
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
        let group = AddressGroup::of(&http::header(request, ADDRESS_HEADER).unwrap_or_default());
        let limit = runtime::settings(&self.env)?.mints_per_minute;
        let storage = self.state.storage();
        let mut log: MintLog = storage.get(LOG_KEY).await?.unwrap_or_default();
        log.admit(runtime::now(), group, limit)
            .map_err(|wait| Refusal::too_many("too many mints from this address", wait))?;
        storage.put(LOG_KEY, &log).await?;
        http::nothing()
    }
}
