//! Whatever goes wrong, the deck equals the truth once the network is quiet. The world itself checks four more things as
//! they happen: no decision comes without that card's own answer, every hook ends once, a gated call runs only after an
//! Allow, and an answer that a deck shows as done is the decision that the hook got.

use proptest::{prelude::*, sample::Index};
use slopdeck_core::{
    Millis,
    gate::Person,
    tracker::Kind,
    wire::{Answer, Phase},
};

use crate::{
    agent::{Asker, Call},
    world::{Event, Network, World, card_of},
};

#[derive(Clone, Debug)]
enum Step {
    Work(usize),
    Ask(usize, usize, Asker),
    Gate(usize, usize, Person),
    SayYes(usize),
    End(usize, Phase),
    Answer(Index, bool),
    /// The gateway gives one card's answer for every other card too.
    Misdirect(Index),
    Network(Network),
    RestartGateway(Millis),
    Evict,
    KillStation,
    /// The next hook is of a newer program, so the station hands over.
    Upgrade,
    Sleep(Millis),
    SetGatewayClock(i64),
    Pause(bool),
}

fn step() -> impl Strategy<Value = (Step, Millis)> {
    use prop::sample::select;
    let who = || 0..2_usize;
    let networks = vec![
        Network::Good,
        Network::Good,
        Network::Bad(400),
        Network::Bad(8000),
        Network::Slow(2500),
        Network::Silent,
        Network::Down,
    ];
    let step = prop_oneof![
        8 => who().prop_map(Step::Work),
        9 => (who(), who(), select(vec![Asker::Main, Asker::Main, Asker::Subagent])).prop_map(|(who, command, asker)| Step::Ask(who, command, asker)),
        4 => (who(), who(), select(vec![Person::AtTerminal, Person::OnlyOnDeck, Person::OnlyOnDeck])).prop_map(|(who, command, person)| Step::Gate(who, command, person)),
        5 => who().prop_map(Step::SayYes),
        6 => (who(), select(vec![Phase::Done, Phase::Failed, Phase::Interrupted])).prop_map(|(who, phase)| Step::End(who, phase)),
        8 => any::<(Index, bool)>().prop_map(|(card, allows)| Step::Answer(card, allows)),
        1 => any::<Index>().prop_map(Step::Misdirect),
        6 => select(networks).prop_map(Step::Network),
        2 => (0..15_000_u64).prop_map(Step::RestartGateway),
        2 => Just(Step::Evict),
        1 => Just(Step::KillStation),
        1 => Just(Step::Upgrade),
        1 => prop_oneof![0..40_000_u64, 0..4_000_000_u64].prop_map(Step::Sleep),
        1 => (-100_000..100_000_i64).prop_map(Step::SetGatewayClock),
        1 => prop::bool::weighted(0.3).prop_map(Step::Pause),
    ];
    (step, prop_oneof![4 => 1..400_u64, 3 => 400..6000_u64, 1 => 6000..70_000_u64])
}

fn take(world: &mut World, step: &Step) {
    let queue = world.deck.queue();
    match *step {
        Step::Work(who) | Step::Ask(who, ..) | Step::Gate(who, ..) if !world.agents[who].is_in_turn() => {
            world.prompt(who);
        }
        Step::Work(who) => _ = world.tell(who, Kind::Progress, 0, Asker::Main),
        Step::Ask(who, command, asker) => _ = world.ask(who, command, asker),
        Step::Gate(who, command, ref person) => _ = world.gate(who, command, person),
        // Nobody answers a dialog sooner.
        Step::SayYes(who) if world.pass(1000).agents[who].calls.iter().any(Call::is_on_screen) => {
            _ = world.say_yes(who);
        }
        Step::End(who, phase) if world.agents[who].is_in_turn() => {
            let phase = if world.agents[who].calls.is_empty() { phase } else { Phase::Interrupted };
            world.end_turn(who, phase);
        }
        Step::Answer(card, allows) if !queue.is_empty() => {
            world.answer(card.get(&queue), if allows { Answer::Allow } else { Answer::Deny { message: None } });
        }
        Step::Misdirect(card) if !queue.is_empty() => {
            let sealed = world.answer(card.get(&queue), Answer::Allow);
            for other in queue {
                world.later(60, Event::Answer(other, sealed.clone()));
            }
        }
        Step::Network(network) => _ = world.set_network(network),
        Step::RestartGateway(deck_away) => _ = world.restart_gateway(deck_away),
        Step::Evict => _ = world.evict_workspace(),
        Step::KillStation => _ = world.kill_station(),
        Step::Upgrade => world.build.version[1] += 1,
        Step::Sleep(span) => _ = world.sleep(span),
        Step::SetGatewayClock(jump) => world.skew = world.skew.saturating_add_signed(jump),
        Step::Pause(paused) => world.gateway(|workspace, now| workspace.pause(now, paused)),
        _ => {}
    }
}

fn check_truth(world: &World) {
    let state = world.deck.state.as_ref().unwrap();
    let near =
        |shown: Option<Millis>, truth: Millis| shown.is_some_and(|shown| shown.abs_diff(truth + world.skew) < 700);
    let running = world.agents.iter().filter(|agent| agent.phase() == Some(Phase::Running)).count();
    assert_eq!(state.running, running, "{state:?}\n{:?}", world.agents);
    for (who, agent) in world.agents.iter().enumerate() {
        let Some(shown) = world.shown(who) else {
            // One that has ended is out of view beside any other.
            assert!(!agent.is_in_turn() && (agent.turns == 0 || state.active.is_some()), "{agent:?} is missing");
            continue;
        };
        assert_eq!(Some(shown.phase), agent.phase(), "{agent:?}");
        assert!(near(shown.started_at, agent.started_at), "{shown:?}\n{agent:?}");
        assert!(agent.end.is_none_or(|(_, at)| near(shown.ended_at, at)), "{shown:?}\n{agent:?}");
    }
    let mut waiting: Vec<_> = world.agents.iter().flat_map(|agent| &agent.calls).filter_map(|call| call.hook).collect();
    waiting.sort_by_key(|caller| caller.0);
    let (queue, waiting): (_, Vec<_>) = (world.deck.queue(), waiting.into_iter().map(card_of).collect());
    assert!(
        queue.len() == waiting.len() && waiting.iter().all(|card| queue.contains(card)),
        "{queue:?}, not {waiting:?}"
    );
}

/// `SIMULATIONS=50000 cargo test --release -p slopdeck-core --test simulation` makes a long run of it.
pub fn seeded() -> proptest::test_runner::Config {
    let cases = std::env::var("SIMULATIONS").map_or(150, |cases| cases.parse().unwrap());
    let rng_seed = prop::test_runner::RngSeed::Fixed(8484);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn after_any_faults_the_deck_is_right_and_each_hook_ends_once_by_its_own_answer(
        seed in any::<u64>(),
        steps in prop::collection::vec(step(), 1..60),
    ) {
        let mut world = World::new(seed);
        world.hook_delay = 150;
        world.doubles_hooks = seed % 4 == 0;
        for (step, pause) in &steps {
            take(&mut world, step);
            world.pass(*pause);
        }
        // Long enough for the last stray message and for one heartbeat of an idle station.
        world.set_network(Network::Good).start_station();
        world.gateway(|workspace, now| workspace.pause(now, false));
        world.pass(75_000);
        // A card that expires takes a moment to leave both ends, so there must be a moment at which none does.
        while world.deck.state.as_ref().unwrap().cards.iter().any(|card| card.expires_at < world.gateway_time() + 3000) {
            world.pass(3000);
        }
        check_truth(world.pass(2000));

        let alerts = &world.deck.card_alerts;
        prop_assert!(alerts.iter().all(|card| alerts.iter().filter(|other| *other == card).count() == 1), "a card flashed twice");
        check_truth(world.pass(1_200_000));
        let mut held = world.agents.iter().flat_map(|agent| &agent.calls).filter(|call| call.hook.is_some());
        prop_assert!(held.all(|call| call.asker == Asker::Main), "a hook that hides its dialog never ended");
        let asked = world.deck.queue().len();
        prop_assert_eq!(world.hooks.iter().filter(|reply| reply.is_none()).count(), asked, "a hook outlived its dialog");
    }
}
