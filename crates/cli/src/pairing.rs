//! Shows a workspace's pairing link.

use slopdeck_client::Workspace;

use crate::ui;

/// Shows the pairing link, and says if no phone could open it.
pub fn show(workspace: &Workspace) {
    ui::show_link(&workspace.pairing_link());
    if workspace.phone_address().is_loopback() {
        ui::note("That link opens on this machine only. For a phone, start the gateway with --lan or --public-url.");
    } else {
        ui::note("Scan it with the phone. Whoever has this link can approve commands on this machine.");
    }
}
