//! What a session's decks are told besides its turn and its work: what it asks, how it ended, and what it was refused.

use crate::{
    hook::Step,
    tracker::{Kind, PromptId, Report, Tracker},
    wire::{Asking, Outcome, Refusals, SessionContent},
};

/// Of one session's refusals, only the first so many are remembered.
const MOST_REFUSALS: usize = 16;

#[derive(Default)]
pub struct Summary {
    /// The open prompts whose cards have been seen.
    prompts: Vec<(PromptId, Asking)>,
    /// What the last report of a turn's end said, and the number of that turn.
    ending: Option<(u32, Ending)>,
    pub refused: Vec<Asking>,
    refusals: usize,
    pub is_dismissed: bool,
}

#[derive(Default)]
struct Ending {
    failure: Option<String>,
    background: Option<usize>,
    replied_with_question: bool,
}

impl Summary {
    /// For a session whose latest turn is known to have failed for this reason.
    pub fn of_failure(tracker: &Tracker, failure: Option<String>) -> Self {
        Self { ending: Some((tracker.turns(), Ending { failure, ..Ending::default() })), ..Self::default() }
    }

    /// Takes a report that the tracker has just heard.
    pub fn hear(&mut self, tracker: &Tracker, report: &Report, content: &SessionContent, step: Option<&Step>) {
        if matches!(report.kind, Kind::Finish | Kind::Fail) && report.subagent.is_none() {
            let SessionContent { failure, background, replied_with_question, .. } = content.clone();
            self.ending = Some((tracker.turns(), Ending { failure, background, replied_with_question }));
        }
        self.is_dismissed = tracker.is_closed() && (self.is_dismissed || step == Some(&Step::Dismissal));
        self.prompts.retain(|(prompt, _)| tracker.is_open(*prompt));
    }

    pub fn note_prompt(&mut self, prompt: PromptId, asking: Asking) {
        self.prompts.retain(|(noted, _)| *noted != prompt);
        self.prompts.push((prompt, asking));
    }

    pub fn note_refusal(&mut self, asking: Asking) {
        self.refusals += 1;
        if self.refused.len() < MOST_REFUSALS {
            self.refused.push(asking);
        }
    }

    /// Why the latest turn failed, if it did.
    pub fn failure(&self, tracker: &Tracker) -> Option<String> {
        self.ending_as(tracker, Outcome::Failed)?.failure.clone()
    }

    pub fn add_to(&self, tracker: &Tracker, content: &mut SessionContent) {
        let gist_of = |waiting: PromptId| self.prompts.iter().find(|(prompt, _)| *prompt == waiting);
        content.asking = tracker.waiting().find_map(gist_of).map(|(_, asking)| asking.clone());
        content.refusals = self.refused.first().map(|first| Refusals { count: self.refusals, first: first.clone() });
        content.failure = self.failure(tracker);
        let finish = self.ending_as(tracker, Outcome::Done);
        content.replied_with_question = finish.is_some_and(|finish| finish.replied_with_question);
        // Its commands end with the session.
        content.background = if tracker.is_closed() { None } else { finish.and_then(|finish| finish.background) };
    }

    fn ending_as(&self, tracker: &Tracker, outcome: Outcome) -> Option<&Ending> {
        let (turn, ending) = self.ending.as_ref()?;
        let (ended_as, _) = tracker.turn()?.end?;
        if *turn == tracker.turns() && ended_as == outcome { Some(ending) } else { None }
    }
}
