//! OpenCode's calls and requests, from when they need a person until they are answered.

use std::{collections::HashMap, mem};

use serde_json::{Value, json};
use slopdeck_core::{
    gate::Ruling,
    hook::news::{Ask, Event},
    wire::{Answer, Outcome},
};

use super::{
    calls::Call,
    orders::{Api, Kind, Request},
    requests::Permission,
    sessions::OpenCode,
};
use crate::{adapter::Output, gate::GatedCall};

/// `--auto` answers a request within this many ticks.
const AUTOMATIC: u32 = 4;

#[derive(Default)]
pub struct Asking {
    /// Whether OpenCode has failed to take an order of ours, so that its sessions can only be shown.
    pub is_status_only: bool,
    open: HashMap<String, Request>,
    /// The open requests that are kept from the decks for a moment, as their terminal may answer them by itself.
    deferred: Vec<Deferred>,
    /// The calls that the gate has yet to rule on, by their tickets.
    held: HashMap<u64, CallId>,
    /// The calls that a person has allowed at the gate, until they are over.
    allowed: Vec<CallId>,
}

struct Deferred {
    request: String,
    ask: Option<Box<Ask>>,
    ticks: u32,
}

#[derive(PartialEq, Eq)]
struct CallId {
    session: String,
    call: String,
}

impl Asking {
    pub fn forget(&mut self, sessions: &[String]) {
        self.open.retain(|_, request| !sessions.contains(&request.session));
        self.allowed.retain(|allowed| !sessions.contains(&allowed.session));
    }
}

impl OpenCode {
    /// With a `ticket`, the call waits for the gate. A nested one is made by another call, and has that one's id.
    pub(super) fn begin_call(&mut self, session: &str, call: Option<Call>, is_nested: bool, ticket: Option<u64>) {
        // Version 2 may begin its first turn before it loads the plugin.
        if self.api == Api::Two && !self.is_running(session) && !self.is_stopped(session) {
            self.begin_turn(session);
        }
        let id = call.as_ref().map(|call| call.id.clone()).unwrap_or_default();
        if let Some(call) = &call
            && !is_nested
        {
            self.tell(session, Event::Call(id.clone(), call.summary()));
        }
        let Some(ticket) = ticket else { return };
        if self.is_ungated(session) || call.as_ref().is_some_and(Call::is_question) {
            return self.release_call(ticket, &Ruling::Pass);
        }
        if !is_nested {
            self.asking.held.insert(ticket, CallId { session: session.into(), call: id.clone() });
        }
        let context = self.context(session);
        let ask = call.and_then(|call| call.gated(&context.folder));
        self.outputs.push(Output::Gate(ticket, GatedCall { context, id, ask }.into()));
    }

    pub(super) fn release_call(&mut self, ticket: u64, ruling: &Ruling) {
        let call = self.asking.held.remove(&ticket);
        if *ruling == Ruling::Allow {
            self.asking.allowed.extend(call);
        }
        self.outputs.push(Output::Send(json!([{ "ticket": ticket, "refusal": ruling.refusal() }])));
    }

    pub(super) fn end_call(&mut self, session: &str, call: &Call, ran: bool) {
        let over = CallId { session: session.into(), call: call.id.clone() };
        self.asking.allowed.retain(|allowed| *allowed != over);
        self.tell(session, Event::CallOver(over.call, if ran { Some(call.summary()) } else { None }));
    }

    pub(super) fn request(&self, id: &str, session: &str, folder: Option<&str>, kind: Kind) -> Request {
        let folder = folder.map_or_else(|| self.folder_of(session), Into::into);
        Request { id: id.into(), session: session.into(), folder, kind }
    }

    /// `None` if the request has a shape that we do not know.
    pub(super) fn take_permission(&mut self, request: Request, permission: Option<&Permission>) -> Option<()> {
        let Some(permission) = permission else {
            self.open_request(request, None);
            return None;
        };
        // A person who has just allowed this very call at the gate is not asked again.
        let call = CallId { session: request.session.clone(), call: permission.call.id.clone() };
        if permission.is_for_call() && self.asking.allowed.contains(&call) && self.takes_answers(&request.session) {
            let id = request.id.clone();
            self.asking.open.insert(id.clone(), request);
            self.answer_request(&id, Answer::Allow);
            return Some(());
        }
        let ask = permission.ask(self.api, &self.folder_of(&request.session));
        let is_known = ask.is_some();
        self.open_request(request, ask);
        if is_known { Some(()) } else { None }
    }

    pub(super) fn open_request(&mut self, request: Request, ask: Option<Ask>) {
        // A call can still ask after its turn was stopped.
        if self.is_stopped(&request.session) {
            self.outputs.push(Output::Send(json!([self.api.rejection(&request)])));
        } else {
            let ask = if self.takes_answers(&request.session) { ask.map(Box::new) } else { None };
            if self.may_be_automatic(&request.session) || self.context(&request.session).unattended {
                self.asking.deferred.push(Deferred { request: request.id.clone(), ask, ticks: 0 });
            } else {
                self.tell(&request.session, Event::Asks(request.id.clone(), ask));
            }
        }
        self.asking.open.insert(request.id.clone(), request);
    }

    /// Tells of each deferred request that is still open.
    pub(super) fn raise_deferred(&mut self) {
        for mut deferred in mem::take(&mut self.asking.deferred) {
            let Some(Request { session, .. }) = self.asking.open.get(&deferred.request) else { continue };
            deferred.ticks += 1;
            if deferred.ticks > AUTOMATIC {
                self.tell(&session.clone(), Event::Asks(deferred.request, deferred.ask));
            } else {
                self.asking.deferred.push(deferred);
            }
        }
    }

    pub(super) fn close_request(&mut self, session: &str, id: &str, is_rejected: bool) {
        self.asking.open.remove(id);
        if is_rejected {
            self.foresee(session, Outcome::Interrupted, None);
        }
        self.tell(session, Event::Answered(id.into()));
    }

    pub(super) fn answer_request(&mut self, id: &str, answer: Answer) {
        let order = self.asking.open.get(id).and_then(|request| self.api.answer(request, answer));
        self.outputs.extend(order.map(|order| Output::Send(json!([order]))));
    }

    /// The orders that close the dialogs of a session and its subagents.
    pub(super) fn rejections_in(&self, session: &str) -> Vec<Value> {
        let open = self.asking.open.values().filter(|request| self.root(&request.session) == session);
        open.map(|request| self.api.rejection(request)).collect()
    }

    /// An answer to a request that the terminal answered first also fails, but by then the request is no longer open.
    pub(super) fn take_reply(&mut self, id: Option<&str>, status: u64) {
        let request = id.and_then(|id| self.asking.open.get(id));
        if (200..300).contains(&status) || (id.is_some() && request.is_none()) {
            return;
        }
        let asked = request.map(|request| (request.session.clone(), request.id.clone()));
        self.give_up(&format!("its API answered a deck's decision with status {status}"));
        if let Some((session, id)) = asked {
            self.tell(&session, Event::Asks(id, None));
        }
    }

    pub(super) fn give_up(&mut self, why: &str) {
        self.asking.is_status_only = true;
        self.forget_stops();
        self.outputs.push(Output::Fault(format!("{why}, so its sessions are shown but cannot be answered or stopped")));
    }

    /// `opencode run` answers its own requests at once.
    fn takes_answers(&self, session: &str) -> bool {
        !self.asking.is_status_only && !self.is_stopped(session) && !self.context(session).unattended
    }
}
