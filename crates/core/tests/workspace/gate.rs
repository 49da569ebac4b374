//! What becomes of a gated call that no deck sees.

use serde_json::json;
use slopdeck_core::{
    gate,
    hook::{self, Origin},
};

use crate::desk::{payload, with};

#[test]
fn with_no_deck_only_a_high_risk_call_in_an_attended_session_asks_in_the_terminal() {
    let asks = |command: &str, only_high_risk, unattended| {
        let call = with(payload("PreToolUse.Bash"), "tool_input", json!({ "command": command })).to_string();
        let hook = hook::read(call.as_bytes(), Origin { holds: true, unattended, ..Origin::default() }).unwrap();
        let reply = gate::screen(call.as_bytes(), hook.as_ref(), only_high_risk).reply();
        reply.is_some_and(|reply| reply.contains(r#""permissionDecision":"ask""#))
    };
    assert!(asks("rm -rf src", true, false));
    assert!(!asks("rm -rf src", true, true), "nobody is at the terminal");
    assert!(!asks("rm -rf src", false, false), "it is gated by its tool's name");
    assert!(!asks("ls", true, false));
}
