//! Writes a decision in the form that a direct hook takes it in.

use crate::{
    decision::Decision,
    gate::{self, Need, Person},
    tracker::{Kind, Report},
    wire::Opaque,
};

/// The form in which a direct hook takes its decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplyForm {
    /// Claude Code's reply to a request for permission.
    Permission,
    /// Claude Code's reply to a call that is about to run. With no decision, Claude Code is told to ask.
    Call,
    /// The decision itself, for the gate on a workstation.
    Decision,
}

impl ReplyForm {
    pub fn of(report: &Report) -> Self {
        match report.kind {
            Kind::Gate if report.unattended => Self::Decision,
            Kind::Gate => Self::Call,
            _ => Self::Permission,
        }
    }

    pub fn write(self, decision: Decision) -> String {
        match (self, decision) {
            (Self::Permission, decision) => decision.permission_json().unwrap_or_else(|| "{}".into()),
            (Self::Call, Decision::Undecided) => gate::rule(&Need::Named, &Person::AtTerminal).json(None),
            (Self::Call, decision) => gate::rule(&Need::Named, &Person::Asked(decision)).json(None),
            (Self::Decision, decision) => Opaque::new(&decision).as_str().into(),
        }
    }
}
