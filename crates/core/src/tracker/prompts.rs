//! A session's open prompts, each matched to its own answer.
//!
//! A request for permission and its call's result share no id, only a fingerprint, and identical calls share that.
//! So a prompt that has been answered is kept until its result comes, and that result then settles nothing else.

use serde::{Deserialize, Serialize};

use super::{Doing, Kind, Status, TimedReport, Timer};
use crate::{Millis, decision::Decision, limits::CARDS, mark::Mark, wire::Answer};

const MOST: usize = 3 * CARDS;
const MOST_WHILE_ASLEEP: usize = 3;

/// Names one prompt of one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PromptId(u32);

/// What is to become of a hook that waits for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    /// Offer it to the decks, and tell the tracker its [`Resolution`].
    Open(PromptId),
    /// Give it no decision, since its turn is over.
    NoCard,
}

/// How a held prompt has left the decks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// A person allowed it, or may have, so its call's result is to come.
    Allowed,
    /// A person refused it, and the turn goes on.
    Denied,
    /// A person refused it and stopped the turn.
    Stopped,
    /// Nobody decided, so the terminal asks, if there is one.
    Returned,
    /// The agent ended its hook.
    HungUp,
}

impl Resolution {
    /// What a decision does to the prompt.
    pub fn of(decision: &Decision) -> Self {
        match decision {
            Decision::Undecided => Self::Returned,
            Decision::Stop { .. } | Decision::Adapted(Answer::Stop { .. }) => Self::Stopped,
            Decision::Deny { .. } | Decision::Adapted(Answer::Deny { .. }) => Self::Denied,
            Decision::Allow { .. } | Decision::Adapted(_) => Self::Allowed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Stage {
    /// Its hook waits for a deck.
    Held,
    /// Only the terminal can answer it.
    InTerminal,
    /// It has been answered, and its call's result may follow. A station's stored notes may call this `Passed`.
    #[serde(alias = "Passed")]
    Answered,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Prompt {
    id: PromptId,
    subagent: Option<Mark>,
    /// `None` for a dialog that no held hook told of.
    call: Option<Mark>,
    raised_at: Millis,
    stage: Stage,
    /// When it reached that stage.
    staged_at: Millis,
    gated: bool,
    unattended: bool,
    /// Whether it is held for as long as the terminal shows it, so that its session waits meanwhile.
    #[serde(default)]
    is_lasting: bool,
    /// The last status that it was compared with.
    compared: Option<Status>,
}

/// Oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompts {
    made: u32,
    list: Vec<Prompt>,
    /// When a prompt last left the screen.
    left_at: Millis,
    /// The call and the time of the last prompt whose result has come. If the station was replaced just before, its
    /// hook has yet to ask this one, and must get no card.
    #[serde(skip)]
    last_finished: Option<(Option<Mark>, Millis)>,
}

impl Prompts {
    pub fn hear(&mut self, report: &TimedReport<'_>, turn_is_over: bool, learns_of_answers: bool) -> Option<Asked> {
        let earlier = |prompt: &Prompt| prompt.subagent == report.subagent && prompt.raised_at <= report.at;
        match report.kind {
            Kind::Finish | Kind::Background | Kind::AgentEnd => self.remove(report.at, earlier),
            Kind::Dialog if !turn_is_over => self.note_dialog(report.subagent, report.at),
            kind if kind.is_held() => {
                let asked = self.ask(report, turn_is_over);
                self.leave_dialogs(report, learns_of_answers);
                return Some(asked);
            }
            Kind::Activity | Kind::Progress => {
                self.take_results(report);
                self.leave_dialogs(report, learns_of_answers);
            }
            _ => {}
        }
        None
    }

    /// Returns whether the prompt was the main thread's, if it was held.
    pub fn settle(&mut self, now: Millis, id: PromptId, resolution: Resolution) -> Option<bool> {
        let prompt = self.list.iter_mut().find(|prompt| prompt.id == id && prompt.stage == Stage::Held)?;
        let on_main_thread = prompt.subagent.is_none();
        match resolution {
            Resolution::Returned => prompt.give_back(now),
            Resolution::Allowed => {
                prompt.stage = Stage::Answered;
                prompt.staged_at = now;
                self.left_at = now;
            }
            Resolution::Denied | Resolution::Stopped | Resolution::HungUp => self.remove(now, |prompt| prompt.id == id),
        }
        Some(on_main_thread)
    }

    /// Nobody knows when their hooks ended, so any status since they were raised may tell of their answer.
    pub fn release_all(&mut self) {
        for prompt in self.list.iter_mut().filter(|prompt| prompt.stage == Stage::Held) {
            prompt.give_back(prompt.raised_at);
        }
    }

    pub fn take_back(&mut self, subagent: Option<Mark>, call: Option<Mark>) {
        let is_it = |prompt: &Prompt| prompt.stage != Stage::Held && prompt.subagent == subagent && prompt.call == call;
        if let Some(index) = self.list.iter().rposition(is_it) {
            self.list.remove(index);
        }
    }

    /// Notes a dialog that may be one that we know of already. An agent's own word of one does not say whose it is.
    pub fn note_dialog(&mut self, subagent: Option<Mark>, at: Millis) {
        let known = self.list.iter().any(|prompt| match prompt.stage {
            Stage::Held => prompt.subagent == subagent && prompt.is_on_screen(),
            Stage::InTerminal => prompt.subagent == subagent || subagent.is_none(),
            Stage::Answered => false,
        });
        if !known {
            let id = self.next_id();
            self.push(Prompt {
                id,
                subagent,
                call: None,
                raised_at: at,
                stage: Stage::InTerminal,
                staged_at: at,
                gated: false,
                unattended: false,
                is_lasting: false,
                compared: None,
            });
        }
    }

    /// Notes a dialog that the status does not tell of. It stays until the status is written again, which an answer does.
    pub fn note_idle_dialog(&mut self, at: Millis, status: Option<Status>) {
        self.note_dialog(None, at);
        for prompt in self.list.iter_mut().filter(|prompt| prompt.call.is_none()) {
            prompt.compared = status;
        }
    }

    pub fn end_main_thread(&mut self, at: Millis) {
        self.remove(at, |prompt| prompt.subagent.is_none() && prompt.raised_at <= at);
    }

    /// A subagent's held prompt outlives its parent's turn.
    pub fn end_turn(&mut self, at: Millis) {
        self.remove(at, |prompt| prompt.raised_at <= at && (prompt.subagent.is_none() || prompt.stage != Stage::Held));
    }

    pub fn clear(&mut self) {
        self.list.clear();
    }

    pub fn holds(&self, id: PromptId) -> bool {
        self.list.iter().any(|prompt| prompt.id == id && prompt.stage == Stage::Held)
    }

    pub fn dialog_is_gone(&self, id: PromptId, status: Status) -> bool {
        let was_seen_before = |seen: Status| seen.doing == Doing::Asking && seen != status;
        self.list.iter().any(|prompt| prompt.id == id && prompt.compared.is_some_and(was_seen_before))
    }

    pub fn same_call_may_run(&self, id: PromptId) -> bool {
        let Some(prompt) = self.list.iter().find(|prompt| prompt.id == id) else { return false };
        self.list.iter().any(|other| other.stage == Stage::Answered && other.call == prompt.call)
    }

    pub fn any_held(&self) -> bool {
        self.list.iter().any(|prompt| prompt.stage == Stage::Held)
    }

    pub fn make_lasting(&mut self, id: PromptId) {
        for prompt in self.list.iter_mut().filter(|prompt| prompt.id == id) {
            prompt.is_lasting = true;
        }
    }

    /// The prompts for which the session is shown as waiting.
    pub fn waiting(&self) -> impl Iterator<Item = PromptId> {
        let waits = |prompt: &&Prompt| match prompt.stage {
            Stage::InTerminal => true,
            Stage::Held => prompt.is_lasting,
            Stage::Answered => false,
        };
        self.list.iter().filter(waits).map(|prompt| prompt.id)
    }

    pub fn is_open(&self, id: PromptId) -> bool {
        self.list.iter().any(|prompt| prompt.id == id && prompt.is_open())
    }

    pub fn none_on_screen_since(&self) -> Option<Millis> {
        if self.list.iter().any(Prompt::is_on_screen) { None } else { Some(self.left_at) }
    }

    /// Since when a prompt on the screen has waited to be compared with this status.
    pub fn unsettled_since(&self, status: Status) -> Option<Millis> {
        self.list.iter().filter_map(|prompt| prompt.unsettled_since(status)).min()
    }

    /// Compares the prompts that are due with the status, and takes those that the terminal has answered off the screen.
    pub fn settle_with(&mut self, status: Status, now: Millis) {
        let is_due = |since: Millis| since + Timer::Settle.span() <= now;
        for prompt in self.list.iter_mut().filter(|prompt| prompt.unsettled_since(status).is_some_and(is_due)) {
            let was_seen = prompt.compared.replace(status).is_some_and(|before| before.doing == Doing::Asking);
            let answered = match status.doing {
                // One dialog has given way to the next between two looks.
                Doing::Asking => was_seen,
                // A dialog is held back while the person types. One with no call was told of only once it showed.
                Doing::Working | Doing::Idle => was_seen || status.since > prompt.shown_at() || prompt.call.is_none(),
            };
            if answered {
                prompt.stage = Stage::Answered;
                prompt.staged_at = now;
                self.left_at = now;
            }
        }
        self.list.retain(|prompt| prompt.stage != Stage::Answered || prompt.call.is_some());
    }

    pub fn slim(&self) -> Self {
        let mut list: Vec<_> = self.list.iter().filter(|prompt| prompt.stage == Stage::InTerminal).cloned().collect();
        list.truncate(MOST_WHILE_ASLEEP);
        Self { list, ..*self }
    }

    fn ask(&mut self, report: &TimedReport<'_>, turn_is_over: bool) -> Asked {
        let gated = report.kind == Kind::Gate;
        let call = Some(Mark::of(report.report.calls.first().map_or("", |call| call.as_str())));
        let has_finished = self.last_finished.take_if(|finished| *finished == (call, report.at)).is_some();
        // A gated call is refused if it gets no card, so it gets one however late.
        if (turn_is_over || has_finished) && !gated {
            return Asked::NoCard;
        }
        let id = self.next_id();
        self.push(Prompt {
            id,
            subagent: report.subagent,
            call,
            raised_at: report.at,
            stage: Stage::Held,
            staged_at: report.at,
            gated,
            unattended: report.report.unattended,
            is_lasting: false,
            compared: None,
        });
        Asked::Open(id)
    }

    /// The thread has moved, so its dialog is gone. Only a status, or word of each answer, can tell that one is still open.
    fn leave_dialogs(&mut self, report: &TimedReport<'_>, learns_of_answers: bool) {
        let newest = if report.kind.is_held() { Some(PromptId(self.made)) } else { None };
        self.remove(report.at, |prompt| {
            let is_earlier = prompt.raised_at <= report.at && Some(prompt.id) != newest;
            // A dialog that was found with no hook is the one that a late request tells of.
            let is_gone =
                if prompt.call.is_none() { is_earlier || newest.is_some() } else { is_earlier && !learns_of_answers };
            prompt.stage == Stage::InTerminal && prompt.subagent == report.subagent && is_gone
        });
    }

    /// One result settles one prompt: one that is known to be answered, or else the oldest.
    fn take_results(&mut self, report: &TimedReport<'_>) {
        for call in report.report.calls.iter().map(|call| Some(Mark::of(call.as_str()))) {
            let fits = |prompt: &&Prompt| prompt.subagent == report.subagent && prompt.call == call;
            let earlier = self.list.iter().filter(fits).filter(|prompt| prompt.raised_at <= report.at);
            let Some(settled) = earlier.min_by_key(|prompt| (prompt.is_open(), prompt.raised_at)) else { continue };
            let id = settled.id;
            if settled.stage == Stage::InTerminal {
                self.last_finished = Some((call, settled.raised_at));
            }
            self.remove(report.at, |prompt| prompt.id == id);
        }
    }

    fn remove(&mut self, at: Millis, over: impl Fn(&Prompt) -> bool) {
        if self.list.extract_if(.., |prompt| over(prompt)).filter(Prompt::is_on_screen).count() > 0 {
            self.left_at = self.left_at.max(at);
        }
    }

    fn next_id(&mut self) -> PromptId {
        self.made = self.made.wrapping_add(1);
        PromptId(self.made)
    }

    fn push(&mut self, prompt: Prompt) {
        let by_worth = |(_, prompt): &(usize, &Prompt)| (prompt.stage == Stage::Held, prompt.is_open());
        let least = self.list.iter().enumerate().min_by_key(by_worth).map(|(index, _)| index);
        if self.list.len() >= MOST
            && let Some(index) = least
        {
            self.list.remove(index);
        }
        self.list.push(prompt);
    }
}

impl Prompt {
    fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Held | Stage::InTerminal)
    }

    fn is_mirrored(&self) -> bool {
        self.subagent.is_none() && !self.gated && !self.unattended
    }

    fn is_on_screen(&self) -> bool {
        self.stage == Stage::InTerminal || (self.stage == Stage::Held && self.is_mirrored())
    }

    /// Since when the terminal may be showing it.
    fn shown_at(&self) -> Millis {
        if self.is_mirrored() { self.raised_at } else { self.staged_at }
    }

    fn unsettled_since(&self, status: Status) -> Option<Millis> {
        if !self.is_on_screen() || self.compared == Some(status) {
            return None;
        }
        Some(status.since.max(self.shown_at()))
    }

    fn give_back(&mut self, now: Millis) {
        self.stage = if self.unattended { Stage::Answered } else { Stage::InTerminal };
        self.staged_at = now;
    }
}
