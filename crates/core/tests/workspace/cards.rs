//! When cards go up, and when they leave.

use slopdeck_core::{
    limits::CARDS,
    wire::{Answer, Leaving, Opaque, Phase},
    workspace::Delivery,
};

use crate::desk::{Desk, in_session, in_turn, payload};

#[test]
fn each_kind_of_card_times_out_at_its_own_deadline() {
    let spans = [
        ("PermissionRequest.Bash", 540_000),
        ("PermissionRequest.ExitPlanMode", 540_000),
        ("PermissionRequest.Bash.subagent", 90_000),
        ("PreToolUse.Bash", 90_000),
        ("PermissionRequest.AskUserQuestion.multi", 60_000),
    ];
    for (name, span) in spans {
        let mut desk = Desk::prompted();
        let card = desk.hold(name);
        assert_eq!(desk.next_deadline(), Some(desk.now + span), "{name}");
        assert_eq!(desk.pass(span - 1).reply(&card), None);
        let reply = desk.pass(1).reply(&card).unwrap();
        assert!(if name == "PreToolUse.Bash" {
            reply.contains(r#""permissionDecision":"ask""#)
        } else {
            reply == "{}"
        });
        assert_eq!((desk.turn().0, desk.next_deadline()), (Phase::Waiting, None));
    }
}

#[test]
fn an_overdue_card_cannot_be_answered_even_if_no_tick_came() {
    let mut desk = Desk::new();
    let card = desk.hold("PermissionRequest.Bash");
    let delivery = desk.hub.answer(desk.now + 540_000, &card, &Opaque::new(&Answer::Allow));
    assert!(matches!(delivery, Ok(Delivery::Lost(left)) if left.why == Leaving::Expired));
    assert_eq!(desk.reply(&card).unwrap(), "{}");
}

#[test]
fn cards_outlast_a_blip_but_not_the_last_deck() {
    let mut desk = Desk::new();
    let card = desk.hold("PermissionRequest.Bash");
    desk.disconnect(desk.deck);
    desk.pass(8000);
    let back = desk.connect(None, None);
    assert_eq!(desk.pass(60_000).reply(&card), None);
    desk.disconnect(back);
    assert_eq!(desk.next_deadline(), Some(desk.now + 12_000));
    assert_eq!(desk.pass(12_000).reply(&card).unwrap(), "{}");
}

#[test]
fn each_result_retires_its_own_request_only() {
    let pairs = [
        ("Bash", "PostToolUse.Bash"),
        ("Bash", "PostToolBatch"),
        ("Bash.subagent", "PostToolUse.Bash.subagent"),
        ("Bash.subagent", "SubagentStop"),
        ("Edit", "PostToolUse.Edit"),
        ("Write", "PostToolUse.Write"),
        ("mcp", "PostToolUse.mcp"),
        ("ExitPlanMode", "PostToolUse.ExitPlanMode"),
        ("AskUserQuestion.multiSelect", "PostToolUse.AskUserQuestion.answered-in-terminal"),
    ];
    for (answered, result) in pairs {
        let mut desk = Desk::prompted();
        let all = [
            "Bash",
            "Bash.subagent",
            "Edit",
            "Write",
            "mcp",
            "ExitPlanMode",
            "AskUserQuestion.multiSelect",
            "AskUserQuestion.single",
        ];
        let held = all.map(|name| (name, desk.hold(&format!("PermissionRequest.{name}"))));
        desk.send(&in_session(result, "s2")).event(result);
        let left: Vec<_> = held.into_iter().filter(|(name, _)| *name != answered).map(|(_, card)| card).collect();
        assert_eq!(desk.cards(), left, "{result}");
    }
}

#[test]
fn one_result_retires_one_of_two_equal_requests() {
    let mut desk = Desk::prompted();
    let [_, second] = [(); 2].map(|()| desk.hold("PermissionRequest.Bash"));
    assert_eq!(desk.event("PostToolUse.Bash").cards(), [second]);
}

#[test]
fn a_new_turn_retires_the_main_threads_cards_and_an_exit_all() {
    let mut desk = Desk::prompted();
    let [main, subagent] = ["PermissionRequest.Bash", "PermissionRequest.Bash.subagent"].map(|name| desk.hold(name));
    assert_eq!(desk.event("UserPromptSubmit").cards(), [main, subagent.clone()]);
    assert_eq!(desk.send(&in_turn("UserPromptSubmit", "t2")).cards(), [subagent]);
    assert_eq!(desk.event("SessionEnd.clear").cards(), []);
}

#[test]
fn a_direct_hook_that_gates_a_call_gets_the_decks_decision_or_else_asks() {
    for (action, wanted) in [("allow", "allow"), ("deny", "deny"), ("stop", "deny"), ("ask", "ask")] {
        let mut desk = Desk::prompted();
        let card = desk.hold("PreToolUse.Bash");
        let reply = desk.answer(&card, action).reply(&card).unwrap();
        assert!(reply.contains(&format!(r#""permissionDecision":"{wanted}""#)), "{reply}");
    }
}

#[test]
fn past_the_limit_a_hook_gets_no_decision_and_the_held_stay() {
    let mut desk = Desk::new();
    let held: Vec<_> = (0..CARDS * 10).filter_map(|_| desk.try_hold(&payload("PermissionRequest.Bash"))).collect();
    assert_eq!((held.len(), desk.cards()), (CARDS, held));
}

#[test]
fn a_card_leaves_with_the_true_reason() {
    type Cause = fn(&mut Desk, &slopdeck_core::wire::CardId);
    let cases: [(&str, Cause, Leaving); 7] = [
        ("Bash", |desk, card| _ = desk.answer(card, "allow"), Leaving::Answered),
        ("Bash", |desk, card| _ = desk.answer(card, "ask"), Leaving::Asked),
        ("Bash", |desk, card| desk.hub.hang_up(desk.now, card), Leaving::Terminal),
        ("Bash", |desk, _| _ = desk.event("PostToolUse.Bash"), Leaving::Terminal),
        ("Bash", |desk, _| _ = desk.event("SessionEnd.other"), Leaving::Closed),
        ("Bash", |desk, _| _ = desk.pass(540_000), Leaving::Expired),
        ("Bash.subagent", |desk, _| _ = desk.event("SubagentStop"), Leaving::Withdrawn),
    ];
    for (request, cause, why) in cases {
        let mut desk = Desk::prompted();
        let card = desk.hold(&format!("PermissionRequest.{request}"));
        cause(&mut desk, &card);
        assert_eq!(desk.why_left(&card), Some(why));
    }
}

#[test]
fn an_answer_that_is_sent_again_learns_whether_it_settled_its_card_even_after_a_sleep() {
    let mut desk = Desk::prompted();
    let card = desk.hold("PermissionRequest.Bash");
    let mut desk = desk.answer(&card, "allow").slept();
    let mut again = |answer| desk.hub.answer(desk.now, &card, &Opaque::new(&answer)).unwrap();
    assert!(matches!(again(Answer::Allow), Delivery::Done(_)));
    let Delivery::Lost(left) = again(Answer::Stop { message: None }) else { panic!("the second answer counted") };
    assert_eq!(left.settlement.unwrap().as_str(), r#"{"decided":"allowed"}"#);
}
