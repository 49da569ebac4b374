//! Carries messages between an agent, its adapter and the station, for as long as the agent runs.
//!
//! It remembers each session's title, latest turn and open requests. A station that is replaced or killed is told them
//! again, so cards stay up under the same ids.

use std::{
    io,
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use serde_json::Value;
use slopdeck_client::{
    Folders,
    agents::Agent,
    heard,
    station::{AdapterUpdate, Attachment, Client, Holding, Request, ToAdapter, Writer},
    uptime,
};
use slopdeck_core::{
    Millis,
    gate::Ruling,
    hook::news::{Event, News, Requested},
    wire::{Answer, CardId},
};

use crate::{
    adapter::{Adapter, Output},
    gate, station,
};

const TICK: Millis = 250;
/// How often the config is read, to notice new options or an uninstall.
const ROUND: Millis = 2000;
const MOST_REMEMBERED: usize = 256;

enum Input {
    Agent(Value),
    AgentGone,
    Station(ToAdapter),
    StationGone,
    Ruled(u64, Ruling),
}

struct Pump<'a> {
    folders: &'a Folders,
    inputs: Sender<Input>,
    station: Attachment,
    /// What a new station must be told, oldest first.
    remembered: Vec<AdapterUpdate>,
}

/// Runs until `messages` from the agent end or the adapter leaves, and gives the fault for which it left, if any.
pub fn run(
    folders: &Folders,
    (agent, pid): (Agent, u32),
    mut adapter: impl Adapter,
    messages: impl Iterator<Item = Value> + Send + 'static,
    mut send: impl FnMut(&Value) -> io::Result<()>,
) -> io::Result<Option<String>> {
    let (inputs, received) = mpsc::channel();
    let from_agent = inputs.clone();
    thread::spawn(move || {
        messages.map(Input::Agent).chain([Input::AgentGone]).try_for_each(|it| from_agent.send(it).ok())
    });
    let source = station::source(agent, pid);
    let attachment = Attachment::new(Client::new(folders)?, Request::Adapter(source.clone()));
    let mut pump = Pump { folders, inputs, station: attachment, remembered: Vec::new() };
    let mut tick_at = 0;
    let mut round_at = 0;
    let mut takes_questions = true;
    agent.note_fault(folders, None);
    loop {
        let now = uptime();
        if now >= round_at {
            let Some(install) = station::install(folders, agent) else { return Ok(None) };
            round_at = now + ROUND;
            takes_questions = install.questions;
        }
        if now >= tick_at {
            tick_at = now + TICK;
            adapter.tick();
        }
        for output in adapter.outputs() {
            match output {
                Output::Tell(news) => pump.tell(news, takes_questions, adapter.can_stop()),
                // If the agent has gone, the end of its messages says so.
                Output::Send(message) => _ = send(&message),
                Output::Gate(ticket, call) => {
                    let folders = folders.clone();
                    let source = source.clone();
                    let inputs = pump.inputs.clone();
                    let at = uptime();
                    thread::spawn(move || {
                        let verdict = gate::decide(&folders, agent, &source, at, *call);
                        _ = inputs.send(Input::Ruled(ticket, verdict.ruling));
                    });
                }
                Output::Version(version) => heard::note(folders, agent.id(), &version),
                Output::Fault(fault) => agent.note_fault(folders, Some(&fault)),
                Output::Leave(fault) => return Ok(fault),
            }
        }
        if !pump.remembered.is_empty() && pump.station.due_in() == Some(Duration::ZERO) {
            pump.connect(agent);
        }
        match received.recv_timeout(Duration::from_millis(TICK)) {
            Ok(Input::Agent(message)) => adapter.hear(message),
            Ok(Input::AgentGone) => break,
            Ok(Input::Station(ToAdapter::Stop(session))) => adapter.stop(session.as_str()),
            Ok(Input::Station(ToAdapter::Settled(card, answer))) => {
                match (pump.settle(&card, answer.is_some()), answer) {
                    (Some((session, request)), Some(Answer::Stop { message })) => {
                        if message.is_some() {
                            adapter.answer(&request, Answer::Deny { message });
                        }
                        adapter.stop(&session);
                    }
                    (Some((_, request)), Some(answer)) => adapter.answer(&request, answer),
                    _ => {}
                }
            }
            Ok(Input::Ruled(ticket, ruling)) => adapter.take_ruling(ticket, &ruling),
            Ok(Input::StationGone) => pump.station.detach(),
            Err(_) => {}
        }
    }
    while let Some(AdapterUpdate { news, .. }) = pump.remembered.last() {
        let mut context = news.context.clone();
        context.turn = None;
        context.subagent = None;
        pump.tell(News { context, event: Event::Closed }, false, false);
    }
    Ok(None)
}

impl Pump<'_> {
    fn tell(&mut self, news: News, takes_questions: bool, stoppable: bool) {
        let is_for_decks = matches!(&news.event, Event::Asks(_, Some(ask)) if takes_questions || !matches!(ask.requested, Requested::Questions(..)));
        let hold = if is_for_decks { Some(Holding::fresh()) } else { None };
        let mut update = AdapterUpdate { at: uptime(), news, hold, stoppable };
        if !is_for_decks {
            station::withdraw(&mut update);
        }
        if let Some(station) = self.station.writer() {
            send(station, &mut update);
        }
        self.remembered.retain(|earlier| !supersedes(&update.news, &earlier.news));
        let has_ended = update.news.context.subagent.is_some() && matches!(update.news.event, Event::Ended(..));
        if !has_ended
            && matches!(update.news.event, Event::Began(_) | Event::Ended(..) | Event::Asks(..) | Event::Titled(_))
        {
            self.remembered.drain(..(self.remembered.len() + 1).saturating_sub(MOST_REMEMBERED));
            self.remembered.push(update);
        }
    }

    /// Notes that a card has left the decks, and gives its session and its request.
    fn settle(&mut self, card: &CardId, is_answered: bool) -> Option<(String, String)> {
        let at =
            self.remembered.iter().position(|update| update.hold.as_ref().is_some_and(|hold| hold.card == *card))?;
        station::withdraw(&mut self.remembered[at]);
        if !is_answered {
            return None;
        }
        let News { context, event } = self.remembered.remove(at).news;
        if let Event::Asks(request, _) = event { Some((context.session, request)) } else { None }
    }

    fn connect(&mut self, agent: Agent) {
        // An uninstall ends the station, and no other must be started then.
        if station::install(self.folders, agent).is_none() {
            return self.station.detach();
        }
        let inputs = self.inputs.clone();
        self.station.attach(move |message| _ = inputs.send(message.map_or(Input::StationGone, Input::Station)));
        if let Some(station) = self.station.writer() {
            for update in &mut self.remembered {
                send(station, update);
            }
        }
    }
}

/// A write that fails needs no handling, as the reader then finds the connection closed.
fn send(station: &Writer, update: &mut AdapterUpdate) {
    _ = station::send(station, update);
    update.hold.iter_mut().for_each(|hold| hold.was_held = true);
}

/// Whether a new station need not be told `earlier` once it is told `later`.
fn supersedes(later: &News, earlier: &News) -> bool {
    let on_same_thread = later.context.subagent == earlier.context.subagent;
    later.context.session == earlier.context.session
        && match (&later.event, &earlier.event) {
            (Event::Closed, _) => on_same_thread || later.context.subagent.is_none(),
            (Event::Answered(id) | Event::Asks(id, _), Event::Asks(asked, _)) => id == asked,
            (Event::Titled(_), Event::Titled(_))
            | (Event::Began(_) | Event::Ended(..), Event::Ended(..) | Event::Asks(..))
            | (Event::Began(_), Event::Began(_)) => on_same_thread,
            (Event::Ended(..), Event::Began(_)) => on_same_thread && later.context.subagent.is_some(),
            _ => false,
        }
}
