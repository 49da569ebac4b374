//! What a session has begun and not finished: its calls, its subagents and a compaction.

use std::collections::VecDeque;

use super::Timer;
use crate::{
    Millis,
    hook::Step,
    tracker::{Kind, Report},
    wire::{Turn, Work},
};

/// The most that is remembered of each kind.
const MOST: usize = 256;

#[derive(Default)]
pub struct Underway {
    work: Vec<Begun>,
    subagents: Vec<(String, Millis)>,
    /// What ended last. The hook of an end can overtake the hook of its beginning.
    over: VecDeque<String>,
    compacted_at: Millis,
    /// Whether a prompt waited for a person at the last look.
    was_asking: bool,
    looked_at: Millis,
}

struct Begun {
    /// Its call's id. A compaction has none.
    id: Option<String>,
    /// When its hook came. Its own time may be later, if it first waited for permission.
    at: Millis,
    work: Work,
}

impl Underway {
    pub fn hear(&mut self, at: Millis, report: &Report, step: Option<Step>) {
        let subagent = report.subagent.as_ref().map(|subagent| subagent.as_str().to_owned());
        match (step, subagent) {
            (_, Some(subagent)) if report.kind == Kind::AgentEnd => self.end(subagent),
            (Some(Step::Subagent), Some(subagent)) if self.subagents.len() < MOST => {
                // A subagent that is resumed begins again under its old id.
                self.subagents.retain(|(other, _)| *other != subagent);
                self.subagents.push((subagent, at));
            }
            (Some(Step::Call { id, tool, activity }), _) if !self.over.contains(&id) => {
                self.begin(Some(id), Work { tool: Some(tool), activity, since: at });
            }
            (Some(Step::CallsOver(ids)), _) => ids.into_iter().for_each(|id| self.end(id)),
            (Some(Step::Compaction { .. }), None) if at > self.compacted_at => {
                self.begin(None, Work { tool: None, activity: None, since: at });
            }
            (Some(Step::CompactionOver { .. }), None) => {
                self.compacted_at = at;
                self.work.retain(|begun| begun.id.is_some());
            }
            _ => {}
        }
        // A compaction that fails has no hook for its end, but nothing else runs during one.
        if report.subagent.is_none() && report.kind == Kind::Activity {
            self.work.retain(|begun| begun.id.is_some() || begun.at >= at);
        }
    }

    /// Drops what ended with a turn. A call that needed permission runs only from when it was given.
    pub fn follow(&mut self, now: Millis, turn: Option<Turn>, asking: bool) {
        if let Some((_, ended_at)) = turn.and_then(|turn| turn.end) {
            self.work.retain(|begun| begun.at > ended_at);
            self.subagents.retain(|(_, since)| *since > ended_at);
        }
        if self.was_asking
            && !asking
            && let Some(Begun { work, .. }) = self.work.last_mut()
        {
            work.since = now;
        }
        self.was_asking = asking;
        self.looked_at = now;
    }

    /// The latest work that has lasted. Sending every short call would double a station's messages.
    pub fn shown(&self) -> Option<&Work> {
        let lasting = self.work.iter().map(|begun| &begun.work).filter(|work| shown_at(work) <= self.looked_at);
        if self.was_asking { None } else { lasting.max_by_key(|work| work.since) }
    }

    pub fn subagents(&self) -> usize {
        self.subagents.len()
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.work.iter().map(|begun| shown_at(&begun.work)).filter(|at| *at > self.looked_at).min()
    }

    fn begin(&mut self, id: Option<String>, work: Work) {
        self.work.retain(|other| other.id != id);
        if self.work.len() < MOST {
            self.work.push(Begun { id, at: work.since, work });
        }
    }

    fn end(&mut self, id: String) {
        self.work.retain(|other| other.id.as_ref() != Some(&id));
        self.subagents.retain(|(other, _)| *other != id);
        self.over.truncate(MOST - 1);
        self.over.push_front(id);
    }
}

fn shown_at(work: &Work) -> Millis {
    work.since + Timer::Lasting.span()
}
