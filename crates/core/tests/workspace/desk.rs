//! A workspace with one deck, a clock, and the captured payloads.

use serde_json::{Value, json};
use slopdeck_core::{
    Millis,
    direct::Hold,
    hook::{self, Hook, Origin},
    hub::Hub,
    settings::Settings,
    wire::{CardId, Ended, Leaving, Message, Opaque, Phase, Session, State},
    workspace::{ConnectionId, Delivery, Output},
};

pub const START: Millis = 1_800_000_000_000;
pub const PAYLOADS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/payloads");

/// A captured payload, moved into session `s1` and turn `t1`.
pub fn payload(name: &str) -> Value {
    let mut payload: Value =
        serde_json::from_slice(&std::fs::read(format!("{PAYLOADS}/{name}.json")).unwrap()).unwrap();
    (payload["session_id"], payload["prompt_id"]) = (json!("s1"), json!("t1"));
    payload
}

pub fn with(mut payload: Value, key: &str, value: impl Into<Value>) -> Value {
    payload[key] = value.into();
    payload
}

pub fn in_session(name: &str, session: &str) -> Value {
    with(payload(name), "session_id", session)
}

pub fn in_turn(name: &str, turn: &str) -> Value {
    with(payload(name), "prompt_id", turn)
}

pub fn request(tool: &str, input: Value) -> Value {
    with(with(payload("PermissionRequest.Bash"), "tool_name", tool), "tool_input", input)
}

pub fn read(payload: &Value) -> Option<Hook> {
    let holds = payload["hook_event_name"] == "PermissionRequest" || payload["hook_event_name"] == "PreToolUse";
    hook::read(payload.to_string().as_bytes(), Origin { holds, ..Origin::default() }).unwrap()
}

/// Property tests run the same cases every time.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(8484);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

pub fn empty_hub(epoch: &str) -> Hub {
    Hub::new(Settings::read(|_| None).unwrap().timing, epoch, false)
}

pub struct Desk {
    pub hub: Hub,
    pub now: Millis,
    pub deck: ConnectionId,
    outputs: Vec<Output>,
    replies: Vec<(CardId, String)>,
}

impl Desk {
    pub fn new() -> Self {
        let mut hub = empty_hub("e");
        let deck = hub.with(START, |workspace| workspace.connect(START, None, None));
        Self { hub, now: START, deck, outputs: Vec::new(), replies: Vec::new() }
    }

    pub fn connect(&mut self, id: Option<&str>, last_event: Option<&str>) -> ConnectionId {
        self.hub.with(self.now, |workspace| workspace.connect(self.now, id.map(Into::into), last_event))
    }

    pub fn disconnect(&mut self, deck: ConnectionId) {
        self.hub.with(self.now, |workspace| workspace.disconnect(self.now, deck));
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.hub.workspace().next_deadline()
    }

    /// The same desk after a sleep, with its first deck still connected.
    pub fn slept(&self) -> Self {
        let mut hub = empty_hub("later");
        hub.restore(self.now, &self.hub.snapshot(self.now), &[self.deck]);
        Self { hub, now: self.now, deck: self.deck, outputs: Vec::new(), replies: Vec::new() }
    }

    /// A desk whose session `s1` has just begun turn `t1`.
    pub fn prompted() -> Self {
        let mut desk = Self::new();
        desk.event("UserPromptSubmit");
        desk
    }

    pub fn pass(&mut self, span: Millis) -> &mut Self {
        self.now += span;
        self.hub.tick(self.now);
        self
    }

    pub fn event(&mut self, name: &str) -> &mut Self {
        self.send(&payload(name))
    }

    pub fn send(&mut self, payload: &Value) -> &mut Self {
        if let Some(hook) = read(payload) {
            _ = self.hub.hear(self.now, hook);
        }
        self
    }

    pub fn try_hold(&mut self, payload: &Value) -> Option<CardId> {
        let hook = read(payload).unwrap();
        match self.hub.hear(self.now, hook) {
            Hold::Up(card) => Some(card),
            Hold::Over(_) => None,
        }
    }

    pub fn hold(&mut self, name: &str) -> CardId {
        self.try_hold(&payload(name)).unwrap()
    }

    pub fn answer(&mut self, card: &CardId, action: &str) -> &mut Self {
        let answer = Opaque::new(&json!({ "action": action }));
        assert_eq!(self.hub.answer(self.now, card, &answer), Ok(Delivery::OnItsWay));
        self
    }

    pub fn state(&self) -> State {
        self.hub.workspace().state(self.now)
    }

    pub fn active(&self) -> Session {
        self.state().active.unwrap()
    }

    /// The active session's phase, start and end, the times counted from [`START`].
    pub fn turn(&self) -> (Phase, Option<Millis>, Option<Millis>) {
        let active = self.active();
        (active.phase, active.started_at.map(|at| at - START), active.ended_at.map(|at| at - START))
    }

    pub fn cards(&self) -> Vec<CardId> {
        self.state().cards.into_iter().map(|card| card.id).collect()
    }

    pub fn outputs(&mut self) -> &[Output] {
        self.outputs.extend(self.hub.outputs());
        &self.outputs
    }

    pub fn sent_to(&mut self, link: ConnectionId) -> Vec<(Option<String>, Message)> {
        let sent = self.outputs().iter().filter_map(|output| match output {
            Output::Send { to, id, message } if to.contains(&link) => Some((id.clone(), *message.clone())),
            _ => None,
        });
        sent.collect()
    }

    /// Whether each ending so far alerted.
    pub fn alerts(&mut self) -> Vec<bool> {
        let sent = self.sent_to(self.deck).into_iter();
        sent.filter_map(
            |(_, message)| if let Message::Ended(Ended { alert, .. }) = message { Some(alert) } else { None },
        )
        .collect()
    }

    pub fn reply(&mut self, wanted: &CardId) -> Option<String> {
        self.replies.extend(self.hub.replies());
        self.replies.iter().find(|(card, _)| card == wanted).map(|(_, reply)| reply.clone())
    }

    /// Why the first deck was last told that a card had left.
    pub fn why_left(&mut self, card: &CardId) -> Option<Leaving> {
        self.sent_to(self.deck).into_iter().rev().find_map(|(_, message)| match message {
            Message::Left(left) if left.id == *card => Some(left.why),
            _ => None,
        })
    }
}
