//! The checks that ask the gateway: whether it answers and takes the keys, its decks, and the pause switch.

use slopdeck_client::{Address, Config};
use slopdeck_remote::Gateway;

use super::Status;
use crate::{installed::plan, keys, rotate, ui, versions};

pub fn check(status: &mut Status, config: &Config) {
    let workspace = &config.workspace;
    let address = &workspace.gateway;
    let gateway = Gateway::of(workspace);
    status.gateway = Some(address.to_string());
    let unreachable = if workspace.is_local() {
        format!("start it: {}", ui::command("serve --again"))
    } else {
        format!("check the network and the gateway, or choose another: {}", ui::command("install"))
    };
    let health = match gateway.health() {
        Ok(health) => health,
        Err(error) => return status.fail("gateway", error.to_string(), unreachable),
    };
    if let Err(mismatch) = versions::check(address, &health) {
        return status.fail(
            "gateway",
            mismatch.to_string(),
            "install the newer package, then run `slopdeck deploy` or `slopdeck install`",
        );
    }
    status.pass("gateway", format!("{address}, version {}", health.version));

    if let Some(public) = &workspace.public_url {
        check_public(status, public);
    }

    match keys::refused(&gateway, workspace) {
        Ok(None) => status.pass("keys", "accepted"),
        Ok(Some(_)) if rotate::carried_out(workspace).is_some() => {
            return status.fail("keys", "a rotation was interrupted", format!("finish it: {}", ui::command("rotate")));
        }
        Ok(Some(key)) => {
            let install = config.installs.first().map_or_else(|| ui::command("install"), plan::command);
            let fix = format!("for new keys: {install}. If another workstation rotated them, add --join");
            return status.fail("keys", format!("the {key} is refused: it has expired or was rotated"), fix);
        }
        Err(error) => return status.fail("keys", error.to_string(), "try again; your keys are kept"),
    }
    let state = match gateway.state(&workspace.deck_key) {
        Ok(state) => state,
        Err(error) => return status.fail("decks", error.to_string(), "try again"),
    };
    status.decks = Some(state.decks);
    status.paused = Some(state.paused);
    if state.decks == 0 {
        let fix = format!("open the deck on the phone, or pair one: {}", ui::command("qr"));
        status.warn("decks", "none connected, so prompts go to the terminal", fix);
    } else {
        status.pass("decks", format!("{} connected", state.decks));
    }
    if state.paused {
        status.warn("pause", "paused, so prompts go to the terminal", ui::command("on"));
    } else {
        status.pass("pause", "not paused");
    }
}

/// Checks the address in the pairing link. It is only a warning, as a phone may reach what this machine cannot.
fn check_public(status: &mut Status, address: &Address) {
    let fix = if address.root().is_some() {
        format!("if this machine's address has changed, scan the new code: {}", ui::command("qr"))
    } else {
        format!("start the tunnel or proxy, or name its new address: {}", ui::command("qr --address URL"))
    };
    match Gateway::new(address.clone()).health() {
        Ok(_) => status.pass("address", format!("phones reach it at {address}")),
        Err(error) => status.warn("address", format!("phones may not get through: {error}"), fix),
    }
}
