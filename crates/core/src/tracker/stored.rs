//! A tracker as a station's notes store it, in version 1 of their format. The names of these fields must not change.

use serde::{Deserialize, Serialize};

use super::{
    Latest, Status, Tracker,
    evidence::Evidence,
    prompts::Prompts,
    turn::{Turn, TurnState},
};
use crate::{Millis, mark::Mark, wire::Outcome};

#[derive(Serialize, Deserialize)]
pub struct StoredTracker {
    turn: Option<StoredTurn>,
    turns: u32,
    past: [Option<Mark>; 2],
    prompts: Prompts,
    status: Option<Status>,
    #[serde(default)]
    tells_answers: bool,
    heard_at: Millis,
    main_at: Millis,
    moved_at: Millis,
    shown_at: Millis,
    closed_at: Option<Millis>,
    #[serde(default)]
    unattended: bool,
    #[serde(default)]
    lone_finish: Option<(Mark, Millis)>,
}

#[derive(Serialize, Deserialize)]
struct StoredTurn {
    mark: Option<Mark>,
    since: Millis,
    start_known: bool,
    background: bool,
    queued: bool,
    finishing: Option<Millis>,
    end: Option<(Outcome, Millis)>,
}

impl From<Tracker> for StoredTracker {
    fn from(tracker: Tracker) -> Self {
        Self {
            turn: tracker.turn.as_ref().map(StoredTurn::new),
            turns: tracker.turns,
            past: tracker.past,
            prompts: tracker.prompts,
            status: tracker.evidence.status(),
            tells_answers: tracker.evidence == Evidence::Adapter,
            heard_at: tracker.latest.report,
            main_at: tracker.latest.main_thread,
            moved_at: tracker.latest.movement,
            shown_at: tracker.latest.content,
            closed_at: tracker.closed_at,
            unattended: tracker.unattended,
            lone_finish: tracker.lone_finish,
        }
    }
}

impl From<StoredTracker> for Tracker {
    fn from(stored: StoredTracker) -> Self {
        let evidence = match stored.status {
            Some(status) => Evidence::Status(status),
            None if stored.tells_answers => Evidence::Adapter,
            None => Evidence::HooksOnly,
        };
        let latest = Latest {
            report: stored.heard_at,
            main_thread: stored.main_at,
            movement: stored.moved_at,
            content: stored.shown_at,
        };
        Self {
            turn: stored.turn.as_ref().map(StoredTurn::turn),
            turns: stored.turns,
            past: stored.past,
            prompts: stored.prompts,
            evidence,
            latest,
            closed_at: stored.closed_at,
            unattended: stored.unattended,
            lone_finish: stored.lone_finish,
        }
    }
}

impl StoredTurn {
    fn new(turn: &Turn) -> Self {
        Self {
            mark: turn.mark,
            since: turn.since,
            start_known: turn.start_known,
            background: turn.is_in_background(),
            queued: turn.has_typed_ahead,
            finishing: if let TurnState::Finishing(at) = turn.state { Some(at) } else { None },
            end: turn.end(),
        }
    }

    fn turn(&self) -> Turn {
        let state = match (self.end, self.finishing) {
            (Some((outcome, at)), _) => TurnState::Ended(outcome, at),
            (None, Some(at)) => TurnState::Finishing(at),
            (None, None) if self.background => TurnState::Background,
            (None, None) => TurnState::Running,
        };
        Turn { mark: self.mark, since: self.since, start_known: self.start_known, has_typed_ahead: self.queued, state }
    }
}
