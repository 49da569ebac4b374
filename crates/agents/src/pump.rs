//! Carries messages between an agent, its adapter and the station, for as long as the agent runs.
//!
//! It remembers each session's title, latest turn and open requests. A station that is replaced or killed is told them
//! again, so cards stay up under the same ids.

use std::{
    env, io,
    path::PathBuf,
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use serde_json::Value;
use slopdeck_client::{
    Folders,
    agents::Agent,
    last_error,
    station::{Holding, Source, ToAdapter, Told, Writer},
    uptime,
};
use slopdeck_core::{
    Millis,
    hook::news::{Event, News, Wish},
    wire::{Answer, CardId},
};

use crate::{
    adapter::{Adapter, Output},
    station,
};

const TICK: Millis = 250;
/// How often the config is read, to notice new options or an uninstall.
const ROUND: Millis = 2000;
/// The pauses before looking for a station again: after one has gone, and after none could be started.
const AFTER_LOSS: Millis = 300;
const AFTER_FAILURE: Millis = 5000;
const MOST_REMEMBERED: usize = 256;

enum Input {
    Agent(Value),
    AgentGone,
    Station(ToAdapter),
    StationGone,
}

struct Pump<'a> {
    program: PathBuf,
    folders: &'a Folders,
    source: Source,
    inputs: Sender<Input>,
    station: Option<Writer>,
    connect_at: Millis,
    /// What a new station must be told, oldest first.
    remembered: Vec<Told>,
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
    let (program, source) = (env::current_exe()?, station::source(agent, pid));
    let mut pump = Pump { program, folders, source, inputs, station: None, connect_at: 0, remembered: Vec::new() };
    let (mut tick_at, mut round_at, mut takes_questions) = (0, 0, true);
    agent.note_fault(folders, None);
    loop {
        let now = uptime();
        if now >= round_at {
            let Some(install) = station::install(folders, agent) else { return Ok(None) };
            (round_at, takes_questions) = (now + ROUND, install.questions);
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
                Output::Fault(fault) => agent.note_fault(folders, Some(&fault)),
                Output::Leave(fault) => return Ok(fault),
            }
        }
        if pump.station.is_none() && !pump.remembered.is_empty() && now >= pump.connect_at {
            pump.connect(agent);
        }
        match received.recv_timeout(Duration::from_millis(TICK)) {
            Ok(Input::Agent(message)) => adapter.hear(message),
            Ok(Input::AgentGone) => break,
            Ok(Input::Station(ToAdapter::Stop(session))) => adapter.stop(session.as_str()),
            Ok(Input::Station(ToAdapter::Settled(card, answer))) => {
                match (pump.settle(&card, answer.is_some()), answer) {
                    (Some((session, _)), Some(Answer::Stop)) => adapter.stop(&session),
                    (Some((_, request)), Some(answer)) => adapter.answer(&request, answer),
                    _ => {}
                }
            }
            Ok(Input::StationGone) => (pump.station, pump.connect_at) = (None, uptime() + AFTER_LOSS),
            Ok(Input::Station(ToAdapter::Ready)) | Err(_) => {}
        }
    }
    while let Some(Told { news, .. }) = pump.remembered.last() {
        let mut scene = news.scene.clone();
        (scene.turn, scene.subagent) = (None, None);
        pump.tell(News { scene, event: Event::Closed }, false, false);
    }
    Ok(None)
}

impl Pump<'_> {
    fn tell(&mut self, news: News, takes_questions: bool, stoppable: bool) {
        let is_for_decks = matches!(&news.event, Event::Asks(_, Some(ask)) if takes_questions || !matches!(ask.wish, Wish::Questions(..)));
        let mut told = Told { at: uptime(), news, hold: Some(Holding::fresh()).filter(|_| is_for_decks), stoppable };
        if !is_for_decks {
            station::withdraw(&mut told);
        }
        if let Some(station) = &self.station {
            send(station, &mut told);
        }
        self.remembered.retain(|earlier| !supersedes(&told.news, &earlier.news));
        let has_ended = told.news.scene.subagent.is_some() && matches!(told.news.event, Event::Ended(..));
        if !has_ended
            && matches!(told.news.event, Event::Began(_) | Event::Ended(..) | Event::Asks(..) | Event::Titled(_))
        {
            self.remembered.drain(..(self.remembered.len() + 1).saturating_sub(MOST_REMEMBERED));
            self.remembered.push(told);
        }
    }

    /// Notes that a card has left the decks, and gives its session and its request.
    fn settle(&mut self, card: &CardId, is_answered: bool) -> Option<(String, String)> {
        let at = self.remembered.iter().position(|told| told.hold.as_ref().is_some_and(|hold| hold.card == *card))?;
        station::withdraw(&mut self.remembered[at]);
        let News { scene, event } = is_answered.then(|| self.remembered.remove(at))?.news;
        if let Event::Asks(request, _) = event { Some((scene.session, request)) } else { None }
    }

    fn connect(&mut self, agent: Agent) {
        self.connect_at = uptime() + AFTER_FAILURE;
        // An uninstall ends the station, and no other must be started then.
        if station::install(self.folders, agent).is_none() {
            return;
        }
        let mut connection = match station::connect(&self.program, self.folders, &self.source) {
            Ok(connection) => connection,
            Err(error) => return last_error::record(self.folders, &error),
        };
        let (station, inputs) = (self.station.insert(connection.writer()), self.inputs.clone());
        thread::spawn(move || {
            while let Ok(message) = connection.read(None) {
                _ = inputs.send(Input::Station(message));
            }
            _ = inputs.send(Input::StationGone);
        });
        self.remembered.iter_mut().for_each(|told| send(station, told));
    }
}

/// A write that fails needs no handling, as the reader then finds the connection closed.
fn send(station: &Writer, told: &mut Told) {
    _ = station::send(station, told);
    told.hold.iter_mut().for_each(|hold| hold.was_held = true);
}

/// Whether a new station need not be told `earlier` once it is told `later`.
fn supersedes(later: &News, earlier: &News) -> bool {
    let on_same_thread = later.scene.subagent == earlier.scene.subagent;
    later.scene.session == earlier.scene.session
        && match (&later.event, &earlier.event) {
            (Event::Closed, _) => on_same_thread || later.scene.subagent.is_none(),
            (Event::Answered(id) | Event::Asks(id, _), Event::Asks(asked, _)) => id == asked,
            (Event::Titled(_), Event::Titled(_))
            | (Event::Began(_) | Event::Ended(..), Event::Ended(..) | Event::Asks(..))
            | (Event::Began(_), Event::Began(_)) => on_same_thread,
            (Event::Ended(..), Event::Began(_)) => on_same_thread && later.scene.subagent.is_some(),
            _ => false,
        }
}
