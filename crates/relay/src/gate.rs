//! The gate's hook. It finds out whether a call needs a person, and carries out what [`gate::rule`] decides.

use std::{
    env,
    panic::{self, AssertUnwindSafe},
    time::Duration,
};

use slopdeck_client::{
    Config, Folders, Memory, Workstation, config, last_error,
    rules::{self, Fault},
    station::{self, HookCall, Place, Reply, Request},
};
use slopdeck_core::{
    decision::Decision,
    gate::{self, Need, Person, Ruling, Scope},
    hook,
    limits::LONGEST_HOLD,
};

use crate::{errand, flags::Flags};

const RECALLING: Duration = Duration::from_millis(300);

/// What the gate has found out about a call.
struct Finding {
    need: Need,
    /// Something to tell the person, whatever becomes of the call.
    warning: Option<String>,
}

impl From<Need> for Finding {
    fn from(need: Need) -> Self {
        Self { need, warning: None }
    }
}

/// The reply to print, if any. `folders` is `None` if they cannot be found.
pub fn run(folders: Option<&Folders>, flags: &Flags, call: HookCall, payload: &[u8]) -> Option<String> {
    let Finding { need, warning } = unless_it_panics(|| examine(folders, flags, &call, payload));
    let person = if call.unattended { Person::OnlyOnDeck } else { Person::AtTerminal };
    let mut ruling = gate::rule(&need, &person);
    if let (Ruling::Hold, Some(folders)) = (&ruling, folders) {
        let asking = AssertUnwindSafe(|| ask_decks(folders, flags, call, payload));
        let decision = panic::catch_unwind(asking).unwrap_or(Decision::Undecided);
        ruling = gate::rule(&need, &Person::Asked(decision));
    }
    if ruling == Ruling::Pass && warning.is_none() && !flags.must_reply() {
        return None;
    }
    Some(ruling.json(warning.as_deref()))
}

fn unless_it_panics(examine: impl FnOnce() -> Finding) -> Finding {
    panic::catch_unwind(AssertUnwindSafe(examine)).unwrap_or_else(|_| Need::Broken("its grader crashed".into()).into())
}

fn examine(folders: Option<&Folders>, flags: &Flags, call: &HookCall, payload: &[u8]) -> Finding {
    if env::var_os(gate::VARIABLE).is_some_and(|value| value == gate::OFF) {
        return Need::Nobody.into();
    }
    let Some(folders) = folders else { return Need::Broken("it cannot find your home folder".into()).into() };
    if let Err(error) = Config::load(folders) {
        return without_config(folders, &error).into();
    }
    let rules = rules::load(folders);
    let scope = if flags.is_for_high_risk() { Scope::HighRisk } else { Scope::EveryCall };
    let machine = Workstation::new(rules.grader).remembering(recall(folders, call, payload));
    let mut finding = Finding::from(hook::need(payload, call.project_dir.as_deref(), scope, &machine));
    for fault in &rules.faults {
        match fault {
            Fault::File(..) if finding.need == Need::Nobody => finding.need = Need::RulesUnknown(fault.to_string()),
            Fault::Line(_, line) if line.is_gate && finding.warning.is_none() => {
                finding.warning = Some(format!("slopdeck cannot read one of your gate rules. Mend {fault}."));
            }
            Fault::File(..) | Fault::Line(..) => {}
        }
    }
    finding
}

/// What a station remembers can only lower a grade, so the gate does without it if no station answers at once.
fn recall(folders: &Folders, call: &HookCall, payload: &[u8]) -> impl FnOnce() -> Memory + use<> {
    let data = folders.data.clone();
    let pid = call.process.as_ref().map(|process| process.pid);
    let session = hook::session_of(payload);
    move || match session.map(|session| station::ask(&Place::here(&data), &Request::Memory(session, pid), RECALLING)) {
        Some(Ok(Reply::Memory(memory))) => memory,
        _ => Memory::default(),
    }
}

/// An open session keeps its hooks after an uninstall, and must then hear nothing from them.
fn without_config(folders: &Folders, error: &config::Error) -> Need {
    if !folders.gate_records().iter().any(|record| record.exists()) {
        return Need::Nobody;
    }
    let fault = if matches!(error, config::Error::Missing(_)) { "is missing" } else { "cannot be read" };
    Need::Broken(format!("{} {fault}", error.path().display()))
}

fn ask_decks(folders: &Folders, flags: &Flags, call: HookCall, payload: &[u8]) -> Decision {
    let outcome = if flags.is_direct() {
        ask_gateway(folders, payload)
    } else {
        errand::run(folders, call, payload, LONGEST_HOLD).map_err(Into::into)
    };
    outcome.unwrap_or_else(|error| {
        last_error::record(folders, &error);
        Decision::Undecided
    })
}

fn ask_gateway(folders: &Folders, payload: &[u8]) -> Result<Decision, Box<dyn std::error::Error>> {
    let workspace = Config::load(folders)?.workspace;
    Ok(workspace.connect().hold_gated_call(&workspace.hook_key, payload)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_the_grader_asks_and_names_the_repair() {
        let finding = unless_it_panics(|| panic!("a fault in the grader"));
        let ruling = gate::rule(&finding.need, &Person::AtTerminal);
        assert!(matches!(&ruling, Ruling::Ask(reason) if reason.contains("slopdeck repair")), "{ruling:?}");
    }
}
