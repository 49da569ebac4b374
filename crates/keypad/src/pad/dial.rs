//! Dials: turning chooses and changes nothing, pressing picks.

use serde_json::json;
use slopdeck_core::Millis;
use slopdeck_steer::{self as steer, EFFORTS, MODELS, Session};

use super::{
    Effect, Failure, Pad, Route,
    press::{Pressed, not_claudes, plainly},
};
use crate::{
    action::{Action, Function},
    draw::{Button, Finish},
};

/// How long a choice waits to be picked.
const PATIENCE: Millis = 6000;

pub struct Choosing {
    pub key: String,
    pub until: Millis,
    function: Function,
    /// What the choice is for, as the face names it.
    subject: String,
    label: String,
    pick: Pick,
}

enum Pick {
    /// This item of the dial's list, for the session that was named when the turning began.
    Setting {
        session: String,
        at: usize,
    },
    Session(String),
    /// Whatever Desktop's menu highlights.
    Highlighted,
}

fn offered(function: Function) -> &'static [&'static str] {
    if function == Function::Model { MODELS } else { EFFORTS }
}

/// Where a session's setting is in the dial's list.
fn position(function: Function, session: &Session) -> Option<usize> {
    offered(function).iter().position(|name| match function {
        Function::Model => session.model.as_ref().is_some_and(|model| model.to_lowercase().contains(name)),
        _ => session.effort.as_deref() == Some(name),
    })
}

/// Moves round a list. From nowhere, one tick either way lands on an end.
fn step(from: Option<usize>, ticks: i32, length: usize) -> usize {
    let start = from.unwrap_or(if ticks > 0 { length - 1 } else { 0 });
    let distance = ticks.unsigned_abs() as usize % length;
    (start + if ticks > 0 { distance } else { length - distance }) % length
}

impl Pad {
    pub(super) fn turned(&mut self, id: &str, ticks: i32) {
        if let Some(lock) = self.keys.get(id).and_then(|key| self.lock(id, key)) {
            return self.finish(id, Err(lock.failure()));
        }
        if let Some(key) = self.keys.get_mut(id).filter(|key| key.action == Action::Dial && ticks != 0) {
            key.notice = None;
            let function = key.settings.function;
            let result = self.turn(id, function, ticks);
            self.finish(id, result);
        }
    }

    fn turn(&mut self, id: &str, function: Function, ticks: i32) -> Pressed {
        let before = self.choosing.as_ref().filter(|choosing| choosing.key == id).map(|choosing| &choosing.pick);
        let sessions = &self.steering.sessions;
        let (subject, label, pick) = match self.dial_route(function) {
            _ if function == Function::Session && !sessions.is_empty() => {
                let from = match before {
                    Some(Pick::Session(chosen)) => Some(chosen),
                    _ => self.steering.target.as_ref().ok().map(|target| &target.id),
                };
                let at = step(sessions.iter().position(|session| Some(&session.id) == from), ticks, sessions.len());
                let place = format!("{} of {}", at + 1, sessions.len());
                (place, self.name(&sessions[at]), Pick::Session(sessions[at].id.clone()))
            }
            Route::Mod(Session { agent: Some(agent), .. }) => return Err(not_claudes(agent)),
            Route::Mod(target) => {
                let from = match before {
                    Some(Pick::Setting { session, at }) if *session == target.id => Some(*at),
                    _ => position(function, target),
                };
                let at = step(from, ticks, offered(function).len());
                (
                    self.name(target),
                    offered(function)[at].to_uppercase(),
                    Pick::Setting { session: target.id.clone(), at },
                )
            }
            Route::Desktop(_) => {
                return Ok(Some(Effect::Desktop(match function {
                    Function::Scroll | Function::Session => json!({ "do": function.name(), "ticks": ticks }),
                    _ => json!({ "do": "turn", "control": function.name(), "ticks": ticks }),
                })));
            }
            Route::Nowhere(failure) => return Err(failure.clone()),
        };
        self.choosing = Some(Choosing { key: id.into(), until: self.now + PATIENCE, function, subject, label, pick });
        Ok(None)
    }

    pub(super) fn highlighted(&mut self, id: &str, label: String) {
        if let Some(function) = self.keys.get(id).map(|key| key.settings.function) {
            let key = id.into();
            let until = self.now + PATIENCE;
            let subject = "Desktop".into();
            self.choosing = Some(Choosing { key, until, function, subject, label, pick: Pick::Highlighted });
        }
    }

    pub(super) fn pick(&mut self, id: &str, function: Function) -> Pressed {
        let chosen = self.choosing.take_if(|choosing| choosing.key == id).map(|choosing| choosing.pick);
        Ok(Some(match (chosen, self.dial_route(function)) {
            (Some(Pick::Session(session)), _) => Effect::Target(session),
            (Some(Pick::Setting { session, at }), _) => {
                let change = if function == Function::Model { steer::Action::Model } else { steer::Action::Effort };
                Effect::Steer { session, action: change(offered(function)[at].into()) }
            }
            (_, Route::Desktop(_)) if matches!(function, Function::Scroll | Function::Session) => {
                return Err(plainly("This dial acts as it turns, and has nothing to pick."));
            }
            (_, Route::Desktop(_)) => Effect::Desktop(json!({ "do": "pick", "control": function.name() })),
            (_, Route::Mod(_)) => return Err(Failure::new("TURN FIRST", "Turn the dial to choose, then press it.")),
            (_, Route::Nowhere(failure)) => return Err(failure.clone()),
        }))
    }

    pub(super) fn dial_face(&self, id: &str, function: Function) -> Button {
        if let Some(choosing) = self.choosing.as_ref().filter(|choosing| choosing.key == id) {
            return choosing.face();
        }
        let icon = ["chip", "bolt", "stack", "shield", "scroll"][function as usize];
        let button = Button::new(icon, function.name().to_uppercase(), Action::Dial.entry().colour);
        let (caption, value) = match (self.dial_route(function), function) {
            (Route::Mod(session), Function::Session) => (String::new(), Some(self.name(session))),
            (Route::Mod(session), _) => {
                let listed = position(function, session).map(|at| offered(function)[at].to_uppercase());
                let told = if function == Function::Model { &session.model } else { &session.effort };
                (self.name(session), listed.or_else(|| told.clone()))
            }
            (Route::Desktop(desktop), Function::Model) => ("Desktop".into(), desktop.model.clone()),
            (Route::Desktop(desktop), Function::Effort) => ("Desktop".into(), desktop.effort.clone()),
            (Route::Desktop(desktop), Function::Mode) => ("Desktop".into(), desktop.mode.clone()),
            (Route::Desktop(_), _) => ("Desktop".into(), None),
            (Route::Nowhere(failure), Function::Session) if !self.steering.sessions.is_empty() => {
                (failure.brief.clone(), None)
            }
            (Route::Nowhere(failure), _) => return button.caption(&failure.brief).finish(Finish::Dark),
        };
        value.iter().fold(button.caption(caption), |button, value| button.saying(value))
    }
}

impl Choosing {
    pub fn face(&self) -> Button {
        let label = format!("{}?", self.function.name().to_uppercase());
        Button::new("dial", label, Action::Dial.entry().colour)
            .caption(&self.subject)
            .saying(&self.label)
            .finish(Finish::Lit)
    }
}
