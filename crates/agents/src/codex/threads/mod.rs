//! Follows the daemon's threads as a second client, beside the terminal.
//!
//! Every client hears when a thread becomes active, but only a subscriber hears of its turns and requests. A subscriber
//! also keeps the thread loaded after its terminal has closed, so this one subscribes for a turn at a time.

mod messages;

use std::{collections::HashMap, mem};

use serde_json::{Value, json};
use slopdeck_core::{
    Millis,
    hook::news::{Context, Event, News},
    wire::{Answer, Outcome},
};

use super::requests::Replies;
use crate::adapter::{Adapter, Output};

/// After this many ticks, a thread that waits with no request of a kind that we know is shown as waiting all the same.
const UNEXPLAINED: u32 = 4;
/// The follower leaves after this many ticks with no thread.
const LINGER: u32 = 40;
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
    context: Option<Context>,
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
        let mut codex = Self {
            clock,
            threads: HashMap::new(),
            calls: HashMap::new(),
            calls_made: 0,
            open: HashMap::new(),
            ticks_alone: 0,
            outputs: Vec::new(),
        };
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
            let thread = thread.clone();
            let input = json!([{ "type": "text", "text": text }]);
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

impl Codex {
    /// Tells of a turn, unless it is the thread's latest already.
    fn begin(&mut self, id: &str, turn: &str, age: Millis) {
        let Some(thread) = self.threads.get_mut(id) else { return };
        let Some(context) = thread.context.as_mut().filter(|context| context.turn.as_deref() != Some(turn)) else {
            return;
        };
        context.turn = Some(turn.into());
        thread.is_running = true;
        thread.waits_for_subagents = false;
        self.tell(id, Event::Began(age));
    }

    /// A session is done only once its subagents are.
    fn end(&mut self, id: &str, outcome: Outcome, cause: Option<String>) {
        let Some(thread) = self.threads.get_mut(id).filter(|thread| thread.is_running) else { return };
        let Some(session) = thread.context.as_ref().map(|context| context.session.clone()) else { return };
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
        let is_its = |thread: &Thread| thread.context.as_ref().is_some_and(|context| context.session == session);
        self.threads
            .iter()
            .filter(|(_, thread)| thread.is_running && is_its(thread))
            .map(|(id, _)| id.clone())
            .collect()
    }

    fn turn(&self, id: &str) -> Option<&str> {
        self.threads.get(id)?.context.as_ref()?.turn.as_deref()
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
        let context = self.threads.get(id).and_then(|thread| thread.context.clone());
        self.outputs.extend(context.map(|context| Output::Tell(News { context, event })));
    }
}
