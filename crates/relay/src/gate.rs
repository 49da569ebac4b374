//! The gate's hook. It finds out whether a call needs a person, and carries out what [`gate::rule`] decides.

use std::{
    env,
    panic::{self, AssertUnwindSafe},
};

use slopdeck_client::{
    Folders,
    gate::Finding,
    last_error,
    station::{HookCall, errand},
};
use slopdeck_core::{
    decision::Decision,
    gate::{self, Need, Person, Ruling, Scope},
    hook,
    limits::LONGEST_HOLD,
};

use crate::{AskGateway, flags::Flags};

/// The reply to print, if any. `folders` is `None` if they cannot be found.
pub fn run(
    folders: Option<&Folders>,
    flags: &Flags,
    gateway: Option<AskGateway>,
    call: HookCall,
    payload: &[u8],
) -> Option<String> {
    let Finding { need, warning } = examine(folders, flags, &call, payload);
    let person = if call.unattended { Person::OnlyOnDeck } else { Person::AtTerminal };
    let mut ruling = gate::rule(&need, &person);
    if let (Ruling::Hold, Some(folders)) = (&ruling, folders) {
        let asking = AssertUnwindSafe(|| ask_decks(folders, gateway, call, payload));
        let decision = panic::catch_unwind(asking).unwrap_or(Decision::Undecided);
        ruling = gate::rule(&need, &Person::Asked(decision));
    }
    if ruling == Ruling::Pass && warning.is_none() && !flags.must_reply() {
        return None;
    }
    Some(ruling.json(warning.as_deref()))
}

fn examine(folders: Option<&Folders>, flags: &Flags, call: &HookCall, payload: &[u8]) -> Finding {
    if env::var_os(gate::VARIABLE).is_some_and(|value| value == gate::OFF) {
        return Need::Nobody.into();
    }
    let Some(folders) = folders else { return Need::Broken("it cannot find your home folder".into()).into() };
    let scope = if flags.is_for_high_risk() { Scope::HighRisk } else { Scope::EveryCall };
    let pid = call.process.as_ref().map(|process| process.pid);
    slopdeck_client::gate::examine(folders, hook::session_of(payload), pid, |_, machine| {
        Some(hook::need(payload, call.project_dir.as_deref(), scope, machine))
    })
}

fn ask_decks(folders: &Folders, gateway: Option<AskGateway>, call: HookCall, payload: &[u8]) -> Decision {
    let outcome = match gateway {
        Some(ask_gateway) => ask_gateway(folders, payload),
        None => errand::run(folders, call, payload, LONGEST_HOLD).map_err(Into::into),
    };
    outcome.unwrap_or_else(|error| {
        last_error::record(folders, &error);
        Decision::Undecided
    })
}
