//! The station, the gateway, the network between them and the clocks. It does for core what the two processes do.

use std::{
    cell::Cell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use slopdeck_core::{
    Millis,
    decision::Decision,
    hook::Hook,
    hub::Hub,
    policy::delivery::RESEND,
    seal::{Keys, Secret},
    settings::Settings,
    station::{self, Arrival, Build, Caller, Departure, Failure, HookRun, Notes, Source, Station, Waiter},
    tracker::Kind,
    wire::{Answer, CardId, Decided, Opaque, Receipt, Sealed, Session, SessionId, Settlement, Update},
    workspace::{self, Delivery, Workspace, check_update},
};

use crate::{agent::Agent, deck::Deck};

const EPOCH: Millis = 1_800_000_000_000;
const STATION: &str = "laptop";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    /// Each message takes 50 ms.
    Good,
    /// Messages are lost, doubled, and delayed by up to this, so they overtake each other.
    Bad(Millis),
    /// Each message takes this long.
    Slow(Millis),
    /// Nothing gets through, and nobody is told.
    Silent,
    /// Connections are reset and refused.
    Down,
}

#[derive(Clone, Debug)]
pub enum Event {
    Hook(Millis, Box<Hook>, Option<Caller>),
    /// A held hook asks the station after the one that gave way.
    HookAgain(Caller),
    HangUp(Caller),
    Look,
    Opened(u64),
    Failed(u64, Failure),
    Update(u64, Box<Update>),
    Receipt(u64, Receipt),
    Closed(u64),
    /// An answer reaches the gateway, once.
    Answer(CardId, Sealed),
    /// A deck sends its answer, and goes on sending it until it learns of the card's end or this time has come.
    Deliver(CardId, Answer, Sealed, Millis),
    DeckConnects,
}

pub struct World {
    /// The true time, which is also the station's clock.
    pub now: Millis,
    /// How far the gateway's clock is ahead of it.
    pub skew: Millis,
    pub agents: Vec<Agent>,
    pub deck: Deck,
    pub keys: Keys,
    pub station: Option<Station>,
    pub hub: Hub,
    /// The longest that a hook takes to reach the station.
    pub hook_delay: Millis,
    /// How each held hook has ended, by its number.
    pub hooks: Vec<Option<Decision>>,
    /// Whether another tool has a hook for requests too.
    pub has_rival: bool,
    pub stopped: Vec<SessionId>,
    pub gone_to: Vec<SessionId>,
    pub updates: usize,
    /// When the station tried to connect.
    pub dials: Vec<Millis>,
    /// Set to have the gateway refuse each connection so.
    pub refusal: Option<Failure>,
    /// What the next hook would start a station as.
    pub build: Build,
    /// Whether the agents' processes are still there.
    pub has_company: bool,
    /// Whether each hook runs twice, from the plugin and from a settings file.
    pub doubles_hooks: bool,
    /// When each station left of its own accord, and why.
    pub departures: Vec<(Millis, Departure)>,
    network: Network,
    /// The hooks that the station holds.
    held: BTreeMap<u64, (Millis, Hook)>,
    /// What each card's hook was told.
    decisions: HashMap<CardId, Decision>,
    notes: Notes,
    /// The number of the connection that the station has, and of the one that the gateway has.
    ends: (Option<u64>, Option<u64>),
    queue: BTreeMap<(Millis, u64), Event>,
    dice: Rc<Cell<u64>>,
    events: u64,
}

fn roll(dice: &Cell<u64>) -> u64 {
    dice.set(dice.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
    dice.get() >> 24
}

fn new_hub(epoch: u64) -> Hub {
    Hub::new(Settings::read(|_| None).unwrap().timing, &epoch.to_string(), false)
}

fn as_answer(decision: &Decision) -> Option<Answer> {
    match decision {
        Decision::Undecided => None,
        Decision::Allow { .. } => Some(Answer::Allow),
        _ => Some(Answer::Deny { message: None }),
    }
}

pub fn card_of(caller: Caller) -> CardId {
    format!("card-{}", caller.0).into()
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut world = Self {
            now: 1_000_000,
            skew: EPOCH,
            agents: vec![Agent::new("first"), Agent::new("second")],
            deck: Deck::default(),
            keys: Secret::new([7; 32]).keys(),
            station: None,
            hub: new_hub(0),
            hook_delay: 0,
            hooks: Vec::new(),
            has_rival: false,
            stopped: Vec::new(),
            gone_to: Vec::new(),
            updates: 0,
            dials: Vec::new(),
            refusal: None,
            network: Network::Good,
            held: BTreeMap::new(),
            decisions: HashMap::new(),
            notes: Notes::default(),
            build: Build::default(),
            has_company: true,
            doubles_hooks: false,
            departures: Vec::new(),
            ends: (None, None),
            queue: BTreeMap::new(),
            dice: Rc::new(Cell::new(seed)),
            events: 0,
        };
        world.later(0, Event::DeckConnects);
        world
    }

    pub fn gateway_time(&self) -> Millis {
        self.now + self.skew
    }

    /// Gives the workspace an input.
    pub fn gateway<T>(&mut self, input: impl FnOnce(&mut Workspace, Millis) -> T) -> T {
        let now = self.gateway_time();
        self.hub.with(now, |workspace| input(workspace, now))
    }

    pub fn deck_leaves(&mut self) -> &mut Self {
        let link = self.deck.link.take().unwrap();
        self.gateway(|workspace, now| workspace.disconnect(now, link));
        self
    }

    pub fn deck_connects(&mut self) -> &mut Self {
        self.later(0, Event::DeckConnects);
        self
    }

    pub fn shown(&self, who: usize) -> Option<&Session> {
        self.deck.session(&self.agents[who].id)
    }

    pub fn reply(&self, caller: Caller) -> Option<&Decision> {
        self.hooks[usize::try_from(caller.0).unwrap()].as_ref()
    }

    pub fn pass(&mut self, span: Millis) -> &mut Self {
        let until = self.now + span;
        for steps in 0.. {
            assert!(steps < 100_000, "something spins");
            let station = self.station.as_ref().and_then(|station| station.next_deadline(self.now));
            let gateway = self.hub.workspace().next_deadline().map(|at| at.saturating_sub(self.skew));
            let event = self.queue.first_key_value().map(|((at, _), _)| *at);
            let Some(next) = [station, gateway, event].into_iter().flatten().min().filter(|at| *at <= until) else {
                break;
            };
            self.now = self.now.max(next);
            let event = self
                .queue
                .first_entry()
                .filter(|entry| entry.key().0 <= self.now)
                .map(std::collections::btree_map::OccupiedEntry::remove);
            self.happen(event.unwrap_or(Event::Look));
        }
        self.now = until;
        self.happen(Event::Look);
        self
    }

    pub fn set_network(&mut self, network: Network) -> &mut Self {
        self.network = network;
        if network == Network::Down {
            self.ends.0.inspect(|number| self.later(0, Event::Failed(*number, Failure::Broken)));
            self.ends.1.inspect(|number| self.later(0, Event::Closed(*number)));
        }
        self
    }

    /// The gateway forgets everything, and its deck is back after `deck_away`.
    pub fn restart_gateway(&mut self, deck_away: Millis) -> &mut Self {
        self.hub = new_hub(self.events);
        self.deck.link = None;
        self.deck.state = None;
        self.ends.1.take().inspect(|number| self.carry(Event::Failed(*number, Failure::Broken)));
        self.later(deck_away, Event::DeckConnects);
        self
    }

    /// The gateway's object is evicted, if nothing keeps it awake, and wakes from its snapshot.
    pub fn evict_workspace(&mut self) -> &mut Self {
        if self.hub.workspace().next_deadline().is_none() {
            let (now, snapshot) = (self.gateway_time(), self.hub.snapshot(self.gateway_time()));
            self.hub = new_hub(self.events);
            self.hub.restore(now, &snapshot, self.deck.link.as_slice());
        }
        self
    }

    pub fn kill_station(&mut self) -> &mut Self {
        self.station = None;
        self.ends.0.take().inspect(|number| self.carry(Event::Closed(*number)));
        for caller in std::mem::take(&mut self.held).into_keys() {
            self.end_hook(Caller(caller), &Decision::Undecided);
        }
        self
    }

    /// The workstation sleeps. Its clock goes on, and its connection dies unnoticed.
    pub fn sleep(&mut self, span: Millis) -> &mut Self {
        self.pass(self.hook_delay + 100);
        let (station, network) = (self.station.take(), std::mem::replace(&mut self.network, Network::Silent));
        self.pass(span);
        (self.station, self.network, self.ends.1) = (station, network, None);
        self.pass(0)
    }

    pub fn answer(&mut self, card: &CardId, answer: Answer) -> Sealed {
        let sealed = self.deck.seal(card, answer.clone(), &self.keys);
        self.later(50, Event::Deliver(card.clone(), answer, sealed.clone(), self.now + 550_000));
        sealed
    }

    pub fn run_hook(&mut self, hook: Hook, caller: Option<Caller>) {
        let delay = roll(&self.dice) % (self.hook_delay + 1);
        self.later(delay, Event::Hook(self.now, hook.into(), caller));
    }

    pub fn later(&mut self, delay: Millis, event: Event) {
        self.events += 1;
        self.queue.insert((self.now + delay, self.events), event);
    }

    /// Starts a station if none runs, as any hook does.
    pub fn start_station(&mut self) -> &mut Station {
        let (now, dice) = (self.now, self.dice.clone());
        self.station.get_or_insert_with(|| {
            let random = move || std::array::from_fn(|_| roll(&dice).to_le_bytes()[0]);
            let mut station = Station::new(now, self.build.clone(), self.notes.clone(), random);
            self.agents.iter().for_each(|agent| station.observe(now, &agent.id, agent.written_status()));
            station.rekey(now, Some(self.keys.clone()));
            station
        })
    }

    fn carry(&mut self, event: Event) {
        match self.network {
            Network::Good => self.later(50, event),
            Network::Slow(delay) => self.later(delay, event),
            Network::Bad(most) => {
                for _ in 0..[0, 1, 1, 1, 1, 2][usize::try_from(roll(&self.dice) % 6).unwrap()] {
                    self.later(roll(&self.dice) % most, event.clone());
                }
            }
            Network::Silent | Network::Down => {}
        }
    }

    fn happen(&mut self, event: Event) {
        let (now, theirs) = (self.now, self.gateway_time());
        if matches!(event, Event::Hook(..)) {
            let build = self.build.clone();
            self.start_station().meet(now, &build);
            self.flush_station();
        }
        if matches!(event, Event::Hook(..) | Event::HookAgain(_)) {
            self.start_station();
        }
        if let Some(station) = &mut self.station {
            station.note_company(now, self.has_company);
            self.agents.iter().for_each(|agent| station.observe(now, &agent.id, agent.written_status()));
        }
        match (event, &mut self.station) {
            (Event::Hook(at, hook, caller), _) => self.give_hook(at, &hook, caller, false),
            (Event::HookAgain(caller), _) => {
                if let Some((at, hook)) = self.held.get(&caller.0).cloned() {
                    self.give_hook(at, &hook, Some(caller), true);
                }
            }
            (Event::HangUp(caller), station) => {
                self.held.remove(&caller.0);
                if let Some(station) = station {
                    station.hang_up(now, caller);
                }
            }
            (Event::Look, station) => {
                if let Some(station) = station {
                    station.tick(now);
                }
                self.hub.tick(theirs);
            }
            (Event::Opened(number), Some(station)) if self.ends.0 == Some(number) => {
                self.ends.1 = Some(number);
                station.linked(now);
            }
            (Event::Failed(number, why), Some(station)) if self.ends.0 == Some(number) => station.unlinked(now, why),
            (Event::Receipt(number, receipt), Some(station)) if self.ends.0 == Some(number) => {
                station.receive(now, &receipt);
            }
            // As with plain requests, an update of a link that was given up may still arrive.
            (Event::Update(number, update), _) if self.ends.1.is_some() => {
                let receipt = self.gateway(|workspace, now| workspace.sync(now, &STATION.into(), &update));
                self.carry(Event::Receipt(number, receipt));
            }
            (Event::Closed(number), _) if self.ends.1 == Some(number) => {
                self.ends.1 = None;
                self.gateway(|workspace, now| workspace.unlink(now, &STATION.into()));
            }
            (Event::Answer(card, sealed), _) => {
                _ = self.hub.answer(theirs, &card, &Opaque::new(&sealed));
            }
            (Event::Deliver(card, answer, sealed, until), _) => self.deliver(card, answer, sealed, until),
            (Event::DeckConnects, _) if self.deck.link.is_none() => {
                self.deck.link = Some(self.gateway(|workspace, now| workspace.connect(now, None, Some("earlier"))));
            }
            _ => {}
        }
        self.flush_station();
        self.flush_gateway();
    }

    fn give_hook(&mut self, at: Millis, hook: &Hook, caller: Option<Caller>, was_held: bool) {
        let station = self.station.as_mut().unwrap();
        self.held.extend(caller.map(|caller| (caller.0, (at, hook.clone()))));
        let waiter = caller.map(|caller| Waiter {
            caller,
            card: card_of(caller),
            challenge: format!("challenge-{}", caller.0),
            call: None,
            was_held,
            patience: None,
            has_rival: self.has_rival,
        });
        let payload = format!("{:?}", hook.report);
        let run = |source| Some(HookRun::new(source, caller.is_some(), payload.as_bytes()));
        station.hear(self.now, hook.clone(), Arrival { at, run: run(Source::Plugin), waiter });
        if self.doubles_hooks && !was_held && hook.report.kind != Kind::Gate {
            station.hear(self.now, hook.clone(), Arrival { at, run: run(Source::Settings), waiter: None });
        }
    }

    /// The station's process exits. Its held hooks ask the next one.
    fn see_station_off(&mut self, why: Departure, keeps_notes: bool) {
        self.departures.push((self.now, why));
        self.station = None;
        self.ends.0.take().inspect(|number| self.carry(Event::Closed(*number)));
        if !keeps_notes {
            self.notes = Notes::default();
        }
        for caller in self.held.keys().copied().collect::<Vec<_>>() {
            self.later(300, Event::HookAgain(Caller(caller)));
        }
    }

    /// An answer that a deck shows as done is the decision that the hook got.
    fn deliver(&mut self, card: CardId, answer: Answer, sealed: Sealed, until: Millis) {
        let delivery = self.hub.answer(self.gateway_time(), &card, &Opaque::new(&sealed)).unwrap();
        self.deck.deliveries.insert(sealed.sealed.clone(), delivery.clone());
        match delivery {
            Delivery::Done(_) => {
                let got = self.decisions.get(&card).and_then(as_answer);
                assert_eq!(got, Some(answer), "the deck shows another answer as done than the hook got");
            }
            Delivery::Lost(left) => {
                let shown =
                    left.settlement.map(|it| self.keys.open_content::<Settlement>(&it.parse().unwrap()).unwrap());
                let was_allowed = self.decisions.get(&card).and_then(as_answer) == Some(Answer::Allow);
                assert!(shown.is_none_or(|shown| (shown.decided == Decided::Allowed) == was_allowed), "{shown:?}");
            }
            _ if self.now < until => self.later(RESEND, Event::Deliver(card, answer, sealed, until)),
            _ => {}
        }
    }

    fn flush_station(&mut self) {
        let Some(station) = &mut self.station else { return };
        self.notes = station.notes();
        for output in station.outputs() {
            match output {
                station::Output::Connect => {
                    self.dials.push(self.now);
                    let number = self.dials.len() as u64;
                    self.ends.0 = Some(number);
                    match self.refusal.or((self.network == Network::Down).then_some(Failure::Broken)) {
                        Some(failure) => self.later(50, Event::Failed(number, failure)),
                        None if self.network == Network::Silent => {
                            self.later(5000, Event::Failed(number, Failure::Broken));
                        }
                        None => self.carry(Event::Opened(number)),
                    }
                }
                station::Output::Disconnect => {
                    _ = self.ends.0.take().inspect(|number| self.carry(Event::Closed(*number)));
                }
                station::Output::Send(update) => {
                    check_update(&update).unwrap();
                    self.updates += 1;
                    self.carry(Event::Update(self.ends.0.unwrap(), update.into()));
                }
                station::Output::Reply(caller, reply) => {
                    assert!(self.held.remove(&caller.0).is_some(), "a hook was answered twice, or after it hung up");
                    self.end_hook(caller, &reply);
                }
                station::Output::Stop(session) => self.stopped.push(session),
                station::Output::Go(session) => self.gone_to.push(session),
                station::Output::Leave { why, keeps_notes } => self.see_station_off(why, keeps_notes),
                station::Output::Learn(..) | station::Output::TimedOut | station::Output::Trouble(_) => {}
            }
        }
    }

    fn flush_gateway(&mut self) {
        for output in self.hub.outputs() {
            if let workspace::Output::Send { message, .. } = output {
                self.deck.hear(*message, &self.keys);
            }
        }
        for (_, receipt) in self.hub.news(self.gateway_time()) {
            self.ends.1.inspect(|number| self.carry(Event::Receipt(*number, receipt)));
        }
    }

    fn end_hook(&mut self, caller: Caller, decision: &Decision) {
        let answer = as_answer(decision);
        self.decisions.insert(card_of(caller), decision.clone());
        assert!(answer.is_none_or(|answer| self.deck.gave(&card_of(caller), &answer)), "{decision:?} with no answer");
        self.hooks[usize::try_from(caller.0).unwrap()].get_or_insert_with(|| decision.clone());
        self.obey(caller, decision);
    }
}
