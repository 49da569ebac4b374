//! The sessions that have direct hooks, each with its tracker. The workspace keeps their ids and their content.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::{
    Millis,
    hook::Hook,
    limits::SESSIONS,
    mark::Mark,
    packed::Packed,
    tracker::{Asked, Kind, PromptId, Resolution, Tracker},
    wire::{Opaque, Outcome, SessionId, SessionState},
};

#[derive(Debug, Default)]
pub struct Sessions(Vec<TrackedSession>);

#[derive(Debug, Serialize, Deserialize)]
struct TrackedSession {
    id: Mark,
    tracker: Tracker,
}

/// Which turn is the latest, and how it has ended.
type LatestEnd = (u32, Option<(Outcome, Millis)>);

impl Sessions {
    pub fn tracker(&self, id: &SessionId) -> Option<&Tracker> {
        let id = Mark::of(id.as_str());
        self.0.iter().find(|session| session.id == id).map(|session| &session.tracker)
    }

    /// Takes a hook, and adds the session's new state to `states`.
    pub fn hear(&mut self, now: Millis, hook: &Hook, states: &mut Vec<SessionState>) -> Option<Asked> {
        let report = &hook.report;
        let is_new = self.tracker(&report.session).is_none();
        if is_new {
            if matches!(report.kind, Kind::End | Kind::Interrupt | Kind::Idle | Kind::AgentEnd) {
                return None;
            }
            self.add(now, &report.session);
        }
        let session = self.find(&report.session)?;
        let before = session.latest_end();
        let heard = session.tracker.hear(now, report);
        let mut state = session.state(&report.session, before);
        if heard.shows || is_new {
            state.content = Some(Opaque::new(&hook.content));
        }
        states.push(state);
        heard.asked
    }

    /// Notes how a held prompt has ended, and gives the session's new state.
    pub fn settle(
        &mut self,
        now: Millis,
        id: &SessionId,
        prompt: PromptId,
        resolution: Resolution,
    ) -> Option<SessionState> {
        let session = self.find(id)?;
        let before = session.latest_end();
        session.tracker.settle(now, prompt, resolution);
        Some(session.state(id, before))
    }

    /// The sessions that are most worth keeping, in at most `bytes` of JSON.
    pub fn pack(&self, now: Millis, mut bytes: usize) -> Vec<Packed> {
        let mut by_worth: Vec<_> = self.0.iter().collect();
        by_worth.sort_by_key(|session| Reverse(session.tracker.worth(now)));
        let mut kept = Vec::new();
        for session in by_worth {
            let packed = Packed::new(&TrackedSession { id: session.id, tracker: session.tracker.slim() });
            let Some(left) = bytes.checked_sub(Opaque::new(&packed).as_str().len() + 1) else { break };
            bytes = left;
            kept.push(packed);
        }
        kept
    }

    pub fn unpack(packed: &[Packed]) -> Self {
        Self(packed.iter().filter_map(Packed::unpack).collect())
    }

    fn find(&mut self, id: &SessionId) -> Option<&mut TrackedSession> {
        let id = Mark::of(id.as_str());
        self.0.iter_mut().find(|session| session.id == id)
    }

    fn add(&mut self, now: Millis, id: &SessionId) {
        if self.0.len() >= SESSIONS {
            self.0.sort_by_key(|session| session.tracker.worth(now));
            self.0.remove(0);
        }
        self.0.push(TrackedSession { id: Mark::of(id.as_str()), tracker: Tracker::default() });
    }
}

impl TrackedSession {
    fn latest_end(&self) -> LatestEnd {
        (self.tracker.turns(), self.tracker.turn().and_then(|turn| turn.end))
    }

    fn state(&self, id: &SessionId, before: LatestEnd) -> SessionState {
        let turn = self.tracker.turn();
        let has_ended = turn.is_some_and(|turn| turn.end.is_some());
        let news = has_ended && self.latest_end() != before;
        SessionState { session: id.clone(), turn, news, content: None, gauge: None }
    }
}
