//! What the console remembers, and what each key does. Core's policy is enforced here.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use slopdeck_client::visible_line;
use slopdeck_core::{
    Millis,
    policy::{self, Bar, Deck, Gesture},
    wire::{Answer, Body, CardContent, CardId, Question, SessionId},
};
use slopdeck_remote::deck::{Card, Connectivity, Departure, Outbox, Queue, Session, Stage, Undelivered, View};

use crate::{keyboard::Pace, tally::Tally};

const GUARD: Duration = Duration::from_millis(Deck::Console.guard());
const NOTICE: Duration = Duration::from_secs(6);
const MOST_TYPED: usize = 4000;

#[derive(Debug, PartialEq)]
pub enum Effect {
    Answer(Box<Card>, Answer),
    Pause(bool),
    /// Stop the session on show, through the gateway.
    Stop(Box<Session>),
    /// Bring this session's terminal to the front.
    Go(Box<Session>),
    /// Stop the session that this workstation steers.
    Interrupt,
    Reconnect,
    Quit,
}

#[derive(Default)]
pub struct App {
    pub view: View,
    /// The session that `i` stops when the one on show cannot be stopped.
    pub target: Option<slopdeck_steer::Session>,
    pub reading: Reading,
    /// The card that left while someone was typing on it. The rest of their sentence must not act as keys.
    pub stranded: Option<CardId>,
    pub tally: Tally,
    stage: Stage,
    card: Option<Card>,
    queue: Queue<Reading>,
    outbox: Outbox,
    /// The cards of the latest view, with those that this console has answered.
    listed: Vec<Card>,
    /// What to say, and until when. With no time, it stays until a key is pressed.
    notice: Option<(String, Option<Instant>)>,
    guarded_until: Option<Instant>,
    /// The session that was last drawn as the one to stop, and since when.
    offered: Option<(SessionId, Instant)>,
}

/// How far the person has got with one card. It is kept for as long as that card may be held.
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
    /// A deny message, or a question's free text.
    pub text: String,
}

#[derive(Default, PartialEq)]
pub enum Mode {
    #[default]
    Keys,
    Confirm(Answer),
    Typing,
}

impl App {
    pub fn card(&self) -> Option<&Card> {
        self.card.as_ref()
    }

    /// The time left to a card behind this one that is about to expire.
    pub fn urgent(&self) -> Option<Millis> {
        self.queue.urgent(&self.view.cards.iter().collect::<Vec<_>>(), self.view.now())
    }

    /// The card to ask more time for, if it is time to ask.
    pub fn take_extension(&mut self) -> Option<CardId> {
        let card = self.card.as_ref()?;
        if self.queue.take_extension(self.view.now(), card) { Some(card.id.clone()) } else { None }
    }

    /// The session on show, if `i` stops it. A card hides it.
    pub fn stoppable(&self) -> Option<&Session> {
        if self.card.is_some() { None } else { self.view.stoppable() }
    }

    /// The session whose terminal `g` goes to.
    pub fn destination(&self) -> Option<&Session> {
        self.view.destination(self.card())
    }

    /// Notes which session is being drawn as the one to stop.
    pub fn note_offer(&mut self, now: Instant) {
        let before = self.offered.take();
        self.offered = self
            .stoppable()
            .map(|session| before.filter(|(id, _)| *id == session.id).unwrap_or_else(|| (session.id.clone(), now)));
    }

    /// A key that was meant for the session before must not stop the one that has just taken its place.
    fn interrupt(&mut self, now: Instant) -> Option<Effect> {
        let Some(session) = self.stoppable() else { return Some(Effect::Interrupt) };
        if self.offered.as_ref().is_some_and(|(id, since)| *id == session.id && *since + GUARD <= now) {
            return Some(Effect::Stop(Box::new(session.clone())));
        }
        self.notify("The session on show has just changed. Press i again to stop this one.".into(), now);
        None
    }

    pub fn question(&self) -> Option<&Question> {
        questions(self.card()?.content.as_ref()?).get(self.reading.answers.len())
    }

    pub fn notice(&self, now: Instant) -> Option<&str> {
        self.notice.as_ref().filter(|(_, until)| until.is_none_or(|until| now < until)).map(|(text, _)| text.as_str())
    }

    pub fn is_guarded(&self, now: Instant) -> bool {
        self.guarded_until.is_some_and(|until| now < until)
    }

    pub fn notify(&mut self, text: String, now: Instant) {
        self.notice = Some((text, Some(now + NOTICE)));
    }

    pub fn show(&mut self, view: View, now: Instant) {
        self.listed.clone_from(&view.cards);
        self.view = view;
        self.stage.on_state(&self.view.staged());
        self.choose_shown();
        self.hide_answered();
        self.tally.follow(&self.view, &self.stage);
        let typing_on = self.card().filter(|_| self.reading.mode == Mode::Typing).map(|card| card.id.clone());
        if !self.follow(now) {
            return;
        }
        self.stranded = self.stranded.take().or(typing_on);
        // The card is back after a lost connection, so the sentence can go on where it stopped.
        if self.stranded.take_if(|id| self.card.as_ref().is_some_and(|card| card.id == *id)).is_some()
            && self.reading.mode == Mode::Typing
        {
            self.guarded_until = None;
        }
    }

    pub fn take_end(&mut self, session: Session, flashes: bool) {
        self.stage.on_ended(self.view.now(), session, flashes);
    }

    /// Lets time pass, in which a card may fold or go stale.
    pub fn tick(&mut self, now: Instant) {
        let mut view = self.view.clone();
        view.cards.clone_from(&self.listed);
        self.show(view, now);
    }

    /// How many sessions wait for a person, or went wrong and have not been dismissed.
    pub fn needing_a_person(&self) -> usize {
        self.stage.needing_a_person(self.view.now(), &self.view.staged())
    }

    pub fn can_dismiss(&self) -> bool {
        self.card.is_none() && self.stage.can_dismiss()
    }

    fn choose_shown(&mut self) {
        let now = self.view.now();
        self.view.choose_shown(&mut self.stage, now);
    }

    /// What to say of an answer that its station has yet to confirm.
    pub fn sending(&self) -> Option<String> {
        let now = self.view.now();
        self.outbox.waiting(now).map(|sent| sent.sentence(now))
    }

    /// Takes what became of an answer. A person may have left by then, so a failure stays on the screen.
    pub fn finish(&mut self, card: &CardId, outcome: &Result<(), Undelivered>, now: Instant) {
        if let Some(failure) = self.outbox.finish(card, outcome) {
            self.notice = Some((failure, None));
        }
        self.hide_answered();
        self.follow(now);
    }

    fn send(&mut self, answer: Answer, now: Instant) -> Option<Effect> {
        let card = self.card()?.clone();
        self.outbox.add(self.view.now(), &card.id, self.name(&card.session, card.project()), &answer);
        self.hide_answered();
        self.follow(now);
        Some(Effect::Answer(Box::new(card), answer))
    }

    fn hide_answered(&mut self) {
        let now = self.view.now();
        let is_stale = |card: &Card| card.lasting.is_some() && !card.is_live(now);
        self.view.cards =
            self.listed.iter().filter(|card| !self.outbox.has(&card.id) && !is_stale(card)).cloned().collect();
    }

    fn name(&self, session: &SessionId, project: &str) -> String {
        let name = visible_line(&self.view.name(session, project).to_string());
        if name.is_empty() { "A card".into() } else { name }
    }

    /// Shows the card that the queue has in front, and says whether that is another than before.
    fn follow(&mut self, now: Instant) -> bool {
        let front = self.queue.follow(&self.view.cards.iter().collect::<Vec<_>>(), self.view.now()).cloned();
        let before = std::mem::replace(&mut self.card, front);
        match (&before, &self.card) {
            (None, None) => return false,
            (Some(before), Some(card)) if before.is_same(card) => return false,
            _ => {}
        }
        let mut left = std::mem::take(&mut self.reading);
        if matches!(left.mode, Mode::Confirm(_)) {
            left.mode = Mode::Keys;
        }
        if let Some(before) = before {
            self.queue.shelve(before, left);
        }
        self.reading = self.card.as_ref().and_then(|card| self.queue.unshelve(card)).unwrap_or_default();
        self.guarded_until = Some(now + GUARD);
        true
    }

    pub fn depart(&mut self, departure: &Departure, now: Instant) {
        self.queue.depart(departure);
        if !self.outbox.has(&departure.id) {
            self.notify(departure.sentence(&self.name(&departure.session, &departure.project)), now);
        }
    }

    fn touch(&mut self) {
        if let Some(card) = &self.card {
            self.queue.touch(self.view.now(), card);
        }
    }

    pub fn paste(&mut self, pasted: &str, now: Instant) {
        if self.reading.mode == Mode::Typing && self.stranded.is_none() {
            self.add_text(pasted, now);
            self.touch();
        }
    }

    fn add_text(&mut self, more: &str, now: Instant) {
        if self.reading.text.chars().count() + more.chars().count() > MOST_TYPED {
            self.notify(format!("That was not added, as the text would be over {MOST_TYPED} characters."), now);
        } else {
            self.reading.text.push_str(more);
        }
    }

    pub fn press(&mut self, key: KeyEvent, pace: Pace, now: Instant) -> Option<Effect> {
        // Windows reports AltGr as Control and Alt together.
        let chord = key.modifiers.contains(KeyModifiers::CONTROL) != key.modifiers.contains(KeyModifiers::ALT);
        if chord {
            return (key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c')).then_some(Effect::Quit);
        }
        if self.stranded.is_some() {
            if matches!(key.code, KeyCode::Esc | KeyCode::Enter) {
                self.stranded = None;
                self.guarded_until = Some(now + GUARD);
            }
            return None;
        }
        self.touch();
        if self.reading.mode != Mode::Typing && self.scroll(key.code) {
            return None;
        }
        // A burst starts the guard too, because a long paste may arrive in pieces, and the last may be a single key.
        if self.is_guarded(now) || (pace == Pace::Burst && self.reading.mode != Mode::Typing) {
            self.guarded_until = Some(now + GUARD);
            return None;
        }
        self.notice = None;
        let answer = match (std::mem::take(&mut self.reading.mode), key.code) {
            (Mode::Confirm(answer), code) => (code == KeyCode::Char('y')).then_some(answer),
            (Mode::Typing, KeyCode::Enter) if pace == Pace::Burst => self.type_key(KeyCode::Char('\n'), now),
            (Mode::Typing, code) => self.type_key(code, now),
            (_, KeyCode::Char('x')) if self.can_dismiss() => {
                self.stage.dismiss();
                self.choose_shown();
                None
            }
            (_, KeyCode::Char(digit @ '1'..='8')) if self.card.is_none() => {
                let id = self.tally.numbered(digit.to_digit(10)? as usize)?;
                self.stage.show(self.view.now(), id, &self.view.staged());
                self.choose_shown();
                None
            }
            (_, KeyCode::Char('g')) => return Some(Effect::Go(Box::new(self.destination()?.clone()))),
            (_, KeyCode::Char('n')) if self.card.is_none() => {
                self.stage.step(self.view.now(), &self.view.staged());
                self.choose_shown();
                None
            }
            (_, KeyCode::Char('n')) => {
                self.queue.advance(&self.view.cards.iter().collect::<Vec<_>>(), self.view.now());
                self.follow(now);
                None
            }
            (_, KeyCode::Char('q')) => return Some(Effect::Quit),
            (_, KeyCode::Char('i')) => return self.interrupt(now),
            (_, KeyCode::Char('p')) if self.view.link == Connectivity::Online => {
                return Some(Effect::Pause(!self.view.paused));
            }
            (_, KeyCode::Char('r')) if matches!(self.view.link, Connectivity::Unpaired | Connectivity::Displaced) => {
                return Some(Effect::Reconnect);
            }
            (_, code) => self.card_key(code, now),
        }?;
        self.send(answer, now)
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
        if code == KeyCode::Char('t') && self.card()?.has_terminal() {
            return Some(Answer::Ask);
        }
        let content = self.card()?.content.clone()?;
        let digit = code.as_char().and_then(|key| key.to_digit(10)?.checked_sub(1)).map(|index| index as usize);
        match (code, self.question().cloned()) {
            (KeyCode::Char('d'), _) => return Some(self.denial()),
            (KeyCode::Char('s'), _) => return Some(Answer::Stop { message: self.message().map(Into::into) }),
            (_, Some(_)) if content.cut => {}
            (KeyCode::Char('o'), Some(_)) | (KeyCode::Char('m'), None) => self.reading.mode = Mode::Typing,
            (KeyCode::Enter, Some(_)) => return self.next_question(self.reading.ticked.clone(), now),
            (_, Some(question)) => {
                let label = &question.options.get(digit?)?.label;
                if !question.multi_select {
                    return self.next_question(vec![label.clone()], now);
                }
                if self.reading.ticked.extract_if(.., |ticked| ticked == label).count() == 0 {
                    self.reading.ticked.push(label.clone());
                }
            }
            (KeyCode::Char('a'), None) => return self.approve(&content, Answer::Allow, now),
            (_, None) => return self.approve(&content, policy::grants(&content).get(digit?)?.answer.clone(), now),
        }
        None
    }

    fn approve(&mut self, content: &CardContent, answer: Answer, now: Instant) -> Option<Answer> {
        if let Some(bar) = Bar::of(content) {
            self.notify(format!("{}.", bar.sentence()), now);
        } else if Deck::Console.must_read(content) && !self.reading.end_seen {
            self.notify("Read to the end first: space scrolls.".into(), now);
        } else if Deck::Console.gesture(content, &answer) == Gesture::Press {
            return Some(answer);
        } else {
            self.reading.mode = Mode::Confirm(answer);
        }
        None
    }

    /// The deny message, if one has been typed. Every key that denies sends it.
    pub fn message(&self) -> Option<&str> {
        Some(self.reading.text.as_str()).filter(|text| self.question().is_none() && !text.trim().is_empty())
    }

    fn denial(&self) -> Answer {
        Answer::Deny { message: self.message().map(Into::into) }
    }

    fn type_key(&mut self, code: KeyCode, now: Instant) -> Option<Answer> {
        match code {
            KeyCode::Esc => return None,
            KeyCode::Enter if self.reading.text.trim().is_empty() => {}
            KeyCode::Enter if self.question().is_some() => {
                let Reading { ticked, text, .. } = &self.reading;
                let picks = ticked.iter().filter(|ticked| *ticked != text).chain([text]).cloned().collect();
                return self.next_question(picks, now);
            }
            KeyCode::Enter => return Some(self.denial()),
            KeyCode::Backspace => _ = self.reading.text.pop(),
            KeyCode::Char(character) => self.add_text(&character.to_string(), now),
            _ => {}
        }
        self.reading.mode = Mode::Typing;
        None
    }

    /// Returns the answer once `picks` are for the last question. That one keeps its ticks and its text, in case the
    /// answer is not sent.
    fn next_question(&mut self, picks: Vec<String>, now: Instant) -> Option<Answer> {
        let picks = Some(picks).filter(|picks| !picks.is_empty())?;
        let answers = [self.reading.answers.clone(), vec![picks]].concat();
        if answers.len() == questions(self.card()?.content.as_ref()?).len() {
            return Some(Answer::Choose { answers });
        }
        self.reading = Reading { answers, ..Reading::default() };
        self.guarded_until = Some(now + GUARD);
        None
    }
}

pub fn questions(content: &CardContent) -> &[Question] {
    match &content.body {
        Body::Questions { questions } => questions,
        _ => &[],
    }
}
