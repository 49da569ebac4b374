//! What the watcher makes of Claude Code's status: Esc, an answer in the terminal, and a turn that runs on.

use slopdeck_core::wire::{Envelope, Kind};

use super::{Ask, Journal, SECOND};
use crate::claude::{Doing, Status};

/// The workspace believes a turn for three times this, and a deck docked mid-turn waits no longer than this.
const KEEP_ALIVE: u64 = 50 * SECOND;
/// With no status to go by, a turn is vouched for as long as a command can run without a hook.
const BLIND_FAITH: u64 = 10 * 60 * SECOND;
/// The status turns idle just after the Stop hook is started, so that hook gets this long to speak first.
const IDLE_GRACE: u64 = SECOND * 6 / 10;
/// The status and the hooks are written apart, and agree after this long.
const SETTLED: u64 = SECOND * 3 / 10;
/// Busy for this long after its Stop is a turn that goes on, not another Stop hook that plays a sound.
const GOES_ON: u64 = 15 * SECOND;
/// How long after a turn's end it is sent again, until it has arrived.
const RETRIES: [u64; 4] = [2 * SECOND, 6 * SECOND, 20 * SECOND, 60 * SECOND];

impl Journal {
    /// Takes the status, if there is one, and returns what to send.
    pub fn look(&mut self, status: Option<Status>, now: u64) -> Vec<Envelope> {
        let mut reports = Vec::new();
        if let Some(status) = status {
            reports.extend(self.notice_stop(status, now));
            reports.extend(self.notice_answers(status, now));
        }
        reports.extend(self.notice_sequel(status, now));
        reports.extend(self.retry_end(now));
        if reports.is_empty() {
            reports.extend(self.keep_alive(status, now));
        }
        if !reports.is_empty() {
            self.sent = now;
        }
        reports
    }

    fn notice_stop(&mut self, status: Status, now: u64) -> Option<Envelope> {
        let since = micros(status);
        let stopped = matches!(status.doing, Doing::Idle | Doing::Elsewhere);
        let turn = self.turn.as_ref().filter(|turn| turn.end.is_none())?;
        if !stopped || now.abs_diff(since.max(self.heard)) < IDLE_GRACE {
            return None;
        }
        let report = self.make(turn.had_ended.unwrap_or(Kind::Interrupt), since);
        self.end(report.kind, self.stamp);
        Some(report)
    }

    fn notice_answers(&mut self, status: Status, now: u64) -> Vec<Envelope> {
        let answered: Vec<_> = self.asks.extract_if(.., |ask| ask.is_answered(status, now)).collect();
        let report = |ask: Ask| {
            let calls = ask.call.into_iter().collect();
            Envelope { agent: ask.agent, calls, ..self.make(Kind::Progress, micros(status)) }
        };
        answered.into_iter().map(report).collect()
    }

    /// After a Stop, Claude Code may go on with the same turn, or start a queued one, and no hook says so.
    fn notice_sequel(&mut self, status: Option<Status>, now: u64) -> Option<Envelope> {
        let turn = self.turn.as_mut()?;
        let end = turn.end.as_mut().filter(|end| !end.certain)?;
        let after = now.abs_diff(end.at);
        let Some(status) = status.filter(|status| matches!(status.doing, Doing::Working | Doing::Asking)) else {
            end.certain = after >= SECOND;
            return None;
        };
        // A queued turn can be under way before the Stop hook has taken its stamp.
        let never_stopped = micros(status) + if turn.queued { IDLE_GRACE } else { 0 } < end.at;
        if never_stopped && (after >= GOES_ON || (end.worked_since && after >= SECOND)) {
            turn.had_ended = Some(end.kind).filter(|_| !end.worked_since);
            turn.end = None;
            return Some(self.make(Kind::Alive, now));
        }
        if !never_stopped && now.abs_diff(micros(status)) >= IDLE_GRACE {
            if turn.queued {
                self.begin(None, Some(micros(status)));
                return Some(self.make(Kind::Prompt, now));
            }
            // Busy with something that is no turn, such as `/compact`.
            end.certain = true;
        }
        None
    }

    fn retry_end(&mut self, now: u64) -> Option<Envelope> {
        let report = self.undelivered_end()?;
        let end = self.turn.as_mut()?.end.as_mut()?;
        let tries = end.tries?;
        let due = RETRIES.get(tries as usize).is_none_or(|after| now.abs_diff(end.at) >= *after);
        due.then(|| {
            end.tries = Some(tries + 1).filter(|tries| (*tries as usize) < RETRIES.len());
            report
        })
    }

    fn keep_alive(&mut self, status: Option<Status>, now: u64) -> Option<Envelope> {
        let asked = self.asks.iter().any(|ask| ask.in_terminal.is_some());
        let kind = match status.map(|status| status.doing) {
            _ if !self.is_open() || now.abs_diff(self.sent) < KEEP_ALIVE => return None,
            Some(Doing::Working) => Kind::Alive,
            Some(Doing::Asking) => Kind::AliveWaiting,
            None if now.abs_diff(self.heard) < BLIND_FAITH => {
                if asked {
                    Kind::AliveWaiting
                } else {
                    Kind::Alive
                }
            }
            _ => return None,
        };
        Some(self.make(kind, now))
    }
}

impl Ask {
    fn is_answered(&mut self, status: Status, now: u64) -> bool {
        let Some(shown) = self.in_terminal else {
            // A subagent or a gate waits on its hook, so an idle Claude Code has ended that hook.
            return status.doing == Doing::Idle && now.abs_diff(micros(status).max(self.id)) >= SECOND;
        };
        if now.abs_diff(micros(status).max(shown)) < SETTLED {
            return false;
        }
        match status.doing {
            // One prompt has given way to the next between two looks.
            Doing::Asking => *self.seen.get_or_insert(status.since) != status.since,
            // A prompt is held back while the person types. One with no call was told of only once it showed.
            Doing::Working => micros(status) > shown || self.seen.is_some() || self.call.is_none(),
            // The main thread's go with the turn's end.
            Doing::Idle | Doing::Elsewhere => self.agent.is_some(),
            Doing::InMenu => false,
        }
    }
}

fn micros(status: Status) -> u64 {
    status.since.saturating_mul(1000)
}
