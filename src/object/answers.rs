//! A deck's answer to a card. Its reply waits a moment, so that it can say whether the card's station has the answer.

use std::{pin::pin, rc::Rc};

use futures::{channel::oneshot, future};
use serde_json::json;
use slopdeck_core::{
    gateway::pace::CONFIRMATION,
    wire::{CardId, NotTaken, Opaque},
    workspace::Delivery,
};

use super::Object;
use crate::{
    http::{self, Refusal, Reply},
    runtime,
};

impl Object {
    pub async fn answer(self: &Rc<Self>, card: &CardId, body: &[u8]) -> Reply {
        let answer: Opaque = http::parse(body, "an answer")?;
        let (ring, card_left) = oneshot::channel();
        let on_arrival = self.awake(|live, now| {
            live.answering.push((card.clone(), ring));
            live.hub.answer(now, card, &answer)
        })?;
        let on_arrival = on_arrival.map_err(|misfit| Refusal::new(400, misfit.to_string()))?;
        self.mind_queue();
        future::select(card_left, pin!(runtime::sleep(CONFIRMATION))).await;
        match self.tell(|workspace, _| workspace.delivery(card, &answer))? {
            Delivery::Done(_) if on_arrival == Delivery::OnItsWay => http::nothing(),
            Delivery::OnItsWay => http::reply(202, &json!({ "pending": true })),
            not_taken => http::reply(404, &NotTaken::from(not_taken)),
        }
    }
}
