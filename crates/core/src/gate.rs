//! Decides whether a gated call needs a card, and what happens to it when no deck can be asked.

use std::io::Read;

use serde::Deserialize;
use serde_json::json;

use crate::{
    decision::NO_DECISION,
    hook::Hook,
    wire::{Kind, Tier},
};

/// What is to become of a hook that waits for a decision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Screened {
    /// Put its card to the decks. It gets this reply if the card never reaches one.
    Hold(String),
    /// It has no card to put, and gets this reply, if any, at once.
    Pass(Option<String>),
}

impl Screened {
    /// Its reply when no deck sees it.
    pub fn reply(self) -> Option<String> {
        match self {
            Self::Hold(reply) => Some(reply),
            Self::Pass(reply) => reply,
        }
    }
}

/// Screens a hook that waits for a decision, given what was made of its payload.
///
/// With no deck, a gate on high risk asks in the terminal if someone sits there. A gate by a tool's name lets the call
/// go on.
pub fn screen(payload: &[u8], hook: Option<&Hook>, only_high_risk: bool) -> Screened {
    let Some((report, (card, _))) = hook.and_then(|hook| Some((&hook.envelope, hook.card.as_ref()?))) else {
        return Screened::Pass(unread(payload));
    };
    let high = card.risk.as_ref().filter(|risk| risk.tier == Tier::High);
    match high {
        _ if !only_high_risk || report.kind != Kind::Gate => Screened::Hold(NO_DECISION.into()),
        None => Screened::Pass(None),
        Some(_) if report.unattended => Screened::Hold(NO_DECISION.into()),
        Some(risk) => {
            Screened::Hold(ask(&format!("slopdeck grades this as high risk ({}), and no deck could ask.", risk.reason)))
        }
    }
}

/// The reply to a held hook whose payload made no card, because it is too large or of a shape that we do not know.
/// A gated call would run unseen on no decision, so it asks. The payload is read as a stream, whatever its size.
pub fn unread(payload: impl Read) -> Option<String> {
    #[derive(Deserialize)]
    struct Call {
        hook_event_name: String,
        tool_name: String,
    }

    let call: Call = serde_json::from_reader(payload).ok()?;
    // A request for permission follows these two anyway.
    let asks_anyway = matches!(call.tool_name.as_str(), "AskUserQuestion" | "ExitPlanMode");
    (call.hook_event_name == "PreToolUse" && !asks_anyway)
        .then(|| ask("slopdeck's gate could not show this call on a deck, as it is too large or oddly formed."))
}

fn ask(reason: &str) -> String {
    let output =
        json!({ "hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": reason });
    json!({ "hookSpecificOutput": output }).to_string()
}
