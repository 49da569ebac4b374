//! Keeps the keypad connected to the workspace that the workspace names. It counts as a deck while an Approve key shows,
//! and otherwise only polls the state.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    thread,
    time::{Duration, Instant},
};

use slopdeck_client::{Config, Workspace, local_gateway::Reviver};
use slopdeck_core::wire::{Answer, CardId};
use slopdeck_remote::{
    Gateway,
    deck::{self, Card, Connectivity, Controls, Deck, Event, Undelivered, Unreached, View},
    gateway::{Error, ErrorKind},
};

use super::Inbox;
use crate::{
    flatpak, log,
    pad::{Failure, Feed, Input, Outage, Outcome, Presence},
    workstation::Workstation,
};

const BEAT: Duration = Duration::from_secs(1);
/// An onlooker's requests count against a remote gateway's daily allowance.
const REMOTE_POLL: Duration = Duration::from_secs(15);
/// Keys come and go one by one, so an Approve key that is missing may be about to appear.
const PAGE_TURN: Duration = Duration::from_millis(750);

#[derive(Default)]
struct Shared {
    workspace: Option<Workspace>,
    controls: Option<Controls>,
    /// Rises with each new connection, so that the last words of an old one are not heard.
    epoch: u64,
    /// What the log last said of the connection.
    said: String,
    is_offline: bool,
    /// How far the gateway's clock is ahead of this machine's.
    skew: i64,
}

#[derive(Clone)]
struct Reporter {
    shared: Arc<Mutex<Shared>>,
    inbox: Inbox,
}

impl Reporter {
    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, epoch: u64, feed: Feed, why: Option<String>) {
        let mut shared = self.shared();
        if shared.epoch != epoch {
            return;
        }
        let saying = why.unwrap_or_else(|| match &feed {
            Feed::View { deck: true, .. } => "connected".into(),
            Feed::View { deck: false, .. } => "watching: no Approve key is showing, so this is not a deck".into(),
            Feed::Lost(outage) => outage.failure().message,
        });
        shared.is_offline = matches!(feed, Feed::Lost(Outage::Offline));
        if let Feed::View { view, .. } = &feed {
            shared.skew = view.skew;
        }
        self.inbox.input(Input::Gateway(feed));
        if shared.said != saying {
            log::line(&saying);
            shared.said = saying;
        }
    }

    fn relay(&self, epoch: u64, view: Box<View>, deck: bool) {
        let (feed, why) = match view.link.clone() {
            Connectivity::Online => (Feed::View { clock: view.now(), view, deck }, None),
            Connectivity::Connecting => return,
            Connectivity::Offline(why) => (Feed::Lost(Outage::Offline), Some(why)),
            Connectivity::Unpaired => (Feed::Lost(Outage::Refused), None),
            Connectivity::Displaced => (Feed::Lost(Outage::Displaced), None),
        };
        self.report(epoch, feed, why);
    }
}

pub struct GatewayService {
    reporter: Reporter,
    /// A presence to keep, or `None` to connect anew.
    orders: mpsc::Sender<Option<Presence>>,
}

impl GatewayService {
    pub fn start(workstation: Workstation, inbox: Inbox) -> Self {
        let reporter = Reporter { shared: Arc::default(), inbox };
        let (orders, received) = mpsc::channel();
        let keeper = Keeper {
            reporter: reporter.clone(),
            workstation,
            kept: None,
            polled: None,
            reviver: Reviver::default(),
            unrevived: None,
        };
        thread::spawn(move || keeper.run(&received));
        Self { reporter, orders }
    }

    pub fn keep(&self, presence: Presence) {
        let _ = self.orders.send(Some(presence));
    }

    pub fn rejoin(&self) {
        let _ = self.orders.send(None);
    }

    pub fn answer(&self, key: String, card: Box<Card>, answer: Answer) {
        let inbox = self.reporter.inbox.clone();
        let (workspace, skew) = {
            let shared = self.reporter.shared();
            (shared.workspace.clone(), shared.skew)
        };
        thread::spawn(move || {
            let verb = serde_json::json!(answer)["action"].to_string();
            let now = slopdeck_client::now().saturating_add_signed(skew);
            let outcome = match workspace {
                Some(workspace) => Controls::new(&workspace).deliver(now, &card, answer),
                None => Err(Undelivered::Unconfirmed),
            };
            if outcome.is_ok() {
                log::line(format_args!("answered card {} with {verb}", card.id));
            }
            inbox.input(Input::Finished { key, card: card.id, outcome });
        });
    }

    /// If this fails, the countdown goes on showing the truth.
    pub fn extend(&self, card: CardId) {
        let controls = self.reporter.shared().controls.clone();
        thread::spawn(move || controls.map(|controls| controls.extend(&card)));
    }

    pub fn stop(&self, key: String, session: Box<deck::Session>) {
        let reporter = self.reporter.clone();
        thread::spawn(move || {
            let workspace = reporter.shared().workspace.clone();
            let outcome = match workspace.map(|workspace| Controls::new(&workspace).stop(&session)) {
                Some(Ok(())) => Outcome::Said("STOPPING".into()),
                Some(Err(Error { kind: ErrorKind::Refused(404, _), .. })) => {
                    Outcome::Failed(Failure::new("NO ANSWER", "That session's workstation is out of touch."))
                }
                failed => refusal(failed.and_then(Result::err).as_ref()),
            };
            reporter.inbox.outcome(key, outcome);
        });
    }

    pub fn go(&self, key: String, session: Box<deck::Session>) {
        let reporter = self.reporter.clone();
        let orders = self.orders.clone();
        thread::spawn(move || {
            let workspace = reporter.shared().workspace.clone();
            // A failure's message is logged, so it does not say where the session is.
            let outcome = match workspace.map(|workspace| Controls::new(&workspace).go(&session)) {
                Some(Ok(())) => Outcome::Done,
                Some(Err(Unreached::Elsewhere(whereabouts))) => Outcome::Said(whereabouts),
                Some(Err(Unreached::NoWay | Unreached::NoAnswer)) => {
                    Outcome::Failed(Failure::new("NO ANSWER", "That session's workstation did not answer."))
                }
                Some(Err(Unreached::NotSent(error))) => refusal(Some(&error)),
                None => refusal(None),
            };
            reporter.inbox.outcome(key, outcome);
            // An onlooker would not have the next token until its next poll.
            if reporter.shared().controls.is_none() {
                _ = orders.send(None);
            }
        });
    }

    pub fn pause(&self, key: String, paused: bool) {
        let reporter = self.reporter.clone();
        let orders = self.orders.clone();
        thread::spawn(move || {
            let workspace = reporter.shared().workspace.clone();
            match workspace.map(|workspace| Gateway::of(&workspace).pause(&workspace.deck_key, paused)) {
                // An onlooker would not see the change until its next poll.
                Some(Ok(())) if reporter.shared().controls.is_none() => drop(orders.send(None)),
                Some(Ok(())) => {}
                failed => reporter.inbox.outcome(key, refusal(failed.and_then(Result::err).as_ref())),
            }
        });
    }
}

fn refusal(error: Option<&Error>) -> Outcome {
    Outcome::Failed(match error.map(|error| (&error.kind, error)) {
        Some((ErrorKind::Refused(status, _), _)) => {
            Failure::new("REFUSED", format!("The gateway refused with {status}."))
        }
        Some((_, error)) => Failure::new("NOT SENT", error.to_string()),
        None => Outage::Offline.failure(),
    })
}

/// What the present connection was made from.
struct Kept {
    presence: Presence,
    pairing: String,
    _deck: Option<Deck>,
}

struct Keeper {
    reporter: Reporter,
    workstation: Workstation,
    kept: Option<Kept>,
    polled: Option<Instant>,
    reviver: Reviver,
    /// What the log last said of why the local gateway did not start.
    unrevived: Option<String>,
}

impl Keeper {
    fn run(mut self, orders: &mpsc::Receiver<Option<Presence>>) {
        let mut presence = Presence::Absent;
        let mut wait = BEAT;
        loop {
            match orders.recv_timeout(wait) {
                Ok(Some(wanted)) => {
                    presence = wanted;
                    if wanted != Presence::Deck {
                        wait = PAGE_TURN;
                        continue;
                    }
                }
                Ok(None) => self.kept = None,
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return,
            }
            wait = BEAT;
            self.beat(presence);
        }
    }

    /// Reads the config each time, so that installing or rotating needs no restart.
    fn beat(&mut self, presence: Presence) {
        let workspace = match Config::load(&self.workstation.folders()) {
            Ok(config) => config.workspace,
            Err(error) => {
                self.kept = None;
                let (outage, why) = if flatpak::is_inside() {
                    (Outage::Sandboxed, format!("{error}. {}", flatpak::advice(&self.workstation.folders())))
                } else {
                    (Outage::Unpaired, error.to_string())
                };
                return self.reporter.report(self.renew(None), Feed::Lost(outage), Some(why));
            }
        };
        let pairing = format!("{} {}", workspace.gateway, workspace.pairing_link());
        if self.kept.as_ref().is_none_or(|kept| kept.presence != presence || kept.pairing != pairing) {
            self.connect(&workspace, presence, pairing);
        }
        let interval = if workspace.gateway.is_loopback() { BEAT } else { REMOTE_POLL };
        if presence == Presence::Watching && self.polled.is_none_or(|at| at.elapsed() >= interval) {
            self.polled = Some(Instant::now());
            let epoch = self.reporter.shared().epoch;
            self.reporter.relay(epoch, Box::new(look(&workspace)), false);
        }
        if presence != Presence::Absent && self.reporter.shared().is_offline {
            self.revive(&workspace);
        }
    }

    fn renew(&self, workspace: Option<&Workspace>) -> u64 {
        let mut shared = self.reporter.shared();
        shared.workspace = workspace.cloned();
        shared.controls = None;
        shared.epoch += 1;
        shared.epoch
    }

    fn connect(&mut self, workspace: &Workspace, presence: Presence, pairing: String) {
        let epoch = self.renew(Some(workspace));
        let reporter = self.reporter.clone();
        // What is no longer being followed must not stay on the keys.
        if presence == Presence::Absent || self.kept.as_ref().is_some_and(|kept| kept.pairing != pairing) {
            reporter.inbox.input(Input::Gateway(Feed::Lost(Outage::Offline)));
        }
        let listener = move |event| match event {
            Event::View(view) => reporter.relay(epoch, view, true),
            Event::Left(departure) => reporter.inbox.input(Input::Left(departure)),
            Event::Ended { session, alert, .. } => reporter.inbox.input(Input::Ended { session, flashes: alert }),
            _ => {}
        };
        let deck = match presence {
            Presence::Deck => Some(Deck::connect(workspace, listener)),
            Presence::Onlooker => Some(Deck::observe(workspace, listener)),
            Presence::Watching | Presence::Absent => None,
        };
        self.reporter.shared().controls = deck.as_ref().map(|deck| deck.controls().clone());
        self.kept = Some(Kept { presence, pairing, _deck: deck });
        self.polled = None;
    }

    fn revive(&mut self, workspace: &Workspace) {
        let failure =
            self.reviver.revive(&self.workstation.folders(), workspace, || self.workstation.command("slopdeck"));
        if let Some(failure) = failure.as_ref().filter(|_| failure != self.unrevived) {
            log::line(failure);
        }
        self.unrevived = failure;
    }
}

/// One look at the workspace, which does not count as a deck.
fn look(workspace: &Workspace) -> View {
    deck::glance(workspace).unwrap_or_else(|error| {
        let refused = matches!(error.kind, ErrorKind::Unauthorized);
        View {
            link: if refused { Connectivity::Unpaired } else { Connectivity::Offline(error.to_string()) },
            ..View::default()
        }
    })
}
