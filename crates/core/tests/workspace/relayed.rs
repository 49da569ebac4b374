//! The relay's reports, which are stamped, carry the turn's age, and may come in any order.

use proptest::prelude::*;
use slopdeck_core::{
    Millis,
    wire::{
        Envelope, Kind,
        Kind::{Activity, Alive, AliveWaiting, End, Finish, Gauge, Interrupt, Permission, Progress, Prompt},
        Opaque,
        Phase::{Done, Interrupted, Running, Waiting},
        Report,
    },
    workspace::Hold,
};

use crate::desk::{Desk, in_session, seeded};

/// A report made `age` into turn `t1`.
fn report(kind: Kind, age: Millis) -> Report {
    let (turn, calls) = (Some("t1".into()), vec!["call".into()]);
    let envelope = Envelope {
        turn,
        calls,
        sealed: true,
        stamp: Some(age * 1000),
        age: Some(age),
        ..Envelope::new(kind, "s1".into())
    };
    Report { envelope, content: Opaque::new(&format!("{kind:?}")), card: kind.is_held().then(|| Opaque::new(&"card")) }
}

fn send(desk: &mut Desk, kind: Kind, age: Millis) -> &mut Desk {
    desk.workspace.report(desk.now, &report(kind, age));
    desk
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn in_any_order_a_finished_turn_ends_finished_and_alerts_once(
        reports in Just(vec![(Prompt, 0), (Activity, 5000), (Alive, 9000), (Finish, 20_000), (Interrupt, 20_100), (End, 20_200)]).prop_shuffle(),
    ) {
        let mut desk = Desk::new();
        desk.pass(20_200);
        for (kind, age) in reports {
            send(&mut desk, kind, age);
        }
        let (phase, started_at, _) = desk.turn();
        prop_assert!(phase == Done && started_at.is_some_and(|at| at <= 2000));
        prop_assert_eq!(desk.alerts().into_iter().filter(|alert| *alert).count(), 1);
    }
}

#[test]
fn a_hook_that_started_late_revives_nothing_but_the_watcher_can() {
    let mut desk = Desk::new();
    send(&mut desk, Prompt, 0).pass(1000);
    send(&mut desk, Interrupt, 1000).pass(9000);
    assert_eq!(send(&mut desk, Activity, 10_000).turn().0, Interrupted);
    assert_eq!(send(&mut desk, Alive, 10_001).turn(), (Running, Some(0), None));
}

#[test]
fn a_keep_alive_restores_the_clock_and_its_absence_stops_it() {
    let mut desk = Desk::new();
    assert_eq!(send(desk.pass(90_000), Alive, 80_000).turn(), (Running, Some(10_000), None));
    assert_eq!(send(&mut desk, AliveWaiting, 80_001).turn().0, Waiting);
    assert_eq!(desk.pass(150_000).state().active, None);
}

#[test]
fn keep_alives_and_gauges_change_neither_the_active_session_nor_the_activity() {
    let mut desk = Desk::new();
    send(&mut desk, Activity, 1).send(&in_session("UserPromptSubmit", "s2"));
    send(&mut desk, Alive, 2);
    let state = send(&mut desk, Gauge, 3).state();
    assert_eq!(state.active.unwrap().session.as_str(), "s2");
    let next = state.next.unwrap();
    assert_eq!((next.content, next.gauge), (Opaque::new(&"Activity"), Some(Opaque::new(&"Gauge"))));
}

#[test]
fn only_a_later_report_retires_a_card() {
    let mut desk = Desk::new();
    desk.pass(100);
    let Hold::Up(card) = desk.workspace.hold(desk.now, report(Permission, 100), None) else { panic!("not held") };
    send(&mut desk, Activity, 99);
    assert_eq!(send(&mut desk, AliveWaiting, 101).turn().0, Running);
    assert_eq!(send(&mut desk, Finish, 50).cards(), [card]);
    assert_eq!(send(&mut desk, Progress, 102).cards(), []);
}

#[test]
fn an_unattended_run_never_waits_for_a_terminal() {
    let mut desk = Desk::new();
    let mut request = report(Permission, 0);
    request.envelope.unattended = true;
    assert!(matches!(desk.workspace.hold(desk.now, request, None), Hold::Up(_)));
    assert_eq!((desk.pass(90_000).cards(), desk.turn().0), (vec![], Running));
}

#[test]
fn a_request_that_the_end_of_its_turn_overtook_raises_no_card_and_no_wait() {
    let mut desk = Desk::new();
    send(&mut desk, Prompt, 0).pass(1000);
    send(&mut desk, Interrupt, 1000);
    assert_eq!(desk.workspace.hold(desk.now, report(Permission, 900), None), Hold::Over("{}".into()));
    assert_eq!(desk.turn().0, Interrupted);
}

#[test]
fn the_latest_call_is_the_activity_in_whatever_order_reports_come() {
    let mut desk = Desk::new();
    send(&mut desk, Prompt, 0).pass(1000);
    send(&mut desk, Alive, 1000);
    for (age, text) in [(900, "second"), (800, "first")] {
        desk.workspace.report(desk.now, &Report { content: Opaque::new(&text), ..report(Activity, age) });
    }
    assert_eq!(desk.active().content, Opaque::new(&"second"));
}
