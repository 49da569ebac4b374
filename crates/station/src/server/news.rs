//! Handles what the adapters of other agents send to a running station. From here on, their news is treated as Claude
//! Code's hooks are.

use slopdeck_client::station::{AdapterUpdate, HookCall, Source};
use slopdeck_core::{
    decision::Decision,
    hook::Hook,
    station::{Caller, Waiter},
    tracker::Kind,
};
use tokio::sync::oneshot;

use super::{Server, Taken};

impl Server {
    /// Takes what `adapter` has told, as `hook`. If it waits, this gives the name of its wait and where the reply comes.
    pub fn take_news(
        &mut self,
        adapter: Caller,
        source: &Source,
        update: &AdapterUpdate,
        hook: Hook,
    ) -> Option<(Caller, oneshot::Receiver<Decision>)> {
        let session = hook.report.session.clone();
        if hook.report.kind != Kind::End {
            let stoppable = self.adapters.hear(adapter, &session, update);
            self.input(|station, now| station.steer(now, &session, stoppable, None));
        }
        let call = HookCall::adapted(update.at, source, &update.news.context);
        let Some(hold) = update.hold.clone() else {
            self.take_hook(&call, hook, None, None);
            return None;
        };
        let caller = self.admit(None)?;
        let waiter = Waiter {
            caller,
            card: hold.card,
            challenge: hold.challenge,
            call: None,
            was_held: hold.was_held,
            patience: hold.patience,
            has_rival: false,
        };
        match self.take_hook(&call, hook, None, Some(waiter)) {
            Taken::Held(decision) => Some((caller, decision)),
            Taken::Done | Taken::Again => None,
        }
    }

    pub fn lose_adapter(&mut self, adapter: Caller) {
        for session in self.adapters.remove(adapter) {
            if self.station.is_open(&session) {
                self.input(|station, now| station.steer(now, &session, false, None));
            }
        }
    }
}
