//! Nobody looks at the deck for a long time.

use slopdeck_core::{
    Millis,
    limits::UNSEEN_LIFE,
    wire::{Answer, Phase},
};

use crate::{
    agent::Asker,
    stories::{allowed, in_a_turn},
    world::{Network, World, card_of},
};

const MINUTE: Millis = 60_000;
const HOUR: Millis = 60 * MINUTE;

fn listed_phase(world: &World, who: usize) -> Option<Phase> {
    let sessions = &world.deck.state.as_ref()?.sessions;
    let session = sessions.iter().find(|session| session.session == world.agents[who].id)?;
    let is_believed = session.stale_at.is_none_or(|at| world.gateway_time() < at);
    if is_believed { Some(session.phase) } else { None }
}

#[test]
fn a_prompt_can_be_answered_in_the_morning_and_flashed_only_once() {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, Asker::Main);
    let asked_at = world.gateway_time();
    for _ in 0..8 {
        world.pass(HOUR).evict_workspace();
    }
    let state = world.pass(1000).deck.state.clone().unwrap();
    let lasting = state.cards[0].lasting.unwrap();
    assert!(lasting.raised_at.abs_diff(asked_at) < 1000, "{lasting:?}");
    assert!(lasting.folds_at < asked_at + 2 * MINUTE && lasting.stale_at > world.gateway_time(), "{lasting:?}");
    assert_eq!(listed_phase(&world, 0), Some(Phase::Waiting));
    assert_eq!(world.deck.card_alerts.len(), 1);
    world.answer(&card_of(hook), Answer::Allow);
    assert!(allowed(world.pass(1000), hook));
}

#[test]
fn a_waiting_card_sets_no_timer_in_the_workspace() {
    let mut world = in_a_turn();
    world.ask(0, 0, Asker::Main);
    assert_eq!(world.pass(1000).deck.queue().len(), 1);
    assert_eq!(world.hub.workspace().next_deadline(), None);
}

#[test]
fn a_deck_that_connects_later_gets_the_card() {
    let mut world = in_a_turn();
    world.deck_leaves().pass(MINUTE);
    let hook = world.ask(0, 0, Asker::Main);
    world.pass(30 * MINUTE).evict_workspace().deck_connects().pass(1000);
    assert_eq!(world.deck.queue(), [card_of(hook)]);
    world.answer(&card_of(hook), Answer::Allow);
    assert!(allowed(world.pass(1000), hook));
}

#[test]
fn a_deck_that_connects_while_the_workspace_sleeps_is_sent_the_cards_content() {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, Asker::Main);
    world.pass(10 * MINUTE).evict_workspace().deck_leaves().deck.cards.clear();
    world.deck_connects().pass(1000);
    assert!(world.deck.cards.contains_key(&card_of(hook)));
    assert_eq!(world.deck.queue(), [card_of(hook)]);
}

#[test]
fn resuming_brings_back_the_cards_from_before_and_during_the_pause() {
    let mut world = in_a_turn();
    let before = world.ask(0, 0, Asker::Main);
    world.pass(1000).gateway(|workspace, now| workspace.pause(now, true));
    let during = world.prompt(1).pass(1000).ask(1, 1, Asker::Main);
    assert_eq!(world.pass(HOUR).deck.queue(), []);
    world.gateway(|workspace, now| workspace.pause(now, false));
    assert_eq!(world.pass(1000).deck.queue(), [card_of(before), card_of(during)]);
}

#[test]
fn a_card_outlasts_a_long_outage() {
    let mut world = in_a_turn();
    let hook = world.ask(0, 0, Asker::Main);
    world.pass(1000).set_network(Network::Down).pass(HOUR).set_network(Network::Good).pass(2 * MINUTE);
    world.answer(&card_of(hook), Answer::Allow);
    assert!(allowed(world.pass(1000), hook));
}

#[test]
fn a_prompt_that_is_answered_while_its_station_is_replaced_leaves_no_card_behind() {
    let mut world = in_a_turn();
    world.ask(0, 0, Asker::Main);
    let second = world.pass(100).ask(0, 1, Asker::Main);
    world.pass(1000).build.version[1] += 1;
    assert_eq!(world.say_yes(0).pass(5000).deck.queue(), [card_of(second)]);
}

#[test]
fn a_subagents_time_out_runs_only_while_its_card_is_in_front() {
    let mut world = in_a_turn();
    let first = world.ask(0, 0, Asker::Subagent);
    let second = world.prompt(1).pass(100).ask(1, 1, Asker::Subagent);
    let expires_at = world.pass(1000).deck.state.as_ref().unwrap().cards[0].expires_at;
    let time_out = expires_at - world.gateway_time();
    assert_eq!(world.pass(time_out + 1000).deck.queue(), [card_of(second)]);
    assert!(world.reply(first).is_some());
    assert_eq!(world.pass(time_out - 2000).deck.queue(), [card_of(second)]);
    assert_eq!(world.pass(5000).deck.queue(), []);
}

#[test]
fn a_finish_and_a_failure_stay_for_sixteen_hours_after_their_sessions_have_gone() {
    let mut world = in_a_turn();
    world.prompt(1).pass(1000).end_turn(0, Phase::Done).end_turn(1, Phase::Failed).pass(1000);
    world.close(0).close(1).has_company = false;
    world.pass(UNSEEN_LIFE / 2).restart_gateway(500).pass(UNSEEN_LIFE / 2 - MINUTE);
    assert_eq!([0, 1].map(|who| listed_phase(&world, who)), [Some(Phase::Done), Some(Phase::Failed)]);
    world.pass(10 * MINUTE);
    assert_eq!([0, 1].map(|who| listed_phase(&world, who)), [None, None]);
    assert!(world.station.is_none());
}
