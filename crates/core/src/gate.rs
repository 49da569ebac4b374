//! The gate's one rule: a call that needs a person runs only on that person's yes.
//!
//! [`rule`] decides every outcome, for every kind of gate. It needs no station and no network.

use serde_json::json;

use crate::decision::{DENIED, Decision};

/// The variable that turns the gate off for one run of an agent.
pub const VARIABLE: &str = slopdeck_grader::GATE_VARIABLE;
/// The value of [`VARIABLE`] that does so.
pub const OFF: &str = "off";

const REPAIR: &str = "Run `slopdeck repair` in a terminal.";
const NOT_APPROVED: &str = "A person has not approved this call, so it did not run. Do not try to reach the same end \
    another way. Go on with work that does not depend on it, and say in your final message what still needs approval.";
const STOP_NOW: &str = "The user wants you to stop. End your turn now.";
const HOW_TO_ALLOW: &str = "No deck allowed it. To allow it, the user opens a deck or runs `slopdeck console` in another \
    terminal, resumes the deck if it is paused, and then asks for the call again.";

/// Which calls one of the gate's hooks stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those that are graded high.
    HighRisk,
    /// All that it is run for, since their tool is gated by name.
    EveryCall,
}

/// Whether a call needs a person, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// It needs nobody.
    Nobody,
    /// It is graded high, for this reason.
    HighRisk(String),
    /// A rule of the person's has refused it in advance, as this says.
    Denied(String),
    /// Its tool is gated by name.
    Named,
    /// Its payload is too large, or of a shape that slopdeck does not know.
    Unreadable,
    /// The install is broken in this way, so the gate cannot judge the call.
    Broken(String),
    /// The person's rules cannot be read for this reason, so any call may be one that they gate.
    RulesUnknown(String),
}

/// Where a person can be asked about a call, or what came of asking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Person {
    /// The agent can show its own dialog.
    AtTerminal,
    /// No dialog can appear, so only a deck can be asked.
    OnlyOnDeck,
    /// A deck was asked, or could not be, and this came of it.
    Asked(Decision),
}

/// What becomes of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// The gate has nothing to say, and the agent goes on as it would have.
    Pass,
    /// The agent asks a person, and shows this reason.
    Ask(String),
    /// Put the call to the decks, and then rule again with [`Person::Asked`].
    Hold,
    /// It runs, because a person allowed it.
    Allow,
    /// It does not run, and the model is told this.
    Refuse(String),
    /// It does not run, the model is told this, and the turn ends.
    Stop(String),
}

/// Decides what becomes of a call.
pub fn rule(need: &Need, person: &Person) -> Ruling {
    let Some(reason) = need.reason() else { return Ruling::Pass };
    match person {
        _ if matches!(need, Need::Denied(_)) => Ruling::Refuse(format!("{reason} {NOT_APPROVED}")),
        Person::AtTerminal => Ruling::Ask(reason),
        Person::OnlyOnDeck if need.can_be_shown() => Ruling::Hold,
        Person::Asked(Decision::Allow { .. }) => Ruling::Allow,
        Person::Asked(Decision::Deny { message }) => Ruling::Refuse(format!("{message}\n\n{NOT_APPROVED}")),
        Person::Asked(Decision::Stop { message }) => Ruling::Stop(message.as_deref().unwrap_or(DENIED).into()),
        Person::Asked(Decision::Undecided | Decision::Adapted(_)) => {
            Ruling::Refuse(format!("{reason} {HOW_TO_ALLOW} {NOT_APPROVED}"))
        }
        Person::OnlyOnDeck => Ruling::Refuse(format!("{reason} {NOT_APPROVED}")),
    }
}

impl Need {
    /// Why a person is needed, in words for that person. `None` if nobody is.
    fn reason(&self) -> Option<String> {
        let reason = match self {
            Self::Nobody => return None,
            Self::HighRisk(why) => format!("slopdeck grades this as high risk ({why})."),
            Self::Denied(by) => format!("slopdeck's gate refuses this call ({by})."),
            Self::Named => "slopdeck's gate covers every call of this tool.".into(),
            Self::Unreadable => format!(
                "slopdeck's gate cannot read this call, which is too large or oddly formed. Does that keep happening? \
                 {REPAIR}"
            ),
            Self::Broken(how) => format!("slopdeck's gate cannot judge this call, because {how}. {REPAIR}"),
            Self::RulesUnknown(why) => {
                format!("slopdeck's gate asks about every call until it can read your rules: {why}.")
            }
        };
        Some(reason)
    }

    /// Whether a card can be made of the call and sent to a deck.
    fn can_be_shown(&self) -> bool {
        !matches!(self, Self::Unreadable | Self::Broken(_))
    }
}

impl Ruling {
    /// For an agent that can only run a call or refuse it: what the model is told, unless the call may run.
    pub fn refusal(&self) -> Option<String> {
        match self {
            Self::Pass | Self::Allow => None,
            Self::Refuse(message) => Some(message.clone()),
            Self::Stop(message) => Some(format!("{message}\n\n{STOP_NOW}")),
            Self::Ask(_) | Self::Hold => Some(NOT_APPROVED.into()),
        }
    }

    /// The reply to Claude Code's `PreToolUse` hook. Claude Code shows a `warning` to the person, whatever the ruling.
    pub fn json(&self, warning: Option<&str>) -> String {
        let decision = match self {
            Self::Pass => None,
            Self::Ask(reason) => Some(("ask", reason.as_str())),
            Self::Allow => Some(("allow", "The user allowed this from slopdeck.")),
            Self::Refuse(message) | Self::Stop(message) => Some(("deny", message.as_str())),
            // A hook that ends while its call is still to be held has had no yes.
            Self::Hold => Some(("deny", NOT_APPROVED)),
        };
        let mut reply = serde_json::Map::new();
        if let Some((decision, reason)) = decision {
            let output = json!({
                "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
            });
            reply.insert("hookSpecificOutput".into(), output);
        }
        if let Self::Stop(message) = self {
            reply.insert("continue".into(), false.into());
            reply.insert("stopReason".into(), message.as_str().into());
        }
        if let Some(warning) = warning {
            reply.insert("systemMessage".into(), warning.into());
        }
        serde_json::Value::Object(reply).to_string()
    }
}
