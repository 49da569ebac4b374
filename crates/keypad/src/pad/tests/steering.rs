//! The keys that steer, and what Status shows between cards.

use slopdeck_steer::{Action, MODELS};

use super::*;
use crate::pad::{Outcome, Run, Voice};

fn steered(session: &str, action: Action) -> Effect {
    Effect::Steer { session: session.into(), action }
}

#[test]
fn status_sends_the_draft_but_not_to_someone_still_paging_a_card_that_has_left() {
    let mut desk = Desk::new(&["status", "approve"]);
    desk.steer(&[session("s1", "shop")]);
    desk.show(&[command("a", "ls")]);
    desk.hold(&[]);
    for _ in 0..6 {
        desk.wait(700);
        desk.press("status");
    }
    assert_eq!((desk.alerts(), desk.deeds()), (6, vec![]));
    desk.wait(2000);
    desk.press("status");
    assert_eq!(desk.deeds(), [steered("s1", Action::Submit)]);
}

#[test]
fn a_stop_meant_for_a_card_that_has_just_left_stops_no_other_session() {
    let mut desk = Desk::new(&["status", "approve", "stop"]);
    desk.steer(&[session("other", "blog")]);
    desk.show(&[command("a", "ls")]);
    assert_eq!(desk.reads("stop"), "storefront|DENY+STOP");
    desk.hold(&[]);
    desk.press("stop");
    assert_eq!(desk.deeds(), []);
    desk.wait(500);
    desk.press("stop");
    assert_eq!((desk.reads("stop"), desk.deeds()), ("blog|STOP".into(), vec![steered("other", Action::Stop)]));
}

#[test]
fn a_double_press_of_fork_branches_once() {
    let mut desk = Desk::new(&["fork"]);
    desk.steer(&[session("s1", "shop")]);
    desk.press("fork");
    desk.wait(300);
    desk.press("fork");
    assert_eq!(desk.deeds(), [steered("s1", Action::Send("/branch".into()))]);
}

#[test]
fn keys_use_the_mod_if_they_can_then_desktop_and_otherwise_alert() {
    let mut desk = Desk::new(&["stop", "send", "dial.model"]);
    desk.add("keycap", &json!({ "prompt": " /review\n" }));
    let work = |desk: &mut Desk| {
        for key in ["stop", "send", "keycap"] {
            desk.press(key);
        }
        desk.turn("dial.model", 0);
        desk.deeds()
    };
    assert_eq!(work(&mut desk), []);
    desk.take(Input::Desktop(Ok(crate::pad::Desktop::default())));
    let requests = [json!({ "do": "stop" }), json!({ "do": "send" }), json!({ "do": "send", "text": "/review" })];
    assert_eq!(work(&mut desk), requests.map(Effect::Desktop));
    desk.steer(&[session("s1", "shop")]);
    assert_eq!(
        work(&mut desk),
        [Action::Stop, Action::Submit, Action::Send("/review".into())].map(|action| steered("s1", action))
    );

    let sessions = vec![session("s1", "shop"), session("s2", "blog")];
    desk.take(Input::Steering(Steering { sessions, target: Err(Failure::new("WHICH?", "")) }));
    assert_eq!(work(&mut desk), []);
}

#[test]
fn a_dial_changes_nothing_until_pressed_and_then_the_session_that_it_named() {
    let mut desk = Desk::new(&["status", "dial.model"]);
    desk.steer(&[session("s1", "shop")]);
    let next = MODELS[(MODELS.iter().position(|model| *model == "opus").unwrap() + 1) % MODELS.len()];
    for ticks in [i32::MIN + 1, i32::MAX, 2, -1] {
        desk.turn("dial.model", ticks);
    }
    assert_eq!((desk.reads("status"), desk.deeds()), (format!("shop|{}|MODEL?", next.to_uppercase()), vec![]));
    desk.steer(&[session("s2", "blog"), session("s1", "shop")]);
    desk.send("dialDown", "dial.model");
    assert_eq!(desk.deeds(), [steered("s1", Action::Model(next.into()))]);

    desk.turn("dial.model", 1);
    desk.wait(6000);
    desk.send("dialDown", "dial.model");
    assert_eq!((desk.alerts(), desk.deeds()), (1, vec![]));
}

#[test]
fn two_sessions_of_one_project_can_be_told_apart_and_picked() {
    let mut desk = Desk::new(&["send", "sessions", "dial.session"]);
    desk.steer(&[session("aaa1", "shop"), session("bbb2", "shop")]);
    assert_eq!(desk.reads("send"), "shop aaa|SEND");
    desk.turn("dial.session", 1);
    desk.send("touchTap", "dial.session");
    desk.press("sessions");
    assert_eq!(desk.deeds(), [Effect::Target("bbb2".into()), Effect::Target("bbb2".into())]);
}

#[test]
fn desktops_menus_are_turned_and_picked_and_archive_needs_a_long_press() {
    let mut desk = Desk::new(&["status", "archive", "dial.mode", "dial.scroll"]);
    desk.steer(&[session("s1", "shop")]);
    desk.take(Input::Desktop(Ok(crate::pad::Desktop::default())));
    desk.turn("dial.scroll", -3);
    desk.turn("dial.mode", 1);
    desk.take(Input::Outcome { key: "dial.mode".into(), outcome: Outcome::Highlighted("Plan".into()) });
    assert_eq!(desk.reads("status"), "Desktop|Plan|MODE?");
    desk.send("dialDown", "dial.mode");
    desk.press("archive");
    desk.wait(2000);
    desk.send("keyDown", "archive");
    desk.wait(1500);
    let requests = [
        json!({ "do": "scroll", "ticks": -3 }),
        json!({ "do": "turn", "control": "mode", "ticks": 1 }),
        json!({ "do": "pick", "control": "mode" }),
        json!({ "do": "archive", "heldMs": 1500 }),
    ];
    assert_eq!(desk.deeds(), requests.map(Effect::Desktop));
}

#[test]
fn a_recording_is_dropped_when_its_key_goes() {
    let mut desk = Desk::new(&["voice"]);
    desk.take(Input::Voice(Ok(Voice::Recording)));
    desk.send("willDisappear", "voice");
    assert_eq!(desk.deeds(), [Effect::Voice(json!({ "do": "cancel" }))]);
}

#[test]
fn one_run_at_a_time_which_outlasts_its_page_and_yields_only_to_a_long_press() {
    let (mut desk, settings) = (Desk::new(&[]), json!({ "prompt": "Lint it", "folder": "/code/shop" }));
    for key in ["dispatch.1", "dispatch.2"] {
        desk.add(key, &settings);
    }
    for key in ["dispatch.1", "dispatch.1", "dispatch.2"] {
        desk.press(key);
    }
    assert_eq!((desk.alerts(), desk.deeds().len()), (2, 1));
    desk.send("willDisappear", "dispatch.1");
    desk.add("dispatch.1", &settings);
    desk.send("keyDown", "dispatch.1");
    desk.wait(1500);
    assert_eq!((desk.reads("dispatch.1"), desk.deeds()), ("LINT|0:01|RUNNING".into(), vec![Effect::CancelDispatch]));
    desk.take(Input::RunEnded { key: "dispatch.1".into(), run: Run::Stopped });
    desk.press("dispatch.2");
    assert_eq!(desk.deeds().len(), 1);
}

#[test]
fn status_shows_a_finish_by_name_then_the_next_turn_until_that_goes_stale() {
    let mut desk = Desk::new(&["status", "sessions"]);
    desk.wait(83_000);
    let sessions = [turn("shop", Phase::Done, Some(83_000)), turn("blog", Phase::Running, None)];
    desk.view(View { running_until: vec![EPOCH + 600_000], ..view_of(&sessions) });
    desk.wait(4000);
    assert_eq!([desk.reads("status"), desk.reads("sessions")], ["shop|1:23", "1|RUNNING"]);
    desk.wait(1000);
    assert_eq!(desk.reads("status"), "blog|1:28");
    desk.wait(600_000);
    assert_eq!([desk.reads("status"), desk.reads("sessions")], ["IDLE", "0|RUNNING"]);
}

#[test]
fn status_shows_a_failure_before_a_running_turn_until_it_is_pressed() {
    let mut desk = Desk::new(&["status"]);
    desk.wait(83_000);
    desk.view(view_of(&[turn("blog", Phase::Running, None), turn("shop", Phase::Failed, Some(1000))]));
    assert_eq!(desk.reads("status"), "shop|FAILED");
    desk.press("status");
    assert_eq!((desk.reads("status"), desk.deeds()), ("blog|1:23".into(), vec![]));
}

#[test]
fn a_turn_whose_start_was_missed_has_no_timer() {
    let mut desk = Desk::new(&["status"]);
    desk.view(view_of(&[deck::Session { started_at: None, ..turn("shop", Phase::Running, None) }]));
    assert_eq!(desk.reads("status"), "shop|RUNNING");
}

#[test]
fn stop_reaches_the_session_on_status_through_the_gateway_unless_it_could_be_mistaken() {
    let who = Some(slopdeck_core::wire::Who { title: Some("Tax".into()), ..Default::default() });
    let content = Some(SessionContent { project: "shop".into(), who, stop: Some("t".into()), ..Default::default() });
    let remote = deck::Session { content, ..turn("shop", Phase::Running, None) };
    let view = |running| View { running_until: vec![u64::MAX; running], ..view_of(std::slice::from_ref(&remote)) };
    let mut desk = Desk::new(&["stop"]);
    desk.view(view(1));
    desk.wait(1000);
    assert_eq!(desk.reads("stop"), "shop Tax|STOP");
    desk.press("stop");
    assert_eq!(desk.deeds(), [Effect::Stop(Box::new(remote.clone()))]);
    desk.view(view(2));
    desk.press("stop");
    assert_eq!(desk.deeds(), []);
}

#[test]
fn only_stop_works_on_another_agents_session_and_the_other_keys_say_so() {
    let mut desk = Desk::new(&["send", "fork", "usage", "voice", "stop", "dial.model"]);
    desk.take(Input::Voice(Ok(crate::pad::Voice::Idle)));
    desk.steer(&[Session { agent: Some("Codex".into()), ..session("s1", "shop") }]);
    desk.turn("dial.model", 1);
    for key in ["send", "fork", "usage", "voice"] {
        desk.send("keyDown", key);
    }
    for key in ["send", "fork", "usage", "voice", "dial.model"] {
        assert!(desk.reads(key).replace('|', " ").contains("NOT CLAUDE"), "{key}: {}", desk.reads(key));
    }
    desk.press("stop");
    assert_eq!(desk.deeds(), [Effect::Steer { session: "s1".into(), action: slopdeck_steer::Action::Stop }]);
}
