//! What becomes of an answer, and what a deck is told when a card leaves.

use slopdeck_core::{
    decision::Decision,
    station::Caller,
    tracker::{Doing, Kind, Status},
    wire::{Answer, Leaving, Phase, Sealed},
    workspace::Delivery,
};

use crate::{
    agent::Asker,
    stories::{allowed, in_a_turn},
    world::{Event, Network, World, card_of},
};

const DENY: Answer = Answer::Deny { message: None };

/// A world with a card up for the first session.
fn asking(asker: Asker) -> (World, Caller) {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, asker);
    world.pass(1000);
    (world, hook)
}

fn delivery<'a>(world: &'a World, answer: &Sealed) -> &'a Delivery {
    &world.deck.deliveries[&answer.sealed]
}

fn why_left(world: &World, hook: Caller) -> Option<Leaving> {
    world.deck.left.get(&card_of(hook)).map(|left| left.why)
}

#[test]
fn an_answer_is_on_its_way_until_the_station_has_it() {
    let (mut world, hook) = asking(Asker::Main);
    let answer = world.set_network(Network::Silent).answer(&card_of(hook), Answer::Allow);
    world.pass(20_000);
    assert_eq!((delivery(&world, &answer), why_left(&world, hook)), (&Delivery::OnItsWay, None));
    world.set_network(Network::Good).pass(8000);
    assert!(allowed(&world, hook) && matches!(delivery(&world, &answer), Delivery::Done(_)));
}

#[test]
fn an_answer_that_was_sent_only_once_outlasts_an_outage_since_the_workspace_stays_awake() {
    let (mut world, hook) = asking(Asker::Main);
    let answer = world.deck.seal(&card_of(hook), Answer::Allow, &world.keys);
    world.set_network(Network::Silent).later(0, Event::Answer(card_of(hook), answer));
    world.pass(100).set_network(Network::Down).deck_leaves().pass(60_000).evict_workspace();
    assert!(allowed(world.set_network(Network::Good).pass(3000), hook));
}

#[test]
fn a_deny_that_a_restart_lost_is_delivered_when_its_card_comes_back() {
    let (mut world, hook) = asking(Asker::Main);
    world.set_network(Network::Silent).answer(&card_of(hook), DENY);
    world.pass(1000).set_network(Network::Good).restart_gateway(500).pass(4000);
    assert!(matches!(world.reply(hook), Some(Decision::Deny { .. })));
}

#[test]
fn an_answer_whose_confirmation_a_restart_lost_is_confirmed_by_the_next_round() {
    let (mut world, hook) = asking(Asker::Main);
    let answer = world.answer(&card_of(hook), Answer::Allow);
    world.pass(110).restart_gateway(500).pass(4000);
    assert!(allowed(&world, hook) && matches!(delivery(&world, &answer), Delivery::Done(_)));
}

#[test]
fn a_deny_that_loses_to_an_allow_learns_that_the_call_ran() {
    let (mut world, hook) = asking(Asker::Main);
    world.answer(&card_of(hook), Answer::Allow);
    let deny = world.pass(10).answer(&card_of(hook), DENY);
    let Delivery::Lost(left) = delivery(world.pass(2000), &deny) else { panic!("the Deny counted") };
    assert!(left.why == Leaving::Answered && left.settlement.is_some());
}

#[test]
fn a_deny_just_after_a_yes_in_the_terminal_is_not_confirmed() {
    let (mut world, hook) = asking(Asker::Main);
    // The call's result comes only when it ends, so the status is all that tells of the Yes.
    world.agents[0].calls.clear();
    world.agents[0].status = Status { doing: Doing::Working, since: world.now };
    let deny = world.answer(&card_of(hook), DENY);
    assert!(matches!(delivery(world.pass(2000), &deny), Delivery::Lost(left) if left.why == Leaving::Terminal));
}

#[test]
fn the_reason_that_a_card_left_survives_an_outage_of_the_deck_or_the_link() {
    let (mut world, hook) = asking(Asker::Main);
    world.deck_leaves().say_yes(0).pass(20_000).evict_workspace().deck.left.clear();
    world.later(0, Event::DeckConnects);
    assert_eq!(why_left(world.pass(100), hook), Some(Leaving::Terminal));

    let (mut world, hook) = asking(Asker::Gate);
    assert_eq!(why_left(world.set_network(Network::Down).pass(20_000), hook), Some(Leaving::Away));
    assert_eq!(why_left(world.set_network(Network::Good).pass(4000), hook), Some(Leaving::Offline));
}

#[test]
fn a_hook_that_ends_with_its_session_is_told_from_one_that_esc_ends() {
    let (mut world, hook) = asking(Asker::Main);
    assert_eq!(why_left(world.end_turn(0, Phase::Interrupted).pass(500), hook), Some(Leaving::Terminal));

    let (mut world, hook) = asking(Asker::Main);
    world.agents[0].has_status = false;
    world.later(0, Event::HangUp(hook));
    assert_eq!(why_left(world.pass(200).tell(0, Kind::End, 0, Asker::Main).pass(200), hook), Some(Leaving::Closed));
}

#[test]
fn a_prompt_that_another_hook_decides_at_once_makes_no_card_and_any_other_still_flashes() {
    let mut world = in_a_turn();
    world.has_rival = true;
    world.ask(0, 0, Asker::Main);
    assert!(world.pass(300).say_yes(0).pass(5000).deck.cards.is_empty());
    let hook = world.ask(0, 0, Asker::Main);
    assert_eq!(world.pass(1600).deck.card_alerts, [card_of(hook)]);
}

#[test]
fn a_command_that_is_seen_to_run_takes_its_card_away_unless_its_twin_was_allowed() {
    let (mut world, hook) = asking(Asker::Subagent);
    let twin = world.ask(0, 0, Asker::Subagent);
    let now = world.pass(1000).now;
    world.start_station().see_running(now, hook);
    world.start_station().see_running(now, twin);
    assert_eq!(why_left(world.pass(0).pass(200), hook), Some(Leaving::Elsewhere));
    assert_eq!(world.deck.queue(), [card_of(twin)]);
}
