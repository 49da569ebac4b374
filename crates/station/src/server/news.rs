//! Handles what the adapters of other agents send to a running station. From here on, their news is treated as Claude
//! Code's hooks are.

use slopdeck_client::{
    station::{HookCall, Source, Told},
    uptime,
};
use slopdeck_core::{
    decision::Decision,
    hook::Hook,
    station::{Caller, Waiter},
    tracker::Kind,
};
use tokio::sync::oneshot;

use super::Server;

impl Server {
    /// Takes what `adapter` has told, as `hook`. If it waits, this gives the name of its wait and where the reply comes.
    pub fn take_news(
        &mut self,
        adapter: Caller,
        source: &Source,
        told: &Told,
        hook: Hook,
    ) -> Option<(Caller, oneshot::Receiver<Decision>)> {
        let session = hook.report.session.clone();
        if hook.report.kind != Kind::End {
            let stoppable = self.adapters.hear(adapter, &session, told);
            self.names.mark(&session, &source.agent);
            self.station.vouch(uptime(), &session);
            self.input(|station, now| station.steer(now, &session, stoppable, None));
        }
        let call = HookCall {
            at: told.at,
            bytes: 0,
            hold: None,
            project_dir: Some(told.news.scene.folder.clone()),
            unattended: hook.report.unattended,
            process: source.process.clone(),
            pane: source.pane.clone(),
            from_plugin: false,
        };
        let Some(hold) = told.hold.clone() else {
            self.tell(&call, hook);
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
        let has_card = hook.card.is_some();
        let reply = self.hold(&call, hook, waiter)?;
        if !has_card {
            self.held.remove(&caller).map(|waiting| waiting.send(Decision::Undecided));
        }
        Some((caller, reply))
    }

    pub fn lose_adapter(&mut self, adapter: Caller) {
        for session in self.adapters.remove(adapter) {
            if self.station.is_open(&session) {
                self.input(|station, now| station.steer(now, &session, false, None));
            }
        }
    }
}
