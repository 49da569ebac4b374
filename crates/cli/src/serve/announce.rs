//! Tells the person who started a gateway where it is, and what to do next.

use slopdeck_client::{Folders, Workspace, say};

use super::{
    Reach, lan,
    local::Local,
    state::Mode,
    workspace::{Outlook, Served},
};
use crate::{pairing, ui};

pub fn announce(folders: &Folders, Served { local, workspace, outlook }: &Served, mode: Mode) {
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
        show_pairing(folders, local, workspace);
    }
    say!("\n{lead}:\n\n  {}\n", ui::command(&command));
    if mode == Mode::Background {
        say!("It goes on in the background until `{}`.", ui::command("serve --stop"));
    } else {
        say!(
            "Ctrl+C stops the gateway. Once installed, it starts again when Claude Code needs it; `serve --stop` prevents that."
        );
    }
}

fn show_pairing(folders: &Folders, local: &Local, workspace: &Workspace) {
    pairing::show(folders, workspace);
    if let Some(public) = &local.public_url {
        ui::note(format!("The link works once {public} points at {}.", workspace.gateway));
    } else if workspace.public_url.is_none() && local.reach() != Reach::Loopback {
        ui::warn("This machine is on no private network, so no phone can reach it.");
    }
    let networks = lan::addresses(folders, local).unwrap_or_default();
    for address in networks.iter().filter(|address| workspace.public_url.as_ref() != Some(address)) {
        ui::note(format!("It also listens at {address}: `slopdeck qr --address` makes a link for that."));
    }
}
