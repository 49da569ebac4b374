//! A deck: it keeps the last state, opens cards, seals answers, and notes what becomes of them.

use std::collections::HashMap;

use slopdeck_core::{
    seal::Keys,
    wire::{Answer, CardContent, CardId, Left, Message, Opaque, Response, Sealed, Session, SessionId, State},
    workspace::{ConnectionId, Delivery},
};

#[derive(Default)]
pub struct Deck {
    pub link: Option<ConnectionId>,
    pub state: Option<State>,
    pub cards: HashMap<CardId, CardContent>,
    /// Each card that it flashed for.
    pub card_alerts: Vec<CardId>,
    /// Each finish that it flashed for.
    pub finish_alerts: Vec<Session>,
    /// What it has answered to each card.
    pub answers: Vec<(CardId, Answer)>,
    /// What it was last told of each card's end.
    pub left: HashMap<CardId, Left>,
    /// What the gateway last said of each sealed answer.
    pub deliveries: HashMap<String, Delivery>,
}

impl Deck {
    pub fn hear(&mut self, message: Message, keys: &Keys) {
        assert!(!Opaque::new(&message).as_str().contains("private"), "content crossed the gateway unsealed");
        match message {
            Message::State(state) => self.state = Some(state),
            Message::Card(card) => {
                let content: CardContent = keys.open_content(&card.content.parse().unwrap()).unwrap();
                let before = self.cards.insert(card.id.clone(), content.clone());
                assert!(before.is_none_or(|before| before == content), "a card came back changed");
                self.card_alerts.extend(card.alert.then_some(card.id));
            }
            Message::Ended(ended) => self.finish_alerts.extend(ended.alert.then_some(ended.session)),
            Message::Left(left) => _ = self.left.insert(left.id.clone(), left),
            _ => {}
        }
    }

    pub fn gave(&self, card: &CardId, answer: &Answer) -> bool {
        self.answers.contains(&(card.clone(), answer.clone()))
    }

    pub fn queue(&self) -> Vec<CardId> {
        self.state.iter().flat_map(|state| &state.cards).map(|card| card.id.clone()).collect()
    }

    pub fn session(&self, id: &SessionId) -> Option<&Session> {
        let state = self.state.as_ref()?;
        state.active.iter().chain(&state.next).find(|session| session.session == *id)
    }

    pub fn seal(&mut self, card: &CardId, answer: Answer, keys: &Keys) -> Sealed {
        self.answers.push((card.clone(), answer.clone()));
        let response = Response { challenge: self.cards[card].challenge.clone().unwrap(), answer };
        keys.seal_answer(&response, [u8::try_from(self.answers.len() % 256).unwrap(); 24])
    }
}
