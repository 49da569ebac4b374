//! Reads the events that the plugin passes on: its own, and those of each version of OpenCode.

use serde::Deserialize;
use serde_json::Value;
use slopdeck_core::{hook::news::Event, wire::Outcome};

use super::{
    calls::Call,
    orders::{Api, Kind},
    requests::{self, FormField, Permission},
    sessions::OpenCode,
};
use crate::adapter::{Output, failure};

/// Each `take_` method gives `None` if an event that we know has a shape that we do not.
impl OpenCode {
    pub(super) fn take_event(&mut self, kind: &str, properties: &Value) -> Option<()> {
        let text = |name: &str| properties[name].as_str();
        let call = || Call::deserialize(&properties["call"]).ok();
        match kind {
            "slopdeck.started" => {
                self.api = if properties["api"] == 2 { Api::Two } else { Api::One };
                self.folder = text("directory").unwrap_or_default().into();
                self.unattended = properties["unattended"] == true;
                if properties["canCall"] != true {
                    self.give_up("it gives a plugin no way to call its API");
                }
            }
            "slopdeck.loaded" => self.outputs.push(Output::Version(text("version")?.into())),
            "slopdeck.called" => self.take_reply(text("request"), properties["status"].as_u64()?),
            "slopdeck.began" => {
                // The plugin waits for the gate, so even a call that cannot be read must get there.
                let ticket = properties["ticket"].as_u64();
                self.begin_call(text("sessionID").unwrap_or_default(), call(), properties["isNested"] == true, ticket);
            }
            "slopdeck.ended" => self.end_call(text("sessionID")?, &call()?, properties["ran"] == true),
            "permission.asked" => {
                let permission = Permission::deserialize(properties).ok();
                let request = self.request(text("id")?, text("sessionID")?, text("directory"), Kind::Permission);
                return self.take_permission(request, permission.as_ref());
            }
            "permission.replied" => {
                self.close_request(text("sessionID")?, text("requestID")?, text("reply")? == "reject");
            }
            _ if self.api == Api::Two => return self.take_event_of_two(kind, properties),
            _ => return self.take_event_of_one(kind, properties),
        }
        Some(())
    }

    fn take_event_of_one(&mut self, kind: &str, properties: &Value) -> Option<()> {
        let text = |name: &str| properties[name].as_str();
        let info = &properties["info"];
        match kind {
            "session.created" | "session.updated" => {
                self.describe(info["id"].as_str()?, info["parentID"].as_str(), Some(info["title"].as_str()?));
            }
            "session.deleted" => self.close(info["id"].as_str()?),
            "session.status" if properties["status"]["type"].as_str()? == "idle" => self.end_turn(text("sessionID")?),
            "session.status" => self.begin_turn(text("sessionID")?),
            "session.error" => {
                let error = &properties["error"];
                let Some(session) = text("sessionID") else { return Some(()) };
                match error["name"].as_str() {
                    Some("MessageAbortedError") => self.foresee(session, Outcome::Interrupted, None),
                    _ => self.foresee(session, Outcome::Failed, Some(failure(error["data"]["statusCode"].as_u64()))),
                }
            }
            "question.asked" => {
                let ask = requests::questions(properties);
                let is_known = ask.is_some();
                self.open_request(self.request(text("id")?, text("sessionID")?, None, Kind::Questions), ask);
                return if is_known { Some(()) } else { None };
            }
            "question.replied" | "question.rejected" => {
                self.close_request(text("sessionID")?, text("requestID")?, kind == "question.rejected");
            }
            _ if kind.rsplit('.').next() == Some("asked") => {
                self.tell(text("sessionID")?, Event::Asks(text("id")?.into(), None));
                return None;
            }
            _ => {}
        }
        Some(())
    }

    fn take_event_of_two(&mut self, kind: &str, properties: &Value) -> Option<()> {
        let text = |name: &str| properties[name].as_str();
        let id = text("sessionID");
        match kind {
            "slopdeck.session" => {
                self.place(id?, text("directory")?, text("agent").is_some());
                self.describe(id?, text("parentID"), text("title"));
            }
            "session.renamed" => self.retitle(id?, text("title")?),
            "session.deleted" => self.close(id?),
            "session.execution.started" => self.begin_turn(id?),
            "session.execution.succeeded" => self.end_turn_as(id?, Outcome::Done, None),
            "session.execution.interrupted" => self.end_turn_as(id?, Outcome::Interrupted, None),
            "session.execution.failed" => {
                self.end_turn_as(id?, Outcome::Failed, Some(failure(properties["error"]["status"].as_u64())));
            }
            "form.created" => self.take_form(properties)?,
            "form.replied" | "form.cancelled" => self.close_request(id?, text("id")?, false),
            _ => {}
        }
        Some(())
    }

    /// A form is a question of the model's, or one of an MCP server's or a plugin's, which stays in the terminal.
    fn take_form(&mut self, properties: &Value) -> Option<()> {
        let form = &properties["form"];
        let id = form["id"].as_str()?;
        let session = form["sessionID"].as_str()?;
        let is_question = form["metadata"]["kind"] == "question";
        match Vec::<FormField>::deserialize(&form["fields"]) {
            Ok(fields) if is_question && properties["hasApi"] == true => {
                let ask = requests::form(&fields);
                self.open_request(self.request(id, session, None, Kind::Form(fields)), Some(ask));
                Some(())
            }
            fields => {
                if self.is_running(session) {
                    self.tell(session, Event::Asks(id.into(), None));
                }
                if is_question && fields.is_err() { None } else { Some(()) }
            }
        }
    }
}
