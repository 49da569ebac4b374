//! Serves the routes that need no workspace. For the others, it finds the key's workspace and passes the request on
//! unread.

use std::{cell::RefCell, collections::HashMap};

use serde_json::json;
use slopdeck_core::{
    gateway::{Route, check_operator},
    keys::{Key, KeyHash},
    settings::Settings,
    wire::WorkspaceId,
};
use worker::{Env, Request};

use crate::{
    directory::Directory,
    http::{self, Refusal, Reply},
    mint,
    object::{self, Order},
    runtime,
};

const MOST_CACHED: usize = 4096;

thread_local! {
    /// Where to send a key, by its hash. It admits nobody: the object checks every key itself.
    static DESTINATIONS: RefCell<HashMap<String, WorkspaceId>> = RefCell::default();
}

enum Handling {
    Here(worker::Response),
    PassOn(WorkspaceId, KeyHash),
}

pub async fn serve(mut request: Request, env: &Env) -> Reply {
    let reply = match handle(&request, env).await {
        Ok(Handling::PassOn(workspace, key)) => {
            let response = object::stub(env, &workspace)?.fetch_with_request(request).await?;
            if response.status_code() == 401 {
                DESTINATIONS.with_borrow_mut(|known| known.remove(key.as_str()));
            }
            return Ok(response);
        }
        Ok(Handling::Here(response)) => Ok(response),
        Err(refusal) => Err(refusal),
    };
    let _unwanted = http::body(&mut request, 0).await;
    reply
}

async fn handle(request: &Request, env: &Env) -> Result<Handling, Refusal> {
    let route = http::route(request)?;
    let settings = runtime::settings(env)?;
    let response = match route {
        Route::Workspace(_) => return destination(&http::key(request)?, &settings, env).await,
        Route::Health => http::reply(200, &settings.health()),
        Route::Mint => mint::mint(request, &settings, env).await,
        Route::ListWorkspaces => {
            check_operator(&settings, &http::key(request)?.hash())?;
            http::reply(200, &json!({ "workspaces": Directory::of(env)?.workspaces().await? }))
        }
        Route::RemoveWorkspace(workspace) => {
            check_operator(&settings, &http::key(request)?.hash())?;
            if !Directory::of(env)?.workspaces().await?.contains(&workspace) {
                return Err(Refusal::new(404, "no minted workspace has that id"));
            }
            Order::Remove.give(env, &workspace).await
        }
    };
    response.map(Handling::Here)
}

async fn destination(key: &Key, settings: &Settings, env: &Env) -> Result<Handling, Refusal> {
    let hash = key.hash();
    let standing = settings.standing.as_ref().filter(|lock| lock.scope_of(&hash).is_some());
    let cached = || DESTINATIONS.with_borrow(|known| known.get(hash.as_str()).cloned());
    if let Some(workspace) = standing.map(|lock| lock.workspace.clone()).or_else(cached) {
        return Ok(Handling::PassOn(workspace, hash));
    }
    if !key.looks_minted() {
        return Err(Refusal::unknown_key());
    }
    let workspace = Directory::of(env)?.lock_for(&hash).await?.ok_or_else(Refusal::unknown_key)?.workspace;
    DESTINATIONS.with_borrow_mut(|known| {
        if known.len() >= MOST_CACHED {
            known.clear();
        }
        known.insert(hash.as_str().into(), workspace.clone());
    });
    Ok(Handling::PassOn(workspace, hash))
}
