//! Reads the daemon's replies, notifications and requests.

use std::mem;

use serde_json::{Value, json};
use slopdeck_core::{
    Millis,
    hook::news::{Context, Event},
    wire::Outcome,
};

use super::{Codex, DIALOG, Membership, Request, Thread, UNEXPLAINED};
use crate::{adapter::Output, codex::requests};

/// A new thread cannot be joined until Codex has saved it, so joining is tried on this many ticks.
const MOST_TRIES: u32 = 20;
/// The daemon gives whole seconds, so a turn that began within this time counts as beginning now.
const JUST_NOW: Millis = 2000;
/// A turn that ended before we joined is still told if it ended within this time.
const RECENT: Millis = 10_000;

/// Each `take_` method gives `None` if a message that we know has a shape that we do not.
impl Codex {
    pub(super) fn take_reply(&mut self, method: &str, id: &str, result: Option<&Value>) -> Option<()> {
        match (method, result) {
            ("initialize", result) => {
                result?;
                self.outputs.push(Output::Send(json!({ "method": "initialized" })));
                self.call("thread/loaded/list", "", json!({}));
            }
            ("thread/loaded/list", result) => {
                for thread in result?["data"].as_array()? {
                    self.call("thread/read", thread.as_str()?, json!({}));
                }
            }
            ("thread/read", Some(result)) => {
                let thread = &result["thread"];
                // One that is idle and has had a prompt may have finished its turn a moment ago.
                if self.describe(thread)? && (thread["status"]["type"] != "idle" || thread["preview"] != "") {
                    self.join_if_out(id);
                }
            }
            ("thread/resume", Some(result)) => self.take_latest_turn(id, result)?,
            ("thread/resume", None) => {
                if let Some(thread) = self.threads.get_mut(id)
                    && let Membership::Joining(failures) = thread.membership
                {
                    thread.membership = Membership::Wanted(Some(failures + 1).filter(|tries| *tries < MOST_TRIES)?);
                }
            }
            ("turn/interrupt" | "turn/steer", None) if self.threads.get(id).is_some_and(|thread| thread.is_running) => {
                self.outputs.push(Output::Fault(format!("its daemon refused {method}")));
            }
            _ => {}
        }
        Some(())
    }

    pub(super) fn take_notice(&mut self, method: &str, params: &Value) -> Option<()> {
        let id = params["threadId"].as_str();
        match method {
            "thread/started" => _ = self.describe(&params["thread"])?,
            "thread/status/changed" => self.take_status(id?, &params["status"])?,
            "thread/name/updated" => {
                self.tell(id?, Event::Titled(params["threadName"].as_str().unwrap_or_default().into()));
            }
            "thread/closed" => {
                self.tell(id?, Event::Closed);
                self.threads.remove(id?);
            }
            "turn/started" | "turn/completed" => self.take_turn(id?, &params["turn"])?,
            "item/started" | "item/completed" => {
                self.begin(id?, params["turnId"].as_str()?, 0);
                self.take_item(id?, &params["item"]);
            }
            "serverRequest/resolved" => {
                let request = params.get("requestId")?.to_string();
                if self.open.remove(&request).is_some() {
                    self.tell(id?, Event::Answered(request));
                }
            }
            _ => {}
        }
        Some(())
    }

    /// The daemon sends the requests that are open again to each client that joins.
    pub(super) fn take_request(&mut self, method: &str, request: &str, params: &Value) {
        let id = params["threadId"].as_str().unwrap_or_default();
        let Some(Thread { context: Some(context), patches, .. }) = self.threads.get(id) else { return };
        let is_secret = || params["questions"].as_array().into_iter().flatten().any(|asked| asked["isSecret"] == true);
        let read = match method {
            _ if self.open.contains_key(request) => return,
            // These are for the terminal alone.
            "item/commandExecution/requestApproval" if params.get("kind").is_some_and(|kind| kind != "command") => {
                Ok(None)
            }
            "item/tool/requestUserInput" if is_secret() => Ok(None),
            "item/permissions/requestApproval" | "mcpServer/elicitation/request" => Ok(None),
            "item/commandExecution/requestApproval" => requests::command(params, &context.folder).map(Some).ok_or(()),
            "item/fileChange/requestApproval" => {
                let changes = params["itemId"].as_str().and_then(|item| patches.get(item));
                changes.map(|changes| requests::patch(params, changes).ok_or(())).transpose()
            }
            "item/tool/requestUserInput" => requests::questions(params).map(Some).ok_or(()),
            _ => return,
        };
        if read.is_err() {
            self.outputs.push(Output::Fault(format!("its request {method} has a shape that slopdeck does not know")));
        }
        let (ask, replies) = read.unwrap_or_default().unzip();
        params["turnId"].as_str().inspect(|turn| self.begin(id, turn, 0));
        self.open.insert(request.into(), Request { thread: id.into(), replies });
        self.tell(id, Event::Asks(request.into(), ask.map(Box::new)));
    }

    /// Notes what a thread is, and returns whether a deck is to hear of it.
    fn describe(&mut self, info: &Value) -> Option<bool> {
        let id = info["id"].as_str()?;
        let folder = info["cwd"].as_str()?.into();
        let parent = info["parentThreadId"].as_str();
        let above = parent.and_then(|parent| Some(self.threads.get(parent)?.context.as_ref()?.session.as_str()));
        let session = above.or(parent).unwrap_or(id).into();
        let context = Context {
            session,
            folder,
            turn: None,
            subagent: parent.map(|_| id.into()),
            unattended: info["source"] == "exec",
        };
        let thread = self.threads.entry(id.into()).or_default();
        if info["ephemeral"] == true {
            thread.membership = Membership::Ignored;
            return Some(false);
        }
        thread.context.get_or_insert(context);
        Some(true)
    }

    fn take_status(&mut self, id: &str, status: &Value) -> Option<()> {
        let is_active = status["type"].as_str()? == "active";
        let Some(thread) = self.threads.get_mut(id) else {
            if is_active {
                self.call("thread/read", id, json!({}));
            }
            return Some(());
        };
        let waits = status["activeFlags"].as_array().is_some_and(|flags| !flags.is_empty());
        let waiting_for = if waits { Some(0) } else { None };
        if mem::replace(&mut thread.waiting_for, waiting_for).is_some_and(|ticks| ticks >= UNEXPLAINED) {
            self.tell(id, Event::Answered(DIALOG.into()));
        }
        if is_active {
            self.join_if_out(id);
        }
        Some(())
    }

    /// Catches up with a thread that has just been joined.
    fn take_latest_turn(&mut self, id: &str, joined: &Value) -> Option<()> {
        let info = &joined["thread"];
        let latest = joined["initialTurnsPage"]["data"].as_array()?.first();
        let is_active = info["status"]["type"].as_str()? == "active";
        self.threads.entry(id.into()).or_default().membership = Membership::In;
        info["name"].as_str().inspect(|title| self.tell(id, Event::Titled((*title).into())));
        // The page can be a turn behind an active thread.
        let is_news =
            |turn: &&Value| turn["status"] == "inProgress" || (!is_active && self.age(&turn["completedAt"]) < RECENT);
        match latest.filter(is_news) {
            Some(turn) => self.take_turn(id, turn)?,
            None if is_active => {}
            None => self.leave(id),
        }
        Some(())
    }

    fn take_turn(&mut self, id: &str, turn: &Value) -> Option<()> {
        self.begin(
            id,
            turn["id"].as_str()?,
            Some(self.age(&turn["startedAt"])).filter(|age| *age > JUST_NOW).unwrap_or(0),
        );
        let (outcome, cause) = match turn["status"].as_str()? {
            "inProgress" => {
                let items = turn["items"].as_array().into_iter().flatten();
                items.filter(|item| item["status"] == "inProgress").for_each(|item| self.take_item(id, item));
                return Some(());
            }
            "completed" => (Outcome::Done, None),
            "interrupted" => (Outcome::Interrupted, None),
            "failed" => (Outcome::Failed, Some(requests::cause(&turn["error"]["codexErrorInfo"]))),
            _ => return None,
        };
        self.leave(id);
        self.end(id, outcome, cause);
        Some(())
    }

    fn take_item(&mut self, id: &str, item: &Value) {
        let (Some(thread), Some(call), Some(summary)) =
            (self.threads.get_mut(id), item["id"].as_str(), requests::summary(item))
        else {
            return;
        };
        if item["status"] == "inProgress" {
            thread.patches.extend(item.get("changes").map(|changes| (call.into(), changes.clone())));
            self.tell(id, Event::Call(call.into(), summary));
        } else {
            thread.patches.remove(call);
            // A command that fails has still run, but a patch that fails has changed nothing.
            let ran = item["status"] == "completed" || !item["exitCode"].is_null();
            let done = if ran { Some(summary) } else { None };
            self.tell(id, Event::CallOver(call.into(), done));
        }
    }
}
