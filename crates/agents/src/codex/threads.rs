//! Follows the daemon's threads as a second client, beside the terminal.
//!
//! Every client hears when a thread becomes active, but only a subscriber hears of its turns and requests. A subscriber
//! also keeps the thread loaded after its terminal has closed, so this one subscribes for a turn at a time.

use std::{collections::HashMap, mem};

use serde_json::{Value, json};
use slopdeck_core::{
    Millis,
    hook::news::{Event, News, Scene},
    wire::{Answer, Outcome},
};

use super::requests::{self, Replies};
use crate::adapter::{Adapter, Output};

/// A new thread cannot be joined until Codex has saved it, so joining is tried on this many ticks.
const MOST_TRIES: u32 = 20;
/// After this many ticks, a thread that waits with no request of a kind that we know is shown as waiting all the same.
const UNEXPLAINED: u32 = 4;
/// The follower leaves after this many ticks with no thread.
const LINGER: u32 = 40;
/// The daemon gives whole seconds, so a turn that began within this time counts as beginning now.
const JUST_NOW: Millis = 2000;
/// A turn that ended before we joined is still told if it ended within this time.
const RECENT: Millis = 10_000;
/// Our name for a dialog of which only the thread's status has told.
const DIALOG: &str = "dialog";
const UNWANTED: [&str; 5] = [
    "item/agentMessage/delta",
    "item/commandExecution/outputDelta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "turn/diff/updated",
];

pub struct Codex {
    /// The time of day, which is what the daemon's times are.
    clock: fn() -> Millis,
    threads: HashMap<String, Thread>,
    /// The method and the thread of each call that awaits its reply.
    calls: HashMap<u64, (&'static str, String)>,
    calls_made: u64,
    /// The open requests, by their ids as JSON.
    open: HashMap<String, Request>,
    ticks_alone: u32,
    outputs: Vec<Output>,
}

#[derive(Default)]
struct Thread {
    /// `None` until the daemon has described it, and for one that Codex runs for itself, such as to make a title.
    scene: Option<Scene>,
    membership: Membership,
    is_running: bool,
    /// Whether its turn is done, and that is yet to be told because its subagents are not.
    waits_for_subagents: bool,
    /// For how many ticks its status has said that it waits for a person.
    waiting_for: Option<u32>,
    /// The changes of each patch that is under way, by its item's id.
    patches: HashMap<String, Value>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Membership {
    #[default]
    Out,
    /// Its `thread/resume` has failed this many times, and is yet to be made again.
    Wanted(u32),
    Joining(u32),
    In,
    /// It is of no interest to a deck.
    Ignored,
}

struct Request {
    thread: String,
    replies: Option<Replies>,
}

impl Codex {
    pub fn new(clock: fn() -> Millis) -> Self {
        let (threads, calls, calls_made, open, ticks_alone, outputs) = Default::default();
        let mut codex = Self { clock, threads, calls, calls_made, open, ticks_alone, outputs };
        // Without the experimental members, a request would not say which further permissions it asks for.
        let capabilities = json!({ "experimentalApi": true, "optOutNotificationMethods": UNWANTED });
        let client = json!({ "name": "slopdeck", "version": env!("CARGO_PKG_VERSION") });
        codex.call("initialize", "", json!({ "clientInfo": client, "capabilities": capabilities }));
        codex
    }
}

impl Adapter for Codex {
    fn hear(&mut self, message: Value) {
        let (what, understood) = match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => return self.take_request(method, &id.to_string(), &message["params"]),
            (Some(method), None) => (method, self.take_notice(method, &message["params"])),
            (None, id) => {
                let Some((method, thread)) = id.and_then(Value::as_u64).and_then(|id| self.calls.remove(&id)) else {
                    return;
                };
                (method, self.take_reply(method, &thread, message.get("result")))
            }
        };
        if understood.is_none() {
            self.outputs.push(Output::Leave(Some(format!("its daemon's {what} is not as slopdeck knows it"))));
        }
    }

    fn answer(&mut self, id: &str, answer: Answer) {
        let Some(Request { thread, replies: Some(replies) }) = self.open.get(id) else { return };
        let (Some(result), Ok(id)) = (replies.result(&answer), serde_json::from_str::<Value>(id)) else { return };
        // A decision carries no message, so that goes ahead of it, as if it were typed during the turn.
        if let Answer::Deny { message: Some(text) } = answer {
            let (thread, input) = (thread.clone(), json!([{ "type": "text", "text": text }]));
            self.call("turn/steer", &thread, json!({ "expectedTurnId": self.turn(&thread), "input": input }));
        }
        self.outputs.push(Output::Send(json!({ "id": id, "result": result })));
    }

    fn stop(&mut self, session: &str) {
        for thread in self.running_in(session) {
            self.call("turn/interrupt", &thread, json!({ "turnId": self.turn(&thread) }));
        }
    }

    fn can_stop(&self) -> bool {
        true
    }

    fn tick(&mut self) {
        self.ticks_alone = if self.threads.is_empty() { self.ticks_alone + 1 } else { 0 };
        if self.ticks_alone > LINGER {
            self.outputs.push(Output::Leave(None));
        }
        for id in self.threads.keys().cloned().collect::<Vec<_>>() {
            let is_explained = self.open.values().any(|request| request.thread == id);
            let thread = self.threads.entry(id.clone()).or_default();
            thread.waiting_for = thread.waiting_for.map(|ticks| if is_explained { 0 } else { ticks + 1 });
            if thread.waiting_for == Some(UNEXPLAINED) {
                self.outputs.push(Output::Fault("it has asked in a way that slopdeck does not know".into()));
                self.tell(&id, Event::Asks(DIALOG.into(), None));
            } else if let Membership::Wanted(failures) = thread.membership {
                self.join(&id, failures);
            }
        }
    }

    fn outputs(&mut self) -> Vec<Output> {
        mem::take(&mut self.outputs)
    }
}

/// Each `take_` method gives `None` if a message that we know has a shape that we do not.
impl Codex {
    fn take_reply(&mut self, method: &str, id: &str, result: Option<&Value>) -> Option<()> {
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

    fn take_notice(&mut self, method: &str, params: &Value) -> Option<()> {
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
    fn take_request(&mut self, method: &str, request: &str, params: &Value) {
        let id = params["threadId"].as_str().unwrap_or_default();
        let Some(Thread { scene: Some(scene), patches, .. }) = self.threads.get(id) else { return };
        let is_secret = || params["questions"].as_array().into_iter().flatten().any(|asked| asked["isSecret"] == true);
        let read = match method {
            _ if self.open.contains_key(request) => return,
            // These are for the terminal alone.
            "item/commandExecution/requestApproval" if params.get("kind").is_some_and(|kind| kind != "command") => {
                Ok(None)
            }
            "item/tool/requestUserInput" if is_secret() => Ok(None),
            "item/permissions/requestApproval" | "mcpServer/elicitation/request" => Ok(None),
            "item/commandExecution/requestApproval" => requests::command(params, &scene.folder).map(Some).ok_or(()),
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
        let (id, folder) = (info["id"].as_str()?, info["cwd"].as_str()?.into());
        let parent = info["parentThreadId"].as_str();
        let above = parent.and_then(|parent| Some(self.threads.get(parent)?.scene.as_ref()?.session.as_str()));
        let session = above.or(parent).unwrap_or(id).into();
        let scene = Scene {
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
        thread.scene.get_or_insert(scene);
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
        if mem::replace(&mut thread.waiting_for, waits.then_some(0)).is_some_and(|ticks| ticks >= UNEXPLAINED) {
            self.tell(id, Event::Answered(DIALOG.into()));
        }
        if is_active {
            self.join_if_out(id);
        }
        Some(())
    }

    /// Catches up with a thread that has just been joined.
    fn take_latest_turn(&mut self, id: &str, joined: &Value) -> Option<()> {
        let (info, latest) = (&joined["thread"], joined["initialTurnsPage"]["data"].as_array()?.first());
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
        let (Some(thread), Some(call), Some(deed)) =
            (self.threads.get_mut(id), item["id"].as_str(), requests::deed(item))
        else {
            return;
        };
        if item["status"] == "inProgress" {
            thread.patches.extend(item.get("changes").map(|changes| (call.into(), changes.clone())));
            self.tell(id, Event::Call(call.into(), deed));
        } else {
            thread.patches.remove(call);
            // A command that fails has still run, but a patch that fails has changed nothing.
            let ran = item["status"] == "completed" || !item["exitCode"].is_null();
            self.tell(id, Event::CallOver(call.into(), ran.then_some(deed)));
        }
    }

    /// Tells of a turn, unless it is the thread's latest already.
    fn begin(&mut self, id: &str, turn: &str, age: Millis) {
        let Some(thread) = self.threads.get_mut(id) else { return };
        let Some(scene) = thread.scene.as_mut().filter(|scene| scene.turn.as_deref() != Some(turn)) else { return };
        (scene.turn, thread.is_running, thread.waits_for_subagents) = (Some(turn.into()), true, false);
        self.tell(id, Event::Began(age));
    }

    /// A session is done only once its subagents are.
    fn end(&mut self, id: &str, outcome: Outcome, cause: Option<String>) {
        let Some(thread) = self.threads.get_mut(id).filter(|thread| thread.is_running) else { return };
        let Some(session) = thread.scene.as_ref().map(|scene| scene.session.clone()) else { return };
        thread.is_running = false;
        thread.patches.clear();
        self.open.retain(|_, request| request.thread != id);
        let is_last = self.running_in(&session).is_empty();
        if session == id && outcome == Outcome::Done && !is_last {
            self.threads.entry(session).or_default().waits_for_subagents = true;
            return;
        }
        self.tell(id, Event::Ended(outcome, cause));
        if is_last && self.threads.get_mut(&session).is_some_and(|main| mem::take(&mut main.waits_for_subagents)) {
            self.tell(&session, Event::Ended(if outcome == Outcome::Failed { Outcome::Done } else { outcome }, None));
        }
    }

    fn join_if_out(&mut self, id: &str) {
        if self.threads.get(id).is_some_and(|thread| thread.membership == Membership::Out) {
            self.join(id, 0);
        }
    }

    fn join(&mut self, id: &str, failures: u32) {
        self.threads.entry(id.into()).or_default().membership = Membership::Joining(failures);
        let latest_turn = json!({ "limit": 1, "itemsView": "full" });
        self.call("thread/resume", id, json!({ "excludeTurns": true, "initialTurnsPage": latest_turn }));
    }

    fn leave(&mut self, id: &str) {
        if let Some(thread) = self.threads.get_mut(id).filter(|thread| thread.membership == Membership::In) {
            thread.membership = Membership::Out;
            self.call("thread/unsubscribe", id, json!({}));
        }
    }

    fn running_in(&self, session: &str) -> Vec<String> {
        let is_its = |thread: &Thread| thread.scene.as_ref().is_some_and(|scene| scene.session == session);
        self.threads
            .iter()
            .filter(|(_, thread)| thread.is_running && is_its(thread))
            .map(|(id, _)| id.clone())
            .collect()
    }

    fn turn(&self, id: &str) -> Option<&str> {
        self.threads.get(id)?.scene.as_ref()?.turn.as_deref()
    }

    /// How long ago a time in seconds was.
    fn age(&self, time: &Value) -> Millis {
        time.as_u64().map_or(0, |seconds| (self.clock)().saturating_sub(seconds.saturating_mul(1000)))
    }

    fn call(&mut self, method: &'static str, thread: &str, mut params: Value) {
        if !thread.is_empty() {
            params["threadId"] = thread.into();
        }
        self.calls_made += 1;
        self.calls.insert(self.calls_made, (method, thread.into()));
        self.outputs.push(Output::Send(json!({ "id": self.calls_made, "method": method, "params": params })));
    }

    fn tell(&mut self, id: &str, event: Event) {
        let scene = self.threads.get(id).and_then(|thread| thread.scene.clone());
        self.outputs.extend(scene.map(|scene| Output::Tell(News { scene, event })));
    }
}
