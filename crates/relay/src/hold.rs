//! A held hook: puts its card up, and decides only on a sealed answer that returns the card's challenge.

use std::{
    io::{self, Write},
    process, thread,
    time::Duration,
};

use slopdeck_client::{gateway::Hold, random_id, stamp};
use slopdeck_core::{
    decision::{Decision, NO_DECISION, Offer, Sequel},
    hook::Hook,
    wire::{Envelope, Kind},
};

use crate::{Failure, claude::Process, store::Store, uplink::Uplink};

const NOT_OURS: &str = "an answer came that was not sealed for its card, and was ignored: \
    pair the deck again with `slopdeck qr`, and if it goes on, stop trusting this gateway";

pub fn run(uplink: &Uplink, store: &Store, hook: &Hook, claude: Option<Process>) -> Result<(), Failure> {
    let Some((_, offer)) = &hook.card else { return Ok(()) };
    if let Some(claude) = claude {
        thread::spawn(move || end_with(&claude));
    }
    let request = &hook.envelope;
    let challenge = random_id();
    let hold = uplink.hold(hook, &challenge);
    let shown = hold.as_ref().is_ok_and(|hold| hold.shown);
    let (decision, failure) = match hold.and_then(|hold| await_decision(uplink, hold, offer, &challenge)) {
        Ok(decision) => (decision, None),
        Err(failure) => (None, Some(failure)),
    };

    // The workspace cannot read a sealed answer, so it is told what one did to the turn.
    let news = decision.as_ref().and_then(|decision| match (decision.sequel, &request.agent) {
        (Sequel::Stops, None) => Some(Kind::Interrupt),
        (Sequel::Waits, _) if !request.unattended => Some(Kind::Dialog),
        _ => None,
    });
    // With no card up the gate is off. Once one is, the call must not run for want of an answer.
    let decision = decision.or_else(|| shown.then(|| offer.fallback()));
    let in_terminal = decision.as_ref().map_or(request.kind != Kind::Gate, |decision| decision.sequel == Sequel::Waits);
    if let Some(decision) = decision.filter(|decision| decision.json != NO_DECISION) {
        writeln!(io::stdout(), "{}", decision.json).map_err(|error| format!("cannot hand over a decision: {error}"))?;
    }

    let now = stamp();
    let news = news.map(|kind| Envelope { kind, calls: Vec::new(), stamp: Some(now), ..request.clone() });
    let reports = store.amend(|record| {
        record.journal.settle(request, in_terminal, now);
        news.clone().map(|news| record.journal.hear(news)).unwrap_or_default()
    });
    uplink.report(reports.unwrap_or_else(|| news.into_iter().collect()), &hook.content)?;
    failure.map_or(Ok(()), Err)
}

fn await_decision(uplink: &Uplink, hold: Hold, offer: &Offer, challenge: &str) -> Result<Option<Decision>, Failure> {
    if !hold.shown {
        return Ok(None);
    }
    let Some(sealed) = hold.wait()? else { return Ok(None) };
    let answer = uplink.keys.open_answer(&sealed, challenge).ok_or(NOT_OURS)?;
    Ok(Some(offer.decide(&answer).map_err(|misfit| format!("a deck's answer was ignored: {misfit}"))?))
}

/// A Claude Code that is killed outright cannot end its hooks.
fn end_with(claude: &Process) {
    while claude.is_alive() {
        thread::sleep(Duration::from_millis(250));
    }
    process::exit(0);
}
