//! Shows a workspace's pairing link, and before that how a phone comes to trust a gateway on the local network.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use slopdeck_client::{Folders, Workspace, say};

use crate::{
    serve::{lan::Lan, local::Local},
    store, ui,
};

const PATIENCE: Duration = Duration::from_mins(20);
const POLL: Duration = Duration::from_millis(250);

/// Shows every step at once.
pub fn show(folders: &Folders, workspace: &Workspace) {
    if let Some(lan) = lan_of(folders, workspace) {
        show_trust(&lan);
        say!("\nThen pair it:");
    }
    show_link(workspace);
}

/// Shows each step when a phone has taken the one before, and gives the workspace with the address that the phone can use.
pub fn guide(folders: &Folders, workspace: &Workspace) -> Result<Workspace> {
    let Some(lan) = lan_of(folders, workspace).filter(|lan| !lan.is_reached()) else {
        show(folders, workspace);
        return Ok(workspace.clone());
    };
    show_trust(&lan);
    ui::note(format!("Waiting for the phone. Ctrl+C loses nothing: `{}` shows this again.", ui::command("qr")));
    let deadline = Instant::now() + PATIENCE;
    while !lan.is_reached() && Instant::now() < deadline {
        thread::sleep(POLL);
    }
    if lan.is_reached() {
        ui::done("The phone trusts this computer. Now pair it:");
    }
    let workspace = Workspace { public_url: lan.addresses().into_iter().next(), ..workspace.clone() };
    store::lock(folders)?.keep(&workspace)?;
    show_link(&workspace);
    Ok(workspace)
}

/// A QR code is drawn only if a phone could use it.
fn show_link(workspace: &Workspace) {
    let address = workspace.phone_address();
    let link = workspace.pairing_link();
    if address.has_path() {
        ui::warn(format!(
            "A browser cannot open the deck at {address}, as other pages of that host could read its key. Give the \
             gateway a host name or a port of its own, and run `{}`.",
            ui::command("qr --address URL")
        ));
    } else if address.is_loopback() {
        say!("\nOpen this link in a browser on this computer:\n\n  {link}\n");
        ui::note(format!("To use a phone instead, run `{}`.", ui::command("install")));
    } else {
        ui::show_code(&link);
        ui::note("Scan it with the phone. Whoever has this link can approve commands on this machine.");
    }
}

/// The gateway on the local network, if that is where the workspace's link leads.
fn lan_of(folders: &Folders, workspace: &Workspace) -> Option<Lan> {
    workspace.phone_address().root()?;
    Lan::of(folders, &Local::of(folders, workspace).ok()??).ok()?
}

fn show_trust(lan: &Lan) {
    say!("\nFirst, once for each phone, scan this and follow its steps to trust this computer:");
    ui::show_code(&lan.trust_page());
    say!("The phone's settings must show this SHA-256 fingerprint for \"{}\":\n", lan.authority.title());
    for line in lan.authority.fingerprint() {
        say!("  {line}");
    }
    say!();
}
