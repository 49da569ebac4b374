//! The lines of JSON between a bridge and the mod (`mod/hooks/register.ts`).

use std::{
    collections::HashMap,
    io::Write,
    path::PathBuf,
    sync::{Mutex, mpsc},
    thread,
    time::Duration,
};

use serde::Deserialize;
use serde_json::json;
use slopdeck_client::{now, visible_line};
use slopdeck_core::Millis;

use super::lock;
use crate::{Error, Limit, Usage};

/// How long after it was asked for a call may still be made.
pub const PATIENCE_MS: Millis = 10_000;

/// The deadline for a call that is asked for now.
pub fn deadline() -> Millis {
    now() + PATIENCE_MS
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "camelCase")]
pub enum Event {
    Session {
        id: String,
        folder: PathBuf,
        model: Option<String>,
        usage: ClaudeUsage,
    },
    /// A prompt or a command came in, from anywhere but this mod.
    Input {
        origin: Option<String>,
        command: Option<String>,
    },
    Status {
        status: Status,
    },
    Effort {
        level: Option<String>,
    },
    /// What Claude Code would give a hook, for an event that has none of ours.
    Hook {
        payload: serde_json::Value,
    },
    /// Something in `Session` may have changed.
    Changed,
    Returned {
        id: u64,
        result: Option<Returned>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Idle,
    Waiting,
    #[serde(other)]
    Busy,
}

#[derive(Clone, Copy)]
pub enum Call<'a> {
    /// Asks for an [`Event::Session`].
    Describe,
    Abort,
    Prompt(&'a str),
    Command(&'a str, &'a str),
    Model(&'a str),
    Read,
    Append(&'a str),
    Replace(&'a str),
    /// Shows a line under the composer, or with no text takes it away.
    Status(&'a str),
}

/// The members that matter of whatever a call returned.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Returned {
    text: Option<String>,
    #[serde(alias = "drop")]
    deny: Option<String>,
    is_filled: Option<bool>,
    refusal: Option<String>,
}

/// A call's text, or why it did nothing.
pub type Outcome = Result<String, Error>;

impl Returned {
    /// Claude Code gives its reasons as sentences. One that is reworded is still passed on, as `Refused`.
    fn outcome(self) -> Outcome {
        match (self.deny, self.is_filled, self.refusal.as_deref()) {
            (Some(why), ..) if why.contains("no turn is running") => Err(Error::Idle),
            (Some(why), ..) if why == "the call came too late" => Err(Error::NoAnswer),
            (Some(why), ..) if why.contains("nobody has sent input since") => Err(Error::Interrupted),
            (Some(why), ..) => {
                let after_call_name = why.strip_prefix("slopdeck: $.").and_then(|rest| rest.split_once(": "));
                Err(Error::Refused(visible_line(after_call_name.map_or(&why, |(_, why)| why))))
            }
            (None, Some(false), Some("dialog")) => Err(Error::Dialog),
            (None, Some(false), _) => Err(Error::Refused("the composer did not take the text".into())),
            _ => Ok(self.text.unwrap_or_default()),
        }
    }
}

pub struct Calls {
    /// Written by a thread of its own, so that a session that stops reading blocks nobody.
    lines: mpsc::Sender<String>,
    /// The last id given out, and who waits for each call.
    calls: Mutex<(u64, HashMap<u64, mpsc::Sender<Outcome>>)>,
}

impl Calls {
    pub fn new(mut output: impl Write + Send + 'static) -> Self {
        let (lines, queue) = mpsc::channel::<String>();
        thread::spawn(move || {
            queue.iter().try_for_each(|line| writeln!(output, "{line}").and_then(|()| output.flush()))
        });
        Self { lines, calls: Mutex::default() }
    }

    pub fn start(&self, call: Call, deadline: Millis) -> mpsc::Receiver<Outcome> {
        let (name, text, args) = match call {
            Call::Describe => ("describe", "", ""),
            Call::Abort => ("abort", "", ""),
            Call::Prompt(text) => ("prompt", text, ""),
            Call::Command(name, args) => ("command", name, args),
            Call::Model(name) => ("model", name, ""),
            Call::Read => ("read", "", ""),
            Call::Append(text) => ("append", text, ""),
            Call::Replace(text) => ("replace", text, ""),
            Call::Status(text) => ("status", text, ""),
        };
        let (sender, receiver) = mpsc::channel();
        let (id, waiting) = &mut *lock(&self.calls);
        *id += 1;
        waiting.insert(*id, sender);
        let line = json!({ "id": id, "deadline": deadline, "call": name, "text": text, "args": args });
        let _ = self.lines.send(line.to_string());
        receiver
    }

    /// Makes a call that returns at once, and waits for it until a little past its deadline.
    pub fn call(&self, call: Call, deadline: Millis) -> Outcome {
        let patience = Duration::from_millis(deadline.saturating_sub(now()) + 1000);
        self.start(call, deadline).recv_timeout(patience).unwrap_or(Err(Error::NoAnswer))
    }

    pub fn returned(&self, id: u64, result: Option<Returned>) {
        if let Some(waiter) = lock(&self.calls).1.remove(&id) {
            let _ = waiter.send(result.unwrap_or_default().outcome());
        }
    }
}

/// What `$.session.usage()` returns.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaudeUsage {
    context: Context,
    rate_limits: Vec<RateLimit>,
    cost: Option<Cost>,
}

#[derive(Default, Deserialize)]
struct Context {
    tokens: Option<u64>,
    window: Option<u64>,
    percent: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RateLimit {
    kind: String,
    percent_used: f64,
    resets_at: Option<String>,
}

#[derive(Deserialize)]
struct Cost {
    usd: Option<f64>,
}

impl From<ClaudeUsage> for Usage {
    fn from(usage: ClaudeUsage) -> Self {
        #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "clamped first")]
        let whole = |percent: f64| percent.clamp(0.0, 100.0).round() as u8;
        let limit = |limit: RateLimit| Limit {
            kind: limit.kind,
            percent: whole(limit.percent_used),
            resets_at: limit.resets_at,
        };
        Self {
            context: usage.context.percent.map(whole),
            tokens: usage.context.tokens,
            window: usage.context.window,
            cost_usd: usage.cost.and_then(|cost| cost.usd),
            limits: usage.rate_limits.into_iter().map(limit).collect(),
        }
    }
}
