//! Sends the keys' requests to `slopdeck-desktop serve`, which answers each once and in order.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::{Inbox, companion::Companion};
use crate::{
    pad::{Failure, Input, Outcome},
    workstation::Workstation,
};

/// Reading the whole tree is slow, and costs the app too.
const POLL: Duration = Duration::from_secs(5);

/// The requests that await a reply: each one's key and verb.
#[derive(Clone, Default)]
struct Pending(Arc<Mutex<VecDeque<(String, String)>>>);

impl Pending {
    fn lock(&self) -> MutexGuard<'_, VecDeque<(String, String)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct DesktopService {
    companion: Companion,
    pending: Pending,
    polled: Option<Instant>,
}

impl DesktopService {
    pub fn new(workstation: Workstation, inbox: Inbox) -> Self {
        let pending = Pending::default();
        let awaiting = pending.clone();
        let companion = Companion::new("slopdeck-desktop", workstation, move |line| match line {
            Ok(reply) => awaiting
                .lock()
                .pop_front()
                .into_iter()
                .for_each(|(key, verb)| inbox.input(understand(key, &verb, reply.clone()))),
            Err(failure) => {
                for (key, _) in awaiting.lock().drain(..).filter(|(_, verb)| verb != "status") {
                    inbox.outcome(key, Outcome::Failed(failure.clone()));
                }
                inbox.input(Input::Desktop(Err(failure)));
            }
        });
        Self { companion, pending, polled: None }
    }

    /// Asks what the app shows, now and then, and as soon as a burst of actions is over.
    pub fn watch(&mut self) {
        if !self.pending.lock().is_empty() {
            // The wait counts from the reply, or a slow tree would be read without a break.
            self.polled = self.polled.map(|_| Instant::now());
        } else if self.companion.wake() && self.polled.is_none_or(|at| at.elapsed() > POLL) {
            let _ = self.send(String::new(), json!({ "do": "status" }));
            self.polled = Some(Instant::now());
        }
    }

    pub fn send(&mut self, key: String, request: Value) -> Result<(), Failure> {
        self.companion.wake();
        let verb = request["do"].as_str().unwrap_or_default().to_owned();
        // A knob's next tick would wait behind the reading.
        self.polled = matches!(verb.as_str(), "turn" | "scroll").then(Instant::now);
        self.pending.lock().push_back((key, verb));
        self.companion.send(request).inspect_err(|_| self.pending.lock().clear())
    }
}

fn understand(key: String, verb: &str, mut reply: Value) -> Input {
    let value = reply["value"].as_str().map(str::to_owned);
    let result = if reply["ok"] == true {
        Ok(reply["status"].take())
    } else {
        Err(serde_json::from_value(reply).unwrap_or_default())
    };
    let outcome = match (verb, result, value) {
        ("status", status, _) => {
            return Input::Desktop(status.map(|status| serde_json::from_value(status).unwrap_or_default()));
        }
        (_, Err(failure), _) => Outcome::Failed(failure),
        ("turn", _, Some(item)) => Outcome::Highlighted(item),
        ("cycle" | "pick", _, Some(item)) => Outcome::Said(item),
        ("turn" | "pick" | "scroll" | "session", ..) => Outcome::Quiet,
        _ => Outcome::Done,
    };
    Input::Outcome { key, outcome }
}
