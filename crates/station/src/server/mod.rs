//! Everything that a running station has, and the one place where core's outputs are carried out.

mod inputs;
mod news;
mod receipts;
mod time;

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use slopdeck_client::{
    Folders, random,
    station::{Place, Starter},
    uptime,
};
use slopdeck_core::{
    Millis,
    decision::{Decision, Offer},
    station::{Caller, Departure, Output, Station},
    wire::{CardContent, Lesson, LessonScope, SessionId, Went},
};
use tokio::sync::{Notify, oneshot};
use tracing::info;

pub use self::{inputs::Taken, receipts::hear_link};
use crate::{
    adapters::Adapters, bridges::Bridges, drawings::Drawing, journeys::Journeys, link::Events, links::Links,
    memories::Memories, names::Names, notes::Notebook, setup::Setup, trace, watches::Watches, writings::Writings,
};

/// No borrow of it lasts across an `await`.
pub type Shared = Rc<RefCell<Server>>;

pub struct Server {
    /// Rung after each input, as it may have moved the next deadline.
    pub changed: Rc<Notify>,
    pub setup: Setup,
    pub links: Links,
    pub watches: Watches,
    pub bridges: Bridges,
    pub adapters: Adapters,
    pub names: Names,
    pub memories: Memories,
    pub writings: Writings,
    station: Station,
    journeys: Journeys,
    notebook: Notebook,
    /// How many connections there have been.
    callers: u64,
    held: HashMap<Caller, Held>,
    last_round: Millis,
    /// Set once the station has decided to leave.
    departure: Option<Departure>,
}

/// A hook that waits for its decision.
struct Held {
    reply: oneshot::Sender<Decision>,
    /// Set if its card depends on files.
    drawing: Option<Rc<Drawing>>,
}

impl Server {
    pub fn new(folders: &Folders, place: &Place, events: Events, journeys: Journeys) -> Self {
        let now = uptime();
        let Starter { build, trace } = Starter::this(folders);
        if let Some(path) = trace {
            trace::write_to(path);
        }
        info!("start version {}", env!("CARGO_PKG_VERSION"));
        let (notebook, notes, watches) = Notebook::open(now, folders, place);
        let mut server = Self {
            changed: Rc::default(),
            setup: Setup::load(folders),
            links: Links::new(folders, events),
            watches: Watches::new(watches),
            bridges: Bridges::default(),
            adapters: Adapters::default(),
            station: Station::new(now, build, notes, random),
            memories: Memories::default(),
            writings: Writings::default(),
            journeys,
            names: Names::default(),
            notebook,
            callers: 0,
            held: HashMap::new(),
            last_round: 0,
            departure: None,
        };
        server.watches.look(now, &mut server.station);
        server.rekey();
        server
    }

    pub fn take_arrival(&mut self, session: &SessionId, went: Went) {
        info!("went {session}, there: {}", went == Went::There);
        self.input(|station, now| station.went(now, session, went));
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
                    if let Some(workspace) = self.setup.workspace() {
                        self.links.open(workspace, &self.notebook.station);
                    }
                }
                Output::Disconnect => self.links.close(),
                Output::TimedOut => {
                    self.links.note_down("the gateway took too long to answer: check the network".into());
                }
                Output::Send(update) => {
                    info!(
                        "update {:?} sessions {} cards {}",
                        update.version,
                        update.sessions.len(),
                        update.cards.len()
                    );
                    self.links.send(update, self.station.pace(now));
                }
                Output::Reply(caller, decision) => {
                    info!("reply caller {}", caller.0);
                    if let Some(hook) = self.held.remove(&caller) {
                        _ = hook.reply.send(decision);
                    }
                }
                Output::Stop(session) => {
                    info!("stop {session}");
                    self.bridges.stop(now, &session);
                    self.adapters.stop(&session);
                }
                Output::Go(session) => {
                    info!("go {session}");
                    let pid = self.watches.living_process(&session);
                    let folder = self.names.folder(&session).map(Into::into);
                    self.journeys.start(session, pid, folder);
                }
                Output::Learn(session, lesson) => self.learn(session, lesson),
                Output::Trouble(why) => self.links.note_trouble(&why),
                Output::Leave { why, keeps_notes } => {
                    info!("leave {why:?}");
                    self.departure = Some(why);
                    // Each of these hooks is then told to ask the next station.
                    self.held.clear();
                    self.write_notes(now);
                    self.notebook.close(keeps_notes);
                }
            }
        }
        self.bridges.tell_unseen(&self.station);
        if self.notebook.follow_phases(now, &self.station) {
            self.write_notes(now);
        }
    }

    fn learn(&mut self, session: SessionId, Lesson { scope, lines }: Lesson) {
        info!("learn {session} {scope:?}");
        match scope {
            LessonScope::Session => self.memories.add_rules(session, lines),
            LessonScope::Repository => {
                if let Err(error) = self.setup.add_rules(&lines) {
                    self.links.note_trouble(&format!("a deck's rule could not be added to rules.txt: {error}"));
                }
            }
        }
    }

    pub fn keep_drawing(&mut self, caller: Caller, drawing: Rc<Drawing>) {
        if let Some(held) = self.held.get_mut(&caller) {
            held.drawing = Some(drawing);
        }
    }

    pub fn redraw(&mut self, caller: Caller, card: (CardContent, Offer)) {
        self.input(|station, now| station.redraw(now, caller, card));
    }

    fn write_notes(&mut self, now: Millis) {
        self.notebook.write(now, self.station.notes(), &self.watches.all);
    }
}
