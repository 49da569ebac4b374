//! One session of a station: its tracker, its content, and what the workspace has been sent of it.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::{
    Millis,
    seal::{Keys, Nonce},
    tracker::{Asked, Tracker},
    wire::{Envelope, Gauge, Opaque, Outcome, SessionContent, SessionId, SessionState, Turn},
};

/// What a station keeps of a session on disk, for the station that follows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The session.
    pub session: SessionId,
    project: String,
    tracker: Tracker,
}

pub struct Session {
    pub id: SessionId,
    pub tracker: Tracker,
    pub gauge: Option<Gauge>,
    pub stoppable: bool,
    content: SessionContent,
    /// What a deck must return to stop the turn, and which turn that is.
    stop: Option<(String, u32)>,
    /// What this round has sent.
    sent: Option<Sent>,
    /// The last end that any round has sent.
    announced: Option<(Outcome, Millis)>,
}

struct Sent {
    turn: Option<Turn>,
    content: SessionContent,
    stop: Option<(String, u32)>,
    gauge: Option<Gauge>,
}

impl Session {
    pub fn new(id: SessionId) -> Self {
        let (tracker, gauge, stoppable, content, stop, sent, announced) = Default::default();
        Self { id, tracker, gauge, stoppable, content, stop, sent, announced }
    }

    pub fn resume(Note { session, project, mut tracker }: Note) -> Self {
        tracker.release_all();
        let announced = tracker.turn().and_then(|turn| turn.end);
        Self { tracker, content: SessionContent { project, ..Default::default() }, announced, ..Self::new(session) }
    }

    pub fn note(&self) -> Option<Note> {
        self.tracker.turn()?;
        Some(Note { session: self.id.clone(), project: self.content.project.clone(), tracker: self.tracker.clone() })
    }

    pub fn hear(&mut self, at: Millis, report: &Envelope, content: SessionContent) -> Option<Asked> {
        let heard = self.tracker.hear(at, report);
        if heard.shows || self.content.project.is_empty() {
            self.content = content;
        }
        heard.asked
    }

    /// Lets time pass. A turn that begins with no hook has done nothing yet.
    pub fn tick(&mut self, now: Millis) {
        let turns = self.tracker.turns();
        self.tracker.tick(now);
        if self.tracker.turns() != turns {
            self.content.activity = None;
        }
    }

    pub fn moved_at(&self) -> Millis {
        self.tracker.turn().map_or(0, |turn| turn.moved_at)
    }

    pub fn is_live(&self, now: Millis) -> bool {
        self.tracker.turn().is_some_and(|turn| turn.is_live(now))
    }

    /// Ranks sessions for when there is no room for all.
    pub fn worth(&self, now: Millis) -> (bool, bool, bool, Millis) {
        (self.tracker.holds_any(), self.is_live(now), !self.tracker.is_closed(), self.moved_at())
    }

    /// Gives each turn that can be stopped a token of its own.
    pub fn renew_stop_token(&mut self, random: &mut dyn FnMut() -> Nonce) {
        let runs = self.stoppable && self.tracker.turn().is_some_and(|turn| turn.end.is_none());
        let turn = self.tracker.turns();
        self.stop.take_if(|(_, its_turn)| !runs || *its_turn != turn);
        if runs && self.stop.is_none() {
            self.stop = Some((URL_SAFE_NO_PAD.encode(random()), turn));
        }
    }

    pub fn spend_stop_token(&mut self, token: &str) -> bool {
        let turn = self.tracker.turns();
        self.stop
            .take_if(|(ours, its_turn)| *its_turn == turn && ours.as_bytes().ct_eq(token.as_bytes()).into())
            .is_some()
    }

    /// Whether a workspace has any use for it.
    pub fn has_something_to_tell(&self) -> bool {
        self.gauge.is_some() || self.tracker.turn().is_some()
    }

    pub fn is_sent(&self) -> bool {
        let is_current = |sent: &Sent| {
            (sent.turn, &sent.content, &sent.stop, &sent.gauge)
                == (self.tracker.turn(), &self.content, &self.stop, &self.gauge)
        };
        !self.has_something_to_tell() || self.sent.as_ref().is_some_and(is_current)
    }

    /// Whether its turn has changed in a way that must not wait for the next routine update.
    pub fn is_urgent(&self) -> bool {
        let gist = |turn: Turn| Turn { moved_at: 0, silent_at: None, ..turn };
        self.sent.as_ref().and_then(|sent| sent.turn).map(gist) != self.tracker.turn().map(gist)
    }

    pub fn was_sent_live(&self, now: Millis) -> bool {
        self.sent.as_ref().and_then(|sent| sent.turn).is_some_and(|turn| turn.is_live(now))
    }

    pub fn mark_unsent(&mut self) {
        self.sent = None;
    }

    /// Its state for an update, with times shifted to the gateway's clock. It counts as sent from here on.
    pub fn send(
        &mut self,
        keys: &Keys,
        random: &mut dyn FnMut() -> Nonce,
        shift: impl Fn(Millis) -> Millis,
    ) -> SessionState {
        #[derive(Serialize)]
        struct Stoppable<'a> {
            #[serde(flatten)]
            content: &'a SessionContent,
            #[serde(skip_serializing_if = "Option::is_none")]
            stop: Option<&'a str>,
        }

        let turn = self.tracker.turn();
        let end = turn.and_then(|turn| turn.end);
        let news = std::mem::replace(&mut self.announced, end) != end && end.is_some();
        let (content, stop, gauge) = (self.content.clone(), self.stop.clone(), self.gauge.clone());
        let shown = Stoppable { content: &content, stop: stop.as_ref().map(|(token, _)| token.as_str()) };
        let state = SessionState {
            session: self.id.clone(),
            turn: turn.map(|turn| turn.shifted(shift)),
            news,
            content: Opaque::new(&keys.seal_content(&shown, random())),
            gauge: gauge.as_ref().map(|gauge| Opaque::new(&keys.seal_content(gauge, random()))),
        };
        self.sent = Some(Sent { turn, content, stop, gauge });
        state
    }
}
