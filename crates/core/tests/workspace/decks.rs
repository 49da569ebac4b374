//! What a deck is told on connecting, and what a sleep keeps.

use slopdeck_core::{
    limits::{DECKS, RING_EVENTS, SESSION_CONTENT_BYTES, SESSIONS, SNAPSHOT_BYTES},
    tracker::{Kind, Report},
    wire::{Bye, Message},
    workspace::Output,
};

use crate::desk::{Desk, in_session, in_turn, payload, read};

fn outline(sent: Vec<(Option<String>, Message)>) -> Vec<String> {
    let line = |(_, message)| match message {
        Message::Ended(ended) => format!("ended {}", ended.alert),
        Message::Card(card) => format!("card {}", card.alert),
        Message::State(state) => format!("state {}", state.cards.len()),
        other => format!("{other:?}"),
    };
    sent.into_iter().map(line).collect()
}

#[test]
fn a_returning_deck_gets_what_it_missed_with_no_alert() {
    let mut desk = Desk::prompted();
    let seen = desk.sent_to(desk.deck).pop().unwrap().0;
    desk.pass(20_000).event("Stop").hold("PermissionRequest.Bash");
    for (last_event, wanted) in [
        (seen.as_deref(), vec!["ended false", "card false", "state 1"]),
        (None, vec!["card false", "state 1"]),
        (Some("before-a-restart-1"), vec!["card false", "state 1"]),
    ] {
        let link = desk.connect(None, last_event);
        assert_eq!(outline(desk.sent_to(link)), wanted);
    }
}

#[test]
fn the_ring_keeps_the_latest_events() {
    let mut desk = Desk::new();
    for turn in 0..RING_EVENTS * 10 {
        desk.send(&in_turn("Stop", &turn.to_string())).hub.outputs();
    }
    let link = desk.connect(None, Some("e-0"));
    assert_eq!(desk.sent_to(link).len(), RING_EVENTS + 1);
}

#[test]
fn one_deck_too_many_displaces_the_oldest_but_a_renewal_displaces_nobody() {
    let mut desk = Desk::new();
    let links: Vec<_> = (1..DECKS).map(|number| desk.connect(Some(&number.to_string()), None)).collect();
    desk.connect(Some("1"), None);
    let closed = |desk: &mut Desk| {
        desk.outputs().iter().filter(|output| matches!(output, Output::Close(_))).cloned().collect::<Vec<_>>()
    };
    assert_eq!(closed(&mut desk), [Output::Close(links[0])]);
    desk.connect(None, None);
    assert_eq!((closed(&mut desk).pop(), desk.state().decks), (Some(Output::Close(desk.deck)), DECKS));
    assert_eq!(desk.sent_to(desk.deck).pop().unwrap().1, Message::Bye(Bye::Displaced));
}

#[test]
fn a_sleep_loses_nothing_that_a_person_can_see() {
    let mut desk = Desk::prompted();
    desk.event("PostToolUse.Bash").pass(5).send(&in_session("Stop", "done"));
    desk.send(&in_session("Stop.background-subagent", "busy"))
        .send(&in_session("Notification.permission_prompt", "waits"));
    let mut woken = desk.slept();
    assert_eq!(woken.state(), desk.state());
    assert_eq!(woken.event("Stop").turn(), desk.event("Stop").turn());
}

#[test]
fn the_fullest_workspace_fits_a_snapshot_and_keeps_its_count_and_its_active_session() {
    for (id_bytes, content_bytes) in [(36, SESSION_CONTENT_BYTES), (64, 0), (5000, 0)] {
        let mut desk = Desk::new();
        for number in 0..DECKS {
            desk.deck = desk.connect(Some(&format!("{number:064}")), None);
        }
        for number in 0..SESSIONS {
            let kinds = [(Kind::Prompt, None), (Kind::Prompt, None), (Kind::Finish, None)];
            let waits = (0..5).map(|subagent| (Kind::Dialog, Some(subagent.to_string().into())));
            for (step, (kind, subagent)) in kinds.into_iter().chain(waits).enumerate() {
                let mut hook = read(&payload("UserPromptSubmit")).unwrap();
                let turn = Some(step.min(1).to_string().into());
                hook.report = Report { turn, subagent, ..Report::new(kind, format!("{number:0id_bytes$}").into()) };
                hook.content.project = "é".repeat(content_bytes / 2);
                _ = desk.hub.hear(desk.now, hook);
            }
        }
        let bytes = desk.hub.snapshot(desk.now).as_str().len();
        assert!(bytes <= SNAPSHOT_BYTES, "{bytes} bytes");
        let woken = desk.slept().state();
        assert_eq!((woken.active, woken.decks), (desk.state().active, 1));
    }
}

#[test]
fn a_prompt_waits_for_a_deck_that_is_reloading_and_for_no_other() {
    for (announced, away, is_held) in [(true, 11_999, true), (true, 12_000, false), (false, 0, false)] {
        let mut desk = Desk::prompted();
        if announced {
            desk.hub.with(desk.now, |workspace| workspace.expect_reload(desk.now));
        }
        desk.disconnect(desk.deck);
        assert_eq!(desk.pass(away).try_hold(&payload("PermissionRequest.Bash")).is_some(), is_held);
    }
}
