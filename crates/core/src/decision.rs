//! Checks a deck's answer against its card, and turns it into a decision. Whoever holds the hook runs this.

use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};

use crate::{
    policy::Bar,
    wire::{Answer, Decided, LessonScope, Mode, Settlement},
};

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
        lessons: Vec<LessonScope>,
    },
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

/// What a held hook is told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    /// No person has decided.
    Undecided,
    /// The call runs.
    Allow {
        /// The JSON of the input that it runs with, if that is not its own.
        input: Option<String>,
        /// The JSON of a change to what Claude may do from now on.
        permission: Option<String>,
    },
    /// The call does not run, and the turn goes on.
    Deny {
        /// For the model to read.
        message: String,
    },
    /// The call does not run, and the turn ends.
    Stop {
        /// For the model to read when the conversation goes on.
        message: Option<String>,
    },
    /// The answer to another agent's request, which that agent's adapter turns into its decision.
    Adapted(Answer),
}

impl Decision {
    /// The reply to Claude Code's `PermissionRequest` hook. `None` leaves the request to the terminal.
    pub fn permission_json(&self) -> Option<String> {
        let decision = match self {
            Self::Undecided | Self::Adapted(_) => return None,
            // These two parts come from the payload, and Claude Code must get them back exactly as it wrote them.
            Self::Allow { input, permission } => {
                let input = input.as_ref().map(|input| format!(r#","updatedInput":{input}"#));
                let permission = permission.as_ref().map(|entry| format!(r#","updatedPermissions":[{entry}]"#));
                format!(r#"{{"behavior":"allow"{}{}}}"#, input.unwrap_or_default(), permission.unwrap_or_default())
            }
            Self::Deny { message } => json!({ "behavior": "deny", "message": message }).to_string(),
            Self::Stop { message: None } => json!({ "behavior": "deny", "interrupt": true }).to_string(),
            Self::Stop { message } => json!({ "behavior": "deny", "message": message, "interrupt": true }).to_string(),
        };
        Some(format!(r#"{{"hookSpecificOutput":{{"hookEventName":"PermissionRequest","decision":{decision}}}}}"#))
    }
}

/// Why an answer does not fit its card.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Misfit(pub String);

impl Offer {
    pub(crate) fn new(subject: Subject, bar: Option<Bar>) -> Self {
        Self { subject, bar }
    }

    /// What an answer comes to, for the other decks. `None` if it neither allows nor refuses anything.
    pub fn settlement(&self, answer: &Answer) -> Option<Settlement> {
        let decided = match (answer, &self.subject) {
            (Answer::Ask | Answer::Choose { .. }, _) => return None,
            (Answer::Deny { .. } | Answer::Stop { .. }, _) => Decided::Denied,
            (_, Subject::Plan { .. }) => Decided::Approved,
            _ => Decided::Allowed,
        };
        Some(Settlement { decided })
    }

    /// The decision for a person's answer.
    ///
    /// # Errors
    /// If the answer is not among what was offered, or would allow a card that the policy bars.
    pub fn decide(&self, answer: &Answer) -> Result<Decision, Misfit> {
        let misfit = |why: &str| Err(Misfit(why.into()));
        let allow = |input, permission| Ok(Decision::Allow { input, permission });
        // Claude Code ignores a plan's allow unless it has an input.
        let plan_input = || Some("{}".to_owned());
        match (answer, &self.subject) {
            (Answer::Ask, _) => Ok(Decision::Undecided),
            (_, Subject::Adapted(menu)) => menu.decide(answer, self.bar),
            (Answer::Stop { message }, _) => Ok(Decision::Stop { message: said(message.as_deref()) }),
            (Answer::Deny { message }, subject) => Ok(deny(subject, message.as_deref())),
            _ if self.bar == Some(Bar::Cut) => misfit(CUT),
            _ if self.bar.is_some() => misfit("Claude Code lets only its own dialog allow this call"),

            (Answer::Allow, Subject::Call { .. }) => allow(None, None),
            (Answer::Allow, Subject::Plan { .. }) => allow(plan_input(), None),
            (Answer::Approve { mode }, Subject::Plan { modes }) if modes.contains(mode) => {
                let entry = json!({ "type": "setMode", "mode": mode, "destination": "session" });
                allow(plan_input(), Some(entry.to_string()))
            }
            (Answer::Always { suggestion }, Subject::Call { suggestions, .. }) => match suggestions.get(*suggestion) {
                Some(entry) => allow(None, Some(entry.to_string())),
                None => misfit("this card has no such suggestion"),
            },
            (Answer::Learn { scope }, Subject::Call { lessons, .. }) if lessons.contains(scope) => allow(None, None),
            (Answer::Choose { answers }, Subject::Questions { raw, asked }) => {
                let answers = choose(asked, answers)?;
                allow(Some(format!(r#"{{"questions":{raw},"answers":{{{answers}}}}}"#)), None)
            }

            (_, Subject::Questions { .. }) => misfit("this card is a question: answer it with \"choose\""),
            (Answer::Approve { .. }, _) => misfit("this card does not offer that mode"),
            (Answer::Learn { .. }, _) => misfit("this card does not offer that rule"),
            (Answer::Always { .. }, _) => misfit("this card has no suggestions"),
            (Answer::Choose { .. }, _) => misfit("this card is not a question, so there is nothing to choose"),
        }
    }
}

impl Menu {
    fn decide(&self, answer: &Answer, bar: Option<Bar>) -> Result<Decision, Misfit> {
        let is_label = |(asked, picks): (&Asked, &Vec<String>)| picks.iter().all(|pick| asked.labels.contains(pick));
        let answer = match answer {
            Answer::Stop { message } if self.can_stop => Answer::Stop { message: said(message.as_deref()) },
            Answer::Stop { message } => {
                let own_words = said(message.as_deref()).map(|words| format!("{words}\n\n")).unwrap_or_default();
                Answer::Deny { message: Some(own_words + DENIED_TO_STOP) }
            }
            Answer::Deny { message } => Answer::Deny { message: said(message.as_deref()) },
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
        Ok(Decision::Adapted(answer))
    }
}

fn deny(subject: &Subject, message: Option<&str>) -> Decision {
    let default = if matches!(subject, Subject::Plan { .. }) { SENT_BACK } else { DENIED };
    Decision::Deny { message: said(message).unwrap_or_else(|| default.into()) }
}

/// A person's message, unless it is blank.
fn said(message: Option<&str>) -> Option<String> {
    message.filter(|message| !message.trim().is_empty()).map(Into::into)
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
