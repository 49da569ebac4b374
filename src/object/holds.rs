//! A direct hook, whose response stays open for as long as its card is held.

use std::rc::Rc;

use serde_json::value::RawValue;
use slopdeck_core::{
    direct::Hold,
    gateway::pace::HOLD_HEARTBEAT,
    hook::Hook,
    wire::{CARD_HEADER, CardId},
};
use worker::{Response, wasm_bindgen_futures::spawn_local};

use super::{Object, outlet::Outlet};
use crate::{
    http::{self, Reply},
    runtime,
};

impl Object {
    /// Takes a direct hook. If its card goes up, this answers 200 at once, writes spaces while the card is held, and
    /// ends with the decision.
    pub fn take_hook(self: &Rc<Self>, hook: Hook) -> Reply {
        let outlet = Outlet::default();
        let hold = self.awake(|live, now| {
            let hold = live.hub.hear(now, hook);
            if let Hold::Up(card) = &hold {
                live.hooks.insert(card.clone(), outlet.clone());
            }
            hold
        })?;
        let card = match hold {
            Hold::Up(card) => card,
            Hold::Over(reply) => return http::reply(200, &serde_json::from_str::<&RawValue>(&reply).ok()),
        };
        outlet.write(" ");
        spawn_local(self.clone().keep_holding(card.clone(), outlet.clone()));
        Ok(outlet.respond(Response::builder().with_header(CARD_HEADER, card.as_str())?, "application/json")?)
    }

    async fn keep_holding(self: Rc<Self>, card: CardId, outlet: Outlet) {
        loop {
            runtime::sleep(HOLD_HEARTBEAT).await;
            self.check_in().await;
            if !outlet.is_open() {
                let _removed = self.awake(|live, now| live.hub.hang_up(now, &card));
                return;
            }
            outlet.write(" ");
            // Set from here, the alarm costs a card no time, and one that is answered at once no write.
            if let Ok(Some(deadline)) = self.tick() {
                let _only_a_backup = self.keep(|upkeep, _| upkeep.ring_by(deadline)).await;
            }
        }
    }
}
