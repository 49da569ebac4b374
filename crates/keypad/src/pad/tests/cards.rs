//! Cards, and the guards against approving one blind.

use proptest::{prelude::*, test_runner::RngSeed};

use slopdeck_core::wire::Decided;
use slopdeck_remote::{
    deck::Undelivered,
    gateway::{Error, ErrorKind},
};

use super::*;
use crate::pad::{Outage, Presence};

const KEYS: [&str; 7] = ["status", "approve", "deny", "stop", "choice.1", "choice.2", "choice.3"];
const LONG: &str = "cargo build --release && cp target/release/shop /srv/shop/bin/ && systemctl restart shop";

#[test]
fn presses_are_ignored_for_half_a_second_after_the_card_changes() {
    for key in ["approve", "deny", "stop"] {
        let mut desk = Desk::new(&KEYS);
        desk.show(&[command("a", "ls"), command("b", "pwd")]);
        desk.hold(&[command("b", "pwd")]);
        desk.wait(499);
        desk.press(key);
        assert_eq!((desk.answers().len(), desk.alerts()), (0, 1));
        desk.wait(1);
        desk.press(key);
        desk.press(key);
        assert_eq!(desk.answers().iter().map(|(id, _)| *id).collect::<Vec<_>>(), ["b"]);
    }
}

#[test]
fn a_card_says_if_it_is_unsealed_or_no_terminal_will_ask() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[Card { sealed: false, ..command_with("a", "ls", &json!({ "terminal": "never" })) }]);
    assert!(desk.reads("approve").contains("unsealed"));
    desk.press("status");
    assert!(desk.reads("status").contains("terminal"));
}

#[test]
fn a_card_that_joins_the_queue_does_not_disturb_the_one_being_held_for() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[risky("a")]);
    desk.send("keyDown", "approve");
    desk.wait(1000);
    desk.hold(&[risky("a"), command("b", "ls")]);
    assert!(desk.reads("deny").contains("+1"));
    desk.wait(499);
    assert_eq!(desk.answers(), []);
    desk.wait(1);
    assert_eq!(desk.answers(), [("a", Answer::Allow)]);
}

#[test]
fn a_long_press_is_dropped_by_anything_that_interrupts_it() {
    let interruptions: [fn(&mut Desk); 7] = [
        |desk| desk.send("keyUp", "approve"),
        |desk| desk.hold(&[risky("b")]),
        |desk| desk.hold(&[command("b", "ls")]),
        |desk| desk.send("willDisappear", "status"),
        |desk| ["willDisappear", "willAppear"].iter().for_each(|event| desk.send(event, "approve")),
        |desk| ["deviceDidDisconnect", "deviceDidConnect"].iter().for_each(|event| desk.send(event, "")),
        |desk| {
            desk.take(Input::Gateway(Feed::Lost(Outage::Offline)));
            desk.hold(&[risky("a")]);
        },
    ];
    for interrupt in interruptions {
        let mut desk = Desk::new(&KEYS);
        desk.show(&[risky("a")]);
        desk.send("keyDown", "approve");
        desk.wait(200);
        interrupt(&mut desk);
        desk.wait(5000);
        desk.send("keyUp", "approve");
        assert_eq!(desk.answers(), []);
    }
}

#[test]
fn a_stalled_plugin_does_not_take_a_tap_for_a_long_press() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[risky("a")]);
    desk.send("keyDown", "approve");
    desk.now += 10_000;
    desk.wait(100);
    desk.send("keyUp", "approve");
    assert_eq!(desk.answers(), []);
}

#[test]
fn approve_arms_only_once_status_has_shown_every_character() {
    let mut desk = Desk::new(&KEYS);
    let fields = json!({ "fields": [{ "name": "directory", "value": "/srv" }] });
    desk.show(&[command_with("a", LONG, &fields)]);
    let mut shown = String::new();
    loop {
        let Face::Page { lines, .. } = desk.face("status") else { panic!("no card") };
        shown.extend(lines.iter().map(|line| crate::draw::text::spell(line)));
        desk.press("approve");
        if !desk.answers().is_empty() {
            break;
        }
        assert!(desk.reads("approve").contains("READ IT"));
        desk.press("status");
    }
    assert_eq!(shown, format!("{LONG}directory:/srv"));
}

#[test]
fn a_card_that_cannot_be_shown_whole_can_only_be_refused() {
    let deny = Answer::Deny { message: None };
    let cases = [
        (command_with("a", "ls", &json!({ "cut": true })), &KEYS[..], "CUT SHORT", deny.clone()),
        (command_with("a", "ls", &json!({ "terminalOnly": true })), &KEYS[..], "TERMINAL", deny.clone()),
        (command("a", "ls"), &KEYS[1..], "NO STATUS", deny),
        (Card { content: None, ..command("a", "ls") }, &KEYS[..], "SEALED", Answer::Ask),
    ];
    for (card, keys, why, refusal) in cases {
        let mut desk = Desk::new(keys);
        desk.show(&[card]);
        desk.press("approve");
        assert!(desk.reads("approve").contains(why), "{}", desk.reads("approve"));
        desk.press("deny");
        assert_eq!(desk.answers(), [("a", refusal)]);
    }
}

#[test]
fn an_unknown_tool_is_named_in_full() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[card("a", "RemoteTrigger", &json!({ "type": "input", "input": "{}" }), &json!({}))]);
    assert!(desk.reads("status").replace('|', "").contains("RemoteTrigger{}"));
}

#[test]
fn an_answer_that_the_gateway_refused_can_be_given_again() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[command("a", "ls")]);
    desk.press("approve");
    let error = Error { address: "http://127.0.0.1".parse().unwrap(), kind: ErrorKind::Nonsense };
    desk.take(finished("a", Err(Undelivered::Refused(error))));
    desk.wait(500);
    desk.press("approve");
    assert_eq!(desk.answers().len(), 2);
}

#[test]
fn an_expired_card_leaves_the_keys_unasked() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[command("a", "ls")]);
    desk.wait(540_000);
    assert_eq!(desk.reads("status"), "IDLE");
}

#[test]
fn several_questions_step_through_and_a_double_press_answers_only_one() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[questions(&[("Which?", &["Red", "Blue"], false), ("And?", &["Tests", "Docs", "Lint"], true)])]);
    for key in ["approve", "choice.3", "choice.2", "choice.2"] {
        desk.press(key);
    }
    assert_eq!((desk.alerts(), desk.reads("choice.2")), (3, "Docs".into()));
    desk.wait(500);
    for key in ["choice.3", "choice.2", "choice.1", "choice.2", "approve"] {
        desk.press(key);
    }
    let answers = vec![vec!["Blue".into()], vec!["Tests".into(), "Lint".into()]];
    assert_eq!(desk.answers(), [("q", Answer::Choose { answers })]);
}

#[test]
fn a_question_that_does_not_fit_the_keys_is_left_to_the_phone_or_terminal() {
    let cases: [&[&str]; 3] = [&["a", "b", "c", "d"], &["a", LONG], &[]];
    for options in cases {
        let mut desk = Desk::new(&KEYS);
        desk.show(&[questions(&[("First?", &["a", "b"], false), ("Which?", options, false)])]);
        for key in ["choice.1", "approve"] {
            desk.press(key);
        }
        assert!(desk.reads("approve").contains("USE PHONE") && desk.reads("deny").contains("TERMINAL"));
        desk.press("deny");
        assert_eq!(desk.answers(), [("q", Answer::Ask)]);
    }
}

#[test]
fn only_an_approve_key_that_can_be_seen_makes_a_deck() {
    let mut desk = Desk::new(&["status"]);
    desk.event("willAppear", "approve.step", &json!({ "isInMultiAction": true }));
    assert_eq!(desk.pad.needs().gateway, Presence::Watching);
    desk.add("approve", &json!({}));
    assert_eq!(desk.pad.needs().gateway, Presence::Deck);
    desk.show(&[command("a", "ls")]);
    desk.press("approve.step");
    assert_eq!(desk.answers(), []);
    desk.send("deviceDidDisconnect", "");
    assert_eq!(desk.pad.needs().gateway, Presence::Absent);
}

#[test]
fn next_shows_the_following_card_and_ticks_outlast_it_and_a_lost_connection() {
    let mut desk = Desk::new(&[&KEYS[..], &["next"]].concat());
    let cards =
        [questions(&[("Add?", &["Tests", "Docs"], true)]), Card { expires_at: EPOCH + 20_000, ..command("b", "pwd") }];
    desk.show(&cards);
    assert_eq!(desk.reads("next"), "waiting|+1|NEXT");
    desk.wait(5000);
    assert!(desk.reads("next").contains("ends 0:14") && desk.reads("deny").contains("+1!"));
    for key in ["choice.2", "next", "approve"] {
        desk.press(key);
    }
    assert!(desk.reads("status").contains("pwd") && desk.answers().is_empty());
    desk.press("next");
    desk.take(Input::Gateway(Feed::Lost(Outage::Offline)));
    desk.wait(2000);
    desk.show(&cards);
    desk.press("approve");
    assert_eq!(desk.answers(), [("q", Answer::Choose { answers: vec![vec!["Docs".into()]] })]);
}

#[test]
fn a_card_that_was_answered_does_not_come_back_with_the_gateway() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[command("a", "ls")]);
    desk.press("deny");
    desk.take(Input::Gateway(Feed::Lost(Outage::Offline)));
    desk.show(&[command("a", "ls")]);
    desk.press("approve");
    assert_eq!(desk.answers().len(), 1);
}

fn departure(card: &str, why: Leaving) -> deck::Departure {
    let session = "s".into();
    deck::Departure { id: card.into(), session, project: "shop".into(), why, decided: None, has_terminal: true }
}

fn finished(card: &str, outcome: Result<(), Undelivered>) -> Input {
    Input::Finished { key: "approve".into(), card: card.into(), outcome }
}

#[test]
fn deny_says_for_a_moment_whose_card_left_and_why() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[command("a", "ls")]);
    desk.take(Input::Left(departure("a", Leaving::Expired)));
    desk.hold(&[]);
    assert!(desk.reads("deny").starts_with("shop|timed out"), "{}", desk.reads("deny"));
    desk.wait(2500);
    assert_eq!(desk.reads("deny"), "DENY");
}

#[test]
fn an_answer_is_shown_as_on_its_way_and_one_that_lost_says_that_the_call_ran() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[command("a", "ls")]);
    desk.press("deny");
    desk.show(&[command("a", "ls")]);
    assert!(desk.reads("status").ends_with("SENDING"), "{}", desk.reads("status"));
    desk.wait(10_000);
    assert!(desk.reads("status").ends_with("RETRYING"));
    let lost = deck::Departure { decided: Some(Decided::Allowed), ..departure("a", Leaving::Answered) };
    desk.take(finished("a", Err(Undelivered::Lost(lost))));
    desk.wait(30_000);
    assert!(desk.reads("deny").contains("it ran") && desk.reads("status") == "IDLE", "{}", desk.reads("deny"));
}

#[test]
fn paging_asks_once_for_more_time_and_the_new_time_is_shown() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[Card { expires_at: EPOCH + 60_000, ..command("a", LONG) }]);
    desk.wait(20_000);
    assert_eq!(desk.deeds(), []);
    desk.press("status");
    desk.press("status");
    desk.wait(1500);
    assert_eq!(desk.deeds(), [Effect::Extend("a".into())]);
    let page = desk.face("status");
    desk.hold(&[Card { expires_at: EPOCH + desk.now + 60_000, ..command("a", LONG) }]);
    assert!(desk.reads("deny").contains("1:00") && desk.face("status") == page);
}

#[test]
fn a_held_choice_key_approves_a_plan_into_its_mode() {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[plan("a")]);
    assert!(desk.reads("choice.2").contains("Accept"));
    desk.press("choice.2");
    desk.send("keyDown", "choice.1");
    desk.show(&[plan("b")]);
    desk.wait(2000);
    assert_eq!(desk.answers(), []);
    desk.send("keyDown", "choice.2");
    desk.wait(500);
    assert_eq!(desk.answers(), [("b", Answer::Approve { mode: Mode::AcceptEdits })]);
}

#[test]
fn a_diff_is_placed_by_its_line_number_and_costs_no_pages_of_context() {
    let mut desk = Desk::new(&KEYS);
    let body = json!({ "type": "diff", "path": "a.js", "diff": " before\n-x=5\n+x=50\n after" });
    let more = json!({ "change": { "added": 1, "removed": 1, "numbers": [8, 9, 9, 10] } });
    desk.show(&[card("a", "Edit", &body, &more)]);
    assert!(desk.reads("status").contains("a.js|+1 -1|line 9|-x=5"), "{}", desk.reads("status"));
    desk.press("status");
    assert!(desk.reads("status").contains("+x=50") && !desk.reads("status").contains("after"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

    /// Judged from outside, by the faces and the clock alone.
    #[test]
    fn whatever_is_pressed_nothing_is_allowed_unseen_or_too_soon(steps in prop::collection::vec((0..12usize, 0..900u64), 0..80)) {
        let cards = [command("short", "ls"), command("long", LONG), risky("risky"), command_with("cut", "ls", &json!({ "cut": true }))];
        let mut desk = Desk::new(&KEYS);
        let (mut front, mut since, mut down, mut read_to_end) = (None, 0, None, [false; 4]);
        for (step, pause) in steps {
            match step {
                0..4 if front != Some(step) => {
                    desk.hold(&cards[step..=step]);
                    (front, since, down) = (Some(step), desk.now, None);
                }
                4..8 => desk.press("status"),
                8..11 if down.is_none() => {
                    desk.send("keyDown", "approve");
                    down = Some(desk.now);
                }
                11 => {
                    desk.send("keyUp", "approve");
                    down = None;
                }
                _ => {}
            }
            if let Face::Page { place, .. } = desk.face("status") {
                read_to_end[front.unwrap()] |= place.split_once('/').is_none_or(|(page, of)| page == of);
            }
            desk.wait(pause);
            for (id, _) in desk.answers() {
                prop_assert!(id != "cut" && front.is_some_and(|at| read_to_end[at] && cards[at].id.as_str() == id));
                prop_assert!(down.is_some_and(|down| down >= since + 500 && (id != "risky" || desk.now >= down + 1500)));
            }
            desk.deeds();
        }
    }
}
