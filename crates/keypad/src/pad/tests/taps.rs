//! A keypad that reports each press and its release together, as the original Ajazz AKP03 does.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const KEYS: [&str; 4] = ["status", "approve", "deny", "choice.1"];

fn tapped() -> Desk {
    let mut desk = Desk::new(&KEYS);
    desk.show(&[risky("a")]);
    desk.press("approve");
    desk
}

#[test]
fn a_tap_and_a_press_after_the_wait_approve_and_the_key_says_so() {
    let mut desk = tapped();
    assert!(desk.reads("approve").contains("Wait"), "{}", desk.reads("approve"));
    desk.wait(1500);
    assert!(desk.reads("approve").starts_with("Press"), "{}", desk.reads("approve"));
    assert_eq!(desk.answers(), []);
    desk.press("approve");
    assert_eq!(desk.answers(), [("a", Answer::Allow)]);
}

#[test]
fn a_tap_lapses_and_is_taken_back_by_another_key_or_another_card() {
    let interruptions: [fn(&mut Desk); 4] = [
        |desk| desk.wait(4000),
        |desk| desk.press("status"),
        |desk| desk.show(&[risky("b")]),
        |desk| ["willDisappear", "willAppear"].iter().for_each(|event| desk.send(event, "approve")),
    ];
    for interrupt in interruptions {
        let mut desk = tapped();
        desk.wait(1500);
        interrupt(&mut desk);
        desk.press("approve");
        assert_eq!(desk.answers(), []);
    }
}

#[test]
fn the_same_two_presses_pick_a_plans_mode_cancel_a_run_and_archive() {
    let mut desk = Desk::new(&["status", "approve", "choice.1", "archive"]);
    let twice = |desk: &mut Desk, key| {
        desk.press(key);
        desk.wait(1500);
        assert_eq!(desk.deeds(), []);
        let told = desk.reads(if key == "archive" { "status" } else { key });
        assert!(told.starts_with("Press"), "{key}: {told}");
        desk.press(key);
    };
    desk.show(&[plan("p")]);
    twice(&mut desk, "choice.1");
    assert_eq!(desk.answers(), [("p", Answer::Approve { mode: Mode::Auto })]);
    desk.show(&[]);

    desk.add("dispatch", &json!({ "prompt": "Lint it", "folder": "/code/shop" }));
    desk.press("dispatch");
    desk.deeds();
    twice(&mut desk, "dispatch");
    assert_eq!(desk.deeds(), [Effect::CancelDispatch]);

    desk.take(Input::Desktop(Ok(crate::pad::Desktop::default())));
    twice(&mut desk, "archive");
    assert_eq!(desk.deeds(), [Effect::Desktop(json!({ "do": "archive", "heldMs": 1500 }))]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn hammering_the_key_never_approves(pauses in prop::collection::vec(0..1500_u64, 1..30)) {
        let mut desk = tapped();
        for pause in pauses {
            desk.wait(pause);
            desk.press("approve");
        }
        prop_assert_eq!(desk.answers(), []);
    }
}
