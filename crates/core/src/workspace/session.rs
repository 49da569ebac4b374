//! One session: what starts its turn, what ends it, and when it waits for the terminal.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    Millis,
    wire::{self, AgentId, Envelope, Kind, Opaque, Phase, SessionId},
};

/// Three of the relay's keep-alives.
const KEPT_ALIVE_SILENCE: Millis = 150_000;
/// With nothing but hooks to go by: longer than the longest Bash call or hold.
const RUNNING_SILENCE: Millis = 15 * 60_000;
/// A dialog waits for as long as the person is away. This only clears one whose Claude Code was killed.
const WAITING_SILENCE: Millis = 8 * 60 * 60_000;
/// Differences in time up to this are the network's doing.
const JITTER: Millis = 2000;
const MOST_WAITS: usize = 3;

/// Stands for a turn's or an agent's id, so that 64 sessions fit a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark(u32);

impl Mark {
    const MAIN_THREAD: Self = Self(0);

    fn of(id: &str) -> Self {
        let [a, b, c, ..]: [u8; 32] = Sha256::digest(id).into();
        Self(u32::from_be_bytes([0, a, b, c]) + 1)
    }

    fn thread(agent: Option<&AgentId>) -> Self {
        agent.map_or(Self::MAIN_THREAD, |agent| Self::of(agent.as_str()))
    }

    /// A subagent may outlive its turn, so its reports say nothing of which turn is current.
    fn turn(report: &Envelope) -> Option<Self> {
        report.turn.as_ref().filter(|_| report.agent.is_none()).map(|turn| Self::of(turn.as_str()))
    }
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub mark: Option<Mark>,
    /// When it began if `start_known`; else when it was first seen.
    pub since: Millis,
    pub start_known: bool,
    /// Whether only subagents are at work.
    pub background: bool,
    pub end: Option<(Phase, Millis)>,
}

#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    pub turn: Option<Turn>,
    pub previous_turn: Option<Mark>,
    /// The threads whose prompt is in the terminal.
    pub waits: Vec<Mark>,
    pub heard_at: Millis,
    /// The newest stamp.
    pub stamp: Option<u64>,
    pub kept_alive: bool,
    pub content: Option<Opaque>,
    /// The stamp of the call that `content` tells of.
    pub activity_stamp: Option<u64>,
    pub gauge: Option<Opaque>,
}

/// Whether a report makes its session the one that reported last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heard {
    Moved,
    Quietly,
}

/// A turn that has just ended.
pub struct Ending {
    pub session: wire::Session,
    /// For a finish: how long it is known to have run.
    pub finished_after: Option<Millis>,
}

impl Session {
    pub fn new(id: SessionId) -> Self {
        let waits = Vec::new();
        Self {
            id,
            turn: None,
            previous_turn: None,
            waits,
            heard_at: 0,
            stamp: None,
            kept_alive: false,
            content: None,
            activity_stamp: None,
            gauge: None,
        }
    }

    /// `None` if there is nothing to show: no turn yet, or one that has been silent for too long.
    pub fn phase(&self, now: Millis) -> Option<Phase> {
        let fresh = now < self.stale_at();
        match self.turn.as_ref()?.end {
            _ if fresh && !self.waits.is_empty() => Some(Phase::Waiting),
            Some((phase, _)) => Some(phase),
            None => fresh.then_some(Phase::Running),
        }
    }

    pub fn stale_at(&self) -> Millis {
        let without_relay = if self.waits.is_empty() { RUNNING_SILENCE } else { WAITING_SILENCE };
        self.heard_at + if self.kept_alive { KEPT_ALIVE_SILENCE } else { without_relay }
    }

    /// Ranks sessions for when there is no room for all.
    pub fn worth(&self, now: Millis) -> u8 {
        match self.phase(now) {
            Some(Phase::Waiting) => 2,
            Some(Phase::Running) => 1,
            _ => 0,
        }
    }

    pub fn view(&self, now: Millis) -> Option<wire::Session> {
        let (phase, turn) = (self.phase(now)?, self.turn.as_ref()?);
        let live = matches!(phase, Phase::Running | Phase::Waiting);
        Some(wire::Session {
            session: self.id.clone(),
            phase,
            started_at: turn.start_known.then_some(turn.since),
            ended_at: turn.end.filter(|_| !live).map(|(_, at)| at),
            stale_at: live.then(|| self.stale_at()),
            content: self.content.clone().unwrap_or_default(),
            gauge: self.gauge.clone(),
        })
    }

    /// Whether nothing shows the report to be of another turn than the latest.
    pub fn is_in(&self, report: &Envelope) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.mark.zip(Mark::turn(report)).is_none_or(|(ours, its)| ours == its))
    }

    /// Whether a request of the main thread was overtaken by the end of its turn.
    pub fn has_outlived(&self, now: Millis, request: &Envelope) -> bool {
        let over = if self.is_in(request) { !self.is_open() } else { Mark::turn(request) == self.previous_turn };
        request.agent.is_none() && over && self.is_late(now, request)
    }

    pub fn wait(&mut self, now: Millis, agent: Option<&AgentId>) {
        let thread = Mark::thread(agent);
        if !self.waits.contains(&thread) && self.waits.len() < MOST_WAITS {
            self.waits.push(thread);
        }
        self.heard_at = now;
    }

    pub fn interrupt(&mut self, now: Millis) -> Option<Ending> {
        self.waits.clear();
        if self.is_open() { self.end(now, Phase::Interrupted) } else { None }
    }

    pub fn apply(
        &mut self,
        now: Millis,
        report: &Envelope,
        content: &Opaque,
        on_deck: bool,
    ) -> (Heard, Option<Ending>) {
        if report.kind == Kind::Gauge {
            self.gauge = Some(content.clone());
            return (Heard::Quietly, None);
        }
        if self.content.is_none() {
            self.content = Some(content.clone());
        }
        if self.is_late(now, report) {
            if self.is_in(report) && report.stamp > self.activity_stamp {
                self.take_activity(report, content);
            }
            return (Heard::Quietly, self.apply_late(report));
        }
        let last_heard_at = std::mem::replace(&mut self.heard_at, now);
        self.stamp = report.stamp;
        self.kept_alive = report.stamp.is_some() && report.age.is_some();
        let thread = Mark::thread(report.agent.as_ref());

        let ending = match report.kind {
            Kind::Prompt | Kind::Resume => {
                self.prompt(now, report, content);
                None
            }
            Kind::Finish => self.stop(now, report, content, Phase::Done),
            Kind::Fail => self.stop(now, report, content, Phase::Failed),
            Kind::End | Kind::Interrupt => self.interrupt(now),
            // No hook tells of Esc, so this is the first word of it, and the last report is the best time for it.
            Kind::Idle if self.is_in(report) && self.turn.as_ref().is_some_and(|turn| !turn.background) => {
                self.interrupt(last_heard_at)
            }
            Kind::AgentEnd => {
                self.waits.retain(|waiting| *waiting != thread);
                None
            }
            Kind::Idle | Kind::Gauge | Kind::Handshake | Kind::Unknown => None,
            Kind::Dialog | Kind::AliveWaiting => {
                self.work(now, report, content);
                // Claude Code's own word of a dialog does not say whose it is, and it also comes for a mirrored card.
                if !on_deck && (self.waits.is_empty() || report.agent.is_some()) {
                    self.wait(now, report.agent.as_ref());
                }
                None
            }
            Kind::Alive => {
                self.work(now, report, content);
                self.waits.clear();
                None
            }
            Kind::Activity
            | Kind::Progress
            | Kind::Background
            | Kind::Permission
            | Kind::Question
            | Kind::Plan
            | Kind::Gate => {
                self.work(now, report, content);
                self.waits.retain(|waiting| *waiting != thread);
                None
            }
        };
        let quiet = matches!(report.kind, Kind::Alive | Kind::AliveWaiting | Kind::Idle | Kind::AgentEnd);
        (if ending.is_some() || (self.is_open() && !quiet) { Heard::Moved } else { Heard::Quietly }, ending)
    }

    fn is_open(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.end.is_none())
    }

    /// Direct hooks block, so they come in order. The relay's are separate processes.
    fn is_late(&self, now: Millis, report: &Envelope) -> bool {
        // Stamps are trusted only for a while, so that a workstation whose clock is set back is soon heard again.
        let recent = now < self.heard_at + KEPT_ALIVE_SILENCE;
        let overtaken = recent && report.stamp.zip(self.stamp).is_some_and(|(its, newest)| its < newest);
        let of_previous_turn =
            Mark::turn(report).is_some_and(|mark| Some(mark) == self.previous_turn) && !self.is_in(report);
        overtaken || (report.stamp.is_some() && of_previous_turn && !matches!(report.kind, Kind::End | Kind::Prompt))
    }

    /// A late report can still say when its turn began, or that what looked like an interruption was its end.
    fn apply_late(&mut self, report: &Envelope) -> Option<Ending> {
        let made_at = self.heard_at.saturating_sub(self.stamp?.saturating_sub(report.stamp?) / 1000);
        let age = report.age.or((report.kind == Kind::Prompt).then_some(0));
        if self.turn.is_none() && matches!(report.kind, Kind::Finish | Kind::Fail) {
            self.turn = Some(Turn::new(made_at, report));
            self.interrupt(made_at);
        }
        let current = self.is_in(report);
        let turn = self.turn.as_mut().filter(|_| current)?;
        turn.learn_start(made_at, age);
        match (report.kind, turn.end) {
            (Kind::Finish, Some((Phase::Interrupted, _))) => self.end(made_at, Phase::Done),
            (Kind::Fail, Some((Phase::Interrupted, _))) => self.end(made_at, Phase::Failed),
            _ => None,
        }
    }

    fn prompt(&mut self, now: Millis, report: &Envelope, content: &Opaque) {
        let mark = Mark::turn(report);
        match self.turn.as_mut().filter(|turn| turn.end.is_none()) {
            // A prompt typed during a turn carries that turn's id.
            Some(turn) if mark.is_some() && turn.mark == mark => turn.background = false,
            // A subagent's result: the same piece of work goes on under a new id.
            Some(turn) if report.kind == Kind::Resume && turn.background => {
                (turn.mark, turn.background) = (mark, false);
            }
            _ => self.begin(Turn { start_known: true, ..Turn::new(now, report) }, content),
        }
    }

    /// Takes a sign that the session is at work.
    fn work(&mut self, now: Millis, report: &Envelope, content: &Opaque) {
        let same_turn = self.is_in(report);
        let on_main_thread = report.agent.is_none();
        let Some(turn) = self.turn.as_mut().filter(|turn| same_turn || (turn.background && turn.end.is_none())) else {
            self.begin(Turn::new(now, report), content);
            return self.follow(now, report, content);
        };
        if let Some((phase, ended_at)) = turn.end {
            // Another Stop hook can make a turn go on. The relay's watcher sees that; its hooks may just be late.
            let goes_on = match report.stamp {
                Some(_) => matches!(report.kind, Kind::Alive | Kind::AliveWaiting) || report.kind.is_held(),
                None => report.kind.is_held() || phase == Phase::Interrupted || now >= ended_at + JITTER,
            };
            // The batch of calls that a stop cut short is reported after it.
            let straggler = report.kind == Kind::Progress && now < ended_at + JITTER;
            if !(goes_on && on_main_thread) || straggler {
                return;
            }
            turn.end = None;
        }
        self.follow(now, report, content);
    }

    /// Brings an open turn up to date with a report of it.
    fn follow(&mut self, now: Millis, report: &Envelope, content: &Opaque) {
        let Some(turn) = &mut self.turn else { return };
        turn.mark = Mark::turn(report).or(turn.mark);
        if report.agent.is_none() && !matches!(report.kind, Kind::Alive | Kind::AliveWaiting | Kind::Dialog) {
            turn.background = report.kind == Kind::Background;
        }
        turn.learn_start(now, report.age);
        self.take_activity(report, content);
    }

    fn take_activity(&mut self, report: &Envelope, content: &Opaque) {
        if report.kind == Kind::Activity {
            (self.content, self.activity_stamp) = (Some(content.clone()), report.stamp);
        }
    }

    fn stop(&mut self, now: Millis, report: &Envelope, content: &Opaque, phase: Phase) -> Option<Ending> {
        let end = self.turn.as_ref().filter(|_| self.is_in(report)).and_then(|turn| turn.end);
        match end {
            None => self.work(now, report, content),
            Some((Phase::Interrupted, _)) => {}
            Some(_) => return None,
        }
        self.waits.clear();
        self.end(now, phase)
    }

    fn begin(&mut self, turn: Turn, content: &Opaque) {
        self.previous_turn = self.turn.replace(turn).and_then(|previous| previous.mark);
        self.content = Some(content.clone());
        self.waits.clear();
    }

    fn end(&mut self, at: Millis, phase: Phase) -> Option<Ending> {
        let turn = self.turn.as_mut()?;
        let at = at.max(turn.since);
        turn.end = Some((phase, at));
        let finished_after = (phase == Phase::Done).then_some(at - turn.since);
        Some(Ending { session: self.view(at)?, finished_after })
    }
}

impl Turn {
    fn new(now: Millis, report: &Envelope) -> Self {
        let since = now.saturating_sub(report.age.unwrap_or(0));
        Self { mark: Mark::turn(report), since, start_known: report.age.is_some(), background: false, end: None }
    }

    /// A report that was slow in coming makes a turn look younger than it is, so the earliest start is the best.
    fn learn_start(&mut self, reported_at: Millis, age: Option<Millis>) {
        let start = age.map(|age| reported_at.saturating_sub(age));
        if let Some(start) = start.filter(|start| !self.start_known || start + JITTER < self.since) {
            (self.since, self.start_known) = (start.min(self.since), true);
        }
    }
}
