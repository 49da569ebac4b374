//! `slopdeck-relay hook`, which Claude Code starts for every hook, and Codex for the gate. It links only what those need, so
//! it starts quickly.

use std::env;

use slopdeck_client::{agents, hooks};

fn main() {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    match arguments.as_slice() {
        [first, flag, rest @ ..] if first == hooks::COMMAND && flag == agents::FLAG => slopdeck_agents::run_gate(rest),
        [first, rest @ ..] if first == hooks::COMMAND => slopdeck_relay::run(rest.iter().cloned(), None),
        [first, ..] if first == "--version" => slopdeck_client::say!("slopdeck {}", env!("CARGO_PKG_VERSION")),
        // Cursor and older versions of Claude Code run a hook's command without its arguments.
        _ => slopdeck_relay::ignore_payload(),
    }
}
