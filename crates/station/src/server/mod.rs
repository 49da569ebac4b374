//! Everything that a running station has, and the one place where core's outputs are carried out.

mod inputs;
mod news;
mod time;

use std::{collections::HashMap, env, fmt::Display, process::Command, rc::Rc};

use slopdeck_client::{
    Folders,
    gateway::{Error, ErrorKind, Uplink},
    last_error,
    local_gateway::Reviver,
    random,
    station::{LinkState, Place, Starter},
    uptime,
};
use slopdeck_core::{
    Millis,
    decision::Decision,
    station::{Caller, Failure, Output, Station},
    wire::StationId,
};
use tokio::sync::{Notify, oneshot};

use crate::{
    adapters::Adapters,
    bridges::Bridges,
    link::{self, Event, Events, Link},
    names::Names,
    notes::{Notebook, Notes},
    setup::{Followed, Setup},
    stay::{Departure, Tried},
    trace::Trace,
    twins::Twins,
    watch::Watch,
};

pub struct Server {
    /// Rung after each input, as it may have moved the next deadline.
    pub changed: Rc<Notify>,
    pub setup: Setup,
    pub bridges: Bridges,
    pub adapters: Adapters,
    pub twins: Twins,
    station: Station,
    id: StationId,
    folders: Folders,
    socket: Followed,
    starter: Starter,
    program: Followed,
    notebook: Notebook,
    trace: Trace,
    watches: Vec<Watch>,
    names: Names,
    callers: u64,
    held: HashMap<Caller, oneshot::Sender<Decision>>,
    link: Option<Link>,
    links: u64,
    reviver: Reviver,
    events: Events,
    link_state: LinkState,
    /// How the link that is open carries its messages. It becomes the state once the gateway has confirmed it.
    opened_as: LinkState,
    tried: Tried,
    /// Whether the next receipt shows the last error to be over.
    clears_error: bool,
    glanced_at: Millis,
    round_at: Millis,
    needed_at: Millis,
    departure: Option<Departure>,
}

impl Server {
    pub fn new(folders: &Folders, place: &Place, events: Events) -> Self {
        let now = uptime();
        let (notebook, Notes { station: id, sessions, watches, tried }) = Notebook::open(now, folders, place);
        let mut server = Self {
            changed: Rc::default(),
            setup: Setup::load(folders),
            bridges: Bridges::default(),
            adapters: Adapters::default(),
            twins: Twins::default(),
            station: Station::new(sessions, random),
            id,
            folders: folders.clone(),
            socket: Followed::new(place.socket()),
            starter: Starter::this(folders),
            program: Followed::new(env::current_exe().unwrap_or_default()),
            notebook,
            trace: Trace::default(),
            watches,
            names: Names::default(),
            callers: 0,
            held: HashMap::new(),
            link: None,
            links: 0,
            reviver: Reviver::default(),
            events,
            link_state: LinkState::Unused,
            opened_as: LinkState::Unused,
            tried,
            clears_error: true,
            glanced_at: 0,
            round_at: 0,
            needed_at: now,
            departure: None,
        };
        server.trace.path.clone_from(&server.starter.trace);
        server.trace.line(now, format_args!("start version {}", env!("CARGO_PKG_VERSION")));
        server.look(now, true);
        server.rekey(now);
        server
    }

    pub fn hear_link(&mut self, number: u64, event: Event) {
        if number != self.links || self.link.is_none() {
            return;
        }
        match event {
            Event::Opened(state) => {
                self.trace.line(uptime(), format_args!("link open {state:?}"));
                self.opened_as = state;
                self.input(Station::linked);
            }
            Event::Receipt(receipt) => {
                let (version, cards, stops) = (receipt.version, receipt.cards.len(), receipt.stops.len());
                self.trace.line(uptime(), format_args!("receipt {version:?} cards {cards} stops {stops}"));
                if self.station.is_linked() && std::mem::take(&mut self.clears_error) {
                    last_error::mark_over(&self.folders);
                }
                // A dialog that the terminal has just answered takes no answer from a deck.
                if cards > 0 {
                    self.look(uptime(), false);
                }
                self.input(|station, now| station.receive(now, &receipt));
                if self.station.is_linked() {
                    self.link_state = self.opened_as.clone();
                }
            }
            Event::Failed(error) => {
                let (failure, why) = link::judge(&error);
                self.trace.line(uptime(), format_args!("link failed {failure:?}"));
                let why = self.revive_gateway(&error).unwrap_or(why);
                self.lose_link(why);
                self.input(|station, now| station.unlinked(now, failure));
            }
            Event::Spent => self.input(|station, now| station.unlinked(now, Failure::Broken)),
        }
    }

    /// Keeps an error for `slopdeck status`.
    pub fn trouble(&mut self, error: &dyn Display) {
        self.clears_error = false;
        last_error::record(&self.folders, error);
    }

    fn input(&mut self, input: impl FnOnce(&mut Station, Millis)) {
        let now = uptime();
        input(&mut self.station, now);
        self.carry_out(now);
        self.changed.notify_one();
    }

    fn carry_out(&mut self, now: Millis) {
        for output in self.station.outputs() {
            match output {
                Output::Connect => {
                    self.links += 1;
                    self.link = self.setup.config.as_ref().map(|config| {
                        let (gateway, key, station) = (config.connect(), config.hook_key.clone(), self.id.clone());
                        Link::open(Uplink { gateway, key, station }, self.links, self.events.clone())
                    });
                }
                Output::Disconnect => self.link = None,
                Output::TimedOut => self.lose_link("the gateway took too long to answer: check the network".into()),
                Output::Send(update) => {
                    let (version, sessions, cards) = (update.version, update.sessions.len(), update.cards.len());
                    self.trace.line(now, format_args!("update {version:?} sessions {sessions} cards {cards}"));
                    if let Some(link) = &self.link {
                        link.send(update, self.station.pace(now));
                    }
                }
                Output::Reply(caller, decision) => {
                    self.trace.line(now, format_args!("reply caller {}", caller.0));
                    self.held.remove(&caller).map(|hook| hook.send(decision));
                }
                Output::Stop(session) => {
                    self.trace.line(now, format_args!("stop {session}"));
                    self.bridges.stop(now, &session);
                    self.adapters.stop(&session);
                }
                Output::Trouble(why) => self.trouble(&why),
            }
        }
        self.bridges.tell_unseen(&self.station);
        if self.trace.phases(now, &self.station) {
            self.write_notes(now);
        }
    }

    /// Starts a local gateway that nothing serves, and gives why the last attempt failed.
    fn revive_gateway(&mut self, error: &Error) -> Option<String> {
        let config = self.setup.config.as_ref().filter(|_| matches!(error.kind, ErrorKind::Unreachable(_)))?;
        self.reviver.revive(&self.folders, config, || Some(Command::new(&self.program.path)))
    }

    fn lose_link(&mut self, why: String) {
        if !matches!(&self.link_state, LinkState::Down(before) if *before == why) {
            self.trouble(&why);
        }
        (self.link_state, self.clears_error) = (LinkState::Down(why), true);
    }

    fn write_notes(&mut self, now: Millis) {
        let notes = Notes {
            station: self.id.clone(),
            sessions: self.station.notes(),
            watches: self.watches.clone(),
            tried: self.tried.clone(),
        };
        self.notebook.write(now, &notes);
    }
}
