//! Reads the value of `--gate`, offers the gate in the guided install, and describes each kind of gate.

use anyhow::{Result, ensure};
use slopdeck_client::{
    config::Install,
    hooks::{Gate, HIGH},
};

use crate::ui;

const OFFER: &str = "Add a gate that asks you before commands that cannot be undone, even when Claude Code would not?";

pub fn parse(text: &str) -> Result<Gate> {
    let words: Vec<_> = text.split([',', '|', ' ']).filter(|word| !word.is_empty()).collect();
    ensure!(!words.is_empty(), "give `high`, `off`, or tool names such as Bash,Write");
    let is_off = |word: &&str| word.eq_ignore_ascii_case("off");
    if words.iter().any(is_off) {
        ensure!(words.iter().all(is_off), "`off` cannot stand beside anything to hold");
        return Ok(Gate::Off);
    }
    let (high, tools): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.eq_ignore_ascii_case(HIGH));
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
pub fn offer(before: Option<&Install>) -> Result<Gate> {
    let before = before.map(|before| &before.options.gate);
    let high = ui::confirm(OFFER, before.is_none_or(Gate::is_on_high_risk))?;
    Ok(Gate::new(high, &before.map(Gate::tools).unwrap_or_default()))
}

/// What a gate holds, and what becomes of those calls when no deck can be asked. One sentence for each kind.
pub fn promises(gate: &Gate) -> Vec<String> {
    let high = "The gate holds high-risk calls. Paused, offline or with no deck connected, it asks in the terminal; \
        in a run with no terminal, such as `claude -p`, they then run as they would have.";
    let tools = gate.tools();
    let named = format!(
        "The gate holds {}. Paused, offline or with no deck connected, those calls run as they would have.",
        tools.join(", ")
    );
    gate.is_on_high_risk().then(|| high.into()).into_iter().chain((!tools.is_empty()).then_some(named)).collect()
}

pub fn explain(install: &Install, before: Option<&Install>) {
    let gate = &install.options.gate;
    promises(gate).into_iter().for_each(ui::note);
    if *gate != Gate::Off && install.direct {
        ui::warn("With --direct, a held call also runs if the gateway restarts. The relay would ask in the terminal.");
    }
    match before.map(|before| &before.options.gate) {
        Some(before) if *before != Gate::Off && *gate == Gate::Off => {
            ui::warn("The gate that was installed here is now off: pass --gate to keep one.");
        }
        Some(before) if before.is_on_high_risk() && !gate.is_on_high_risk() => {
            ui::warn("The gate no longer holds high-risk calls: add `high` to --gate to keep that.");
        }
        _ => {}
    }
}
