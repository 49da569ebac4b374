//! When a station leaves, and what the next one takes up.

use slopdeck_core::{
    station::Departure,
    tracker::Kind,
    wire::{Answer, Phase},
};

use crate::{
    agent::Asker,
    stories::{allowed, in_a_turn},
    world::{Network, World, card_of},
};

fn reasons(world: &World) -> Vec<Departure> {
    world.departures.iter().map(|(_, why)| *why).collect()
}

#[test]
fn a_station_stays_while_a_session_is_open_and_leaves_45_seconds_after_the_last() {
    let mut world = in_a_turn();
    world.end_turn(0, Phase::Done).pass(3_600_000);
    assert_eq!(reasons(&world), []);
    world.has_company = false;
    let alone_at = world.pass(0).now;
    assert_eq!(world.pass(200_000).departures, [(alone_at + 45_000, Departure::Idle)]);
}

#[test]
fn a_finish_that_the_gateway_has_not_heard_keeps_the_station_longer_and_is_told_by_the_next() {
    let mut world = in_a_turn();
    world.set_network(Network::Down).end_turn(0, Phase::Done).pass(1000);
    world.has_company = false;
    let alone_at = world.pass(0).now;
    assert_eq!(world.pass(200_000).departures, [(alone_at + 110_000, Departure::Idle)]);
    world.set_network(Network::Good).start_station();
    assert_eq!(world.pass(0).pass(1000).shown(0).unwrap().phase, Phase::Done);
}

#[test]
fn a_newer_program_takes_over_with_the_turns_start_and_the_card_that_is_up() {
    let mut world = in_a_turn();
    let started_at = world.shown(0).unwrap().started_at.unwrap();
    let hook = world.ask(0, 0, Asker::Main);
    world.pass(1000).build.version = [0, 10, 0];
    world.prompt(1).pass(2000);
    assert_eq!(reasons(&world), [Departure::GivesWay]);
    assert!(world.shown(0).unwrap().started_at.unwrap().abs_diff(started_at) < 100);
    assert_eq!(world.deck.queue(), [card_of(hook)]);
    assert_eq!(world.deck.card_alerts, [card_of(hook)]);
    world.answer(&card_of(hook), Answer::Allow);
    assert!(allowed(world.pass(200), hook));

    world.build.version = [0, 9, 0];
    world.tell(1, Kind::Progress, 0, Asker::Main).pass(1000);
    assert_eq!(reasons(&world), [Departure::GivesWay], "an older program does not");
}

#[test]
fn a_station_gives_way_to_another_proxy_only_when_its_own_fails_and_two_do_not_swap_for_ever() {
    fn call_from(world: &mut World, network: &str) -> usize {
        world.build.network = network.into();
        world.tell(0, Kind::Progress, 0, Asker::Main).pass(1000).departures.len()
    }

    let mut world = World::new(1);
    world.build.network = "office".into();
    world.prompt(0).pass(5000);
    assert_eq!(call_from(&mut world, "home"), 0);
    world.set_network(Network::Down).pass(1000);
    assert_eq!(["office", "home", "office", "home"].map(|network| call_from(&mut world, network)), [0, 1, 1, 1]);
    world.pass(300_000);
    assert_eq!(call_from(&mut world, "office"), 2);
}

#[test]
fn hooks_that_run_twice_make_one_card_for_each_call_even_if_the_calls_are_identical() {
    let mut world = in_a_turn();
    world.doubles_hooks = true;
    let hooks = [world.ask(0, 0, Asker::Subagent), world.ask(0, 0, Asker::Subagent)];
    assert_eq!(world.pass(1000).deck.queue(), hooks.map(card_of));
    assert_eq!(world.shown(0).unwrap().phase, Phase::Running);
}
