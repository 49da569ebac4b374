//! What an adapter that stays connected to its agent must do. It has no I/O, so its tests need no agent.

use serde_json::Value;
use slopdeck_core::{
    gate::Ruling,
    hook::news::{News, Requested},
    wire::{Answer, Field},
};

use crate::gate::GatedCall;

/// What an adapter wants done.
#[derive(Debug, PartialEq)]
pub enum Output {
    /// Tell the station.
    Tell(News),
    /// Send this to the agent.
    Send(Value),
    /// Put this call through the gate, and give [`Adapter::take_ruling`] the outcome under this ticket.
    Gate(u64, Box<GatedCall>),
    /// The agent has this version.
    Version(String),
    /// The agent's interface is not the one that we know. The words are for `slopdeck status`, and quote no payload.
    Fault(String),
    /// Stop following the agent: because nothing is left to follow, or for this fault.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Codex's adapter leaves, and it runs only on Unix"))]
    Leave(Option<String>),
}

pub trait Adapter {
    /// Takes one message from the agent.
    fn hear(&mut self, message: Value);

    /// Carries out a person's answer to a request that is open. Stop comes as [`Self::stop`].
    fn answer(&mut self, request: &str, answer: Answer);

    /// Stops a session's turn.
    fn stop(&mut self, session: &str);

    /// Whether [`Self::stop`] works.
    fn can_stop(&self) -> bool;

    /// Takes the outcome of an [`Output::Gate`].
    fn take_ruling(&mut self, _ticket: u64, _ruling: &Ruling) {}

    /// Called a few times a second.
    fn tick(&mut self) {}

    /// Takes what the inputs so far require, in order.
    fn outputs(&mut self) -> Vec<Output>;
}

/// Every member of a request that the card does not show in another way, so that nothing is approved unseen.
pub fn other_fields(request: &Value, shown: &[&str]) -> Vec<Field> {
    let members = request.as_object().into_iter().flatten();
    let unseen = members.filter(|(name, value)| !shown.contains(&name.as_str()) && !value.is_null());
    let text = |value: &Value| value.as_str().map_or_else(|| format!("{value:#}"), Into::into);
    unseen.map(|(name, value)| Field { name: name.clone(), value: text(value) }).collect()
}

/// A call of another tool, which touches no file that we know of.
pub fn plain_input(input: &Value) -> Requested {
    Requested::Input { input: input.to_string(), reads: None, writes: Vec::new() }
}

/// The word that decks know for a failure with this HTTP status.
pub fn failure(status: Option<u64>) -> String {
    match status {
        Some(429) => "rate_limit",
        Some(401 | 403) => "authentication_failed",
        Some(500..) => "server_error",
        _ => "unknown",
    }
    .into()
}
