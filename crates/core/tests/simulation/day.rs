//! A busy day, whose messages the benchmark of the free plan counts.

use slopdeck_core::{
    tracker::Kind,
    wire::{Answer, Phase},
};

use crate::{
    agent::Asker,
    world::{Network, World, card_of},
};

/// The benchmark sends a hosted gateway this many updates for a day. See `DAY` in `bench/hosted.mjs`.
const UPDATES_A_DAY: usize = 6000;

/// 24 hours with a session open: 100 turns of 288 s with 20 calls each, 50 cards held for 20 s, one that
/// waits for an hour, and 10 outages.
#[test]
fn a_busy_day_takes_no_more_updates_than_the_benchmark_counts() {
    let mut world = World::new(1);
    for turn in 0..100 {
        let ends_at = world.prompt(0).now + 288_000;
        for call in 0..20 {
            let mut hook = world.agents[0].hook(Kind::Activity, 0, Asker::Main);
            hook.content.project = call.to_string();
            world.pass([1000, 3000, 8000, 40_000][call % 4]).run_hook(hook, None);
        }
        if turn % 2 == 0 {
            let card = card_of(world.ask(0, 0, Asker::Main));
            world.pass(20_000).answer(&card, Answer::Allow);
        }
        world.pass(ends_at - world.now).end_turn(0, Phase::Done).pass(570_000);
        let network = if turn % 10 == 0 { Network::Down } else { Network::Good };
        world.set_network(network).pass(6000).set_network(Network::Good);
    }
    let card = card_of(world.prompt(0).ask(0, 0, Asker::Main));
    world.pass(3_600_000).answer(&card, Answer::Allow);
    world.pass(1000).end_turn(0, Phase::Done).pass(1000);
    assert!((UPDATES_A_DAY / 2..=UPDATES_A_DAY).contains(&world.updates), "{}", world.updates);
}
