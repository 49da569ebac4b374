//! Tells the person who started a gateway where it is, and what to do next.

use slopdeck_client::Workspace;

use super::{
    local::Local,
    network,
    state::Mode,
    workspace::{Outlook, Served},
};
use crate::ui;

pub fn announce(Served { local, workspace, outlook }: &Served, mode: Mode) {
    ui::done(format!("The gateway is running at {}", workspace.gateway));
    let (lead, command) = match outlook {
        Outlook::Connected => ("This computer is connected to it. To check", "status".into()),
        Outlook::NeedsInstall if mode == Mode::Background => {
            ("Next", format!("install --gateway {}", workspace.gateway))
        }
        Outlook::NeedsInstall => ("Next, in another terminal", format!("install --gateway {}", workspace.gateway)),
        Outlook::LockedOut => (
            "Run `slopdeck invite` on that workstation, then here",
            format!("install --join --gateway {}", workspace.gateway),
        ),
    };
    if *outlook == Outlook::LockedOut {
        ui::warn(
            "It refuses this machine's keys, because another workstation has rotated them or deleted the workspace.",
        );
        ui::note("To start afresh and pair every phone again, add --new-workspace to this command.");
    } else {
        show_pairing(local, workspace);
    }
    println!("\n{lead}:\n\n  {}\n", ui::command(&command));
    if mode == Mode::Background {
        println!("It goes on in the background until `{}`.", ui::command("serve --stop"));
    } else {
        println!(
            "Ctrl+C stops the gateway. Once installed, it starts again when Claude Code needs it; `serve --stop` prevents that."
        );
    }
}

fn show_pairing(local: &Local, workspace: &Workspace) {
    ui::show_link(&workspace.pairing_link());
    match (&local.public_url, &workspace.public_url) {
        (Some(public), _) => ui::note(format!("Point {public} at {}, then scan the code.", workspace.gateway)),
        (None, Some(_)) => {
            ui::note("Scan the code with a phone on this network. Over plain http, others on the network could");
            ui::note("read the deck key: --public-url takes an https address.");
        }
        (None, None) if local.lan => ui::warn("This machine is on no network, so that link works only here."),
        (None, None) => {
            ui::note("That link opens on this machine only. To let a phone in, start with --lan (same network)");
            ui::note("or --public-url URL (a TLS proxy or tunnel).");
        }
    }
    let networks = if local.lan { network::addresses(local.port) } else { Vec::new() };
    for address in networks.iter().filter(|address| workspace.public_url.as_ref() != Some(address)) {
        ui::note(format!("It also listens at {address}: `slopdeck qr --address` makes a link for that."));
    }
}
