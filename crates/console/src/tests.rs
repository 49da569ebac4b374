//! Keys and screens, on a terminal in memory.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use ratatui::{Terminal, backend::TestBackend, crossterm::event::KeyCode};
use slopdeck_client::{
    deck::{Card, Link, View},
    visible_line,
};
use slopdeck_core::wire::{self, Answer, Body, CardContent, Choice, Question, Risk, Tier};

use crate::{
    app::{App, Effect},
    draw,
    lines::Lines,
};

fn command(command: &str) -> CardContent {
    CardContent {
        project: "shop".into(),
        session: "session".into(),
        subagent: None,
        tool: "Bash".into(),
        body: Body::Command { command: command.into(), description: None },
        fields: Vec::new(),
        risk: None,
        cut: false,
        suggestions: vec!["Bash(npm *)".into()],
        terminal: wire::Terminal::Mirrors,
        challenge: None,
        task: None,
        change: None,
        arguments: None,
        document: None,
        modes: Vec::new(),
        terminal_only: false,
    }
}

struct Console {
    app: App,
    now: Instant,
}

impl Console {
    fn with(content: CardContent) -> Self {
        let mut console = Self { app: App::default(), now: Instant::now() };
        console.show("first", content);
        console.wait(1000);
        console
    }

    fn show(&mut self, id: &str, content: CardContent) {
        let card = Card { id: id.into(), session: "s".into(), expires_at: 0, content: Some(content), sealed: true };
        self.app.show(View { link: Link::Online, cards: vec![card], ..View::default() }, self.now);
    }

    fn wait(&mut self, millis: u64) {
        self.now += Duration::from_millis(millis);
    }

    fn draw(&mut self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| draw::screen(frame, &mut self.app, self.now)).unwrap();
        terminal.backend().buffer().content().iter().map(ratatui::buffer::Cell::symbol).collect()
    }

    /// Returns the last key's answer.
    fn press(&mut self, keys: &str) -> Option<Answer> {
        let mut effect = None;
        for key in keys.chars() {
            assert_eq!(effect, None);
            self.draw(80, 24);
            effect = self.app.press(if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) }.into(), self.now);
        }
        if let Some(Effect::Answer(_, answer)) = effect { Some(answer) } else { None }
    }
}

#[test]
fn a_held_key_never_answers_the_next_card() {
    let mut console = Console::with(command("ls"));
    assert_eq!(console.press("a"), Some(Answer::Allow));
    console.show("second", command("rm x"));
    console.wait(660);
    for _ in 0..100 {
        assert_eq!(console.press("a"), None);
        console.wait(30);
    }
    console.wait(1000);
    assert_eq!(console.press("a"), Some(Answer::Allow));
}

#[test]
fn the_rest_of_a_sentence_never_answers_the_next_card() {
    let mut console = Console::with(command("ls"));
    console.press("mplease");
    console.show("second", command("rm x"));
    console.wait(5000);
    assert_eq!(console.press(" ask again\n"), None);
    console.wait(1000);
    assert_eq!(console.press("a"), Some(Answer::Allow));
}

#[test]
fn high_risk_and_always_ask_again_and_only_for_their_own_card() {
    let risky = CardContent { risk: Some(Risk { tier: Tier::High, reason: "deletes".into() }), ..command("rm -rf x") };
    let mut console = Console::with(risky.clone());
    assert_eq!(console.press("aa"), None);
    assert_eq!(console.press("ay"), Some(Answer::Allow));
    assert_eq!(console.press("1y"), Some(Answer::Always { suggestion: 0 }));
    assert_eq!(console.press("2y"), None);
    console.press("a");
    console.show("second", risky);
    console.wait(1000);
    assert_eq!(console.press("y"), None);
}

#[test]
fn allow_waits_until_the_end_has_been_on_screen() {
    let mut console = Console::with(command(&format!("ls{}rm x", "\n".repeat(30))));
    assert_eq!(console.press("a"), None);
    assert!(console.draw(80, 24).contains("Read to the end"));
    assert_eq!(console.press("  a"), Some(Answer::Allow));
}

#[test]
fn a_cut_card_can_only_be_denied_or_sent_to_the_terminal() {
    let mut console = Console::with(CardContent { cut: true, ..command("ls") });
    assert_eq!(console.press("a1y"), None);
    assert_eq!(console.press("t"), Some(Answer::Ask));
    assert_eq!(console.press("mtoo long\n"), Some(Answer::Deny { message: Some("too long".into()) }));
}

#[test]
fn questions_take_choices_and_free_text() {
    let options: Vec<_> =
        ["A", "B"].map(|label| Choice { label: label.into(), description: String::new(), preview: None }).into();
    let question =
        |multi_select| Question { question: "?".into(), header: String::new(), options: options.clone(), multi_select };
    let body = Body::Questions { questions: vec![question(false), question(true)] };
    let mut console = Console::with(CardContent { body, ..command("") });
    assert_eq!(console.press("a\n92"), None);
    console.wait(1000);
    let answers = vec![vec!["B".into()], vec!["B".into(), "quit".into()]];
    assert_eq!(console.press("121oquit\n"), Some(Answer::Choose { answers }));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..Default::default() })]

    #[test]
    fn no_payload_puts_a_control_character_on_a_screen_of_any_size(
        text in "(\\PC|[\\x00-\\x1f\\x7f-\\x9f\u{202e}]){0,200}", width in 0..100u16, height in 0..30u16,
    ) {
        let content = CardContent { project: text.clone(), tool: text.clone(), suggestions: vec![text.clone()], ..command(&text) };
        let screen = Console::with(content).draw(width, height);
        let hidden = |character: char| character.is_control() || character == '\u{202e}';
        prop_assert!(!screen.contains(hidden));
    }

    #[test]
    fn wrapping_loses_nothing_and_fits(text in "[a-z 日本\u{301}\t]{0,200}", width in 4..60u16) {
        let mut out = Lines::new(width);
        out.add(&text, ratatui::style::Style::new());
        prop_assert!(out.lines.iter().all(|line| line.width() <= width.into()));
        let shown: String = out.lines.iter().map(ToString::to_string).collect();
        prop_assert_eq!(shown.replace('◌', ""), visible_line(&text));
    }
}
