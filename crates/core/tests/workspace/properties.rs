//! Whatever happens, every hook is settled exactly once, and decided only by an answer to its own card.

use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use serde_json::json;
use slopdeck_core::{
    Millis,
    limits::{CARDS, DECKS},
    wire::{CardId, Message, Opaque, State},
    workspace::{ConnectionId, Delivery, Output},
};

use crate::desk::{Desk, payload, seeded, with};

const REQUESTS: &[&str] = &[
    "PermissionRequest.Bash",
    "PermissionRequest.Bash.subagent",
    "PermissionRequest.Edit",
    "PermissionRequest.ExitPlanMode",
    "PermissionRequest.AskUserQuestion.single",
    "PreToolUse.Bash",
];
const EVENTS: &[&str] = &[
    "UserPromptSubmit",
    "PostToolUse.Bash",
    "PostToolUse.Bash.subagent",
    "PostToolUse.Edit",
    "Stop",
    "Stop.background-subagent",
    "StopFailure.unknown",
    "SubagentStop",
    "SessionEnd.other",
    "Notification.idle_prompt",
    "Notification.permission_prompt",
];
const ACTIONS: &[&str] = &["allow", "always", "choose", "deny", "stop", "ask", "defer"];

#[derive(Clone, Debug)]
enum Step {
    Hold(&'static str, u8, u8),
    Event(&'static str, u8, u8),
    Answer(prop::sample::Index, &'static str),
    HangUp(prop::sample::Index),
    Pause(bool),
    Connect,
    Disconnect(prop::sample::Index),
    Revoke,
    Pass(Millis),
}

fn step() -> impl Strategy<Value = Step> {
    use prop::sample::select;
    prop_oneof![
        20 => (select(REQUESTS), 0..3_u8, 0..2_u8).prop_map(|(name, session, turn)| Step::Hold(name, session, turn)),
        12 => (select(EVENTS), 0..3_u8, 0..2_u8).prop_map(|(name, session, turn)| Step::Event(name, session, turn)),
        16 => (any::<prop::sample::Index>(), select(ACTIONS)).prop_map(|(card, action)| Step::Answer(card, action)),
        3 => any::<prop::sample::Index>().prop_map(Step::HangUp),
        2 => prop::bool::weighted(0.3).prop_map(Step::Pause),
        5 => Just(Step::Connect),
        3 => any::<prop::sample::Index>().prop_map(Step::Disconnect),
        1 => Just(Step::Revoke),
        6 => prop_oneof![0..2000_u64, 0..100_000_u64].prop_map(Step::Pass),
    ]
}

fn verdict(reply: &str) -> Option<&'static str> {
    ["allow", "deny"].into_iter().find(|verdict| reply.contains(&format!(":\"{verdict}\"")))
}

/// What the hooks and decks have been told.
#[derive(Default)]
struct Witness {
    cards: Vec<CardId>,
    settled: HashSet<CardId>,
    links: Vec<ConnectionId>,
    contents: HashSet<(ConnectionId, CardId)>,
    states: HashMap<ConnectionId, State>,
}

impl Witness {
    fn check(&mut self, desk: &mut Desk, accepted: Option<&(CardId, &str)>) {
        for (card, reply) in desk.hub.replies() {
            let wanted = accepted.filter(|(answered, _)| *answered == card).and_then(|(_, action)| match *action {
                "allow" | "always" | "choose" => Some("allow"),
                "deny" | "stop" => Some("deny"),
                _ => None,
            });
            assert_eq!(verdict(&reply), wanted, "{reply}");
            assert!(self.cards.contains(&card) && self.settled.insert(card), "settled twice, or never held");
        }
        for output in desk.hub.outputs() {
            match output {
                Output::Send { to, message, .. } => to.into_iter().for_each(|link| self.hear(link, &message)),
                Output::Close(link) => self.links.retain(|other| *other != link),
            }
        }
        let state = desk.state();
        let open: Vec<_> = self.cards.iter().filter(|card| !self.settled.contains(card)).cloned().collect();
        assert_eq!(desk.cards(), open, "the queue is not the unsettled hooks in order");
        assert!(open.len() <= CARDS && state.decks <= DECKS && (!state.paused || open.is_empty()));
        assert_eq!(state.decks, self.links.len());
        for link in &self.links {
            assert_eq!(State { now: state.now, ..self.states[link].clone() }, state, "a deck is out of date");
        }
    }

    fn hear(&mut self, link: ConnectionId, message: &Message) {
        match message {
            Message::Card(card) => assert!(self.contents.insert((link, card.id.clone())), "content sent twice"),
            Message::State(state) => {
                assert!(
                    state.cards.iter().all(|card| self.contents.contains(&(link, card.id.clone()))),
                    "listed before sent"
                );
                self.states.insert(link, state.clone());
            }
            _ => {}
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_hook_is_settled_once_and_decided_only_by_its_own_answer(steps in prop::collection::vec(step(), 1..120)) {
        let mut desk = Desk::new();
        let mut witness = Witness { links: vec![desk.deck], ..Witness::default() };
        let placed = |name, session: u8, turn: u8| with(with(payload(name), "session_id", format!("s{session}")), "prompt_id", format!("t{turn}"));
        for step in steps {
            let (now, mut accepted) = (desk.now, None);
            match step {
                Step::Hold(name, session, turn) => witness.cards.extend(desk.try_hold(&placed(name, session, turn))),
                Step::Event(name, session, turn) => _ = desk.send(&placed(name, session, turn)),
                Step::Answer(which, action) if !witness.cards.is_empty() => {
                    let card = which.get(&witness.cards[witness.cards.len().saturating_sub(6)..]).clone();
                    let answer = json!({ "action": action, "suggestion": 0, "answers": [["SQLite"]] });
                    if desk.hub.answer(now, &card, &Opaque::new(&answer)) == Ok(Delivery::OnItsWay) {
                        accepted = Some((card, action));
                    }
                }
                Step::HangUp(which) if !witness.cards.is_empty() => desk.hub.hang_up(now, which.get(&witness.cards)),
                Step::Pause(paused) => desk.hub.with(now, |workspace| workspace.pause(now, paused)),
                Step::Connect => witness.links.push(desk.connect(None, None)),
                Step::Disconnect(which) if !witness.links.is_empty() => {
                    desk.disconnect(witness.links.remove(which.index(witness.links.len())));
                }
                Step::Revoke => desk.hub.revoke(now),
                Step::Pass(span) => _ = desk.pass(span),
                _ => {}
            }
            witness.check(&mut desk, accepted.as_ref());
            prop_assert!(accepted.is_none_or(|(card, _)| witness.settled.contains(&card)));
        }
        while let Some(deadline) = desk.next_deadline() {
            prop_assert!(deadline > desk.now);
            desk.pass(deadline - desk.now);
            witness.check(&mut desk, None);
        }
        prop_assert_eq!(witness.settled.len(), witness.cards.len());
    }
}
