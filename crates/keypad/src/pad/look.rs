//! What each key shows.

use std::path::Path;

use slopdeck_core::{
    Millis,
    wire::{Answer, Mode, Tier},
};
use slopdeck_steer::Session;

use super::{
    Key, Notice, Pad, Route, Run, Voice, pages,
    review::{Bar, Review},
    status::stopwatch,
};
use crate::{
    action::{Action, COLOURS},
    draw::{Button, Colour, Face, Finish, Picture},
};

impl Notice {
    pub fn face(&self, button: Button) -> Button {
        let colour = if self.bad { Colour::YELLOW } else { button.colour };
        Button { colour, ..button }.caption("").saying(&self.words).finish(Finish::Plain)
    }
}

impl Key {
    /// What holding it does, in a word.
    pub(super) fn deed(&self) -> &'static str {
        match self.action {
            Action::Archive => "ARCHIVE",
            Action::Dispatch => "CANCEL",
            _ => "APPROVE",
        }
    }
}

impl Pad {
    /// Every key that is showing, with its face. Status comes first, so that a card is never later than its Approve.
    pub fn faces(&self) -> Vec<(&String, Face)> {
        let mut keys: Vec<_> = self.showing().collect();
        keys.sort_by_key(|(_, key)| key.action as usize);
        keys.into_iter().map(|(id, key)| (id, self.face(id, key))).collect()
    }

    /// The session's name in few letters. With no name from the station, part of the id tells two of a project apart.
    pub(super) fn name(&self, session: &Session) -> String {
        if !session.name.is_empty() {
            return session.name.join(" ");
        }
        let shared =
            self.steering.sessions.iter().any(|other| other.project == session.project && other.id != session.id);
        if shared {
            format!("{} {}", session.project, session.id.chars().take(3).collect::<String>())
        } else {
            session.project.clone()
        }
    }

    fn face(&self, id: &str, key: &Key) -> Face {
        if let Some(lock) = self.lock(id, key) {
            return if key.action == Action::Dial { Face::Knob(lock.face()) } else { lock.face().into() };
        }
        let resting = key.action.button();
        let button = match (key.action, &key.notice, &self.workspace.view) {
            (Action::Status, _, _) if self.review.is_some() || key.notice.is_none() => return self.status_face(),
            (_, Some(notice), _) => notice.face(resting),
            (action, _, Err(_)) if action.needs_gateway() => resting.caption("offline").finish(Finish::Offline),
            (Action::Usage, ..) => return self.usage_face(),
            (Action::Approve, ..) => self.over_card(resting, Self::approve_face),
            (Action::Deny, ..) => match (self.over_card(resting, Self::deny_face), &self.parting) {
                (button, None) => button,
                // With no card to deny, the key is too dark to read.
                (button, Some(parting)) if button.finish == Finish::Dark => {
                    Button::new("", "", Colour::YELLOW).caption(&parting.session).saying(parting.words)
                }
                (button, Some(parting)) => button.caption(&parting.session).saying(parting.words),
            },
            (Action::Choice, ..) => self.choice_face(key.settings.option()),
            (Action::Next, ..) => self.next_face(resting),
            (Action::Go, ..) => match self.destination() {
                Some(session) => resting.caption(self.workspace.name_of(session)),
                None => resting.finish(Finish::Dark),
            },
            (Action::Pause, _, Ok(view)) if view.paused => {
                Button::new("play", "RESUME", Colour::PURPLE).finish(Finish::Lit)
            }
            (Action::Sessions, ..) => {
                let running = self.workspace.running(self.now);
                let colour = if running > 0 { resting.colour } else { Colour::GREY };
                Button::new("", "RUNNING", colour).picture(Picture::Large(running.to_string()))
            }
            (Action::Stop, ..) => self.stop_face(resting),
            (Action::Send | Action::Fork, ..) => self.routed(resting),
            (Action::Keycap, ..) if key.settings.prompt.trim().is_empty() => {
                resting.caption("no prompt").finish(Finish::Dark)
            }
            (Action::Keycap, ..) => self.routed(dressed(key)),
            (Action::Dispatch, ..) => self.dispatch_face(id, key),
            (Action::Dial, ..) => self.dial_face(id, key.settings.function),
            (Action::Voice, ..) => self.voice_face(resting),
            (Action::Mode | Action::Archive, ..) => match &self.desktop {
                Ok(desktop) => {
                    let mode = desktop.mode.iter().filter(|_| key.action == Action::Mode);
                    mode.fold(resting.caption("Desktop"), |button, mode| button.saying(mode))
                }
                Err(failure) => resting.caption(&failure.brief).finish(Finish::Dark),
            },
            (Action::Status | Action::Pause, ..) => resting,
        };
        let button = key.hold.iter().fold(button, |button, hold| hold.face(self.now, button, key.deed()));
        if key.action == Action::Dial { Face::Knob(button) } else { button.into() }
    }

    /// Dark with no card, and lit only once a press would count.
    fn over_card(&self, resting: Button, face: impl Fn(&Self, &Review, Button) -> Button) -> Button {
        let Some(review) = &self.review else {
            return resting.finish(Finish::Dark);
        };
        match face(self, review, resting) {
            button if button.finish == Finish::Lit && self.now < self.settled_at => button.finish(Finish::Plain),
            button => button,
        }
    }

    fn approve_face(&self, review: &Review, resting: Button) -> Button {
        match (self.bar(review), review.question()) {
            (Some(Bar::Unread { seen, of }), _) => {
                Button::new("eye", "READ IT", Colour::YELLOW).caption(format!("{seen} of {of}"))
            }
            (Some(bar), _) => {
                Button::new("lock", "APPROVE", Colour::GREY).caption(bar.failure().brief).finish(Finish::Dark)
            }
            (None, Some(question)) if question.multi_select => {
                let button =
                    Button::new("check", "CONFIRM", resting.colour).caption(format!("{} chosen", review.ticked.len()));
                button.finish(if review.ticked.is_empty() { Finish::Dark } else { Finish::Lit })
            }
            (None, Some(_)) => resting.finish(Finish::Dark),
            (None, None) => match (review.risk(Tier::High), review.risk(Tier::Notable)) {
                (Some(risk), _) => Button::new("", "HOLD", Colour::ORANGE).saying(&risk.reason),
                (_, Some(risk)) => resting.saying(&risk.reason),
                (None, None) => resting,
            }
            .caption(if review.card.sealed { "" } else { "unsealed" })
            .finish(Finish::Lit),
        }
    }

    fn deny_face(&self, review: &Review, resting: Button) -> Button {
        let now = self.workspace.clock(self.now);
        // A card with no time-out shows how long it has waited.
        let left = stopwatch(match review.card.lasting {
            Some(lasting) => now.saturating_sub(lasting.raised_at),
            None => review.card.expires_at.saturating_sub(now),
        });
        let caption = match self.cards().len() {
            0 | 1 => left,
            held => format!("{left}  +{}{}", held - 1, if self.urgent().is_some() { "!" } else { "" }),
        };
        // Status shows the next card, so this is the only room to say that the last answer is still on its way.
        let caption = if self.outbox.waiting(self.now).is_some() { "last: sending".into() } else { caption };
        let button =
            if review.refusal() == Answer::Ask { Button::new("terminal", "TERMINAL", Colour::GREY) } else { resting };
        button.caption(caption).finish(Finish::Lit)
    }

    /// The time left to a card behind this one that is about to expire.
    fn urgent(&self) -> Option<Millis> {
        self.queue.urgent(&self.cards(), self.workspace.clock(self.now))
    }

    fn next_face(&self, resting: Button) -> Button {
        let behind = self.cards().len().saturating_sub(1);
        let counted = resting.clone().picture(Picture::Large(format!("+{behind}")));
        match self.urgent() {
            _ if behind == 0 => resting.finish(Finish::Dark),
            Some(left) => Button { colour: Colour::RED, ..counted }
                .caption(format!("ends {}", stopwatch(left)))
                .finish(Finish::Lit),
            None => counted.caption("waiting"),
        }
    }

    fn choice_face(&self, option: usize) -> Button {
        let resting = Action::Choice.button().picture(Picture::Large((option + 1).to_string()));
        self.over_card(resting, |pad, review, resting| {
            let question = review.question();
            let offered = question.and_then(|question| Some(question.options.get(option)?.label.as_str()));
            let label = offered.or(review.mode(option).map(Mode::name)).and_then(pages::choice_label);
            let several = question.is_some_and(|question| question.multi_select);
            let (finish, colour) = match pad.bar(review) {
                None if review.ticked.contains(&option) => (Finish::Lit, Colour::GREEN),
                None if !several => (Finish::Lit, resting.colour),
                None | Some(Bar::Unread { .. }) => (Finish::Plain, resting.colour),
                Some(_) => return resting.finish(Finish::Dark),
            };
            label.map_or(resting.finish(Finish::Dark), |lines| {
                Button::new("", if question.is_some() { "" } else { "HOLD" }, colour)
                    .picture(Picture::Lines(lines))
                    .finish(finish)
            })
        })
    }

    /// Names the session that a press would reach, or says why there is none.
    fn routed(&self, button: Button) -> Button {
        match self.route() {
            Route::Mod(session) => button.caption(self.name(session)),
            Route::Desktop(_) => button.caption("Desktop"),
            Route::Nowhere(failure) => button.caption(&failure.brief).finish(Finish::Dark),
        }
    }

    fn stop_face(&self, resting: Button) -> Button {
        if let Some(content) = self.review.as_ref().and_then(|review| review.card.content.as_ref()) {
            return Button { label: "DENY+STOP".into(), ..resting }.caption(&content.project);
        }
        if let Some(session) = self.stopped_from_afar() {
            return resting.caption(self.workspace.name_of(session));
        }
        let busy = self.steers_a_turn();
        self.routed(resting).finish(if busy { Finish::Plain } else { Finish::Dark })
    }

    fn usage_face(&self) -> Face {
        let (caption, context, plan) = match self.route() {
            Route::Mod(session) => (self.name(session), session.usage.context, session.usage.plan()),
            Route::Desktop(desktop) => ("Desktop".into(), desktop.context, desktop.plan),
            Route::Nowhere(_) => return self.routed(Action::Usage.button()).into(),
        };
        Face::Rings { caption, context, plan }
    }

    fn dispatch_face(&self, id: &str, key: &Key) -> Button {
        let button = dressed(key);
        let folder = key.settings.folder.trim();
        let ended = |icon, label, colour| Button::new(icon, label, colour).caption(&button.label);
        match self.runs.get(id) {
            Some(Run::Running { since }) => ended("", "RUNNING", Colour::ORANGE)
                .picture(Picture::Large(stopwatch(self.now - since)))
                .finish(Finish::Lit),
            Some(Run::Done) => ended("check", "DONE", Colour::GREEN),
            Some(Run::Failed) => ended("warning", "FAILED", Colour::RED),
            Some(Run::Denied) => ended("lock", "DENIED", Colour::YELLOW),
            Some(Run::Stopped) => ended("stop", "STOPPED", Colour::GREY),
            None if key.settings.prompt.trim().is_empty() => button.caption("no prompt").finish(Finish::Dark),
            None if folder.is_empty() => button.caption("no folder").finish(Finish::Dark),
            None => button
                .caption(Path::new(folder.trim_matches(['"', '\''])).file_name().unwrap_or_default().to_string_lossy()),
        }
    }

    fn voice_face(&self, resting: Button) -> Button {
        match &self.voice {
            Ok(Voice::Idle) => resting,
            Ok(Voice::Loading { percent: Some(percent) }) => {
                Button::new("clock", format!("GET {percent}%"), Colour::GREY)
            }
            Ok(Voice::Loading { percent: None }) => Button::new("clock", "LOADING", Colour::GREY),
            Ok(Voice::Recording) => Button::new("mic", "REC", Colour::RED).finish(Finish::Lit),
            Ok(Voice::Hearing) => Button::new("chat", "HEARING", Colour::YELLOW),
            Err(failure) => resting.caption(&failure.brief).finish(Finish::Dark),
        }
    }
}

/// A Keycap or Dispatch key as its owner set it up. With no label, the prompt's first word stands in.
fn dressed(Key { action, settings, .. }: &Key) -> Button {
    let entry = action.entry();
    let icon = if settings.icon.is_empty() { entry.icon } else { &settings.icon };
    let colour = COLOURS.iter().find(|(name, _)| *name == settings.colour).map_or(entry.colour, |(_, colour)| *colour);
    let given = Some(settings.label.trim()).filter(|label| !label.is_empty());
    Button::new(icon, given.or(settings.prompt.split_whitespace().next()).unwrap_or(entry.name).to_uppercase(), colour)
}
