//! One session of a workspace: what its station says of it, or else what the tracker makes of its hooks.

use serde::{Deserialize, Serialize};

use crate::{
    Millis,
    tracker::{Asked, Fate, Mark, PromptId, Timer, Tracker},
    wire::{self, Envelope, Kind, Opaque, Outcome, Phase, Report, SessionId, SessionState, Turn},
};

/// Three keep-alives of a relay that has no station.
const RELAY_SILENCE: Millis = 150_000;
/// Such a relay gives up on a report after a minute, so a stamp further back means that its clock was set.
const LATEST_REPORT: Millis = 90_000;

#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    pub facts: Facts,
    pub content: Option<Opaque>,
    pub gauge: Option<Opaque>,
}

/// All but a session's id and content.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub tracker: Tracker,
    /// A relay's newest stamp, and the time on our clock that it stands for.
    stamp: Option<(u64, Millis)>,
    told: Option<Told>,
    /// Until when its station or relay has vouched for it.
    valid_until: Option<Millis>,
}

/// A station's word, which stands in place of the tracker's.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Told {
    station: Mark,
    /// Whether the station has sent it in its present round. If not, the station may have lost it.
    current: bool,
    turn: Turn,
}

/// What a change to a session calls for.
#[derive(Default)]
pub struct Change {
    /// Whether it is now the one that did something last.
    pub moved: bool,
    pub ending: Option<Ending>,
}

/// A turn that has just ended.
pub struct Ending {
    pub session: wire::Session,
    /// Whether no deck can have heard of it before.
    pub news: bool,
    /// How long it is known to have run.
    pub span: Millis,
}

impl Session {
    pub fn new(id: SessionId) -> Self {
        Self { id, facts: Facts::default(), content: None, gauge: None }
    }

    pub fn turn(&self) -> Option<Turn> {
        let turn = self.facts.told.as_ref().map(|told| told.turn).or_else(|| self.facts.tracker.turn())?;
        Some(Turn { silent_at: turn.silent_at.into_iter().chain(self.facts.valid_until).min(), ..turn })
    }

    /// `None` if there is nothing to show: no turn yet, or one that has been silent for too long.
    pub fn phase(&self, now: Millis) -> Option<Phase> {
        self.turn()?.phase(now)
    }

    pub fn moved_at(&self) -> Millis {
        self.turn().map_or(0, |turn| turn.moved_at)
    }

    pub fn holds(&self, prompt: PromptId) -> bool {
        self.facts.tracker.holds(prompt)
    }

    /// Ranks sessions for when there is no room for all.
    pub fn worth(&self, now: Millis) -> u8 {
        match self.phase(now) {
            _ if self.facts.tracker.holds_any() => 3,
            Some(Phase::Waiting) => 2,
            Some(Phase::Running) => 1,
            _ => 0,
        }
    }

    pub fn view(&self, now: Millis) -> Option<wire::Session> {
        let turn = self.turn()?;
        let live = turn.is_live(now);
        // Only a station says that it is still there between turns.
        let unless_closed = self.facts.valid_until.filter(|_| self.facts.told.is_some() && !turn.closed);
        Some(wire::Session {
            session: self.id.clone(),
            phase: turn.phase(now)?,
            started_at: turn.start_known.then_some(turn.since),
            ended_at: turn.end.filter(|_| !live).map(|(_, at)| at),
            stale_at: if live { turn.silent_at } else { unless_closed },
            waiting_since: (live && turn.waits).then_some(turn.moved_at),
            unattended: turn.unattended,
            content: self.content.clone().unwrap_or_default(),
            gauge: self.gauge.clone(),
        })
    }

    /// Takes a hook's report, and sets `asked` if it waits for a person.
    pub fn hear(&mut self, now: Millis, report: &Report, asked: &mut Option<Asked>) -> Change {
        let Report { envelope, content, .. } = report;
        if envelope.kind == Kind::Gauge {
            self.gauge = Some(content.clone());
            return Change::default();
        }
        let (at, facts) = (self.facts.time_of(now, envelope), &mut self.facts);
        facts.told.take_if(|told| told.turn.closed || facts.valid_until.is_none_or(|until| until <= now));
        let is_ours = facts.told.is_none();
        if is_ours && facts.stamp.is_none_or(|(newest, _)| envelope.stamp == Some(newest)) {
            // A relay's reports have an age only while it watches the session and sends keep-alives.
            let watched = envelope.stamp.is_some() && envelope.age.is_some();
            facts.tracker.set_watched(watched);
            facts.valid_until = watched.then_some(now + RELAY_SILENCE);
        }
        let before = self.tracked_end();
        let heard = self.facts.tracker.hear(at, envelope);
        if is_ours && (heard.shows || self.content.is_none()) {
            self.content = Some(content.clone());
        }
        *asked = heard.asked;
        self.tracked_change(now, before, heard.moved)
    }

    pub fn settle(&mut self, now: Millis, prompt: PromptId, fate: Fate) -> Change {
        let before = self.tracked_end();
        self.facts.tracker.settle(now, prompt, fate);
        self.tracked_change(now, before, false)
    }

    /// Takes a station's word. A state with no turn tells only the gauge, as for a session that has direct hooks.
    pub fn take(&mut self, now: Millis, station: Mark, state: &SessionState) -> Change {
        self.gauge = state.gauge.clone().or(self.gauge.take());
        let Some(turn) = state.turn else { return Change::default() };
        let turn = Turn { silent_at: turn.silent_at, ..turn.shifted(|at| at.min(now)) };
        let before = self.turn();
        self.facts.told = Some(Told { station, current: true, turn });
        (self.facts.valid_until, self.content) = (None, Some(state.content.clone()));
        // The same end comes again with each change of content, and a little moved when the clocks are compared anew.
        let is_repeat = before.and_then(|turn| turn.end).zip(turn.end).is_some_and(|((was, then), (outcome, at))| {
            !state.news && was == outcome && then.abs_diff(at) < Timer::Straggler.span()
        });
        let ending = self.ending(now, state.news).filter(|_| !is_repeat);
        Change { moved: before.is_none_or(|before| before.moved_at != turn.moved_at), ending }
    }

    /// Sets how long the session is believed, if this station has sent it in its present round.
    pub fn vouch(&mut self, station: Mark, until: impl FnOnce(Option<Millis>) -> Millis) {
        if self.facts.told.as_ref().is_some_and(|told| told.station == station && told.current) {
            self.facts.valid_until = Some(until(self.facts.valid_until));
        }
    }

    /// Notes that a station has begun a new round.
    pub fn await_resend(&mut self, station: Mark) {
        if let Some(told) = self.facts.told.as_mut().filter(|told| told.station == station) {
            told.current = false;
        }
    }

    pub fn station(&self) -> Option<Mark> {
        self.facts.told.as_ref().map(|told| told.station)
    }

    fn tracked_end(&self) -> (u32, Option<(Outcome, Millis)>) {
        (self.facts.tracker.turns(), self.facts.tracker.turn().and_then(|turn| turn.end))
    }

    fn tracked_change(&self, now: Millis, before: (u32, Option<(Outcome, Millis)>), moved: bool) -> Change {
        if self.facts.told.is_some() {
            return Change::default();
        }
        let ending = self.ending(now, true).filter(|_| self.tracked_end() != before);
        Change { moved: moved || ending.is_some(), ending }
    }

    fn ending(&self, now: Millis, news: bool) -> Option<Ending> {
        let turn = self.turn().filter(|turn| !turn.is_live(now))?;
        let (_, at) = turn.end?;
        Some(Ending { session: self.view(now)?, news, span: at.saturating_sub(turn.since) })
    }
}

impl Facts {
    /// When a report's event happened. Direct hooks come at once. A relay's may be late, which its stamps show.
    fn time_of(&mut self, now: Millis, report: &Envelope) -> Millis {
        let Some(stamp) = report.stamp else {
            self.stamp = None;
            return now;
        };
        let at = match self.stamp {
            Some((newest, at)) if stamp < newest && (newest - stamp) / 1000 < LATEST_REPORT => {
                return at.saturating_sub((newest - stamp).div_ceil(1000));
            }
            // Each prompt compares the two clocks afresh, so that neither can drift far from the other.
            Some((newest, at)) if stamp >= newest && report.kind != Kind::Prompt => {
                Some(at.saturating_add((stamp - newest) / 1000)).filter(|at| at.saturating_add(super::LATE) < now)
            }
            _ => None,
        };
        self.stamp = Some((stamp, at.unwrap_or(now)));
        at.unwrap_or(now)
    }
}
