//! Reads the value of `--gate`, offers the gate in the guided install, and describes each kind of gate.

use anyhow::{Result, ensure};
use slopdeck_client::hooks::{Gate, HIGH};

use crate::ui;

const OFFER: &str = "Add a gate that asks you before commands that cannot be undone, even when your agent would not?";

pub fn parse(text: &str) -> Result<Gate> {
    let words: Vec<_> = text.split([',', '|', ' ']).filter(|word| !word.is_empty()).collect();
    ensure!(!words.is_empty(), "give `high`, `off`, or tool names such as Bash,Write");
    let is_high = |word: &str| word.eq_ignore_ascii_case(HIGH) || word.eq_ignore_ascii_case("on");
    let is_off = |word: &&str| word.eq_ignore_ascii_case("off");
    if words.iter().any(is_off) {
        ensure!(words.iter().all(is_off), "`off` cannot stand beside anything to hold");
        return Ok(Gate::Off);
    }
    let (high, tools): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| is_high(word));
    // A gate that matches nothing would look like a seat belt and be none.
    for tool in &tools {
        let name = tool.strip_suffix('*').unwrap_or(tool);
        let is_plain = name.chars().all(|character| character.is_ascii_alphanumeric() || "_-".contains(character));
        let is_named = name.starts_with(|first: char| first.is_ascii_uppercase()) || name.starts_with("mcp__");
        ensure!(
            is_plain && (is_named || *tool == "*"),
            "`{tool}` is no tool's name: write Bash, WebFetch or mcp__server__tool, perhaps with a * at the end"
        );
    }
    Ok(Gate::new(!high.is_empty(), &tools))
}

/// Offers the gate on high risk, starting from the earlier answer. Tools that were gated by name stay so.
pub fn offer(before: Option<&Gate>) -> Result<Gate> {
    let high = ui::confirm(OFFER, before.is_none_or(Gate::is_on_high_risk))?;
    Ok(Gate::new(high, &before.map(Gate::tools).unwrap_or_default()))
}

/// The calls that a gate covers, in words. `None` if it is off.
pub fn coverage(gate: &Gate) -> Option<String> {
    let tools = gate.tools().join(", ");
    match (gate.is_on_high_risk(), tools.is_empty()) {
        (false, true) => None,
        (true, true) => Some("high-risk calls".into()),
        (false, false) => Some(format!("every call of {tools}")),
        (true, false) => Some(format!("high-risk calls and every call of {tools}")),
    }
}

/// What a gate does, unless it is off.
pub fn promise(gate: &Gate) -> Option<String> {
    Some(format!(
        "In Claude Code the gate asks you about {}, in the terminal and on the deck. In a run with no terminal, such as `claude -p`, \
         such a call runs only if you allow it on a deck.",
        coverage(gate)?
    ))
}

/// Says what the gate before covered that this one does not.
pub fn warn_of_loss(gate: &Gate, before: &Gate) {
    let dropped: Vec<_> = before.tools().into_iter().filter(|tool| !gate.tools().contains(tool)).collect();
    let dropped = Gate::new(before.is_on_high_risk() && !gate.is_on_high_risk(), &dropped);
    if let Some(calls) = coverage(&dropped) {
        ui::warn(format!("The gate no longer asks about {calls}."));
    }
}
