//! One session of a workspace: what its station last said of it.

use serde::{Deserialize, Serialize};

use crate::{
    Millis,
    mark::Mark,
    wire::{self, Opaque, Phase, SessionId, SessionState, Turn},
};

/// An end's time moves a little when a station compares its clock with the gateway's anew.
const SAME_END: Millis = 2000;

#[derive(Clone, Debug)]
pub struct KnownSession {
    pub id: SessionId,
    /// `None` while only its gauge is known.
    pub account: Option<Account>,
    pub content: Option<Opaque>,
    pub gauge: Option<Opaque>,
}

/// What a station has said of a session's turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Account {
    station: Mark,
    /// Whether the station has sent it in its present round. If not, the station may have lost it.
    current: bool,
    turn: Turn,
    /// Until when it is believed, if its station can go out of touch.
    valid_until: Option<Millis>,
}

/// What a change to a session calls for.
#[derive(Default)]
pub struct Change {
    /// Whether it is now the one that did something last.
    pub moved: bool,
    pub end: Option<TurnEnd>,
}

/// A turn that has just ended.
pub struct TurnEnd {
    pub session: wire::Session,
    /// Whether no deck can have heard of it before.
    pub news: bool,
    /// How long it is known to have run.
    pub span: Millis,
}

impl KnownSession {
    pub fn new(id: SessionId) -> Self {
        Self { id, account: None, content: None, gauge: None }
    }

    pub fn turn(&self) -> Option<Turn> {
        let Account { turn, valid_until, .. } = self.account.as_ref()?;
        Some(Turn { silent_at: turn.silent_at.into_iter().chain(*valid_until).min(), ..*turn })
    }

    /// `None` if there is nothing to show: no turn yet, or one that has been silent for too long.
    pub fn phase(&self, now: Millis) -> Option<Phase> {
        self.turn()?.phase(now)
    }

    pub fn moved_at(&self) -> Millis {
        self.turn().map_or(0, |turn| turn.moved_at)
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
        let turn = self.turn()?;
        let mut view = wire::Session {
            session: self.id.clone(),
            phase: turn.phase(now)?,
            started_at: if turn.start_known { Some(turn.since) } else { None },
            ended_at: None,
            stale_at: None,
            waiting_since: None,
            unattended: turn.unattended,
            moved_at: None,
            refused: turn.refused,
            content: self.content.clone().unwrap_or_default(),
            gauge: self.gauge.clone(),
        };
        if turn.is_live(now) {
            view.stale_at = turn.silent_at;
            if turn.waits {
                view.waiting_since = Some(turn.moved_at);
            } else {
                view.moved_at = Some(turn.moved_at);
            }
        } else {
            view.ended_at = turn.end.map(|(_, at)| at);
            if !turn.closed {
                view.stale_at = self.account.as_ref()?.valid_until;
            }
        }
        Some(view)
    }

    /// Takes a station's word. A state with no turn tells only the gauge, as for a session that has direct hooks.
    pub fn take(&mut self, now: Millis, station: Mark, valid_until: Option<Millis>, state: &SessionState) -> Change {
        self.gauge = state.gauge.clone().or(self.gauge.take());
        let Some(turn) = state.turn else { return Change::default() };
        // A session with both kinds of hooks is known best to the station on its workstation.
        if valid_until.is_none() && self.is_vouched_for(now) {
            return Change::default();
        }
        let turn = Turn { silent_at: turn.silent_at, ..turn.shifted(|at| at.min(now)) };
        let before = self.turn();
        self.account = Some(Account { station, current: true, turn, valid_until });
        self.content = state.content.clone().or(self.content.take());

        // The same end comes again with each change of content.
        let ends = before.and_then(|turn| turn.end).zip(turn.end);
        let is_same_end =
            ends.is_some_and(|((was, then), (outcome, at))| was == outcome && then.abs_diff(at) < SAME_END);
        let end = if is_same_end && !state.news { None } else { self.turn_end(now, state.news) };
        let has_moved = before.is_none_or(|before| before.moved_at != turn.moved_at);
        Change { moved: has_moved || end.is_some(), end }
    }

    /// Changes until when the session is believed, if this station has sent it in its present round.
    pub fn vouch(&mut self, station: Mark, until: impl FnOnce(Millis) -> Millis) {
        if let Some(account) = self.account.as_mut().filter(|account| account.station == station && account.current) {
            account.valid_until = account.valid_until.map(until);
        }
    }

    /// Notes that a station has begun a new round.
    pub fn await_resend(&mut self, station: Mark) {
        if let Some(account) = self.account.as_mut().filter(|account| account.station == station) {
            account.current = false;
        }
    }

    /// Its station, if that is on a workstation.
    pub fn linked_station(&self) -> Option<Mark> {
        self.account.as_ref().filter(|account| account.valid_until.is_some()).map(|account| account.station)
    }

    fn is_vouched_for(&self, now: Millis) -> bool {
        let is_valid = |account: &Account| account.valid_until.is_some_and(|until| now < until);
        self.account.as_ref().is_some_and(|account| is_valid(account) && !account.turn.closed)
    }

    fn turn_end(&self, now: Millis, news: bool) -> Option<TurnEnd> {
        let turn = self.turn().filter(|turn| !turn.is_live(now))?;
        let (_, at) = turn.end?;
        Some(TurnEnd { session: self.view(now)?, news, span: at.saturating_sub(turn.since) })
    }
}
