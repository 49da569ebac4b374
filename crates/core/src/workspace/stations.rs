//! The stations that are linked to a workspace: their updates come in here, and their receipts go out.

use serde::{Deserialize, Serialize};

use super::{
    Workspace,
    cards::{Held, Holder},
};
use crate::{
    Millis,
    limits::{LINK_BYTES, LONGEST_HOLD, STATIONS},
    tracker::Mark,
    wire::{CardId, CardState, Leaving, Receipt, Sealed, SessionId, StationId, Update, Verdict, Version},
};

/// The longest that a station can ask to be believed for.
const LONGEST_VALIDITY: Millis = 300_000;
/// How long its sessions are believed once its socket has closed: time enough to open another.
const RELINK: Millis = 10_000;
/// How long a request to stop is passed on for. After that the person has stopped expecting it to work.
const STOP_LIFE: Millis = 10_000;
const MOST_STOPS: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Station {
    id: StationId,
    version: Version,
    valid_until: Millis,
    news: u64,
    /// Whether it has yet to be sent a receipt with that news.
    #[serde(skip)]
    untold: bool,
    #[serde(skip)]
    forgot: bool,
    /// What became of its cards that have left the queue, until it stops listing them.
    #[serde(skip)]
    verdicts: Vec<(CardId, Verdict)>,
    #[serde(skip)]
    stops: Vec<(Sealed, Millis)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stations(Vec<Station>);

impl Stations {
    pub fn settle(&mut self, id: &StationId, card: &CardId, verdict: Verdict) {
        if let Some(station) = self.get_mut(id) {
            station.verdicts.push((card.clone(), verdict));
            station.tell();
        }
    }

    pub fn tell(&mut self, id: &StationId) {
        self.get_mut(id).into_iter().for_each(Station::tell);
    }

    pub fn tell_all(&mut self) {
        self.0.iter_mut().for_each(Station::tell);
    }

    /// Has every station send its sessions again.
    pub fn admit_forgetting(&mut self) {
        self.0.iter_mut().for_each(|station| station.forgot = true);
        self.tell_all();
    }

    pub fn take_those_with_news(&mut self) -> Vec<StationId> {
        self.0
            .iter_mut()
            .filter_map(|station| std::mem::take(&mut station.untold).then(|| station.id.clone()))
            .collect()
    }

    fn get(&self, id: &StationId) -> Option<&Station> {
        self.0.iter().find(|station| station.id == *id)
    }

    fn get_mut(&mut self, id: &StationId) -> Option<&mut Station> {
        self.0.iter_mut().find(|station| station.id == *id)
    }

    /// The station, moved on to this version, if that is the next of its round or the first of a later one.
    fn advance(&mut self, id: &StationId, version: Version) -> Option<&mut Station> {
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
            let (valid_until, news, untold, forgot, verdicts, stops) = Default::default();
            self.0.push(Station { id: id.clone(), version, valid_until, news, untold, forgot, verdicts, stops });
        }
        let station = self.get_mut(id)?;
        station.version = version;
        Some(station)
    }
}

impl Station {
    fn tell(&mut self) {
        (self.news, self.untold) = (self.news + 1, true);
    }
}

impl Workspace {
    /// Takes a station's update, unless it is out of order, and returns the reply.
    pub fn sync(&mut self, now: Millis, id: &StationId, update: &Update) -> Receipt {
        let taken = self.step(now, |this| this.apply(now, id, update));
        let receipt = self.receipt(now, id);
        if let Some(station) = self.stations.get_mut(id).filter(|_| taken) {
            (station.untold, station.forgot) = (false, false);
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
                session.vouch(Mark::of(id.as_str()), |until| until.unwrap_or(now).min(now + RELINK));
            }
        });
    }

    /// Passes a deck's sealed request to stop a turn on to the session's station. Returns whether there is one in touch.
    pub fn stop(&mut self, now: Millis, session: &SessionId, sealed: Sealed) -> bool {
        let mark = self.sessions.get(session).and_then(super::session::Session::station);
        let is_its = |station: &&mut Station| Some(Mark::of(station.id.as_str())) == mark && now < station.valid_until;
        let Some(station) = self.stations.0.iter_mut().find(is_its) else { return false };
        station.stops.insert(0, (sealed, now + STOP_LIFE));
        station.stops.truncate(MOST_STOPS);
        station.tell();
        true
    }

    /// What the workspace knows of a station.
    pub fn receipt(&self, now: Millis, id: &StationId) -> Receipt {
        let (decks, cards, stops) = (self.decks.count(), Vec::new(), Vec::new());
        let mut receipt = Receipt { now, version: None, news: 0, decks, cards, stops, forgot: false };
        let Some(station) = self.stations.get(id) else { return receipt };
        (receipt.version, receipt.news, receipt.forgot) = (Some(station.version), station.news, station.forgot);
        receipt.stops.extend(station.stops.iter().filter(|(_, until)| now < *until).map(|(stop, _)| stop.clone()));
        let up = self.cards.iter().filter(|card| card.is_from(id));
        receipt.cards.extend(up.map(|card| (card.id.clone(), Verdict::Up(card.expires_at))));
        // Answers that do not fit are left out. The station offers their cards again, and so gets the next receipt.
        let mut room = LINK_BYTES / 2;
        for (card, verdict) in &station.verdicts {
            let size = if let Verdict::Answered(answer) = verdict { answer.sealed.len() } else { 0 };
            if let Some(left) = room.checked_sub(size) {
                room = left;
                receipt.cards.push((card.clone(), verdict.clone()));
            }
        }
        receipt
    }

    pub(super) fn station_lapses_at(&self, card: &Held) -> Option<Millis> {
        let Holder::Station(id) = &card.holder else { return None };
        Some(self.stations.get(id).map_or(0, |station| station.valid_until))
    }

    /// Nobody could act on an answer to these. They get no verdict, so their station offers them again if it returns.
    pub(super) fn drop_cards_of_lapsed_stations(&mut self, now: Millis) {
        let lapsed = self.cards.iter().filter(|card| self.station_lapses_at(card).is_some_and(|at| at <= now));
        let lapsed: Vec<_> = lapsed.map(|card| card.id.clone()).collect();
        self.take(Leaving::Away, |card| lapsed.contains(&card.id));
    }

    fn apply(&mut self, now: Millis, id: &StationId, update: &Update) -> bool {
        let Some(station) = self.stations.advance(id, update.version) else { return false };
        let (mark, valid_until) = (Mark::of(id.as_str()), now + update.valid_for.min(LONGEST_VALIDITY));
        station.valid_until = valid_until;
        station.verdicts.retain(|(card, _)| update.held.contains(card));
        if update.version.step == 0 {
            self.sessions.0.iter_mut().for_each(|session| session.await_resend(mark));
        }
        if update.expects_decks {
            self.decks.expect_comeback(now);
        }
        self.take(Leaving::Terminal, |card| card.is_from(id) && !update.held.contains(&card.id));
        for state in &update.sessions {
            self.change_session(now, &state.session, |session| session.take(now, mark, state));
        }
        self.sessions.0.iter_mut().for_each(|session| session.vouch(mark, |_| valid_until));
        for card in update.cards.iter().filter(|card| update.held.contains(&card.id)) {
            self.take_offer(now, id, card);
        }
        update.handshakes.iter().for_each(|session| self.greet(session));
        true
    }

    fn take_offer(&mut self, now: Millis, id: &StationId, offer: &CardState) {
        let CardState { id: card, session, terms, raised_at, expires_at, news, content } = offer.clone();
        let is_settled = self.stations.get(id).is_some_and(|its| its.verdicts.iter().any(|(id, _)| *id == card));
        if is_settled || self.cards.iter().any(|held| held.id == card) {
            return;
        }
        let raised_at = raised_at.min(now);
        let expires_at = expires_at.unwrap_or_else(|| self.timing.expiry(now, terms, raised_at));
        let expires_at = expires_at.min(raised_at + LONGEST_HOLD);
        if expires_at <= now {
            self.stations.settle(id, &card, Verdict::Released);
        } else if self.has_room() && !self.is_deserted(now) {
            let holder = Holder::Station(id.clone());
            self.enqueue(now, Held { id: card, session, content, terms, raised_at, expires_at, holder }, news);
        } else {
            self.stations.settle(id, &card, Verdict::Refused);
        }
    }
}
