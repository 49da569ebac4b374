//! One card in front of a person: how much of it they have seen, and so what they may answer.

use std::collections::BTreeSet;

use slopdeck_core::{
    policy::{self, Deck},
    wire::{Answer, Body, CardContent, Mode, Question, Risk, Terminal, Tier},
};
use slopdeck_remote::deck::Card;

use super::{
    Effect, Failure, Pad,
    pages::{self, Pages},
};
use crate::action::Action;

pub struct Review {
    pub card: Card,
    pub pages: Pages,
    pub page: usize,
    /// How many pages have been on the key.
    seen: usize,
    /// The answers to the questions before this one.
    answers: Vec<Vec<String>>,
    /// The options ticked so far, where several may be.
    pub ticked: BTreeSet<usize>,
}

/// Why a card cannot be allowed or answered from the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar {
    Sealed,
    Policy(policy::Bar),
    NoStatus,
    /// The question has more options, or longer ones, than the Choice keys can show.
    NoRoom,
    Unread {
        seen: usize,
        of: usize,
    },
}

impl Bar {
    pub fn failure(self) -> Failure {
        match self {
            Self::Sealed => Failure::new("SEALED", "The card is sealed with another workstation's secret."),
            Self::Policy(bar) => {
                let brief = if bar == policy::Bar::Cut { "CUT SHORT" } else { "TERMINAL" };
                Failure::new(brief, format!("{}. Deny it, or use the terminal.", bar.sentence()))
            }
            Self::NoStatus => Failure::new("NO STATUS", "No Status key is showing the card. Add one beside Approve."),
            Self::NoRoom => {
                Failure::new("USE PHONE", "The question does not fit the Choice keys. Use the phone or terminal.")
            }
            Self::Unread { .. } => Failure::new("READ IT", "Press Status until the card's last page has been shown."),
        }
    }
}

impl Review {
    pub fn new(card: Card) -> Self {
        let mut review = Self {
            card,
            pages: Pages::of_words("Sealed with another secret"),
            page: 0,
            seen: 1,
            answers: Vec::new(),
            ticked: BTreeSet::new(),
        };
        review.lay_out();
        review
    }

    fn lay_out(&mut self) {
        match (self.question(), &self.card.content) {
            (Some(question), _) => self.pages = Pages::of_question(question),
            (None, Some(content)) => self.pages = Pages::of_call(content),
            (None, None) => {}
        }
        self.page = 0;
        self.seen = 1;
        self.ticked.clear();
    }

    pub fn questions(&self) -> &[Question] {
        match &self.card.content {
            Some(CardContent { body: Body::Questions { questions }, .. }) => questions,
            _ => &[],
        }
    }

    /// Which question is up, from 0.
    pub fn step(&self) -> usize {
        self.answers.len()
    }

    pub fn question(&self) -> Option<&Question> {
        self.questions().get(self.step())
    }

    /// The mode that a Choice key approves this plan into.
    pub fn mode(&self, option: usize) -> Option<Mode> {
        self.card.content.as_ref()?.modes.get(option).copied()
    }

    pub fn risk(&self, tier: Tier) -> Option<&Risk> {
        self.card.content.as_ref()?.risk.as_ref().filter(|risk| risk.tier == tier)
    }

    /// What Deny says. A question is not refused but handed to the terminal, if there is one.
    pub fn refusal(&self) -> Answer {
        match &self.card.content {
            Some(content) if self.question().is_none() || content.terminal == Terminal::Never => {
                Answer::Deny { message: None }
            }
            _ => Answer::Ask,
        }
    }

    pub fn turn_page(&mut self) {
        self.page = (self.page + 1) % self.pages.count();
        self.seen = self.seen.max(self.page + 1);
    }

    /// Answers the question that is up. After the last one, gives the whole answer.
    pub fn choose(&mut self, options: &BTreeSet<usize>) -> Option<Answer> {
        let offered = &self.question()?.options;
        let labels =
            options.iter().filter_map(|&option| offered.get(option)).map(|choice| choice.label.clone()).collect();
        if self.step() + 1 == self.questions().len() {
            return Some(Answer::Choose { answers: [self.answers.clone(), vec![labels]].concat() });
        }
        self.answers.push(labels);
        self.lay_out();
        None
    }

    pub fn send(&self, answer: Answer) -> Effect {
        Effect::Answer(Box::new(self.card.clone()), answer)
    }
}

impl Pad {
    /// The one guard of Approve and Choice, for their faces and their presses alike.
    pub(super) fn bar(&self, review: &Review) -> Option<Bar> {
        let has_key =
            |option| self.showing().any(|(_, key)| key.action == Action::Choice && key.settings.option() == option);
        let fits = |question: &Question| {
            let mut options = question.options.iter().enumerate();
            !question.options.is_empty()
                && options.all(|(at, choice)| has_key(at) && pages::choice_label(&choice.label).is_some())
        };
        let Some(content) = &review.card.content else { return Some(Bar::Sealed) };
        match policy::Bar::of(content) {
            Some(bar) => Some(Bar::Policy(bar)),
            _ if !self.shows(Action::Status) => Some(Bar::NoStatus),
            _ if !review.questions().iter().all(fits) => Some(Bar::NoRoom),
            _ if Deck::Keypad.must_read(content) && review.seen < review.pages.required => {
                Some(Bar::Unread { seen: review.seen, of: review.pages.required })
            }
            _ => None,
        }
    }
}
