//! `slopdeck-bindgen WASM FOLDER`: the one call of wasm-bindgen that building a Worker needs.
//!
//! The `wasm-bindgen` and `worker-build` programs would do the same, but they take minutes to compile and need
//! OpenSSL's headers.

use std::env;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let path = |place| env::args_os().nth(place).context("usage: slopdeck-bindgen WASM FOLDER");
    Bindgen::new()
        .input_path(path(1)?)
        .out_name("index")
        .module(true)?
        .typescript(false)
        // With these two, entry.js can replace an instance that has panicked.
        .reset_state_function(true)
        .force_enable_abort_handler(true)
        .generate(path(2)?)
}
