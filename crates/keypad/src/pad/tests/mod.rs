//! Whole scenarios on virtual time.

mod cards;
mod gallery;
mod locks;
mod steering;
mod taps;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slopdeck_core::{
    Millis,
    wire::{Answer, Leaving, Mode, Phase, SessionContent},
};
use slopdeck_remote::deck::{self, Card, Connectivity, View};
use slopdeck_steer::{Limit, Session, Usage};

use super::{Effect, Failure, Feed, Input, Pad, Steering};
use crate::{action::PLUGIN, consent::Consent, draw::Face};

/// The gateway's clock is far from ours.
const EPOCH: Millis = 1_700_000_000_000;

/// A pad whose keys are named `action` or `action.anything`.
struct Desk {
    pad: Pad,
    now: Millis,
    effects: Vec<Effect>,
}

impl Desk {
    fn new(keys: &[&str]) -> Self {
        let mut desk = Self { pad: Pad::default(), now: 0, effects: Vec::new() };
        desk.take(Input::Consent(Consent { trusts_host: Some(true), ..Consent::default() }));
        for key in keys {
            let settings = match key.split_once('.') {
                Some(("choice", option)) => json!({ "option": option.parse::<u8>().unwrap() }),
                Some(("dial", function)) => json!({ "function": function }),
                _ => json!({}),
            };
            desk.add(key, &settings);
        }
        desk.hold(&[]);
        desk.steer(&[]);
        desk.take(Input::Desktop(Err(Failure::new("NO APP", "Claude Desktop is not running."))));
        desk
    }

    fn take(&mut self, input: Input) {
        self.pad.handle(input, self.now);
        self.wait(0);
    }

    fn wait(&mut self, span: Millis) {
        let end = self.now + span;
        loop {
            self.now = end.min(self.now + self.pad.patience());
            self.effects.extend(self.pad.tick(self.now).into_iter().map(|(_, effect)| effect));
            if self.now == end {
                return;
            }
        }
    }

    fn event(&mut self, event: &str, key: &str, payload: &Value) {
        let action = format!("{PLUGIN}.{}", key.split('.').next().unwrap());
        let event = json!({ "event": event, "action": action, "context": key, "device": "pad", "payload": payload });
        self.take(Input::Host(serde_json::from_value(event).unwrap()));
    }

    fn send(&mut self, event: &str, key: &str) {
        self.event(event, key, &json!({}));
    }

    /// Adds a key, and confirms what it runs.
    fn add(&mut self, key: &str, settings: &Value) {
        self.event("willAppear", key, &json!({ "settings": settings }));
        let mut consent = self.pad.consent.clone();
        let mut waiting = BTreeMap::new();
        self.pad.update_unconfirmed(&mut waiting);
        if !waiting.is_empty() {
            consent.confirmed.extend(waiting);
            self.take(Input::Consent(consent));
        }
    }

    fn press(&mut self, key: &str) {
        self.send("keyDown", key);
        self.send("keyUp", key);
    }

    fn turn(&mut self, key: &str, ticks: i32) {
        self.event("dialRotate", key, &json!({ "ticks": ticks }));
    }

    fn view(&mut self, view: View) {
        let view = Box::new(View { link: Connectivity::Online, ..view });
        self.take(Input::Gateway(Feed::View { view, clock: EPOCH + self.now, deck: true }));
    }

    fn hold(&mut self, cards: &[Card]) {
        self.view(View { cards: cards.to_vec(), ..View::default() });
    }

    /// Puts up cards, and waits until presses count.
    fn show(&mut self, cards: &[Card]) {
        self.hold(cards);
        self.wait(500);
    }

    /// The first session is the target.
    fn steer(&mut self, sessions: &[Session]) {
        let target = sessions.first().cloned().ok_or_else(|| Failure::new("NO SESSION", "No session has the mod."));
        self.take(Input::Steering(Steering { sessions: sessions.to_vec(), target }));
    }

    fn face(&self, key: &str) -> Face {
        self.pad.faces().into_iter().find(|(id, _)| *id == key).unwrap().1
    }

    fn reads(&self, key: &str) -> String {
        self.face(key).draw().words.join("|")
    }

    fn answers(&self) -> Vec<(&str, Answer)> {
        let answers = self.effects.iter().filter_map(|effect| match effect {
            Effect::Answer(card, answer) => Some((card.id.as_str(), answer.clone())),
            _ => None,
        });
        answers.collect()
    }

    fn alerts(&self) -> usize {
        self.effects.iter().filter(|effect| matches!(effect, Effect::Alert(_))).count()
    }

    /// The effects since the last call, other than alerts.
    fn deeds(&mut self) -> Vec<Effect> {
        self.effects.drain(..).filter(|effect| !matches!(effect, Effect::Alert(_))).collect()
    }
}

fn card(id: &str, tool: &str, body: &Value, more: &Value) -> Card {
    let mut content = json!({
        "project": "storefront", "session": "s1", "tool": tool, "body": body,
        "fields": [], "cut": false, "suggestions": [], "terminal": "mirrors",
    });
    content.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let content = Some(serde_json::from_value(content).unwrap());
    Card { id: id.into(), session: "s1".into(), expires_at: EPOCH + 540_000, lasting: None, content, sealed: true }
}

fn command_with(id: &str, command: &str, more: &Value) -> Card {
    card(id, "Bash", &json!({ "type": "command", "command": command }), more)
}

fn command(id: &str, command: &str) -> Card {
    command_with(id, command, &json!({}))
}

fn risky(id: &str) -> Card {
    command_with(
        id,
        "git push -f origin main",
        &json!({ "risk": { "tier": "high", "reason": "rewrites remote history" } }),
    )
}

fn plan(id: &str) -> Card {
    card(id, "ExitPlanMode", &json!({ "type": "plan", "plan": "Add the index" }), &json!({ "modes": Mode::ALL }))
}

/// Each question is its text, its options, and whether several may be chosen.
fn questions(asked: &[(&str, &[&str], bool)]) -> Card {
    let question = |(text, options, several): &(&str, &[&str], bool)| {
        let options: Vec<_> = options.iter().map(|label| json!({ "label": label })).collect();
        json!({ "question": text, "options": options, "multiSelect": several })
    };
    let body = json!({ "type": "questions", "questions": asked.iter().map(question).collect::<Vec<_>>() });
    card("q", "AskUserQuestion", &body, &json!({}))
}

fn session(id: &str, project: &str) -> Session {
    let limits = vec![Limit { kind: "five_hour".into(), percent: 17, resets_at: None }];
    Session {
        id: id.into(),
        agent: None,
        project: project.into(),
        name: Vec::new(),
        folder: project.into(),
        target: false,
        busy: true,
        waiting: false,
        model: Some("claude-opus-5-6".into()),
        effort: Some("high".into()),
        usage: Usage { context: Some(62), cost_usd: Some(1.5), limits, ..Usage::default() },
    }
}

/// A turn that began at the epoch.
fn turn(project: &str, phase: Phase, ended_after: Option<Millis>) -> deck::Session {
    deck::Session {
        id: project.into(),
        phase,
        started_at: Some(EPOCH),
        ended_at: ended_after.map(|span| EPOCH + span),
        stale_at: ended_after.is_none().then_some(EPOCH + 600_000),
        waiting_since: None,
        moved_at: None,
        refused: false,
        unattended: false,
        content: Some(SessionContent { project: project.into(), ..SessionContent::default() }),
        gauge: None,
    }
}

/// A view of these sessions, of which the first is the active one.
fn view_of(sessions: &[deck::Session]) -> View {
    View { active: sessions.first().cloned(), sessions: sessions.to_vec(), ..View::default() }
}
