//! The gateway: turns requests into calls on `slopdeck_core`, and its results into responses.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

mod directory;
mod gateway;
mod http;
mod mint;
mod object;
mod runtime;

use worker::{Context, Env, Request, Response, event};

#[event(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[event(fetch)]
async fn fetch(request: Request, env: Env, _: Context) -> worker::Result<Response> {
    gateway::serve(request, &env).await.or_else(http::Refusal::into_response)
}
