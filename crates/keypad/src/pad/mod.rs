//! The pad is the keypad's logic, with no I/O and no clock. It takes inputs, and gives effects and the keys' faces.

mod answers;
mod dial;
mod hold;
mod lock;
mod look;
mod messages;
mod pages;
mod press;
mod review;
mod status;
#[cfg(test)]
mod tests;
mod workspace;

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::json;
use slopdeck_core::{Millis, policy::Deck};
use slopdeck_remote::deck::{Outbox, Queue};
use slopdeck_steer::Session;

use self::{
    answers::Parting,
    dial::Choosing,
    hold::{Hold, LONG_PRESS},
    review::Review,
    workspace::Workspace,
};
pub use self::{
    messages::*,
    workspace::{Feed, Outage},
};
use crate::{
    action::{Action, Function, Settings},
    consent::Consent,
    host::{Event, Kind},
};

/// Past this between two ticks the plugin was stalled, and a release may not have been heard yet.
const STALL: Millis = 300;
/// How long Status refuses to send the draft after a card has left: the press was probably meant to page it.
const AFTER_CARD: Millis = 2000;
/// How long a key shows what its press did.
const NOTICE: Millis = 2500;

struct Key {
    action: Action,
    settings: Settings,
    device: String,
    /// A step of a multi-action, which has no face of its own.
    hidden: bool,
    hold: Option<Hold>,
    notice: Option<Notice>,
}

struct Notice {
    words: String,
    bad: bool,
    until: Millis,
}

/// Where a steering key's press would go.
enum Route<'a> {
    Mod(&'a Session),
    Desktop(&'a Desktop),
    Nowhere(&'a Failure),
}

pub struct Pad {
    now: Millis,
    ticked_at: Millis,
    keys: BTreeMap<String, Key>,
    consent: Consent,
    unplugged: HashSet<String>,
    workspace: Workspace,
    /// The card in front.
    review: Option<Review>,
    queue: Queue<Review>,
    outbox: Outbox,
    /// Set for a while after a card has left without our answer.
    parting: Option<Parting>,
    /// Until when the card's keys ignore presses.
    settled_at: Millis,
    /// Until when Status sends no draft.
    sendable_at: Millis,
    /// Until when a press of Fork is a bounce.
    forkable_at: Millis,
    steering: Steering,
    desktop: Result<Desktop, Failure>,
    voice: Result<Voice, Failure>,
    choosing: Option<Choosing>,
    /// Kept apart from the keys, which are forgotten when their page is left.
    runs: HashMap<String, Run>,
    effects: Vec<(String, Effect)>,
}

impl Default for Pad {
    fn default() -> Self {
        let unknown = Failure::new("WAIT", "The plugin is still starting.");
        Self {
            now: 0,
            ticked_at: 0,
            keys: BTreeMap::new(),
            consent: Consent::default(),
            unplugged: HashSet::new(),
            workspace: Workspace::default(),
            review: None,
            queue: Queue::default(),
            outbox: Outbox::default(),
            parting: None,
            settled_at: 0,
            sendable_at: 0,
            forkable_at: 0,
            steering: Steering { sessions: Vec::new(), target: Err(unknown.clone()) },
            desktop: Err(unknown.clone()),
            voice: Err(unknown),
            choosing: None,
            runs: HashMap::new(),
            effects: Vec::new(),
        }
    }
}

impl Pad {
    /// Takes an input that arrived at `now`. Only [`Self::tick`] completes a long press, so a release that is
    /// already queued always wins.
    pub fn handle(&mut self, input: Input, now: Millis) {
        self.now = self.now.max(now);
        match input {
            Input::Host(event) => self.host(event),
            Input::Consent(consent) => {
                self.consent = consent;
                self.keys.values_mut().for_each(|key| key.hold = None);
            }
            Input::Gateway(feed) => self.workspace.take(feed, self.now),
            Input::Ended { session, flashes } => self.workspace.take_end(*session, flashes, self.now),
            Input::Left(departure) => self.note_departure(&departure),
            Input::Steering(steering) => self.steering = steering,
            Input::Desktop(desktop) => self.desktop = desktop,
            Input::Voice(voice) => self.voice = voice,
            Input::Dictated(outcome) => {
                let key = self.showing().find(|(_, key)| key.action == Action::Voice).map(|(id, _)| id.clone());
                if let Some(key) = key {
                    self.conclude(&key, outcome);
                }
            }
            Input::Outcome { key, outcome } => self.conclude(&key, outcome),
            Input::Finished { key, card, outcome } => self.finish_answer(key, &card, &outcome),
            Input::RunEnded { key, run } => {
                self.keys.get_mut(&key).into_iter().for_each(|key| key.hold = None);
                self.runs.insert(key, run);
            }
        }
        self.workspace.choose_shown(self.now);
        self.follow_cards();
    }

    /// Lets time pass, and hands over the effects so far, each with its key.
    pub fn tick(&mut self, now: Millis) -> Vec<(String, Effect)> {
        self.now = self.now.max(now);
        let now = self.now;
        let stalled = (now - std::mem::replace(&mut self.ticked_at, now)).saturating_sub(STALL);
        self.workspace.choose_shown(now);
        self.follow_cards();
        self.parting.take_if(|parting| parting.until <= now);
        self.choosing.take_if(|choosing| choosing.until <= now);
        let mut completed = Vec::new();
        for (id, key) in &mut self.keys {
            key.notice.take_if(|notice| notice.until <= now);
            key.hold = key.hold.filter(|hold| !hold.has_lapsed(now)).map(|hold| hold.stalled(now, stalled));
            completed.extend(key.hold.take_if(|hold| hold.has_filled(now)).map(|_| id.clone()));
        }
        for id in completed {
            self.held(&id);
        }
        if let Some(Review { card, .. }) = &self.review
            && self.queue.take_extension(self.workspace.clock(now), card)
        {
            self.effects.push((String::new(), Effect::Extend(card.id.clone())));
        }
        std::mem::take(&mut self.effects)
    }

    /// How soon to tick again.
    pub fn patience(&self) -> Millis {
        let moving = self.now < self.settled_at || self.keys.values().any(|key| key.hold.is_some());
        if moving { 50 } else { 250 }
    }

    pub fn action(&self, key: &str) -> Option<Action> {
        self.keys.get(key).map(|key| key.action)
    }

    pub fn needs(&self) -> Needs {
        let any = |wanted: &dyn Fn(&Key) -> bool| self.showing().any(|(_, key)| wanted(key));
        let gateway = match (self.shows(Action::Approve), any(&|key| key.action.needs_gateway())) {
            (true, _) if self.is_trusted() => Presence::Deck,
            (true, _) => Presence::Onlooker,
            (false, true) => Presence::Watching,
            (false, false) => Presence::Absent,
        };
        let modless = self.steering.sessions.is_empty();
        let desktop = self.keys.values().filter(|key| !self.unplugged.contains(&key.device)).any(|key| {
            key.action.needs_desktop()
                || key.settings.function.needs_desktop()
                || (modless && key.action.falls_back_to_desktop())
        });
        Needs { gateway, desktop, voice: self.shows(Action::Voice) && self.is_trusted() }
    }

    fn host(&mut self, Event { kind, action, context: id, device, payload }: Event) {
        match kind {
            Kind::WillAppear | Kind::DidReceiveSettings => {
                let Some(action) = Action::from_uuid(&action) else { return };
                if kind == Kind::DidReceiveSettings && !self.keys.contains_key(&id) {
                    return;
                }
                let stored = if payload.settings.is_null() { json!({}) } else { payload.settings };
                let settings = Settings::read(&stored).unwrap_or_else(|field| {
                    let why = format!("Its setting \"{field}\" cannot be read. Set it again in the key's inspector.");
                    let failure = Failure::new("SETTINGS", why);
                    self.effects.push((id.clone(), Effect::Alert(failure)));
                    Settings::default()
                });
                let hidden = payload.is_in_multi_action;
                self.keys.insert(id, Key { action, settings, device, hidden, hold: None, notice: None });
                self.rearranged(action);
            }
            Kind::WillDisappear => {
                if let Some(key) = self.keys.remove(&id) {
                    self.rearranged(key.action);
                }
            }
            Kind::DeviceDidDisconnect => {
                self.unplugged.insert(device);
                // Their releases will never come.
                self.keys.values_mut().for_each(|key| key.hold = None);
                self.rearranged(Action::Voice);
            }
            Kind::DeviceDidConnect if self.unplugged.remove(&device) => self.rearranged(Action::Status),
            Kind::KeyDown | Kind::DialDown | Kind::TouchTap => self.pressed(&id),
            Kind::KeyUp => self.released(&id),
            Kind::DialRotate => self.turned(&id, payload.ticks),
            _ => {}
        }
    }

    /// A key came, went or changed.
    fn rearranged(&mut self, action: Action) {
        match action {
            Action::Status | Action::Approve | Action::Choice if self.review.is_some() => self.unsettle(),
            Action::Voice if self.voice == Ok(Voice::Recording) && !self.shows(Action::Voice) => {
                self.effects.push((String::new(), Effect::Voice(json!({ "do": "cancel" }))));
            }
            Action::Dial => self.choosing = None,
            _ => {}
        }
    }

    fn follow_cards(&mut self) {
        let front = self.queue.follow(&self.workspace.cards(self.now, &self.outbox), self.workspace.clock(self.now));
        match (front, &mut self.review) {
            (None, None) => return,
            (Some(card), Some(review)) if card.id == review.card.id => return review.card.take_times(card),
            _ => {}
        }
        if let Some(review) = self.review.take() {
            self.queue.shelve(review.card.clone(), review);
        }
        self.review = front.map(|card| match self.queue.unshelve(card) {
            Some(mut review) => {
                review.card.take_times(card);
                review
            }
            None => Review::new(card.clone()),
        });
        self.sendable_at = self.now + AFTER_CARD;
        self.unsettle();
        // A word about the last card must not hide the next.
        if let Some(parting) = self.parting.as_mut().filter(|_| self.review.is_some()) {
            parting.until = parting.until.min(self.now + NOTICE);
        }
        for key in self.keys.values_mut().filter(|key| key.action.needs_gateway()) {
            key.notice.take_if(|_| self.review.is_some());
        }
    }

    /// What the keys would answer has changed: no press made for the old thing may count for the new.
    fn unsettle(&mut self) {
        self.settled_at = self.now + Deck::Keypad.guard();
        let agreeing = self.keys.values_mut().filter(|key| matches!(key.action, Action::Approve | Action::Choice));
        agreeing.for_each(|key| key.hold = None);
    }

    fn conclude(&mut self, id: &str, outcome: Outcome) {
        match outcome {
            Outcome::Quiet => {}
            Outcome::Done => self.effects.push((id.into(), Effect::ShowOk)),
            Outcome::Said(words) => self.notify(id, words, false),
            Outcome::Highlighted(item) => self.highlighted(id, item),
            Outcome::Failed(failure) => {
                self.choosing.take_if(|choosing| choosing.key == id);
                self.notify(id, failure.brief.clone(), true);
                self.effects.push((id.into(), Effect::Alert(failure)));
            }
        }
    }

    fn notify(&mut self, id: &str, words: String, bad: bool) {
        if let Some(key) = self.keys.get_mut(id).filter(|_| !words.is_empty()) {
            key.notice = Some(Notice { words, bad, until: self.now + NOTICE });
        }
    }

    fn showing(&self) -> impl Iterator<Item = (&String, &Key)> {
        self.keys.iter().filter(|(_, key)| !key.hidden && !self.unplugged.contains(&key.device))
    }

    fn shows(&self, action: Action) -> bool {
        self.showing().any(|(_, key)| key.action == action)
    }

    /// The mod where a session has it, and Desktop's own controls otherwise.
    fn route(&self) -> Route<'_> {
        match (&self.steering.target, &self.desktop) {
            (Ok(session), _) => Route::Mod(session),
            (Err(_), Ok(desktop)) if self.steering.sessions.is_empty() => Route::Desktop(desktop),
            (Err(failure), _) => Route::Nowhere(failure),
        }
    }

    fn dial_route(&self, function: Function) -> Route<'_> {
        match &self.desktop {
            _ if !function.needs_desktop() => self.route(),
            Ok(desktop) => Route::Desktop(desktop),
            Err(failure) => Route::Nowhere(failure),
        }
    }
}
