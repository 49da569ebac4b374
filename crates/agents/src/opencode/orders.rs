//! What the plugin is told to do, in the terms of each version of OpenCode.

use serde_json::{Value, json};
use slopdeck_core::{decision::DENIED, wire::Answer};

use super::requests::{self, FormField};

/// The major version of OpenCode's interface for plugins.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Api {
    #[default]
    One,
    Two,
}

/// A request that OpenCode has yet to call answered.
pub struct Request {
    pub id: String,
    pub session: String,
    /// The folder whose copy of the plugin can answer it.
    pub folder: String,
    pub kind: Kind,
}

pub enum Kind {
    Permission,
    /// Version 1's questions.
    Questions,
    /// Version 2's questions.
    Form(Vec<FormField>),
}

impl Api {
    /// The order that carries out a person's answer. `None` if the answer decides nothing.
    pub fn answer(self, request: &Request, answer: Answer) -> Option<Value> {
        let Request { id, session, kind, .. } = request;
        Some(match (kind, answer) {
            (Kind::Permission, Answer::Allow) => self.reply(request, "once", None),
            (Kind::Permission, Answer::Always { .. }) => self.reply(request, "always", None),
            // With no message, a rejection would also end the turn.
            (Kind::Permission, Answer::Deny { message }) => {
                self.reply(request, "reject", Some(message.as_deref().unwrap_or(DENIED)))
            }
            (_, Answer::Deny { .. }) => self.rejection(request),
            (Kind::Questions, Answer::Choose { answers }) => {
                json!({ "url": format!("/question/{id}/reply"), "body": { "answers": answers }, "request": id })
            }
            (Kind::Form(fields), Answer::Choose { answers }) => {
                let url = format!("/api/session/{session}/form/{id}/reply");
                let body = json!({ "answer": requests::filled(fields, &answers) });
                json!({ "method": "POST", "url": url, "body": body, "request": id })
            }
            _ => return None,
        })
    }

    /// The order that closes a request's dialog, and ends its turn.
    pub fn rejection(self, request: &Request) -> Value {
        let Request { id, session, kind, .. } = request;
        match kind {
            Kind::Permission => self.reply(request, "reject", None),
            Kind::Questions => json!({ "url": format!("/question/{id}/reject"), "request": id }),
            Kind::Form(_) => {
                json!({ "method": "DELETE", "url": format!("/api/session/{session}/form/{id}"), "request": id })
            }
        }
    }

    /// The order that stops a session's turn.
    pub fn interruption(self, session: &str, folder: &str) -> Value {
        match self {
            Self::One => json!({ "url": format!("/session/{session}/abort") }),
            Self::Two => json!({ "interrupt": { "sessionID": session }, "directory": folder }),
        }
    }

    fn reply(self, Request { id, session, folder, .. }: &Request, decision: &str, message: Option<&str>) -> Value {
        let mut reply = match self {
            Self::One => json!({ "reply": decision }),
            Self::Two => json!({ "sessionID": session, "requestID": id, "decision": decision }),
        };
        if let Some(message) = message {
            reply["message"] = message.into();
        }
        match self {
            Self::One => json!({ "url": format!("/permission/{id}/reply"), "body": reply, "request": id }),
            Self::Two => json!({ "reply": reply, "directory": folder, "request": id }),
        }
    }
}
