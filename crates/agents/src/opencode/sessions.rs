//! Follows OpenCode's sessions from its events, and answers their requests through its API.

use std::{collections::HashMap, mem};

use serde::Deserialize;
use serde_json::{Value, json};
use slopdeck_client::random_id;
use slopdeck_core::{
    decision::DENIED,
    hook::news::{Context, Event, News},
    wire::{Answer, Outcome},
};

use super::requests::{self, Call};
use crate::adapter::{Adapter, Output, failure};

/// OpenCode calls a session this, followed by the time, until the model has given it a title.
const UNTITLED: &str = "New session - ";

#[derive(Default)]
pub struct OpenCode {
    directory: String,
    unattended: bool,
    /// Whether OpenCode has failed to take a call of ours, so that its sessions can only be shown.
    is_status_only: bool,
    /// A subagent has a session of its own here.
    sessions: HashMap<String, Session>,
    /// The requests that OpenCode has yet to call answered, by their ids.
    open: HashMap<String, Request>,
    outputs: Vec<Output>,
}

#[derive(Default)]
struct Session {
    parent: Option<String>,
    title: String,
    /// Our name for the turn that is under way. OpenCode has none.
    turn: Option<String>,
    /// How that turn will have ended if the session goes idle now, unless it is done.
    ending: Option<(Outcome, Option<String>)>,
    /// Whether a person has stopped its latest turn from a deck.
    is_stopped: bool,
}

struct Request {
    session: String,
    is_question: bool,
}

impl Adapter for OpenCode {
    fn hear(&mut self, event: Value) {
        let kind = event["type"].as_str().unwrap_or_default();
        let properties = &event["properties"];
        if self.take(kind, properties).is_none() {
            self.outputs.push(Output::Fault(format!("its event {kind} has a shape that slopdeck does not know")));
        }
    }

    fn answer(&mut self, id: &str, answer: Answer) {
        let Some(request) = self.open.get(id) else { return };
        let reply = |route: &str, body| json!([{ "url": format!("/{route}/{id}/reply"), "body": body, "request": id }]);
        self.outputs.push(Output::Send(match answer {
            Answer::Allow => reply("permission", json!({ "reply": "once" })),
            Answer::Always { .. } => reply("permission", json!({ "reply": "always" })),
            Answer::Choose { answers } => reply("question", json!({ "answers": answers })),
            Answer::Deny { .. } if request.is_question => json!([request.rejection(id)]),
            // With no message, a rejection would also end the turn.
            Answer::Deny { message } => {
                reply("permission", json!({ "reply": "reject", "message": message.as_deref().unwrap_or(DENIED) }))
            }
            Answer::Approve { .. } | Answer::Learn { .. } | Answer::Stop { .. } | Answer::Ask => return,
        }));
    }

    /// An abort leaves a dialog up, and allowing it afterwards would still run its command. So those are rejected first.
    fn stop(&mut self, id: &str) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        session.is_stopped = true;
        let open = self.open.iter().filter(|(_, request)| self.root(&request.session) == id);
        let rejections = open.map(|(id, request)| request.rejection(id));
        let calls = rejections.chain([json!({ "url": format!("/session/{id}/abort") })]).collect();
        self.outputs.push(Output::Send(calls));
    }

    fn can_stop(&self) -> bool {
        !self.is_status_only
    }

    fn outputs(&mut self) -> Vec<Output> {
        mem::take(&mut self.outputs)
    }
}

impl OpenCode {
    /// `None` if an event that we know has a shape that we do not.
    fn take(&mut self, kind: &str, properties: &Value) -> Option<()> {
        let text = |name: &str| properties[name].as_str();
        let call = || Call::deserialize(&properties["call"]).ok();
        match kind {
            "slopdeck.started" => {
                self.directory = text("directory")?.into();
                self.unattended = properties["unattended"] == true;
                if properties["canCall"] != true {
                    self.give_up("it gives a plugin no way to call its API");
                }
            }
            "slopdeck.called" => self.take_reply(text("request"), properties["status"].as_u64()?),
            "slopdeck.began" => {
                self.tell(text("sessionID")?, call().map(|call| Event::Call(call.id.clone(), call.summary()))?);
            }
            "slopdeck.ended" => {
                let call = call()?;
                self.tell(
                    text("sessionID")?,
                    Event::CallOver(
                        call.id.clone(),
                        if properties["ran"] == true { Some(call.summary()) } else { None },
                    ),
                );
            }
            "session.created" | "session.updated" => {
                let info = &properties["info"];
                self.describe(info["id"].as_str()?, info["parentID"].as_str(), info["title"].as_str()?);
            }
            "session.deleted" => {
                let id = properties["info"]["id"].as_str()?;
                self.tell(id, Event::Closed);
                self.sessions.remove(id);
            }
            "session.status" => self.take_status(text("sessionID")?, properties["status"]["type"].as_str()? != "idle"),
            "session.error" => {
                let error = &properties["error"];
                if let Some(session) = text("sessionID").and_then(|id| self.sessions.get_mut(id)) {
                    session.ending = Some(match error["name"].as_str() {
                        Some("MessageAbortedError") => (Outcome::Interrupted, None),
                        _ => (Outcome::Failed, Some(failure(error["data"]["statusCode"].as_u64()))),
                    });
                }
            }
            "permission.asked" | "question.asked" => {
                let request = Request { session: text("sessionID")?.into(), is_question: kind == "question.asked" };
                return self.take_request(text("id")?, request, properties);
            }
            "permission.replied" | "question.replied" | "question.rejected" => {
                let id = text("requestID")?;
                let session = text("sessionID")?;
                self.open.remove(id);
                if kind == "question.rejected" || text("reply") == Some("reject") {
                    self.sessions.entry(session.into()).or_default().ending = Some((Outcome::Interrupted, None));
                }
                self.tell(session, Event::Answered(id.into()));
            }
            _ if kind.rsplit('.').next() == Some("asked") => {
                self.tell(text("sessionID")?, Event::Asks(text("id")?.into(), None));
                return None;
            }
            _ => {}
        }
        Some(())
    }

    fn describe(&mut self, id: &str, parent: Option<&str>, title: &str) {
        let session = self.sessions.entry(id.into()).or_default();
        session.parent = parent.map(Into::into);
        if !title.starts_with(UNTITLED) && parent.is_none() && mem::replace(&mut session.title, title.into()) != title {
            self.tell(id, Event::Titled(title.into()));
        }
    }

    fn take_status(&mut self, id: &str, is_busy: bool) {
        let session = self.sessions.entry(id.into()).or_default();
        // A session that is busy again has got over its error or its rejection.
        let ending = session.ending.take();
        match (session.turn.is_some(), is_busy) {
            (false, true) => {
                session.turn = Some(random_id());
                session.is_stopped = false;
                self.tell(id, Event::Began(0));
            }
            (true, false) => {
                let (outcome, cause) = if session.is_stopped {
                    (Outcome::Interrupted, None)
                } else {
                    ending.unwrap_or((Outcome::Done, None))
                };
                self.tell(id, Event::Ended(outcome, cause));
                self.sessions.entry(id.into()).or_default().turn = None;
            }
            _ => {}
        }
    }

    fn take_request(&mut self, id: &str, request: Request, properties: &Value) -> Option<()> {
        // A call can still ask after its turn was stopped.
        if self.sessions.get(self.root(&request.session)).is_some_and(|session| session.is_stopped) {
            self.outputs.push(Output::Send(json!([request.rejection(id)])));
            self.open.insert(id.into(), request);
            return Some(());
        }
        let ask = if request.is_question { requests::questions(properties) } else { requests::permission(properties) };
        let is_known = ask.is_some();
        // `opencode run` answers its own requests at once.
        let ask = if self.is_status_only || self.unattended { None } else { ask };
        self.tell(&request.session, Event::Asks(id.into(), ask.map(Box::new)));
        self.open.insert(id.into(), request);
        if is_known { Some(()) } else { None }
    }

    /// A request that was answered in the terminal first also gets 404, but by then it is no longer open.
    fn take_reply(&mut self, id: Option<&str>, status: u64) {
        let request = id.and_then(|id| Some((id, self.open.get(id)?.session.clone())));
        if (200..300).contains(&status) || (id.is_some() && request.is_none()) {
            return;
        }
        self.give_up(&format!("its API answered a deck's decision with status {status}"));
        if let Some((id, session)) = request {
            self.tell(&session, Event::Asks(id.into(), None));
        }
    }

    fn give_up(&mut self, why: &str) {
        self.is_status_only = true;
        self.sessions.values_mut().for_each(|session| session.is_stopped = false);
        self.outputs.push(Output::Fault(format!("{why}, so its sessions are shown but cannot be answered or stopped")));
    }

    /// The session that a person started, of which this may be a subagent.
    fn root<'a>(&'a self, id: &'a str) -> &'a str {
        let parent = |id: &&'a str| self.sessions.get(*id)?.parent.as_deref();
        std::iter::successors(Some(id), parent).take(32).last().unwrap_or(id)
    }

    fn tell(&mut self, id: &str, event: Event) {
        let root = self.root(id);
        let turn = self.sessions.get(id).and_then(|session| session.turn.clone());
        // A call that an abort cut short is reported after its turn has ended.
        if turn.is_none() && matches!(event, Event::Call(..) | Event::CallOver(..) | Event::Answered(_)) {
            return;
        }
        let folder = self.directory.clone();
        let subagent = if root == id { None } else { Some(id.into()) };
        let context = Context { session: root.into(), folder, turn, subagent, unattended: self.unattended };
        self.outputs.push(Output::Tell(News { context, event }));
    }
}

impl Request {
    fn rejection(&self, id: &str) -> Value {
        if self.is_question {
            json!({ "url": format!("/question/{id}/reject"), "request": id })
        } else {
            json!({ "url": format!("/permission/{id}/reply"), "body": { "reply": "reject" }, "request": id })
        }
    }
}
