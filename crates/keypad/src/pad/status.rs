//! The Status key: a page of the card, or else the mascot and the timer.

use slopdeck_core::{
    Millis,
    wire::{Body, Phase, Tier},
};

use super::{Pad, review::Review, workspace::Workspace};
use crate::draw::{
    Colour, Face,
    art::{BRAND, Expression},
};

/// `m:ss`, or hours and minutes from the first hour on.
pub fn stopwatch(span: Millis) -> String {
    let seconds = span / 1000;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}H{:02}", seconds / 60 % 60),
    }
}

impl Pad {
    pub(super) fn status_face(&self) -> Face {
        if let Some(review) = &self.review {
            return page(review, &self.workspace);
        }
        // Status speaks for the knobs and keys that may have no screen.
        let plain = || self.showing().map(|(_, key)| key).filter(|key| key.action.is_screenless());
        let latest =
            plain().filter_map(|key| Some((key.notice.as_ref()?, key.action))).max_by_key(|(notice, _)| notice.until);
        if let Some((hold, key)) = plain().find_map(|key| Some((key.hold?, key))) {
            return hold.face(self.now, key.action.button(), key.deed()).into();
        } else if let Some(choosing) = &self.choosing {
            return choosing.face().into();
        } else if let Some((notice, action)) = latest {
            return notice.face(action.button()).into();
        }
        let (expression, caption, line, colour) = self.mood();
        // An ended turn waves for a moment and then stands still.
        let ended = self.workspace.shown().and_then(|session| session.ended_at);
        let still = ended.is_some_and(|ended| self.workspace.clock(self.now) > ended + 4000);
        let frame = BRAND.frame(expression, if still { 0 } else { self.now });
        Face::Mascot { frame, caption, line, colour, offline: expression == Expression::Offline }
    }

    fn mood(&self) -> (Expression, String, String, Colour) {
        if let Some(sent) = self.outbox.waiting(self.now) {
            let line = if sent.is_overdue(self.now) { "RETRYING" } else { "SENDING" };
            return (Expression::Typing, sent.session.clone(), line.into(), Colour::YELLOW);
        }
        let view = match &self.workspace.view {
            Ok(view) => view,
            Err(outage) => return (Expression::Offline, String::new(), outage.failure().brief, Colour::GREY),
        };
        if view.paused {
            return (Expression::Paused, String::new(), "PAUSED".into(), Colour::PURPLE);
        }
        if self.workspace.holds_cards(self.now, &self.outbox) {
            return (Expression::Alarmed, "a card waits".into(), "ELSEWHERE".into(), Colour::YELLOW);
        }
        let Some(session) = self.workspace.shown() else {
            let steered = self.steering.target.as_ref().map(|session| self.name(session)).unwrap_or_default();
            return (Expression::Sleeping, steered, "IDLE".into(), Colour::GREY);
        };
        let project = self.workspace.name_of(session);
        let end = session.ended_at.unwrap_or(self.workspace.clock(self.now));
        let timer =
            |otherwise: &str| session.started_at.map_or(otherwise.into(), |start| stopwatch(end.saturating_sub(start)));
        let asks = session.content.as_ref().is_some_and(|content| content.replied_with_question);
        let (expression, line, colour) = match session.phase {
            Phase::Running => (Expression::Typing, timer("RUNNING"), Colour::ORANGE),
            Phase::Waiting => (Expression::Alarmed, "TERMINAL".into(), Colour::YELLOW),
            Phase::Done | Phase::Interrupted if session.refused => (Expression::Alarmed, "REFUSED".into(), Colour::RED),
            Phase::Done if asks => (Expression::Alarmed, "ASKS YOU".into(), Colour::YELLOW),
            Phase::Done => (Expression::Waving, timer("DONE"), Colour::GREEN),
            Phase::Interrupted => (Expression::Sleeping, "STOPPED".into(), Colour::WHITE),
            Phase::Failed => (Expression::Alarmed, "FAILED".into(), Colour::RED),
        };
        (expression, project, line, colour)
    }
}

fn page(review: &Review, workspace: &Workspace) -> Face {
    let (project, tool) = review.card.content.as_ref().map_or((String::new(), String::new()), |content| {
        let tool = match (&content.body, review.questions().len()) {
            (Body::Plan { .. }, _) => "Plan".into(),
            (Body::Fetch { .. }, _) => "Fetch".into(),
            (Body::Mcp { .. }, _) => "MCP".into(),
            (_, 0) => content.tool.clone(),
            (_, 1) => "Asks".into(),
            (_, _) => format!("Q{}", review.step() + 1),
        };
        (workspace.name(&review.card.session, &content.project), tool)
    });
    let count = review.pages.count();
    Face::Page {
        project,
        lines: review.pages.page(review.page),
        tool,
        place: if count > 1 { format!("{}/{count}", review.page + 1) } else { String::new() },
        colour: if review.risk(Tier::High).is_some() { Colour::RED } else { Colour::YELLOW },
    }
}
