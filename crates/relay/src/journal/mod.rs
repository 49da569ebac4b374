//! What the relay knows of a session's turn: the age of each report, and which reports are worth a request.
//!
//! It has no I/O and no clock. Times are stamps: microseconds on the workstation's clock.

#[cfg(test)]
mod tests;
mod watch;

use serde::{Deserialize, Serialize};
use slopdeck_core::{
    Millis,
    limits::CARDS,
    wire::{AgentId, Envelope, Fingerprint, Kind, SessionId, TurnId},
};

const SECOND: u64 = 1_000_000;
/// No hook starts this much later than the one after it, so a stamp further back means that the clock was set.
const LATEST: u64 = 30 * SECOND;
const PAST_TURNS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    session: SessionId,
    unattended: bool,
    turn: Option<Turn>,
    past_turns: Vec<TurnId>,
    /// Requests that a deck may be showing, as a card or as a wait.
    asks: Vec<Ask>,
    /// The `tool_use_id`s of the latest gated calls.
    gated: Vec<String>,
    /// The newest stamp.
    stamp: u64,
    /// When a hook last ran.
    heard: u64,
    /// When a report was last sent.
    sent: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Turn {
    id: Option<TurnId>,
    started: Option<u64>,
    /// Whether only subagents are at work.
    background: bool,
    /// Whether a prompt was typed meanwhile, which may run next with no hook to say so.
    queued: bool,
    end: Option<End>,
    /// How it had ended, if it went on afterwards and has done nothing since.
    had_ended: Option<Kind>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct End {
    kind: Kind,
    at: u64,
    /// How often it has been sent in vain. `None` once it has arrived or is given up.
    tries: Option<u32>,
    /// Whether a call of the turn was reported after it.
    worked_since: bool,
    /// Whether it is known that neither this turn nor a queued one runs on.
    certain: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ask {
    /// The stamp of its hook.
    id: u64,
    agent: Option<AgentId>,
    call: Option<Fingerprint>,
    /// Since when the terminal may be showing it.
    in_terminal: Option<u64>,
    /// The time of the status that showed a prompt while it was there.
    seen: Option<Millis>,
}

/// Whether the report is one whose loss would leave a clock running.
pub fn ends_turn(kind: Kind) -> bool {
    matches!(kind, Kind::Finish | Kind::Fail | Kind::Interrupt)
}

impl Journal {
    pub fn new(session: SessionId) -> Self {
        let (past_turns, asks, gated) = Default::default();
        Self { session, unattended: false, turn: None, past_turns, asks, gated, stamp: 0, heard: 0, sent: 0 }
    }

    /// Takes a hook's stamped envelope, and returns what to send: usually it, with its age, or nothing.
    pub fn hear(&mut self, mut report: Envelope) -> Vec<Envelope> {
        let at = report.stamp.unwrap_or(self.stamp);
        if at + LATEST < self.stamp {
            self.stamp = at;
        }
        if report.kind == Kind::End {
            return self.close(at);
        }
        (self.unattended, self.heard) = (report.unattended, at);
        let had_asked = self.forget_asks(&report, at);
        let worth_sending = match report.kind {
            Kind::AgentEnd => had_asked,
            Kind::Idle => self.hear_idle(at),
            _ if report.agent.is_some() => had_asked || (self.is_open() && report.kind != Kind::Progress),
            _ => self.hear_main_thread(&mut report, at, had_asked),
        };
        if !worth_sending && !report.kind.is_held() {
            return Vec::new();
        }
        self.remember_ask(&report, at);
        let stamp = report.stamp.unwrap_or(at);
        (self.stamp, self.sent) = (self.stamp.max(stamp), at);
        let ours = report.agent.is_some() || self.is_current(report.turn.as_ref());
        vec![Envelope { age: self.age(stamp).filter(|_| ours), ..report }]
    }

    /// Notes that a hold is over, and whether the terminal now asks instead.
    pub fn settle(&mut self, request: &Envelope, in_terminal: bool, now: u64) {
        // The PermissionRequest that follows a gated call brings an ask of its own.
        let stays = in_terminal && !request.unattended && request.kind != Kind::Gate;
        self.asks.retain_mut(|ask| {
            let settled = Some(ask.id) == request.stamp && ask.call.as_ref() == request.calls.first();
            if settled {
                ask.in_terminal.get_or_insert(now);
            }
            !settled || stays
        });
    }

    /// Notes that a report which ends the turn has arrived.
    pub fn delivered(&mut self, report: &Envelope) {
        let end = self.turn.as_mut().and_then(|turn| turn.end.as_mut());
        if let Some(end) = end.filter(|end| Some(end.at) == report.stamp) {
            end.tries = None;
        }
    }

    /// False if another hook has this call already, as when a user's gate and a project's both match it.
    pub fn first_to_gate(&mut self, tool_use: String) -> bool {
        let first = !self.gated.contains(&tool_use);
        if first {
            push_bounded(&mut self.gated, tool_use, CARDS);
        }
        first
    }

    pub fn needs_watching(&self) -> bool {
        let settled = |end: &End| end.certain && end.tries.is_none();
        !self.asks.is_empty() || self.turn.as_ref().is_some_and(|turn| !turn.end.as_ref().is_some_and(settled))
    }

    fn hear_main_thread(&mut self, report: &mut Envelope, at: u64, had_asked: bool) -> bool {
        let Some(is_new) = self.enter(report, at) else { return false };
        let after_all_others = at.max(self.stamp + 1);
        let Some(turn) = &mut self.turn else { return false };
        match (report.kind, &mut turn.end) {
            // What looked like Esc was the turn's own end, whose hook was slow to start.
            (Kind::Finish | Kind::Fail, Some(End { kind: Kind::Interrupt, .. }))
            | (Kind::Finish | Kind::Fail | Kind::Interrupt, None) => {
                report.stamp = Some(after_all_others);
                self.end(report.kind, after_all_others);
                true
            }
            (kind, Some(_)) if kind.is_held() => {
                turn.end = None;
                true
            }
            // A straggler, or the work that another Stop hook asked for. The watcher can tell which.
            (kind, Some(end)) => {
                if matches!(kind, Kind::Activity | Kind::Progress) && at > end.at {
                    (end.worked_since, end.certain) = (true, false);
                }
                false
            }
            (Kind::Prompt | Kind::Resume, None) => {
                turn.queued |= !is_new && turn.started.is_some() && !turn.background;
                turn.started.get_or_insert(at);
                turn.background = false;
                true
            }
            (kind, None) => {
                turn.background = kind == Kind::Background || (turn.background && kind == Kind::Dialog);
                turn.had_ended = None;
                kind != Kind::Progress || had_asked || is_new
            }
        }
    }

    /// Makes the report's turn the current one, and says whether it is new. `None` for a turn that is past.
    fn enter(&mut self, report: &Envelope, at: u64) -> Option<bool> {
        if report.turn.as_ref().is_some_and(|id| self.past_turns.contains(id)) {
            return None;
        }
        let prompt = matches!(report.kind, Kind::Prompt | Kind::Resume);
        let same = self.is_current(report.turn.as_ref());
        let open = self.is_open();
        match &mut self.turn {
            // With no id to go by, a prompt after a turn's end starts the next.
            Some(turn) if same && (open || !prompt || (turn.id.is_some() && report.turn.is_some())) => {
                turn.id = turn.id.take().or_else(|| report.turn.clone());
                Some(false)
            }
            // A subagent's result: the same piece of work goes on under a new id.
            Some(turn) if open && turn.background && report.kind != Kind::Prompt => {
                turn.id.clone_from(&report.turn);
                Some(false)
            }
            Some(_) if at < self.stamp && !prompt => None,
            _ => {
                let queued_at = self.turn.as_ref().filter(|turn| turn.queued).and_then(|turn| turn.end.as_ref());
                let queued_at = queued_at.filter(|end| !end.certain).map(|end| end.at);
                self.begin(report.turn.clone(), if prompt { Some(at) } else { queued_at });
                Some(true)
            }
        }
    }

    /// Without the status file, this is the first word of Esc.
    fn hear_idle(&mut self, at: u64) -> bool {
        let stopped = self.turn.as_ref().is_some_and(|turn| turn.end.is_none() && !turn.background);
        if stopped {
            self.end(Kind::Interrupt, at);
        }
        stopped
    }

    /// `claude -p` ends its hooks as it exits, the one that was reporting the turn's end included.
    fn close(&mut self, at: u64) -> Vec<Envelope> {
        let mut reports: Vec<_> = self.undelivered_end().into_iter().collect();
        if self.is_open() || !self.asks.is_empty() {
            reports.push(self.make(Kind::End, at));
        }
        reports
    }

    fn begin(&mut self, id: Option<TurnId>, started: Option<u64>) {
        if let Some(past) = self.turn.replace(Turn { id, started, ..Turn::default() }).and_then(|turn| turn.id) {
            push_bounded(&mut self.past_turns, past, PAST_TURNS);
        }
        self.asks.retain(|ask| ask.agent.is_some());
    }

    fn end(&mut self, kind: Kind, at: u64) {
        if let Some(turn) = &mut self.turn {
            turn.end = Some(End { kind, at, tries: Some(0), worked_since: false, certain: false });
        }
        self.asks.retain(|ask| ask.agent.is_some());
    }

    fn remember_ask(&mut self, report: &Envelope, at: u64) {
        let known = report.kind == Kind::Dialog && self.asks.iter().any(|ask| ask.in_terminal.is_some());
        if (report.kind.is_held() || report.kind == Kind::Dialog) && !known {
            let mirrored = report.agent.is_none() && report.kind != Kind::Gate && !report.unattended;
            let in_terminal = (mirrored || report.kind == Kind::Dialog).then_some(at);
            let ask = Ask {
                id: at,
                agent: report.agent.clone(),
                call: report.calls.first().cloned(),
                in_terminal,
                seen: None,
            };
            push_bounded(&mut self.asks, ask, 2 * CARDS);
        }
    }

    /// Drops the asks that a report shows to be over, and says whether there were any.
    fn forget_asks(&mut self, report: &Envelope, at: u64) -> bool {
        let mut earlier = self.asks.iter().enumerate().filter(|(_, ask)| ask.agent == report.agent && ask.id < at);
        let over: Vec<_> = match report.kind {
            Kind::AgentEnd => earlier.map(|(index, _)| index).collect(),
            // One result answers one request, even if the same call is held twice.
            Kind::Activity | Kind::Progress => {
                let answered =
                    earlier.find(|(_, ask)| ask.call.as_ref().is_none_or(|call| report.calls.contains(call)));
                answered.map(|(index, _)| index).into_iter().collect()
            }
            _ => Vec::new(),
        };
        for index in over.iter().rev() {
            self.asks.remove(*index);
        }
        !over.is_empty()
    }

    fn is_open(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.end.is_none())
    }

    fn is_current(&self, id: Option<&TurnId>) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.id.as_ref().zip(id).is_none_or(|(ours, its)| ours == its))
    }

    fn age(&self, at: u64) -> Option<Millis> {
        Some(at.saturating_sub(self.turn.as_ref()?.started?) / 1000)
    }

    fn envelope(&self, kind: Kind, stamp: u64) -> Envelope {
        let turn = self.turn.as_ref().and_then(|turn| turn.id.clone());
        let (unattended, age) = (self.unattended, self.age(stamp));
        Envelope { turn, unattended, stamp: Some(stamp), age, ..Envelope::new(kind, self.session.clone()) }
    }

    /// A report of the relay's own, ordered after all others.
    fn make(&mut self, kind: Kind, at: u64) -> Envelope {
        self.stamp = at.max(self.stamp + 1);
        self.envelope(kind, self.stamp)
    }

    fn undelivered_end(&self) -> Option<Envelope> {
        let end = self.turn.as_ref()?.end.as_ref()?;
        end.tries.map(|_| self.envelope(end.kind, end.at))
    }
}

fn push_bounded<T>(list: &mut Vec<T>, item: T, most: usize) {
    if list.len() >= most {
        list.remove(0);
    }
    list.push(item);
}
