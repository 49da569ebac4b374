//! `slopdeck-relay hook`, which Claude Code starts for every hook. It links only what a hook needs, so it starts quickly.

use std::env;

use slopdeck_client::hooks;

fn main() {
    let mut arguments = env::args_os().skip(1);
    match arguments.next() {
        Some(first) if first == hooks::COMMAND => slopdeck_relay::run(arguments, None),
        Some(first) if first == "--version" => slopdeck_client::say!("slopdeck {}", env!("CARGO_PKG_VERSION")),
        // Cursor and older versions of Claude Code run a hook's command without its arguments.
        _ => slopdeck_relay::ignore_payload(),
    }
}
