//! Whole turns on virtual time, told to a real workspace.

use proptest::prelude::*;
use slopdeck_core::{
    Millis,
    wire::{Envelope, Kind, Opaque, Phase, Report, Session},
    workspace::{Timing, Workspace},
};

use super::Journal;
use crate::claude::{Doing, Status};

const START: Millis = 1_000_000;

struct World {
    now: Millis,
    status: Option<Status>,
    journal: Journal,
    workspace: Workspace,
    online: bool,
    sent: Vec<Kind>,
}

fn workspace(now: Millis) -> Workspace {
    let long = 540_000;
    let timing =
        Timing { alert_threshold: 0, permission_timeout: long, blocking_timeout: long, question_timeout: long };
    let mut workspace = Workspace::new(timing, "epoch", false);
    workspace.connect(now, None, None);
    workspace
}

impl World {
    fn new() -> Self {
        let journal = Journal::new("s".into());
        Self { now: START, status: None, journal, workspace: workspace(START), online: true, sent: Vec::new() }
    }

    fn in_a_turn() -> Self {
        let mut world = Self::new();
        world.is(Doing::Working).hook(Kind::Prompt, "one").pass(3000);
        world
    }

    fn is(&mut self, doing: Doing) -> &mut Self {
        self.status = Some(Status { doing, since: self.now });
        self.pass(10)
    }

    fn envelope(&self, kind: Kind, turn: &str) -> Envelope {
        Envelope { turn: Some(turn.into()), stamp: Some(self.now * 1000), ..Envelope::new(kind, "s".into()) }
    }

    fn hook(&mut self, kind: Kind, turn: &str) -> &mut Self {
        self.hear(self.envelope(kind, turn))
    }

    fn call(&mut self, kind: Kind, call: &str, agent: Option<&str>) -> &mut Self {
        self.hear(Envelope { calls: vec![call.into()], agent: agent.map(Into::into), ..self.envelope(kind, "one") })
    }

    fn hear(&mut self, envelope: Envelope) -> &mut Self {
        let reports = self.journal.hear(envelope);
        self.send(reports);
        self.pass(10)
    }

    fn send(&mut self, reports: Vec<Envelope>) {
        for envelope in reports.into_iter().filter(|_| self.online) {
            self.sent.push(envelope.kind);
            self.journal.delivered(&envelope);
            let report =
                Report { card: envelope.kind.is_held().then(Opaque::default), envelope, content: Opaque::default() };
            if report.card.is_some() {
                _ = self.workspace.hold(self.now, report, None);
            } else {
                self.workspace.report(self.now, &report);
            }
        }
    }

    fn pass(&mut self, millis: Millis) -> &mut Self {
        for _ in 0..millis / 10 {
            self.now += 10;
            if self.now.is_multiple_of(100) && self.journal.needs_watching() {
                let reports = self.journal.look(self.status, self.now * 1000);
                self.send(reports);
            }
        }
        self
    }

    fn session(&self) -> Option<Session> {
        self.workspace.state(self.now).active
    }

    fn phase(&self) -> Option<Phase> {
        self.session().map(|session| session.phase)
    }

    fn elapsed_seconds(&self) -> Option<Millis> {
        Some((self.now - self.session()?.started_at?) / 1000)
    }

    fn cards(&self) -> usize {
        self.workspace.state(self.now).cards.len()
    }
}

#[test]
fn a_plain_turn_costs_a_request_for_each_thing_shown_and_then_nothing_runs() {
    let mut world = World::in_a_turn();
    world.call(Kind::Activity, "a", None).call(Kind::Progress, "b", None).call(Kind::AgentEnd, "", Some("internal"));
    world.hook(Kind::Finish, "one").is(Doing::Idle).pass(1200);
    assert!(!world.journal.needs_watching());
    world.hook(Kind::Idle, "one").hook(Kind::End, "exit");
    assert_eq!(world.sent, [Kind::Prompt, Kind::Activity, Kind::Finish]);
}

#[test]
fn esc_stops_the_clock_within_a_second_and_takes_the_card_away() {
    let mut world = World::in_a_turn();
    world.call(Kind::Permission, "a", None).is(Doing::Asking).pass(2000).is(Doing::Idle).pass(800);
    assert_eq!((world.phase(), world.cards()), (Some(Phase::Interrupted), 0));
}

#[test]
fn a_stop_hook_that_starts_late_corrects_what_looked_like_esc() {
    let mut world = World::in_a_turn();
    world.is(Doing::Idle).pass(3000).hook(Kind::Finish, "one");
    assert_eq!(world.phase(), Some(Phase::Done));
}

#[test]
fn a_yes_in_the_terminal_takes_its_own_card_and_no_subagents() {
    let mut world = World::in_a_turn();
    world.call(Kind::Permission, "b", Some("agent")).call(Kind::Permission, "a", None).pass(5000);
    assert_eq!(world.cards(), 2, "the dialog is held back while the person types");
    world.is(Doing::Asking).pass(2000).is(Doing::Working).pass(500);
    assert_eq!((world.phase(), world.cards()), (Some(Phase::Running), 1));
}

#[test]
fn a_yes_is_noticed_when_the_next_dialog_follows_at_once() {
    let mut world = World::in_a_turn();
    world.call(Kind::Permission, "read", None).is(Doing::Asking).pass(2000);
    world.is(Doing::Working).call(Kind::Permission, "bash", None).is(Doing::Asking).pass(500);
    assert_eq!(world.cards(), 1);
    assert_eq!(world.pass(60_000).cards(), 1);
}

#[test]
fn a_restarted_gateway_has_the_right_time_within_a_minute() {
    let mut world = World::in_a_turn();
    world.workspace = workspace(world.now);
    assert_eq!(world.pass(57_000).elapsed_seconds(), Some(60));
    world.sent.clear();
    assert_eq!(world.pass(500_000).sent, [Kind::Alive; 10]);
}

#[test]
fn a_workstation_that_sleeps_stops_showing_as_running_until_it_wakes() {
    let mut world = World::in_a_turn();
    world.now += 150_000;
    assert_eq!(world.phase(), None);
    assert_eq!(world.pass(200).phase(), Some(Phase::Running));
}

#[test]
fn a_turn_whose_start_was_missed_claims_none() {
    let mut world = World::new();
    world.is(Doing::Working).hook(Kind::Activity, "one").pass(60_000);
    assert_eq!((world.phase(), world.elapsed_seconds()), (Some(Phase::Running), None));
}

#[test]
fn an_end_that_was_lost_is_sent_again() {
    let mut world = World::in_a_turn();
    world.online = false;
    world.hook(Kind::Finish, "one").is(Doing::Idle).pass(10_000).online = true;
    assert_eq!(world.pass(11_000).phase(), Some(Phase::Done));
    assert!(!world.journal.needs_watching());
}

#[test]
fn the_sessions_end_delivers_a_finish_whose_hook_was_killed() {
    let mut world = World::in_a_turn();
    world.online = false;
    world.hook(Kind::Finish, "one").online = true;
    assert_eq!(world.hook(Kind::End, "one").phase(), Some(Phase::Done));
}

#[test]
fn the_watcher_gives_up_on_a_gateway_that_stays_down() {
    let mut world = World::in_a_turn();
    world.online = false;
    assert!(!world.hook(Kind::Finish, "one").is(Doing::Idle).pass(61_000).journal.needs_watching());
}

#[test]
fn a_queued_prompt_runs_as_a_turn_of_its_own() {
    let mut world = World::in_a_turn();
    world.hook(Kind::Prompt, "one").pass(20_000).hook(Kind::Finish, "one").is(Doing::Working).pass(2500);
    assert_eq!((world.phase(), world.elapsed_seconds()), (Some(Phase::Running), Some(2)));
    assert_eq!(world.hook(Kind::Finish, "two").phase(), Some(Phase::Done));
}

#[test]
fn a_turn_that_another_stop_hook_prolongs_runs_again_but_a_slow_stop_hook_changes_nothing() {
    let mut world = World::in_a_turn();
    assert_eq!(world.hook(Kind::Finish, "one").pass(5000).phase(), Some(Phase::Done));
    assert_eq!(world.hook(Kind::Activity, "one").pass(200).phase(), Some(Phase::Running));
    assert_eq!(world.hook(Kind::Finish, "one").pass(16_000).phase(), Some(Phase::Running));
    assert_eq!(world.is(Doing::Idle).pass(1000).phase(), Some(Phase::Done));
}

#[test]
fn background_work_keeps_one_clock() {
    let mut world = World::in_a_turn();
    world.hook(Kind::Background, "one").pass(200_000).is(Doing::Idle).is(Doing::Working).hook(Kind::Resume, "two");
    assert_eq!(world.pass(100_000).elapsed_seconds(), Some(303));
}

#[test]
fn with_no_status_a_turn_is_not_vouched_for_forever() {
    let mut world = World::new();
    assert_eq!(world.hook(Kind::Prompt, "one").pass(540_000).phase(), Some(Phase::Running));
    assert_eq!(world.pass(240_000).phase(), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..Default::default() })]

    /// Hooks start in any order, so take their stamps in any order, and their reports overtake each other too.
    #[test]
    fn no_order_of_hooks_and_reports_revives_a_finished_turn(
        hooks in Just(vec![Kind::Prompt, Kind::Activity, Kind::Activity, Kind::Dialog, Kind::Finish]).prop_shuffle(),
        delays in prop::collection::vec(0..100u64, 5),
        arrivals in Just(vec![0, 1, 2, 3, 4]).prop_shuffle(),
    ) {
        let mut world = World::new();
        let mut reports = Vec::new();
        for (kind, delay) in hooks.into_iter().zip(delays) {
            world.now += 10;
            let stamp = Some((world.now - delay) * 1000 + reports.len() as u64);
            reports.push(world.journal.hear(Envelope { stamp, ..world.envelope(kind, "one") }));
        }
        for index in arrivals {
            world.send(reports[index].clone());
        }
        prop_assert_eq!(world.is(Doing::Idle).pass(60_000).phase(), Some(Phase::Done));
        prop_assert_eq!(world.hook(Kind::Prompt, "one").hook(Kind::Activity, "one").pass(60_000).phase(), Some(Phase::Done));
    }
}
