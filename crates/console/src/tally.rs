//! The row of small crabs, one for each session. Each keeps its number for as long as its session is on the deck.

use ratatui::{
    style::{Color, Style, Stylize},
    text::{Line, Span},
};
use slopdeck_core::{
    shown::{Group, Staged},
    wire::SessionId,
};
use slopdeck_remote::deck::{Connectivity, Session, Stage, View};

use crate::theme::{ATTENTION, DANGER, DONE, QUIET, RUNNING};

const SEATS: usize = 8;

#[derive(Default)]
pub struct Tally {
    seats: [Option<SessionId>; SEATS],
    /// Every session that counts, with its group. One with no group is open and has nothing to show.
    members: Vec<(SessionId, Option<Group>)>,
}

impl Tally {
    pub fn follow(&mut self, view: &View, stage: &Stage) {
        let now = view.now();
        let member = |session: &Session| {
            let has_card = view.cards.iter().any(|card| card.session == session.id);
            let group = if has_card { Some(Group::Waiting) } else { stage.group_of(now, session) };
            let is_open = session.way().is_some() && session.standing().is_believed(now);
            if group.is_some() || is_open { Some((session.id.clone(), group)) } else { None }
        };
        self.members = view.sessions.iter().rev().filter_map(member).collect();
        // While the link is down nothing is drawn, and every seat is kept.
        if view.link != Connectivity::Online {
            return;
        }
        for seat in &mut self.seats {
            seat.take_if(|id| !self.members.iter().any(|(member, _)| member == id));
        }
        for (id, group) in &self.members {
            let free = self.seats.iter().position(Option::is_none);
            let resting = self.seats.iter().position(|seat| seat.as_ref().is_some_and(|id| self.group(id).is_none()));
            let place = if group.is_some() { free.or(resting) } else { free };
            if !self.is_seated(id)
                && let Some(place) = place
            {
                self.seats[place] = Some(id.clone());
            }
        }
    }

    /// The session whose crab has this number.
    pub fn numbered(&self, number: usize) -> Option<&SessionId> {
        self.seats.get(number.checked_sub(1)?)?.as_ref()
    }

    pub fn has_several(&self) -> bool {
        self.members.len() > 1
    }

    /// The crabs, in as many rows as `width` needs. The one of the session on show is underlined.
    pub fn lines(&self, shown: Option<&SessionId>, width: u16) -> Vec<Line<'static>> {
        let mut cells = Vec::new();
        for (number, seat) in (1..).zip(&self.seats) {
            let Some(id) = seat else { continue };
            let (crab, colour) = crab(self.group(id));
            let style = if Some(id) == shown { Style::new().bold().underlined() } else { Style::new() };
            cells.push(Span::styled(format!("{number} {crab}"), style).fg(colour));
        }
        let unseated = self.members.iter().filter(|(id, _)| !self.is_seated(id)).count();
        if unseated > 0 {
            cells.push(format!("+{unseated}").fg(QUIET));
        }

        let mut lines: Vec<Line<'static>> = Vec::new();
        for cell in cells {
            match lines.last_mut() {
                Some(line) if line.width() + cell.width() + 2 <= usize::from(width) => line.extend(["  ".into(), cell]),
                _ => lines.push(cell.into()),
            }
        }
        lines
    }

    fn is_seated(&self, id: &SessionId) -> bool {
        self.seats.iter().flatten().any(|seated| seated == id)
    }

    fn group(&self, id: &SessionId) -> Option<Group> {
        self.members.iter().find(|(member, _)| member == id)?.1
    }
}

/// The poses differ, so that the row also reads without colour.
fn crab(group: Option<Group>) -> (&'static str, Color) {
    match group {
        Some(Group::Running) => ("v(oo)v", RUNNING),
        Some(Group::Waiting) => ("Y(!!)Y", ATTENTION),
        Some(Group::Failed) => ("/(xx)\\", DANGER),
        Some(Group::Finished) => ("v(^^)Y", DONE),
        None => ("_(--)_", QUIET),
    }
}
