//! What a card asks, on one line.

use super::{cut, place::file_name};
use crate::{
    Millis,
    wire::{Asking, Body, CardContent, Tier, Topic},
};

const GIST_CHARS: usize = 120;
const REASON_CHARS: usize = 80;

/// For a card that was raised at `since`.
pub fn gist(card: &CardContent, since: Millis) -> Asking {
    let (topic, text) = match &card.body {
        Body::Command { command, .. } => (Topic::Run, command.clone()),
        Body::Diff { path, .. } => (Topic::Edit, file_name(path).into()),
        Body::Write { path, .. } => (Topic::Write, file_name(path).into()),
        Body::Fetch { url } => (Topic::Fetch, url.clone()),
        Body::Mcp { server, tool, .. } => (Topic::Tool, format!("{server} {tool}")),
        Body::Input { .. } => (Topic::Tool, card.tool.clone()),
        Body::Plan { plan } => {
            let heading = plan.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            (Topic::Plan, heading.trim_start_matches('#').into())
        }
        Body::Questions { questions } => {
            (Topic::Question, questions.first().map(|first| first.question.clone()).unwrap_or_default())
        }
    };
    let tier = card.risk.as_ref().map_or(Tier::Routine, |risk| risk.tier);
    let risk = card.risk.as_ref().filter(|risk| risk.tier != Tier::Routine);
    let reason = risk.map(|risk| cut::line(risk.gist(), REASON_CHARS));
    Asking { topic, text: cut::line(text.trim(), GIST_CHARS), tier, reason, since }
}
