//! The thread behind a deck: connects, reads, and tries again with back-off.

use std::{
    collections::{HashMap, VecDeque},
    sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError},
    time::{Duration, Instant},
};

use slopdeck_core::{
    limits::CARDS,
    wire::{self, Bye, CardId, Greeting, Handshake, Leaving, Left, Message},
};

use super::{
    controls::Controls,
    departure::Departure,
    event::Event,
    frame::{Caller, Frame},
    view::{Card, Connectivity, Opened, Session, View, open},
};
use crate::gateway::ErrorKind;
use slopdeck_client::{random, random_id};
use slopdeck_core::wire::ONLOOKER;

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(15);
/// A gateway on this machine costs nothing to try.
const LONGEST_LOCAL_WAIT: Duration = Duration::from_secs(2);

/// Whether a connection counts as a deck.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Deck,
    Onlooker,
}

pub(super) struct Worker {
    controls: Controls,
    role: Role,
    dropped: Receiver<()>,
    listener: Box<dyn FnMut(Event) + Send>,
    caller: Caller,
    contents: HashMap<CardId, Opened>,
    /// The latest cards whose end has not been heard of. The reason may come after an outage, when they are long unlisted.
    unended: VecDeque<Card>,
}

impl Worker {
    pub fn new(controls: Controls, role: Role, dropped: Receiver<()>, listener: Box<dyn FnMut(Event) + Send>) -> Self {
        let gateway = controls.gateway.clone();
        let key = controls.key.clone();
        let deck = if role == Role::Onlooker { format!("{ONLOOKER}{}", random_id()) } else { random_id() };
        let caller = Caller { gateway, key, deck, last_event: None };
        Self { controls, role, dropped, listener, caller, contents: HashMap::new(), unended: VecDeque::new() }
    }

    pub fn run(mut self) {
        let longest = if self.controls.gateway.address().is_loopback() { LONGEST_LOCAL_WAIT } else { LONGEST_WAIT };
        let mut wait = FIRST_WAIT;
        loop {
            let began = Instant::now();
            let failure = match self.listen() {
                Ok(None) => return,
                Ok(Some(Bye::Displaced)) => return self.go_dark(Connectivity::Displaced),
                Ok(Some(Bye::Revoked)) | Err(ErrorKind::Unauthorized) => return self.go_dark(Connectivity::Unpaired),
                Err(failure) => failure,
            };
            wait = match failure.retry_after() {
                Some(wait) => wait,
                _ if began.elapsed() > 2 * LONGEST_WAIT => FIRST_WAIT,
                _ => (wait * 2).min(longest),
            };
            self.go_dark(Connectivity::Offline(self.controls.gateway.error(failure).to_string()));
            // Jitter keeps every deck from coming back at once after a deploy.
            let jitter = FIRST_WAIT * u32::from(u8::from_le_bytes(random())) / 256;
            if self.dropped.recv_timeout(wait + jitter) != Err(RecvTimeoutError::Timeout) {
                return;
            }
        }
    }

    /// Reads until the gateway says goodbye, or with `None` until the deck is dropped.
    fn listen(&mut self) -> Result<Option<Bye>, ErrorKind> {
        let health = self.controls.gateway.health().map_err(|error| error.kind)?;
        let (mut feed, mut first) = self.caller.open(&health)?;
        loop {
            let frame = first.take().map_or_else(|| feed.next(), |frame| Ok(Some(frame)));
            if self.dropped.try_recv() != Err(TryRecvError::Empty) {
                return Ok(None);
            }
            let Some(Frame { event, data, id }) = frame? else { continue };
            self.caller.last_event = id.or(self.caller.last_event.take());
            let keys = &self.controls.keys;
            match serde_json::from_str(&format!(r#"{{"event":{},"data":{data}}}"#, serde_json::json!(event))) {
                Ok(Message::State(state)) => self.show(state),
                Ok(Message::Card(card)) => {
                    if self.contents.insert(card.id.clone(), open(&card.content, keys)).is_none() && card.alert {
                        (self.listener)(Event::Alert(card.id));
                    }
                }
                Ok(Message::Left(left)) => self.depart(&left),
                Ok(Message::Ended(wire::Ended { session, alert, alarm })) => {
                    (self.listener)(Event::Ended { session: Box::new(Session::open(session, keys)), alert, alarm });
                }
                Ok(Message::Handshake(handshake)) => self.greet(handshake),
                Ok(Message::Greeting(greeting)) => (self.listener)(Event::Greeting(greeting)),
                // The old stream closes only once the new one is open, so the workspace never lacks this deck.
                Ok(Message::Renew {}) => (feed, first) = self.caller.open(&health)?,
                Ok(Message::Bye(bye)) => return Ok(Some(bye)),
                Err(_) => {}
            }
        }
    }

    fn greet(&mut self, Handshake { session, alert }: Handshake) {
        let Controls { gateway, key, keys, .. } = &self.controls;
        let opened = keys.opens_handshake(&session);
        if alert && self.role == Role::Deck {
            // If the reply is lost, the installer says that no deck confirmed.
            _ = gateway.greet(key, &Greeting { session: session.clone(), opened, origin: None });
        }
        if opened {
            (self.listener)(Event::Handshake(session));
        }
    }

    fn depart(&mut self, left: &Left) {
        let Some(card) = self.unended.iter().find(|card| card.id == left.id) else { return };
        (self.listener)(Event::Left(Departure::new(card, left, &self.controls.keys)));
        if left.why != Leaving::Away {
            self.unended.retain(|card| card.id != left.id);
        }
    }

    fn show(&mut self, state: wire::State) {
        self.contents.retain(|id, _| state.cards.iter().any(|card| card.id == *id));
        let view = View::open(state, &self.controls.keys, |id| self.contents.get(id).cloned());
        for card in &view.cards {
            if self.unended.iter().all(|other| other.id != card.id) {
                self.unended.truncate(2 * CARDS);
                self.unended.push_front(card.clone());
            }
        }
        (self.listener)(Event::View(Box::new(view)));
    }

    fn go_dark(&mut self, link: Connectivity) {
        (self.listener)(Event::View(Box::new(View { link, ..View::default() })));
    }
}
