//! Finds out whether a call needs a person. It is the same for every agent, and needs no station.

use std::{
    panic::{self, AssertUnwindSafe},
    time::Duration,
};

use slopdeck_core::{gate::Need, wire::SessionId};

use crate::{
    Config, Folders, Memory, Workstation, config,
    rules::{self, Fault},
    station::{self, Place, Reply, Request},
};

/// How long the gate waits for what a station remembers.
pub const RECALLING: Duration = Duration::from_millis(300);

/// What the gate has found out about a call.
pub struct Finding {
    /// Whether it needs a person.
    pub need: Need,
    /// Something to tell the person, whatever becomes of the call.
    pub warning: Option<String>,
}

impl From<Need> for Finding {
    fn from(need: Need) -> Self {
        Self { need, warning: None }
    }
}

/// Judges a call of `session`, which the process `pid` runs. `need` gives `None` if no gate covers the call.
pub fn examine(
    folders: &Folders,
    session: Option<SessionId>,
    pid: Option<u32>,
    need: impl FnOnce(&Config, &Workstation) -> Option<Need>,
) -> Finding {
    unless_it_panics(|| {
        let config = match Config::load(folders) {
            Ok(config) => config,
            Err(error) => return without_config(folders, &error).into(),
        };
        let rules = rules::load(folders);
        let machine = Workstation::new(rules.grader).remembering(recall(folders, session, pid));
        need(&config, &machine).map_or(Need::Nobody.into(), |need| despite(&rules.faults, need))
    })
}

fn unless_it_panics(examine: impl FnOnce() -> Finding) -> Finding {
    panic::catch_unwind(AssertUnwindSafe(examine)).unwrap_or_else(|_| Need::Broken("its grader crashed".into()).into())
}

/// What a need comes to when the person's rules have these faults.
fn despite(faults: &[Fault], need: Need) -> Finding {
    let mut finding = Finding::from(need);
    for fault in faults {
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
fn recall(folders: &Folders, session: Option<SessionId>, pid: Option<u32>) -> impl FnOnce() -> Memory + use<> {
    let data = folders.data.clone();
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

#[cfg(test)]
mod tests {
    use slopdeck_core::gate::{self, Person, Ruling};

    use super::*;

    #[test]
    fn a_panic_in_the_grader_asks_and_names_the_repair() {
        let finding = unless_it_panics(|| panic!("a fault in the grader"));
        let ruling = gate::rule(&finding.need, &Person::AtTerminal);
        assert!(matches!(&ruling, Ruling::Ask(reason) if reason.contains("slopdeck repair")), "{ruling:?}");
    }
}
