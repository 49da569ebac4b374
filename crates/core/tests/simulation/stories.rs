//! One fault at a time, each as a person would meet it.

use slopdeck_core::{
    Millis,
    decision::Decision,
    seal::Secret,
    station::{Caller, Failure},
    tracker::Kind,
    wire::{
        Answer, CardRef,
        Phase::{self, Done, Failed, Interrupted, Running, Waiting},
        Sealed, SessionContent, Stop, Way, Went,
    },
};

use crate::{
    agent::Asker,
    world::{Event, Network, World, card_of},
};

/// A world whose first session is 20 s into a turn.
pub fn in_a_turn() -> World {
    let mut world = World::new(1);
    world.prompt(0).pass(20_000);
    world
}

/// The first session's phase and the seconds on its timer, as the deck would draw them.
fn readout(world: &World) -> Option<(Phase, Millis)> {
    let now = world.gateway_time();
    let shown = world.shown(0).filter(|shown| shown.stale_at.is_none_or(|at| now < at))?;
    Some((shown.phase, (shown.ended_at.unwrap_or(now) - shown.started_at? + 500) / 1000))
}

pub fn allowed(world: &World, caller: Caller) -> bool {
    matches!(world.reply(caller), Some(Decision::Allow { .. }))
}

#[test]
fn a_card_reaches_the_deck_in_one_trip_and_its_answer_comes_back_in_one() {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, Asker::Main);
    assert_eq!((world.pass(50).deck.queue(), &world.deck.card_alerts), (vec![card_of(hook)], &vec![card_of(hook)]));
    world.answer(&card_of(hook), Answer::Allow);
    assert!(allowed(world.pass(100), hook));
}

#[test]
fn esc_and_a_yes_in_the_terminal_reach_the_deck_in_half_a_second() {
    let mut world = in_a_turn();
    world.ask(0, 0, Asker::Main);
    assert_eq!(world.pass(2000).say_yes(0).pass(500).deck.queue(), []);
    assert_eq!(readout(world.pass(500).end_turn(0, Interrupted).pass(500)), Some((Interrupted, 23)));
}

#[test]
fn after_a_gateway_restart_everything_is_back_within_two_seconds_and_nothing_flashes() {
    let mut world = in_a_turn();
    world.prompt(1).pass(15_000).end_turn(1, Done).pass(1000);
    let hook = world.ask(0, 0, Asker::Main);
    let before = world.pass(4000).deck.state.clone().unwrap();
    world.restart_gateway(500).pass(2000);
    assert_eq!(readout(&world), Some((Waiting, 42)));
    let identity = |card: &CardRef| (card.id.clone(), card.expires_at, card.lasting.unwrap().raised_at);
    assert_eq!(identity(&world.deck.state.as_ref().unwrap().cards[0]), identity(&before.cards[0]));
    assert_eq!((world.deck.card_alerts.len(), world.deck.finish_alerts.len()), (1, 1));
    world.answer(&card_of(hook), Answer::Allow);
    assert!(allowed(world.pass(200), hook));
}

#[test]
fn after_a_restart_a_subagents_card_waits_a_moment_for_the_deck_and_then_goes_to_the_terminal() {
    for (deck_away, is_back) in [(15_000, true), (30_000, false)] {
        let mut world = in_a_turn();
        let hook = world.ask(0, 0, Asker::Subagent);
        world.pass(1000).restart_gateway(deck_away).pass(31_000);
        assert_eq!((world.reply(hook).is_none(), world.deck.queue().len()), (is_back, usize::from(is_back)));
    }
}

#[test]
fn with_no_deck_a_prompt_goes_to_the_terminal_at_once_also_after_an_outage() {
    let mut world = World::new(1);
    world.pass(0);
    world.deck_leaves();
    world.prompt(0).pass(60_000).set_network(Network::Down).pass(10_000).set_network(Network::Good).pass(4000);
    let hook = world.ask(0, 0, Asker::Subagent);
    assert_eq!(world.pass(200).reply(hook), Some(&Decision::Undecided));
}

#[test]
fn a_gated_call_does_not_run_while_the_deck_reloads() {
    let mut world = in_a_turn();
    world.deck_leaves();
    let hook = world.pass(500).ask(0, 0, Asker::Gate);
    world.later(3000, Event::DeckConnects);
    world.pass(4000);
    assert_eq!((world.reply(hook), world.deck.queue()), (None, vec![card_of(hook)]));
}

#[test]
fn a_turn_that_fails_in_an_outage_replaces_the_last_outcome_which_the_deck_had_stopped_believing() {
    let mut world = in_a_turn();
    world.end_turn(0, Done).pass(1000).set_network(Network::Down).prompt(0).pass(7000).end_turn(0, Failed);
    assert_eq!(readout(world.pass(60_000)), None);
    assert_eq!(readout(world.set_network(Network::Good).pass(5000)), Some((Failed, 7)));
}

#[test]
fn a_finish_that_comes_late_has_its_true_length_and_does_not_flash() {
    for network in [Network::Down, Network::Silent, Network::Slow(5000)] {
        let mut world = in_a_turn();
        world.set_network(network).pass(2000).end_turn(0, Done).pass(20_000).set_network(Network::Good).pass(12_000);
        assert_eq!((readout(&world), world.deck.finish_alerts.len()), (Some((Done, 22)), 0), "{network:?}");
    }
}

#[test]
fn the_timer_does_not_jump_after_a_stall() {
    let mut world = in_a_turn();
    let started_at = world.shown(0).unwrap().started_at;
    world.set_network(Network::Slow(2500));
    for _ in 0..20 {
        assert_eq!(world.tell(0, Kind::Activity, 0, Asker::Main).pass(1000).shown(0).unwrap().started_at, started_at);
    }
}

#[test]
fn a_card_raised_in_an_outage_comes_up_with_its_whole_time_and_no_flash() {
    let mut world = in_a_turn();
    let hook = world.set_network(Network::Down).ask(0, 0, Asker::Main);
    world.pass(120_000).set_network(Network::Good).pass(2000);
    assert_eq!((world.deck.queue(), world.deck.card_alerts.len()), (vec![card_of(hook)], 0));
}

#[test]
fn an_answer_that_the_link_lost_is_delivered_by_the_next() {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, Asker::Main);
    world.pass(1000).set_network(Network::Silent).answer(&card_of(hook), Answer::Allow);
    assert!(allowed(world.pass(20_000).set_network(Network::Good).pass(7000), hook));
}

#[test]
fn a_prompt_that_no_dialog_mirrors_waits_five_seconds_for_a_link_and_no_longer() {
    for network in [Network::Down, Network::Silent] {
        let mut world = in_a_turn();
        let [subagents, main] = [Asker::Subagent, Asker::Main].map(|asker| world.set_network(network).ask(0, 0, asker));
        assert_eq!(world.pass(4900).reply(subagents), None);
        assert_eq!([subagents, main].map(|hook| world.pass(100).reply(hook).is_some()), [true, false]);
    }
    let mut world = in_a_turn();
    let hook = world.set_network(Network::Down).pass(60_000).ask(0, 0, Asker::Subagent);
    assert_eq!(world.pass(500).reply(hook), Some(&Decision::Undecided), "in a long outage one try is enough");
}

#[test]
fn a_gated_call_does_not_run_when_the_link_stalls_before_its_receipt_and_the_person_denies_it() {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, Asker::Gate);
    world.pass(60).set_network(Network::Silent).answer(&card_of(hook), Answer::Deny { message: None });
    assert!(!allowed(world.pass(30_000), hook) && world.agents[0].calls.is_empty());
}

#[test]
fn a_sleeping_workstation_stops_showing_as_running_and_is_right_two_seconds_after_it_wakes() {
    let mut world = in_a_turn();
    let station = world.station.take();
    assert_eq!(readout(world.pass(61_000)), None);
    world.station = station;
    assert_eq!(readout(world.sleep(3_517_000).pass(1900)), Some((Running, 3600)));
}

#[test]
fn a_new_station_takes_up_the_turn_with_its_true_start() {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, Asker::Main);
    assert_eq!(world.pass(1000).kill_station().pass(18_000).reply(hook), Some(&Decision::Undecided));
    assert_eq!((readout(&world), world.deck.queue()), (None, vec![]));
    assert_eq!(readout(world.prompt(1).pass(1000)), Some((Waiting, 40)));
}

#[test]
fn a_gateway_whose_clock_is_set_shows_the_same_timer_after_one_heartbeat() {
    for jump in [-3_600_000, 3_600_000] {
        let mut world = in_a_turn();
        world.skew = world.skew.saturating_add_signed(jump);
        assert_eq!(readout(world.pass(21_000)), Some((Running, 41)));
    }
}

#[test]
fn a_subagents_report_that_overtakes_the_finish_does_not_undo_it() {
    let mut world = in_a_turn();
    world.hook_delay = 200;
    for _ in 0..20 {
        world.end_turn(0, Done).pass(1).tell(0, Kind::Activity, 0, Asker::Subagent);
        assert_eq!(world.pass(3000).shown(0).unwrap().phase, Done);
        world.prompt(0).pass(1000);
    }
}

#[test]
fn an_answer_to_one_of_identical_calls_leaves_the_other_cards() {
    for answer in [Answer::Allow, Answer::Deny { message: None }] {
        let mut world = in_a_turn();
        let cards = [(); 3].map(|()| card_of(world.pass(10).ask(0, 0, Asker::Main)));
        world.pass(1000).answer(&cards[1], answer);
        assert_eq!(world.pass(5000).deck.queue(), [cards[0].clone(), cards[2].clone()]);
        assert_eq!(world.say_yes(0).pass(5000).deck.queue(), [cards[2].clone()]);
    }
}

#[test]
fn touching_a_card_extends_it_up_to_the_ceiling_and_a_restart_keeps_that() {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, Asker::Subagent);
    for minute in 1..=8 {
        world.pass(60_000);
        assert!(world.gateway(|workspace, now| workspace.extend(now, &card_of(hook))));
        if minute == 4 {
            world.pass(0).pass(100).restart_gateway(0);
        }
    }
    assert_eq!(world.pass(59_000).reply(hook), None);
    assert_eq!(world.pass(2000).reply(hook), Some(&Decision::Undecided));
}

#[test]
fn it_tries_again_within_five_seconds_in_a_turn_slowly_otherwise_and_never_before_it_was_told() {
    let gaps = |world: &World| world.dials.windows(2).map(|pair| pair[1] - pair[0]).skip(20).collect::<Vec<_>>();
    let mut world = in_a_turn();
    let in_turn = gaps(world.set_network(Network::Down).pass(120_000));
    assert!(in_turn.iter().all(|gap| (1000..5000).contains(gap)) && in_turn.iter().any(|gap| *gap != in_turn[0]));
    world.end_turn(0, Done).pass(400_000).dials.clear();
    assert!(gaps(world.pass(3_600_000)).iter().all(|gap| *gap >= 30_000));

    (world.refusal, world.dials) = (Some(Failure::Limited(40_000)), Vec::new());
    world.prompt(0).pass(1000).ask(0, 0, Asker::Main);
    assert!(gaps(world.pass(1_200_000)).iter().all(|gap| (40_000..45_000).contains(gap)) && world.dials.len() > 25);
}

#[test]
fn a_burst_of_calls_stays_inside_a_strangers_rate_limit() {
    let mut world = in_a_turn();
    world.updates = 0;
    for call in 0..3000 {
        let mut hook = world.agents[0].hook(Kind::Activity, 0, Asker::Main);
        hook.content.project = call.to_string();
        world.run_hook(hook, None);
        world.pass(20);
    }
    assert!((200..300).contains(&world.updates), "{}", world.updates);
}

#[test]
fn a_workspace_that_slept_with_64_sessions_is_sent_what_it_had_no_room_for() {
    let mut world = World::new(1);
    world.agents = (0..64).map(|number| crate::agent::Agent::new(&format!("{number:036}"))).collect();
    (0..64).for_each(|who| _ = world.prompt(who).pass(300));
    assert_eq!(world.evict_workspace().pass(1000).deck.state.as_ref().unwrap().running, 64);
    (1..64).for_each(|who| _ = world.end_turn(who, Done));
    assert!(world.pass(1000).shown(0).unwrap().content.parse::<Sealed>().is_ok());
}

fn stop_token(world: &World) -> Option<String> {
    world.keys.open_content(&world.shown(0)?.content.parse().ok()?).map(|Stop { stop }| stop)
}

fn send_order(world: &mut World, sealed: &Sealed) -> usize {
    let session = world.agents[0].id.clone();
    assert!(world.gateway(|workspace, now| workspace.order(now, &session, sealed.clone())));
    world.pass(0).pass(15_000).stopped.len()
}

#[test]
fn a_stop_works_once_and_only_for_its_own_turn() {
    let mut world = in_a_turn();
    assert_eq!(stop_token(&world), None, "without the mod it is not offered");
    let (now, id) = (world.now, world.agents[0].id.clone());
    world.start_station().steer(now, &id, true, None);
    let token = stop_token(world.pass(0).pass(1000)).unwrap();

    let forged = [
        Secret::new([8; 32]).keys().seal_stop(&token, [0; 24]),
        world.keys.seal_stop("guess", [0; 24]),
        world.keys.seal_content(&Stop { stop: token.clone() }, [0; 24]),
    ];
    assert_eq!(forged.map(|sealed| send_order(&mut world, &sealed)), [0; 3]);
    let genuine = world.keys.seal_stop(&token, [0; 24]);
    assert_eq!([(); 2].map(|()| send_order(&mut world, &genuine)), [1, 1], "a replay does nothing");

    let unused = world.keys.seal_stop(&stop_token(&world).unwrap(), [1; 24]);
    world.end_turn(0, Done).pass(1000).prompt(0).pass(1000);
    assert_eq!(send_order(&mut world, &unused), 1, "it was for the turn before");
    assert_eq!(world.stopped, [id]);
}

fn way(world: &World) -> Option<Way> {
    world.keys.open_content::<SessionContent>(&world.shown(0)?.content.parse().ok()?)?.way
}

#[test]
fn a_go_works_once_and_a_new_token_tells_what_came_of_it() {
    let mut world = in_a_turn();
    let id = world.agents[0].id.clone();
    let first = way(world.pass(1000)).unwrap();
    assert_eq!(first.went, None);

    for forged in [
        Secret::new([8; 32]).keys().seal_go(&first.token, [0; 24]),
        world.keys.seal_go("guess", [0; 24]),
        world.keys.seal_stop(&first.token, [0; 24]),
    ] {
        send_order(&mut world, &forged);
    }
    assert_eq!(world.gone_to, []);

    let genuine = world.keys.seal_go(&first.token, [0; 24]);
    send_order(&mut world, &genuine);
    assert_eq!(way(&world), Some(first.clone()), "nothing is claimed before the workstation knows");
    let went = Went::Nowhere("in tmux work:2, not attached".into());
    let now = world.now;
    world.start_station().went(now, &id, went.clone());
    let second = way(world.pass(0).pass(200)).unwrap();
    assert_eq!(second.went, Some(went));
    assert_ne!(second.token, first.token);

    send_order(&mut world, &genuine);
    assert_eq!(world.gone_to, [id], "a replay does nothing");
}
