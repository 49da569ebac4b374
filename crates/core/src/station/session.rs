//! One session of a station: its tracker, its content, and what the workspace has been sent of it.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use super::{summary::Summary, terminal::Terminal, underway::Underway};
use crate::{
    Millis,
    hook::Step,
    limits::SESSION_CONTENT_BYTES,
    seal::{Keys, Nonce},
    tracker::{Asked, Tracker},
    tracker::{Kind, Report},
    wire::{Gauge, Opaque, Outcome, SessionContent, SessionId, SessionState, Turn, Who},
};

/// Bytes of content before sealing, which adds a nonce, a tag and a third.
const PLAIN_BYTES: usize = SESSION_CONTENT_BYTES * 3 / 4 - 100;

/// What a station keeps of a session on disk, for the station that follows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    session: SessionId,
    project: String,
    tracker: Tracker,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

pub struct TrackedSession {
    pub id: SessionId,
    pub tracker: Tracker,
    pub gauge: Option<Gauge>,
    pub stoppable: bool,
    pub who: Option<Who>,
    pub summary: Summary,
    pub terminal: Terminal,
    content: SessionContent,
    underway: Underway,
    /// The number of the latest turn that was a `/compact`.
    compact_command: Option<u32>,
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
    gauge: Option<Gauge>,
}

impl TrackedSession {
    pub fn new(id: SessionId) -> Self {
        Self {
            id,
            tracker: Tracker::default(),
            gauge: None,
            stoppable: false,
            who: None,
            summary: Summary::default(),
            terminal: Terminal::default(),
            content: SessionContent::default(),
            underway: Underway::default(),
            compact_command: None,
            stop: None,
            sent: None,
            announced: None,
        }
    }

    pub fn resume(Note { session, project, mut tracker, failure }: Note) -> Self {
        tracker.release_all();
        let announced = tracker.turn().and_then(|turn| turn.end);
        let summary = Summary::of_failure(&tracker, failure);
        Self {
            tracker,
            summary,
            content: SessionContent { project, ..Default::default() },
            announced,
            ..Self::new(session)
        }
    }

    pub fn note(&self) -> Option<Note> {
        self.tracker.turn()?;
        Some(Note {
            session: self.id.clone(),
            project: self.project().into(),
            tracker: self.tracker.clone(),
            failure: self.summary.failure(&self.tracker),
        })
    }

    pub fn hear(&mut self, at: Millis, report: &Report, content: SessionContent, step: Option<&Step>) -> Option<Asked> {
        // A compaction is the work of a subagent of Claude Code's own, whose failure is the failure of `/compact`.
        let compaction_failed =
            report.kind == Kind::AgentEnd && content.failure.is_some() && self.is_in_compact_command();
        let subagent = if compaction_failed { None } else { report.subagent.clone() };
        let kind = match step {
            _ if compaction_failed => Kind::Fail,
            // `/compact` has no prompt and no finish but these.
            Some(Step::Compaction { manual: true }) => Kind::Prompt,
            Some(Step::CompactionOver { manual: true }) => Kind::Finish,
            // The hook of a call's beginning can come after its request for permission, and must not seem to answer it.
            Some(Step::Call { .. }) => Kind::Aside,
            _ => report.kind,
        };
        self.underway.hear(at, report, step.cloned());
        if kind == Kind::Aside {
            return None;
        }
        let report = Report { kind, subagent, ..report.clone() };
        let heard = self.tracker.hear(at, &report);
        if step == Some(&Step::Compaction { manual: true }) {
            self.compact_command = Some(self.tracker.turns());
        }
        self.summary.hear(&self.tracker, &report, &content, step);
        if heard.shows || self.content.project.is_empty() {
            self.content = content;
        }
        heard.asked
    }

    fn is_in_compact_command(&self) -> bool {
        self.compact_command == Some(self.tracker.turns())
    }

    /// Lets time pass. A turn that begins with no hook has done nothing yet.
    pub fn tick(&mut self, now: Millis) {
        let turns = self.tracker.turns();
        self.tracker.tick(now);
        if self.tracker.turns() != turns {
            self.content.activity = None;
        }
    }

    pub fn follow_turn(&mut self, now: Millis) {
        let turn = self.tracker.turn();
        self.underway.follow(now, turn, self.tracker.holds_any() || turn.is_some_and(|turn| turn.waits));
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.tracker.next_deadline().into_iter().chain(self.underway.next_deadline()).min()
    }

    /// All that a deck is told, with times on our clock.
    fn content(&self) -> SessionContent {
        let runs = self.tracker.turn().is_some_and(|turn| turn.end.is_none());
        let mut content = SessionContent {
            who: self.who.clone(),
            work: if runs { self.underway.shown().cloned() } else { None },
            subagents: Some(self.underway.subagents()).filter(|count| runs && *count > 0),
            stop: self.stop.as_ref().map(|(token, _)| token.clone()),
            way: self.terminal.way().cloned(),
            ..self.content.clone()
        };
        self.summary.add_to(&self.tracker, &mut content);
        content
    }

    /// Its latest turn, as a workspace is told of it.
    pub fn turn(&self) -> Option<Turn> {
        let refused = !self.summary.refused.is_empty();
        Some(Turn { refused, dismissed: self.summary.is_dismissed, ..self.tracker.turn()? })
    }

    /// Until when it is kept for a person to see, if it has closed and is.
    pub fn kept_until(&self) -> Option<Millis> {
        self.turn().filter(|turn| turn.closed)?.kept_until()
    }

    /// Whether a workspace has been sent how its latest turn ended.
    pub fn has_announced_end(&self) -> bool {
        self.announced.is_some()
    }

    /// Its repository, or else its folder's name.
    pub fn project(&self) -> &str {
        self.who.as_ref().and_then(|who| who.repository.as_ref()).unwrap_or(&self.content.project)
    }

    pub fn moved_at(&self) -> Millis {
        self.tracker.turn().map_or(0, |turn| turn.moved_at)
    }

    pub fn is_live(&self, now: Millis) -> bool {
        self.tracker.turn().is_some_and(|turn| turn.is_live(now))
    }

    /// Gives each turn that can be stopped a token of its own.
    pub fn renew_stop_token(&mut self, random: &mut dyn FnMut() -> Nonce) {
        // Nothing but Esc stops `/compact`.
        let runs = self.stoppable
            && !self.is_in_compact_command()
            && self.tracker.turn().is_some_and(|turn| turn.end.is_none());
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
        let is_current =
            |sent: &Sent| (sent.turn, &sent.content, &sent.gauge) == (self.turn(), &self.content(), &self.gauge);
        !self.has_something_to_tell() || self.sent.as_ref().is_some_and(is_current)
    }

    /// Whether it has changed in a way that must not wait for the next routine update.
    pub fn is_urgent(&self) -> bool {
        let gist = |turn: Turn| Turn { moved_at: 0, silent_at: None, ..turn };
        let has_gone = |sent: &Sent| sent.content.way.is_some() && sent.content.way.as_ref() != self.terminal.way();
        let sent = self.sent.as_ref();
        sent.and_then(|sent| sent.turn).map(gist) != self.turn().map(gist) || sent.is_some_and(has_gone)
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
        let turn = self.turn();
        let end = turn.and_then(|turn| turn.end);
        let news = std::mem::replace(&mut self.announced, end) != end && end.is_some();
        let content = self.content();
        let gauge = self.gauge.clone();
        let mut shown = fit(content.clone());
        if let Some(work) = &mut shown.work {
            work.since = shift(work.since);
        }
        for asking in shown.asking.iter_mut().chain(shown.refusals.iter_mut().map(|refusals| &mut refusals.first)) {
            asking.since = shift(asking.since);
        }
        let state = SessionState {
            session: self.id.clone(),
            turn: turn.map(|turn| turn.shifted(shift)),
            news,
            content: Some(Opaque::new(&keys.seal_content(&shown, random()))),
            gauge: gauge.as_ref().map(|gauge| Opaque::new(&keys.seal_content(gauge, random()))),
        };
        self.sent = Some(Sent { turn, content, gauge });
        state
    }
}

/// Leaves out the least needed parts of content that the workspace would refuse as too large.
fn fit(mut content: SessionContent) -> SessionContent {
    let cuts: [fn(&mut SessionContent); 5] = [
        |content| content.activity = None,
        |content| content.work = None,
        |content| content.who = None,
        |content| content.refusals = None,
        |content| content.asking = None,
    ];
    for cut in cuts {
        if Opaque::new(&content).as_str().len() > PLAIN_BYTES {
            cut(&mut content);
        }
    }
    content
}
