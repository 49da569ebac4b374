//! What starts and ends a turn, as direct hooks tell it.

use slopdeck_core::{
    limits::SESSIONS,
    wire::{
        Phase::{Done, Failed, Interrupted, Running, Waiting},
        SessionContent,
    },
};

use crate::desk::{Desk, in_session, in_turn, payload, with};

fn activity(desk: &Desk) -> Option<String> {
    desk.active().content.parse::<SessionContent>().unwrap().activity.map(|activity| activity.text)
}

#[test]
fn a_prompt_starts_the_clock_and_stop_freezes_it() {
    let mut desk = Desk::prompted();
    assert_eq!((desk.turn(), desk.state().running), ((Running, Some(0), None), 1));
    desk.pass(4000).event("Stop").pass(60_000);
    assert_eq!((desk.turn(), desk.state().running), ((Done, Some(0), Some(4000)), 0));
}

#[test]
fn only_a_finish_that_ran_for_the_threshold_alerts() {
    let mut desk = Desk::new();
    for (span, end) in [(9999, "Stop"), (10_000, "Stop"), (60_000, "StopFailure.unknown"), (60_000, "SessionEnd.other")]
    {
        desk.event("UserPromptSubmit").pass(span).event(end);
    }
    assert_eq!(desk.alerts(), [false, true, false, false]);
}

#[test]
fn a_queued_prompt_keeps_the_clock_and_the_activity() {
    let mut desk = Desk::prompted();
    desk.event("PostToolUse.Bash").pass(5000).event("UserPromptSubmit");
    assert_eq!((desk.turn(), activity(&desk)), ((Running, Some(0), None), Some("npm test".into())));
}

#[test]
fn a_new_prompt_after_an_unseen_esc_starts_afresh() {
    let mut desk = Desk::prompted();
    desk.event("PostToolUse.Bash").pass(5000).send(&in_turn("UserPromptSubmit", "t2"));
    assert_eq!((desk.turn(), activity(&desk)), ((Running, Some(5000), None), None));
}

#[test]
fn a_turn_whose_start_was_missed_has_no_start() {
    let mut desk = Desk::prompted();
    desk.pass(20_000).event("Stop").pass(500).send(&in_turn("PostToolUse.Edit", "t2"));
    assert_eq!((desk.turn(), activity(&desk)), ((Running, None, None), Some("cart.js".into())));
    desk.pass(500).send(&in_turn("Stop", "t2"));
    assert_eq!((desk.turn(), desk.alerts()), ((Done, None, Some(21_000)), vec![true, false]));
}

#[test]
fn a_shell_escape_is_a_silent_stop_with_no_start() {
    let mut desk = Desk::prompted();
    desk.pass(60_000).send(&in_turn("Stop", "t2"));
    assert_eq!((desk.turn(), desk.alerts()), ((Done, None, Some(60_000)), vec![false]));
}

#[test]
fn an_api_error_fails_the_turn_and_an_exit_interrupts_it() {
    assert_eq!(Desk::prompted().pass(7).event("StopFailure.rate_limit").turn(), (Failed, Some(0), Some(7)));
    let exit = in_turn("SessionEnd.prompt_input_exit", "t2");
    assert_eq!(Desk::prompted().pass(7).send(&exit).turn(), (Interrupted, Some(0), Some(7)));
    assert_eq!(Desk::prompted().pass(7).event("Stop").pass(1).send(&exit).turn(), (Done, Some(0), Some(7)));
}

#[test]
fn an_idle_prompt_box_shows_that_esc_was_pressed() {
    let mut desk = Desk::prompted();
    desk.pass(3000).event("PostToolUse.Read").pass(70_000).event("Notification.idle_prompt");
    assert_eq!(desk.turn(), (Interrupted, Some(0), Some(3000)));
}

#[test]
fn a_stop_with_subagents_running_is_no_finish() {
    let mut desk = Desk::prompted();
    desk.pass(1000).event("Stop.background-subagent").pass(60_000).event("Notification.idle_prompt");
    desk.event("PostToolUse.Bash.subagent").event("SubagentStop");
    desk.send(&in_turn("UserPromptSubmit.task-notification", "t2"));
    assert_eq!((desk.turn(), desk.alerts()), ((Running, Some(0), None), vec![]));
    desk.pass(1000).send(&in_turn("Stop", "t2"));
    assert_eq!((desk.turn(), desk.alerts()), ((Done, Some(0), Some(62_000)), vec![true]));
}

#[test]
fn a_stop_with_a_background_shell_is_a_finish_and_its_result_a_new_turn() {
    let mut desk = Desk::prompted();
    assert_eq!(desk.pass(1000).event("Stop.background-shell").turn(), (Done, Some(0), Some(1000)));
    assert_eq!(
        desk.pass(1000).send(&in_turn("UserPromptSubmit.task-notification", "t2")).turn(),
        (Running, Some(2000), None)
    );
}

#[test]
fn compacting_starts_and_ends_nothing() {
    for (mut desk, phase) in [(Desk::new(), None), (Desk::prompted(), Some(Running))] {
        for name in
            ["PreCompact", "StopFailure.during-compact", "SubagentStop.internal", "PostCompact", "SessionStart.compact"]
        {
            desk.send(&in_turn(name, "t2"));
        }
        assert_eq!(desk.state().active.map(|active| active.phase), phase);
    }
}

#[test]
fn a_turn_that_another_stop_hook_continues_runs_again() {
    let mut desk = Desk::prompted();
    assert_eq!(desk.event("Stop").pass(5000).event("PostToolUse.Bash").turn(), (Running, Some(0), None));
}

#[test]
fn a_silent_session_stops_counting_when_the_state_said_it_would() {
    let mut desk = Desk::prompted();
    let left = desk.active().stale_at.unwrap() - desk.now;
    assert_eq!(desk.pass(left - 1).state().running, 1);
    let state = desk.pass(1).state();
    assert_eq!((state.running, state.active), (0, None));
    assert_eq!(desk.event("PostToolUse.Bash").turn(), (Running, Some(0), None));
}

#[test]
fn only_writes_edits_and_commands_are_activity() {
    let mut desk = Desk::prompted();
    let calls = [
        ("Write", "discount.js"),
        ("Read", "discount.js"),
        ("NotebookEdit", "analysis.ipynb"),
        ("mcp", "analysis.ipynb"),
    ];
    for (tool, shown) in calls {
        assert_eq!(activity(desk.event(&format!("PostToolUse.{tool}"))).unwrap(), shown);
    }
    assert_eq!(activity(desk.event("PostToolUseFailure.Bash")).unwrap(), "npm run lint");
}

#[test]
fn the_session_that_reported_last_is_active_and_a_running_one_is_next() {
    let mut desk = Desk::prompted();
    desk.send(&in_session("UserPromptSubmit", "s2"));
    assert_eq!((desk.active().session.as_str(), desk.state().running), ("s2", 2));
    let state = desk.event("Stop").state();
    assert_eq!([state.active, state.next].map(|shown| shown.unwrap().session.to_string()), ["s1", "s2"]);
}

#[test]
fn closing_an_idle_session_hides_no_running_one() {
    let mut desk = Desk::prompted();
    desk.event("Stop").send(&in_session("UserPromptSubmit", "s2"));
    desk.event("Notification.idle_prompt").event("SessionEnd.other").send(&in_session("SessionEnd.other", "s3"));
    assert_eq!(desk.active().session.as_str(), "s2");
}

#[test]
fn a_waiting_session_is_not_hidden_until_it_moves() {
    let mut desk = Desk::prompted();
    let card = desk.hold("PermissionRequest.Bash");
    assert_eq!(desk.event("Notification.permission_prompt").turn().0, Running);
    desk.answer(&card, "ask").pass(3_600_000).send(&in_session("PostToolUse.Bash", "s2"));
    desk.event("PostToolUse.Bash.subagent").send(&in_session("PostToolUse.Bash", "s2"));
    assert_eq!((desk.active().session.as_str(), desk.turn().0), ("s1", Waiting));
    assert_eq!(desk.event("PostToolUse.Bash").turn(), (Running, Some(0), None));
}

#[test]
fn a_subagent_waits_past_its_parents_stop_and_no_longer() {
    let mut desk = Desk::prompted();
    let card = desk.hold("PermissionRequest.Bash.subagent");
    assert_eq!(desk.event("Stop").answer(&card, "ask").event("Notification.permission_prompt").turn().0, Waiting);
    assert_eq!(desk.event("SubagentStop").turn().0, Done);
}

#[test]
fn past_the_limit_the_sessions_least_worth_showing_are_forgotten() {
    let mut desk = Desk::prompted();
    desk.event("Notification.permission_prompt");
    for number in 0..SESSIONS * 10 {
        desk.send(&with(payload("UserPromptSubmit"), "session_id", format!("flood-{number}")));
    }
    assert_eq!((desk.active().session.as_str(), desk.state().running), ("s1", SESSIONS - 1));
}
