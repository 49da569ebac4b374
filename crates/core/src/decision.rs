//! Turns a deck's answer into Claude Code's decision. Whoever holds the hook runs this: the station or the Worker.

use std::fmt;

use serde_json::{json, value::RawValue};

use crate::{
    policy::Bar,
    wire::{Answer, Mode},
};

/// The reply that decides nothing.
pub const NO_DECISION: &str = "{}";

/// What the model is told of a denial that came with no message.
pub const DENIED: &str = "The user denied this from slopdeck.";
const DENIED_TO_STOP: &str = "The user denied this from slopdeck and wants you to stop. End your turn now.";
const CUT: &str = "this card was cut, so it can only be denied or sent to the terminal";
const SENT_BACK: &str = "The user sent this plan back from slopdeck. Keep planning.";

/// What a hook put up for a person to pick from.
#[derive(Clone, Debug)]
pub struct Offer {
    subject: Subject,
    bar: Option<Bar>,
}

/// Parts of the payload are kept as raw JSON, since Claude Code must get them back exactly.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    Call {
        suggestions: Vec<Box<RawValue>>,
    },
    Gate,
    Plan {
        modes: Vec<Mode>,
    },
    Questions {
        raw: Box<RawValue>,
        asked: Vec<Asked>,
    },
    /// Another agent's request. Its reply is the answer itself, which that agent's adapter turns into a decision.
    Adapted(Menu),
}

/// What may be answered to another agent's request.
#[derive(Clone, Debug)]
pub(crate) struct Menu {
    pub grants: usize,
    /// Empty unless it asks questions.
    pub asked: Vec<Asked>,
    pub takes_free_text: bool,
    pub can_stop: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Asked {
    pub key: Box<RawValue>,
    pub labels: Vec<String>,
    pub several: bool,
}

/// The reply to a held hook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// For Claude Code.
    pub json: String,
    /// What it does to the turn.
    pub sequel: Sequel,
}

/// What a decision does to the turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequel {
    /// It goes on.
    Continues,
    /// It waits for the terminal.
    Waits,
    /// It stops, and no hook will say so.
    Stops,
}

/// Why an answer does not fit its card.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misfit(pub String);

impl fmt::Display for Misfit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Misfit {}

impl Offer {
    pub(crate) fn new(subject: Subject, bar: Option<Bar>) -> Self {
        Self { subject, bar }
    }

    /// The reply when a card was up and nobody decided. A gated call would run on no decision, so it asks.
    pub fn fallback(&self) -> Decision {
        let json = match self.subject {
            Subject::Gate => gate("ask", "slopdeck held this call and left it to you.").to_string(),
            _ => NO_DECISION.into(),
        };
        Decision { json, sequel: Sequel::Waits }
    }

    /// The reply for a person's answer.
    ///
    /// # Errors
    /// If the answer is not among what was offered, or would allow a card that the policy bars.
    pub fn decide(&self, answer: &Answer) -> Result<Decision, Misfit> {
        let misfit = |why: &str| Err(Misfit(why.into()));
        let json = match (answer, &self.subject) {
            (Answer::Ask, _) => return Ok(self.fallback()),
            (_, Subject::Adapted(menu)) => return menu.decide(answer, self.bar),
            (Answer::Stop, subject) => return Ok(Decision { json: stop(subject), sequel: Sequel::Stops }),
            (Answer::Deny { message }, subject) => deny(subject, message.as_deref()),
            _ if self.bar == Some(Bar::Cut) => return misfit(CUT),
            _ if self.bar.is_some() => return misfit("Claude Code lets only its own dialog allow this call"),

            (Answer::Allow, Subject::Call { .. }) => allow(""),
            (Answer::Allow, Subject::Gate) => gate("allow", "The user allowed this from slopdeck.").to_string(),
            // Claude Code ignores a plan's allow unless it has an `updatedInput`.
            (Answer::Allow, Subject::Plan { .. }) => allow(r#","updatedInput":{}"#),
            (Answer::Approve { mode }, Subject::Plan { modes }) if modes.contains(mode) => {
                let entry = json!({ "type": "setMode", "mode": mode, "destination": "session" });
                allow(&format!(r#","updatedInput":{{}},"updatedPermissions":[{entry}]"#))
            }
            (Answer::Always { suggestion }, Subject::Call { suggestions }) => match suggestions.get(*suggestion) {
                Some(entry) => allow(&format!(r#","updatedPermissions":[{entry}]"#)),
                None => return misfit("this card has no such suggestion"),
            },
            (Answer::Choose { answers }, Subject::Questions { raw, asked }) => {
                allow(&format!(r#","updatedInput":{{"questions":{raw},"answers":{{{}}}}}"#, choose(asked, answers)?))
            }

            (_, Subject::Questions { .. }) => return misfit("this card is a question: answer it with \"choose\""),
            (Answer::Approve { .. }, _) => return misfit("this card does not offer that mode"),
            (Answer::Always { .. }, _) => return misfit("this card has no suggestions"),
            (Answer::Choose { .. }, _) => return misfit("this card is not a question, so there is nothing to choose"),
        };
        Ok(Decision { json, sequel: Sequel::Continues })
    }
}

impl Menu {
    fn decide(&self, answer: &Answer, bar: Option<Bar>) -> Result<Decision, Misfit> {
        let is_label = |(asked, picks): (&Asked, &Vec<String>)| picks.iter().all(|pick| asked.labels.contains(pick));
        let answer = match answer {
            Answer::Stop if self.can_stop => Answer::Stop,
            Answer::Stop => Answer::Deny { message: Some(DENIED_TO_STOP.into()) },
            Answer::Deny { message } => Answer::Deny { message: message.clone().filter(|it| !it.trim().is_empty()) },
            _ if bar.is_some() => return Err(Misfit(CUT.into())),
            Answer::Allow if self.asked.is_empty() => Answer::Allow,
            Answer::Always { suggestion } if *suggestion < self.grants => answer.clone(),
            Answer::Choose { answers } if !self.asked.is_empty() => {
                choose(&self.asked, answers)?;
                if !self.takes_free_text && !self.asked.iter().zip(answers).all(is_label) {
                    return Err(Misfit("this question takes only its own choices".into()));
                }
                answer.clone()
            }
            _ => return Err(Misfit("this card does not offer that answer".into())),
        };
        let sequel = if answer == Answer::Stop { Sequel::Stops } else { Sequel::Continues };
        Ok(Decision { json: json!(answer).to_string(), sequel })
    }
}

fn permission(decision: impl fmt::Display) -> String {
    format!(r#"{{"hookSpecificOutput":{{"hookEventName":"PermissionRequest","decision":{decision}}}}}"#)
}

fn gate(decision: &str, reason: &str) -> serde_json::Value {
    json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
    } })
}

fn allow(more: &str) -> String {
    permission(format_args!(r#"{{"behavior":"allow"{more}}}"#))
}

fn deny(subject: &Subject, message: Option<&str>) -> String {
    let default = if matches!(subject, Subject::Plan { .. }) { SENT_BACK } else { DENIED };
    let message = message.filter(|message| !message.trim().is_empty()).unwrap_or(default);
    match subject {
        Subject::Gate => gate("deny", message).to_string(),
        _ => permission(json!({ "behavior": "deny", "message": message })),
    }
}

fn stop(subject: &Subject) -> String {
    match subject {
        Subject::Gate => {
            let mut reply = gate("deny", DENIED);
            if let Some(reply) = reply.as_object_mut() {
                reply.extend([("continue".into(), false.into()), ("stopReason".into(), DENIED.into())]);
            }
            reply.to_string()
        }
        _ => permission(json!({ "behavior": "deny", "interrupt": true })),
    }
}

/// The members of the `answers` object.
fn choose(asked: &[Asked], answers: &[Vec<String>]) -> Result<String, Misfit> {
    if answers.len() != asked.len() {
        return Err(Misfit(format!("this card has {} question(s), but {} were answered", asked.len(), answers.len())));
    }
    let member = |(index, (question, picks)): (usize, (&Asked, &Vec<String>))| {
        let text = question.spell(picks).map_err(|why| Misfit(format!("question {} {why}", index + 1)))?;
        Ok(format!("{}:{}", question.key, json!(text)))
    };
    Ok(asked.iter().zip(answers).enumerate().map(member).collect::<Result<Vec<_>, _>>()?.join(","))
}

impl Asked {
    /// The answer as Claude Code's own dialog spells it.
    fn spell(&self, picks: &[String]) -> Result<String, &'static str> {
        let distinct_labels = self.labels.iter().filter(|label| picks.contains(label)).count();
        let free = picks.iter().filter(|pick| !self.labels.contains(pick)).count();
        match picks {
            _ if picks.is_empty() || picks.iter().any(|pick| pick.trim().is_empty()) => Err("has no answer"),
            [only] if !self.several => Ok(only.clone()),
            _ if !self.several => Err("takes only one answer"),
            _ if free > 1 => Err("takes only one answer of free text"),
            _ if distinct_labels + free < picks.len() => Err("has a choice picked twice"),
            _ => {
                let quoted = |pick: &String| if pick.contains(',') { json!(pick).to_string() } else { pick.clone() };
                Ok(picks.iter().map(quoted).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
