//! Keys and screens, on a terminal in memory.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use ratatui::{Terminal, backend::TestBackend, crossterm::event::KeyCode, style::Modifier};
use slopdeck_client::visible_line;
use slopdeck_core::wire::{
    self, Answer, Body, CardContent, Change, Choice, Field, Leaving, Mode, Phase, Question, Risk, SessionContent, Tier,
};
use slopdeck_remote::{
    deck::{Card, Connectivity, Departure, Session, Undelivered, View},
    gateway::{Error, ErrorKind},
};

use crate::{
    app::{App, Effect},
    draw,
    keyboard::Pace,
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
        lessons: Vec::new(),
        terminal_only: false,
        agent: None,
    }
}

fn held(id: &str, content: CardContent, left: u64) -> Card {
    let expires_at = slopdeck_client::now() + left;
    Card { id: id.into(), session: "s".into(), expires_at, lasting: None, content: Some(content), sealed: true }
}

fn plan(source: &str) -> CardContent {
    CardContent {
        body: Body::Plan { plan: source.into() },
        modes: Mode::ALL.into(),
        suggestions: Vec::new(),
        ..command("")
    }
}

/// A question with one answer, and then one with several.
fn two_questions() -> CardContent {
    let choice = |label: &str| Choice { label: label.into(), description: String::new(), preview: Some("+-+".into()) };
    let options: Vec<_> = ["A", "B"].map(choice).into();
    let question =
        |multi_select| Question { question: "?".into(), header: String::new(), options: options.clone(), multi_select };
    CardContent { body: Body::Questions { questions: vec![question(false), question(true)] }, ..command("") }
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
        self.hold(&[held(id, content, 500_000)]);
    }

    fn hold(&mut self, cards: &[Card]) {
        self.app.show(View { link: Connectivity::Online, cards: cards.to_vec(), ..View::default() }, self.now);
    }

    /// The screen's rows inside its frame.
    fn rows(&mut self, width: u16) -> Vec<String> {
        let screen: Vec<_> = self.draw(width, 40).chars().collect();
        let inside = |row: &[char]| String::from_iter(&row[2..row.len() - 1]).trim_end().to_owned();
        screen.chunks(width.into()).map(inside).collect()
    }

    fn assert_shows(&mut self, width: u16, wanted: &[&str]) {
        let rows = self.rows(width);
        assert!(rows.windows(wanted.len()).any(|window| window == wanted), "{}", rows.join("\n"));
    }

    fn wait(&mut self, millis: u64) {
        self.now += Duration::from_millis(millis);
    }

    fn draw(&mut self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| draw::screen(frame, &mut self.app, self.now)).unwrap();
        terminal.backend().buffer().content().iter().map(ratatui::buffer::Cell::symbol).collect()
    }

    /// The gateway refuses a card's answer, so that the card takes another.
    fn refuse(&mut self, card: &str) {
        let error = Error { address: "http://127.0.0.1".parse().unwrap(), kind: ErrorKind::Nonsense };
        self.app.finish(&card.into(), &Err(Undelivered::Refused(error)), self.now);
        self.wait(1000);
    }

    fn press(&mut self, keys: &str) -> Option<Answer> {
        self.send(keys, Pace::Alone)
    }

    /// Returns the last key's answer.
    fn send(&mut self, keys: &str, pace: Pace) -> Option<Answer> {
        let mut effect = None;
        for key in keys.chars() {
            assert_eq!(effect, None);
            self.draw(80, 24);
            effect =
                self.app.press(if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) }.into(), pace, self.now);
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
fn a_burst_of_keys_decides_nothing_and_neither_does_its_late_end() {
    for (content, before) in [(command("ls"), ""), (command("ls"), "1"), (two_questions(), "")] {
        let mut console = Console::with(content);
        console.press(before);
        assert_eq!(console.send("yes, add 1 to it, quit\n", Pace::Burst), None);
        console.wait(200);
        assert_eq!(console.press("d"), None);
        assert!(console.app.reading.answers.is_empty());
    }
}

#[test]
fn a_burst_of_keys_scrolls_and_fills_a_message_but_does_not_send_it() {
    let mut console = Console::with(command(&"ls\n".repeat(50)));
    console.send("jjj", Pace::Burst);
    assert_eq!(console.app.reading.scroll, 3);
    console.press("m");
    assert_eq!(console.send("one\nand two", Pace::Burst), None);
    assert_eq!(console.press("\n"), Some(Answer::Deny { message: Some("one\nand two".into()) }));
}

#[test]
fn high_risk_and_always_ask_again_and_only_for_their_own_card() {
    let risky = CardContent { risk: Some(Risk::new(Tier::High, "deletes")), ..command("rm -rf x") };
    let mut console = Console::with(risky.clone());
    assert_eq!(console.press("aa"), None);
    assert_eq!(console.press("ay"), Some(Answer::Allow));
    console.refuse("first");
    assert_eq!(console.press("1y"), Some(Answer::Always { suggestion: 0 }));
    console.refuse("first");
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
    console.refuse("first");
    assert_eq!(console.press("mtoo long\n"), Some(Answer::Deny { message: Some("too long".into()) }));
}

#[test]
fn questions_take_choices_and_free_text() {
    let mut console = Console::with(two_questions());
    console.assert_shows(80, &["1  A", "   │ +-+"]);
    assert_eq!(console.press("a\n92"), None);
    console.wait(1000);
    let answers = vec![vec!["B".into()], vec!["B".into(), "quit".into()]];
    assert_eq!(console.press("121oquit\n"), Some(Answer::Choose { answers }));
}

#[test]
fn a_call_that_only_the_terminal_can_allow_offers_no_allow() {
    let mut console = Console::with(CardContent { terminal_only: true, ..command("ls") });
    assert_eq!(console.press("a1y"), None);
    assert!(console.draw(80, 24).contains("own dialog"));
}

#[test]
fn a_plan_is_approved_as_it_is_or_into_a_mode() {
    let mut console = Console::with(plan("Do it"));
    assert_eq!(console.press("a"), Some(Answer::Allow));
    console.refuse("first");
    assert_eq!(console.press("2y"), Some(Answer::Approve { mode: Mode::AcceptEdits }));
    console.refuse("first");
    assert_eq!(console.press("4y"), None);
}

#[test]
fn a_plan_is_drawn_as_markdown_and_a_wide_table_breaks_no_word() {
    let source = "# Title\n1. Clear **build** in a/**/b and c/**/d\n   - [x] ~~old~~\n\n| Step | Rows |\n|-|-|\n| backfill_orders | 1,250,000 |";
    let mut console = Console::with(plan(source));
    let list = ["│ Title", "│", "│ 1. Clear build in a/**/b and c/**/d", "│    [x] ~~old~~", "│"];
    console.assert_shows(80, &[&list[..], &["│ Step             Rows", "│ backfill_orders  1,250,000"]].concat());
    console.assert_shows(30, &["│ • Step: backfill_orders", "│   Rows: 1,250,000"]);
}

#[test]
fn a_diff_has_its_heading_and_line_numbers() {
    let body = Body::Diff { path: "a.js".into(), diff: " a\n-x = 5\n+x = 50".into() };
    let (scope, numbers) = (Some("1 place".into()), vec![9, 10, 10]);
    let change = Change { added: 1, removed: 1, scope, caveat: None, numbers, words: vec![(1, 4, 5), (2, 4, 6)] };
    let content = CardContent { body, change: Some(change), ..command("") };
    let lines = crate::card::payload(&content, &crate::app::Reading::default(), 80);
    let marked = lines.iter().flat_map(|line| &line.spans).filter(|span| span.style.has_modifier(Modifier::REVERSED));
    assert_eq!(marked.map(ToString::to_string).collect::<Vec<_>>(), ["5", "50"]);
    Console::with(content).assert_shows(80, &["a.js", "+1 −1 1 place", " 9 │  a", "10 │ -x = 5", "10 │ +x = 50"]);
}

#[test]
fn arguments_have_real_line_ends_and_a_subagent_has_its_task() {
    let arguments = Some(vec![Field { name: "body".into(), value: "one\ntwo".into() }]);
    let (body, subagent, task) = (Body::Input { input: "{}".into() }, Some("Explore".into()), Some("Find it".into()));
    let mut console = Console::with(CardContent { body, arguments, subagent, task, ..command("") });
    console.assert_shows(80, &["Subagent Explore: Find it", "", "body:", "│ one", "│ two"]);
}

#[test]
fn prose_is_not_marked_but_a_command_is() {
    let text = "❤\u{fe0f} 你\u{3000}好";
    assert!(!Console::with(plan(text)).draw(80, 24).contains("<U+"));
    assert_eq!(Console::with(command(text)).draw(80, 24).matches("<U+").count(), 2);
}

#[test]
fn next_shows_the_following_card_and_each_keeps_what_was_done_on_it() {
    let mut console = Console::with(command("ls"));
    console.hold(&[held("asks", two_questions(), 500_000), held("urgent", command("pwd"), 14_000)]);
    assert!(console.draw(80, 24).contains("one ends in"));
    for keys in ["2", "1n"] {
        console.wait(1000);
        assert_eq!(console.press(keys), None);
    }
    assert_eq!((console.press("a"), console.app.card().unwrap().id.as_str()), (None, "urgent"));
    console.wait(1000);
    console.press("n");
    console.wait(1000);
    let answer = Some(Answer::Choose { answers: vec![vec!["B".into()], vec!["A".into()]] });
    // If the first is not sent, the ticks are still there for the second.
    assert_eq!(console.press("\n"), answer);
    console.refuse("asks");
    assert_eq!(console.press("\n"), answer);
}

#[test]
fn a_sentence_goes_on_after_a_lost_connection_or_an_extension() {
    let mut console = Console::with(command("ls"));
    console.press("muse ");
    console.app.show(View { link: Connectivity::Offline("gone".into()), ..View::default() }, console.now);
    console.wait(2000);
    console.show("first", command("ls"));
    console.press("pn");
    console.hold(&[held("first", command("ls"), 540_000)]);
    console.press("pm");
    console.app.press(KeyCode::Esc.into(), Pace::Alone, console.now);
    assert_eq!(console.press("d"), Some(Answer::Deny { message: Some("use pnpm".into()) }));
}

fn departure(card: &str, why: Leaving) -> Departure {
    let session = "session".into();
    Departure { id: card.into(), session, project: "shop".into(), why, decided: None, has_terminal: true }
}

#[test]
fn an_answer_is_on_its_way_until_it_is_confirmed_and_a_failure_stays_on_the_screen() {
    let mut console = Console::with(command("ls"));
    assert_eq!(console.press("d"), Some(Answer::Deny { message: None }));
    console.show("first", command("ls"));
    console.app.view.skew += 1000;
    assert!(console.app.card().is_none() && console.draw(80, 24).contains("shop: your Deny is on its way"));

    let lost = Departure { decided: Some(wire::Decided::Allowed), ..departure("first", Leaving::Answered) };
    console.app.finish(&"first".into(), &Err(Undelivered::Lost(lost)), console.now);
    console.now += Duration::from_hours(1);
    let screen = console.draw(100, 24);
    assert!(screen.contains("It was allowed, and ran. Your Deny had no effect.") && !screen.contains("on its way"));
}

#[test]
fn a_card_of_an_unattended_run_cannot_be_sent_to_a_terminal() {
    let mut console = Console::with(CardContent { terminal: wire::Terminal::Never, ..command("ls") });
    assert!(console.press("t").is_none() && !console.draw(80, 24).contains("ask in terminal"));
}

#[test]
fn a_card_that_leaves_says_why_and_keeps_its_draft_only_if_it_may_come_back() {
    for (why, said, kept) in [(Leaving::Expired, "shop: timed out.", ""), (Leaving::Away, "is offline", "no")] {
        let mut console = Console::with(command("ls"));
        console.press("mno");
        console.app.depart(&departure("first", why), console.now);
        console.hold(&[]);
        assert!(console.draw(80, 24).contains(said));
        console.show("first", command("ls"));
        assert_eq!(console.app.reading.text, kept);
    }
}

#[test]
fn only_a_card_that_is_worked_on_asks_for_more_time() {
    let mut console = Console::with(command("ls"));
    console.hold(&[held("first", command("ls"), 60_000)]);
    console.app.view.skew += 20_000;
    assert_eq!(console.app.take_extension(), None);
    console.press("mno");
    console.app.view.skew += 1000;
    assert_eq!([console.app.take_extension(), console.app.take_extension()], [Some("first".into()), None]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..Default::default() })]

    #[test]
    fn no_payload_puts_a_control_character_on_a_screen_of_any_size(
        text in "(\\PC|[\\x00-\\x1f\\x7f-\\x9f\u{202e}]){0,200}", width in 0..100u16, height in 0..30u16,
    ) {
        let content = CardContent { project: text.clone(), tool: text.clone(), suggestions: vec![text.clone()], ..command(&text) };
        let screen = Console::with(content).draw(width, height) + &Console::with(plan(&text)).draw(width, height);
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

#[test]
fn i_stops_the_session_on_show_but_not_one_that_has_just_taken_its_place() {
    use slopdeck_core::wire::{Phase, SessionContent, Who};

    let mut console = Console { app: App::default(), now: Instant::now() };
    let who = Some(Who { title: Some("Fix tax".into()), ..Who::default() });
    let session = slopdeck_remote::deck::Session {
        id: "s".into(),
        phase: Phase::Running,
        started_at: None,
        ended_at: None,
        stale_at: None,
        waiting_since: None,
        moved_at: None,
        refused: false,
        unattended: false,
        content: Some(SessionContent { project: "shop".into(), who, stop: Some("t".into()), ..Default::default() }),
        gauge: None,
    };
    console
        .app
        .show(View { link: Connectivity::Online, sessions: vec![session.clone()], ..View::default() }, console.now);
    assert!(console.draw(80, 24).contains("interrupt shop · Fix tax"));
    assert_eq!(console.app.press(KeyCode::Char('i').into(), Pace::Alone, console.now), None);
    console.wait(1000);
    assert_eq!(
        console.app.press(KeyCode::Char('i').into(), Pace::Alone, console.now),
        Some(Effect::Stop(Box::new(session)))
    );
}

#[test]
fn deny_and_stop_sends_the_message_and_a_paste_past_the_limit_is_refused_whole() {
    let mut console = Console::with(command("ls"));
    console.press("mWait");
    console.app.paste(&"x".repeat(4000), console.now);
    assert!(console.draw(80, 24).contains("over 4000 characters"));
    console.app.press(KeyCode::Esc.into(), Pace::Alone, console.now);
    assert_eq!(console.press("s"), Some(Answer::Stop { message: Some("Wait".into()) }));
}

#[test]
fn the_card_in_front_takes_its_place_back_when_cards_return_one_by_one() {
    let [first, second] = ["first", "second"].map(|id| held(id, command(id), 500_000));
    let mut console = Console { app: App::default(), now: Instant::now() };
    for cards in [vec![first.clone(), second.clone()], Vec::new(), vec![second.clone()], vec![second, first.clone()]] {
        console.hold(&cards);
    }
    assert_eq!(console.app.card(), Some(&first));
}

fn session(id: &str, phase: Phase) -> Session {
    let waiting_since = if phase == Phase::Waiting { Some(slopdeck_client::now() - 754_000) } else { None };
    Session {
        id: id.into(),
        phase,
        started_at: None,
        ended_at: None,
        stale_at: None,
        waiting_since,
        unattended: false,
        moved_at: None,
        refused: false,
        content: Some(SessionContent { project: id.into(), ..SessionContent::default() }),
        gauge: None,
    }
}

#[test]
fn each_crab_keeps_its_number_and_that_number_shows_its_session() {
    let mut console = Console { app: App::default(), now: Instant::now() };
    let mut list = |sessions: &[(&str, Phase)]| {
        let sessions = sessions.iter().map(|(id, phase)| session(id, *phase)).collect();
        console.app.show(View { link: Connectivity::Online, sessions, ..View::default() }, console.now);
    };
    list(&[("wren", Phase::Running), ("otter", Phase::Running), ("heron", Phase::Running)]);
    list(&[("otter", Phase::Running), ("wren", Phase::Waiting)]);
    let screen = console.draw(80, 24);
    assert!(screen.contains("2 v(oo)v  3 Y(!!)Y") && screen.contains("wren") && screen.contains("since it asked"));
    console.press("2");
    assert!(console.draw(80, 24).contains("otter"));
}
