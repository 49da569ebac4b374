//! The stations that are linked to a workspace: their updates come in here, and their receipts go out.

use serde::{Deserialize, Serialize};

use super::{Workspace, session::KnownSession};
use crate::{
    Millis,
    limits::{LINK_BYTES, STATIONS},
    mark::Mark,
    wire::{CardId, LINK_VERSION, Leaving, Receipt, Sealed, SessionId, StationId, Update, Verdict, Version},
};

/// The longest that a station can ask to be believed for.
const LONGEST_VALIDITY: Millis = 300_000;
/// How long its sessions are believed once its socket has closed: time enough to open another.
const RELINK: Millis = 10_000;
/// How long a request to stop or to go is passed on for. After that the person has stopped expecting it to work.
const ORDER_LIFE: Millis = 10_000;
/// However many stations share a rate limit, a deck is told what a session does this often.
const LONGEST_ROUTINE_GAP: Millis = 5000;
const MOST_ORDERS: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkedStation {
    id: StationId,
    version: Version,
    valid_until: Millis,
    news: u64,
    /// Whether it has yet to be sent a receipt with that news.
    #[serde(skip)]
    untold: bool,
    #[serde(skip)]
    forgot: bool,
    /// The cards that the workspace has released or refused, until it orders listing them.
    #[serde(skip)]
    verdicts: Vec<(CardId, Verdict)>,
    #[serde(skip)]
    orders: Vec<(Sealed, Millis)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stations(Vec<LinkedStation>);

impl Stations {
    pub fn settle(&mut self, id: &StationId, card: &CardId, verdict: Verdict) {
        if let Some(station) = self.get_mut(id) {
            station.verdicts.push((card.clone(), verdict));
            station.tell();
        }
    }

    pub fn has_verdict(&self, id: &StationId, card: &CardId) -> bool {
        self.get(id).is_some_and(|station| station.verdicts.iter().any(|(settled, _)| settled == card))
    }

    /// When a station counts as out of touch, if nothing more comes from it.
    pub fn lapses_at(&self, id: &StationId) -> Millis {
        self.get(id).map_or(0, |station| station.valid_until)
    }

    pub fn tell(&mut self, id: &StationId) {
        self.get_mut(id).into_iter().for_each(LinkedStation::tell);
    }

    /// How many stations on workstations are in touch.
    fn linked(&self, now: Millis) -> u64 {
        self.0.iter().filter(|station| (now..Millis::MAX).contains(&station.valid_until)).count() as u64
    }

    pub fn tell_all(&mut self) {
        self.0.iter_mut().for_each(LinkedStation::tell);
    }

    /// Has every station send its sessions again.
    pub fn admit_forgetting(&mut self) {
        self.0.iter_mut().for_each(|station| station.forgot = true);
        self.tell_all();
    }

    pub fn take_those_with_news(&mut self) -> Vec<StationId> {
        let mut with_news = Vec::new();
        for station in self.0.iter_mut().filter(|station| station.untold) {
            station.untold = false;
            with_news.push(station.id.clone());
        }
        with_news
    }

    fn get(&self, id: &StationId) -> Option<&LinkedStation> {
        self.0.iter().find(|station| station.id == *id)
    }

    fn get_mut(&mut self, id: &StationId) -> Option<&mut LinkedStation> {
        self.0.iter_mut().find(|station| station.id == *id)
    }

    /// The station, moved on to this version, if that is the next of its round or the first of a later one.
    fn advance(&mut self, id: &StationId, version: Version) -> Option<&mut LinkedStation> {
        let follows = |last: Version| match version.step.checked_sub(1) {
            None => version.round > last.round,
            Some(step) => last == Version { step, ..version },
        };
        if !self.get(id).map_or(version.step == 0, |station| follows(station.version)) {
            return None;
        }
        if self.get(id).is_none() {
            self.0.sort_by_key(|station| std::cmp::Reverse(station.valid_until));
            self.0.truncate(STATIONS - 1);
            self.0.push(LinkedStation::new(id.clone()));
        }
        let station = self.get_mut(id)?;
        station.version = version;
        Some(station)
    }
}

impl LinkedStation {
    fn new(id: StationId) -> Self {
        Self {
            id,
            version: Version::default(),
            valid_until: 0,
            news: 0,
            untold: false,
            forgot: false,
            verdicts: Vec::new(),
            orders: Vec::new(),
        }
    }

    fn tell(&mut self) {
        self.news += 1;
        self.untold = true;
    }
}

impl Workspace {
    /// Takes a station's update, unless it is out of order, and returns the reply.
    pub fn sync(&mut self, now: Millis, id: &StationId, update: &Update) -> Receipt {
        let taken = self.step(now, |this| this.apply(now, id, update));
        let receipt = self.receipt(now, id);
        if taken && let Some(station) = self.stations.get_mut(id) {
            station.untold = false;
            station.forgot = false;
        }
        // An update that was overtaken has done no harm. After a gap, the station must send everything again.
        Receipt { version: receipt.version.filter(|version| *version >= update.version), ..receipt }
    }

    /// Notes that a station's socket has closed.
    pub fn unlink(&mut self, now: Millis, id: &StationId) {
        self.step(now, |this| {
            if let Some(station) = this.stations.get_mut(id) {
                station.valid_until = now;
            }
            this.drop_cards_of_lapsed_stations(now);
            for session in &mut this.sessions.0 {
                session.vouch(Mark::of(id.as_str()), |until| until.min(now + RELINK));
            }
        });
    }

    /// Passes a deck's sealed request to stop or to go on to the session's station. Returns whether there is one in touch.
    pub fn order(&mut self, now: Millis, session: &SessionId, sealed: Sealed) -> bool {
        let mark = self.sessions.get(session).and_then(KnownSession::linked_station);
        let is_its =
            |station: &&mut LinkedStation| Some(Mark::of(station.id.as_str())) == mark && now < station.valid_until;
        let Some(station) = self.stations.0.iter_mut().find(is_its) else { return false };
        station.orders.insert(0, (sealed, now + ORDER_LIFE));
        station.orders.truncate(MOST_ORDERS);
        station.tell();
        true
    }

    /// What the workspace knows of a station.
    pub fn receipt(&self, now: Millis, id: &StationId) -> Receipt {
        let mut receipt = Receipt {
            link: LINK_VERSION,
            now,
            version: None,
            news: 0,
            decks: self.decks.count(),
            takes_cards: self.obstacle(now).is_none(),
            routine_gap: (self.timing.routine_gap * self.stations.linked(now)).min(LONGEST_ROUTINE_GAP),
            cards: Vec::new(),
            orders: Vec::new(),
            forgot: false,
        };
        let Some(station) = self.stations.get(id) else { return receipt };
        receipt.version = Some(station.version);
        receipt.news = station.news;
        receipt.forgot = station.forgot;
        receipt.orders.extend(station.orders.iter().filter(|(_, until)| now < *until).map(|(order, _)| order.clone()));
        receipt.cards.clone_from(&station.verdicts);
        // An answer that does not fit waits for the next receipt, which the ending of an earlier one brings.
        let mut room = LINK_BYTES / 2;
        for card in self.cards.iter().filter(|card| card.station == *id) {
            let Some(mut verdict) = card.verdict() else { continue };
            if let Verdict::Answered(answer) = &verdict {
                match room.checked_sub(answer.as_str().len()) {
                    Some(left) => room = left,
                    None => verdict = Verdict::Up(card.expires_at()),
                }
            }
            receipt.cards.push((card.id.clone(), verdict));
        }
        receipt
    }

    /// A card whose station is out of touch leaves, since nobody could act on its answer. One that has its answer
    /// already keeps that for the station's return, until its time is up.
    pub(super) fn drop_cards_of_lapsed_stations(&mut self, now: Millis) {
        let mut lapsed = Vec::new();
        for card in &self.cards {
            let kept_until =
                if card.is_answered() { card.expires_at() } else { self.stations.lapses_at(&card.station) };
            if kept_until <= now {
                lapsed.push(card.id.clone());
            }
        }
        self.lose_sight_of(Leaving::Away, |card| lapsed.contains(&card.id));
    }

    fn apply(&mut self, now: Millis, id: &StationId, update: &Update) -> bool {
        let Some(station) = self.stations.advance(id, update.version) else { return false };
        let mark = Mark::of(id.as_str());
        let valid_until = update.valid_for.map(|span| now + span.min(LONGEST_VALIDITY));
        station.valid_until = valid_until.unwrap_or(Millis::MAX);
        station.verdicts.retain(|(card, _)| update.held.contains(card));
        if update.version.step == 0 {
            self.sessions.0.iter_mut().for_each(|session| session.await_resend(mark));
        }
        if update.expects_decks {
            self.decks.expect_comeback(now);
        }
        for ending in &update.endings {
            self.take_ending(now, id, ending);
        }
        self.lose_sight_of(Leaving::Withdrawn, |card| card.station == *id && !update.held.contains(&card.id));
        for state in &update.sessions {
            self.change_session(now, &state.session, |session| session.take(now, mark, valid_until, state));
        }
        if let Some(valid_until) = valid_until {
            self.sessions.0.iter_mut().for_each(|session| session.vouch(mark, |_| valid_until));
        }
        for card in update.cards.iter().filter(|card| update.held.contains(&card.id)) {
            self.take_offer(now, id, card, valid_until.is_none());
        }
        update.handshakes.iter().for_each(|session| self.greet(session));
        true
    }
}
