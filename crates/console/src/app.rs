//! What the console remembers, and what each key does. The guards against a blind approval are all here.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use slopdeck_client::deck::{Card, Link, View};
use slopdeck_core::wire::{Answer, Body, CardContent, Question, Tier};

/// A key this soon after the card changed was meant for something else. It outlasts a keyboard's delay before it
/// repeats, so that a held key cannot run through a queue.
const GUARD: Duration = Duration::from_millis(700);
const NOTICE: Duration = Duration::from_secs(6);
const MOST_TYPED: usize = 4000;

#[derive(Debug, PartialEq)]
pub enum Effect {
    Answer(Box<Card>, Answer),
    Pause(bool),
    Interrupt,
    Reconnect,
    Quit,
}

#[derive(Default)]
pub struct App {
    pub view: View,
    /// The session that `i` stops.
    pub target: Option<slopdeck_steer::Session>,
    pub reading: Reading,
    notice: Option<(String, Instant)>,
    guarded_until: Option<Instant>,
}

/// How far the person has got with the card on screen. None of it carries over to the next.
#[derive(Default)]
pub struct Reading {
    pub mode: Mode,
    pub scroll: usize,
    /// How many lines were on screen.
    pub page: usize,
    pub end_seen: bool,
    /// The answers to the questions so far.
    pub answers: Vec<Vec<String>>,
    /// The labels ticked in the question on screen.
    pub ticked: Vec<String>,
}

#[derive(Default, PartialEq)]
pub enum Mode {
    #[default]
    Keys,
    Confirm(Answer),
    /// A deny message, or a question's free text.
    Typing(String),
    /// The card left while someone was typing. The rest of their sentence must not act as keys.
    Stranded,
}

impl App {
    pub fn card(&self) -> Option<&Card> {
        self.view.cards.first()
    }

    pub fn question(&self) -> Option<&Question> {
        questions(self.card()?.content.as_ref()?).get(self.reading.answers.len())
    }

    pub fn notice(&self, now: Instant) -> Option<&str> {
        self.notice.as_ref().filter(|(_, at)| now < *at + NOTICE).map(|(text, _)| text.as_str())
    }

    pub fn is_guarded(&self, now: Instant) -> bool {
        self.guarded_until.is_some_and(|until| now < until)
    }

    pub fn notify(&mut self, text: String, now: Instant) {
        self.notice = Some((text, now));
    }

    pub fn show(&mut self, view: View, now: Instant) {
        if view.cards.first() != self.card() {
            let typing = matches!(self.reading.mode, Mode::Typing(_) | Mode::Stranded);
            let mode = if typing { Mode::Stranded } else { Mode::Keys };
            (self.reading, self.guarded_until) = (Reading { mode, ..Reading::default() }, Some(now + GUARD));
        }
        self.view = view;
    }

    pub fn paste(&mut self, pasted: &str) {
        if let Mode::Typing(text) = &mut self.reading.mode {
            text.extend(pasted.chars().take(MOST_TYPED.saturating_sub(text.chars().count())));
        }
    }

    pub fn press(&mut self, key: KeyEvent, now: Instant) -> Option<Effect> {
        // Windows reports AltGr as Control and Alt together.
        let chord = key.modifiers.contains(KeyModifiers::CONTROL) != key.modifiers.contains(KeyModifiers::ALT);
        if chord {
            return (key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c')).then_some(Effect::Quit);
        }
        if self.reading.mode == Mode::Stranded {
            if matches!(key.code, KeyCode::Esc | KeyCode::Enter) {
                (self.reading.mode, self.guarded_until) = (Mode::Keys, Some(now + GUARD));
            }
            return None;
        }
        if !matches!(self.reading.mode, Mode::Typing(_)) && self.scroll(key.code) {
            return None;
        }
        if self.is_guarded(now) {
            self.guarded_until = Some(now + GUARD);
            return None;
        }
        self.notice = None;
        let answer = match (std::mem::take(&mut self.reading.mode), key.code) {
            (Mode::Confirm(answer), code) => (code == KeyCode::Char('y')).then_some(answer),
            (Mode::Typing(text), code) => self.type_key(text, code, now),
            (_, KeyCode::Char('q')) => return Some(Effect::Quit),
            (_, KeyCode::Char('i')) => return Some(Effect::Interrupt),
            (_, KeyCode::Char('p')) if self.view.link == Link::Online => return Some(Effect::Pause(!self.view.paused)),
            (_, KeyCode::Char('r')) if matches!(self.view.link, Link::Unpaired | Link::Displaced) => {
                return Some(Effect::Reconnect);
            }
            (_, code) => self.card_key(code, now),
        }?;
        Some(Effect::Answer(Box::new(self.card()?.clone()), answer))
    }

    /// There is no key for the end, so that every line passes the screen.
    fn scroll(&mut self, code: KeyCode) -> bool {
        let Reading { scroll, page, .. } = &mut self.reading;
        *scroll = match code {
            KeyCode::Down | KeyCode::Char('j') => *scroll + 1,
            KeyCode::Up | KeyCode::Char('k') => scroll.saturating_sub(1),
            KeyCode::PageDown | KeyCode::Char(' ') => *scroll + *page,
            KeyCode::PageUp => scroll.saturating_sub(*page),
            KeyCode::Home => 0,
            _ => return false,
        };
        true
    }

    fn card_key(&mut self, code: KeyCode, now: Instant) -> Option<Answer> {
        if code == KeyCode::Char('t') {
            return Some(Answer::Ask);
        }
        let content = self.card()?.content.clone()?;
        let digit = code.as_char().and_then(|key| key.to_digit(10)?.checked_sub(1)).map(|index| index as usize);
        match (code, self.question().cloned()) {
            (KeyCode::Char('d'), _) => return Some(Answer::Deny { message: None }),
            (KeyCode::Char('s'), _) => return Some(Answer::Stop),
            (_, Some(_)) if content.cut => {}
            (KeyCode::Char('o'), Some(_)) | (KeyCode::Char('m'), None) => {
                self.reading.mode = Mode::Typing(String::new());
            }
            (KeyCode::Enter, Some(_)) => return self.next_question(now),
            (_, Some(question)) => {
                let label = &question.options.get(digit?)?.label;
                if self.reading.ticked.extract_if(.., |ticked| ticked == label).count() == 0 {
                    self.reading.ticked.push(label.clone());
                }
                if !question.multi_select {
                    return self.next_question(now);
                }
            }
            (KeyCode::Char('a'), None) => return self.approve(&content, Answer::Allow, now),
            (_, None) => {
                let suggestion = digit.filter(|index| *index < content.suggestions.len())?;
                return self.approve(&content, Answer::Always { suggestion }, now);
            }
        }
        None
    }

    fn approve(&mut self, content: &CardContent, answer: Answer, now: Instant) -> Option<Answer> {
        if content.cut {
            self.notify("This card was cut, so it cannot be allowed here.".into(), now);
        } else if !self.reading.end_seen {
            self.notify("Read to the end first: space scrolls.".into(), now);
        } else if answer != Answer::Allow || content.risk.as_ref().is_some_and(|risk| risk.tier == Tier::High) {
            self.reading.mode = Mode::Confirm(answer);
        } else {
            return Some(answer);
        }
        None
    }

    fn type_key(&mut self, mut text: String, code: KeyCode, now: Instant) -> Option<Answer> {
        match code {
            KeyCode::Esc => return None,
            KeyCode::Enter if text.trim().is_empty() => {}
            KeyCode::Enter if self.question().is_some() => {
                self.reading.ticked.retain(|ticked| *ticked != text);
                self.reading.ticked.push(text);
                return self.next_question(now);
            }
            KeyCode::Enter => return Some(Answer::Deny { message: Some(text) }),
            KeyCode::Backspace => _ = text.pop(),
            KeyCode::Char(character) if text.chars().count() < MOST_TYPED => text.push(character),
            _ => {}
        }
        self.reading.mode = Mode::Typing(text);
        None
    }

    /// Takes what is ticked, and returns the answer once that was the last question.
    fn next_question(&mut self, now: Instant) -> Option<Answer> {
        let picks = Some(std::mem::take(&mut self.reading.ticked)).filter(|picks| !picks.is_empty())?;
        let answers = [self.reading.answers.clone(), vec![picks]].concat();
        if answers.len() == questions(self.card()?.content.as_ref()?).len() {
            return Some(Answer::Choose { answers });
        }
        (self.reading, self.guarded_until) = (Reading { answers, ..Reading::default() }, Some(now + GUARD));
        None
    }
}

pub fn questions(content: &CardContent) -> &[Question] {
    match &content.body {
        Body::Questions { questions } => questions,
        _ => &[],
    }
}
