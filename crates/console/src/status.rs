//! The screen between cards: a word for the state, a large clock, and what the session last did.

use std::time::Duration;

use ratatui::{
    style::{Color, Style, Stylize},
    text::Line,
};
use slopdeck_client::visible_line;
use slopdeck_core::{
    Millis, policy,
    shown::Staged,
    wire::{Activity, Asking, Phase, SessionContent, Verb},
};
use slopdeck_remote::deck::{Connectivity, Session, View};

use crate::{
    lines::Lines,
    theme::{self, ATTENTION, DANGER, DONE, PAUSED, QUIET, RUNNING},
};

/// Three rows of half blocks each: the digits, then the colon, then the dash of a time that is not known.
const GLYPHS: [[&str; 3]; 12] = [
    ["█▀█", "█ █", "▀▀▀"],
    ["▄█ ", " █ ", "▀▀▀"],
    ["▀▀█", "█▀▀", "▀▀▀"],
    ["▀▀█", " ▀█", "▀▀▀"],
    ["█ █", "▀▀█", "  ▀"],
    ["█▀▀", "▀▀█", "▀▀▀"],
    ["█▀▀", "█▀█", "▀▀▀"],
    ["▀▀█", "  █", "  ▀"],
    ["█▀█", "█▀█", "▀▀▀"],
    ["█▀█", "▀▀█", "▀▀▀"],
    ["▄", "▄", " "],
    ["   ", "▀▀▀", "   "],
];

pub fn state(view: &View) -> (&'static str, Color) {
    let content = view.shown.as_ref().and_then(|session| session.content.as_ref());
    let was_refused = view.shown.as_ref().is_some_and(|session| session.refused);
    match (&view.link, view.shown.as_ref().map(|session| session.phase)) {
        (Connectivity::Connecting, _) => ("CONNECTING", QUIET),
        (Connectivity::Offline(_), _) => ("OFFLINE", QUIET),
        (Connectivity::Unpaired, _) => ("UNPAIRED", DANGER),
        (Connectivity::Displaced, _) => ("DISCONNECTED", QUIET),
        _ if !view.cards.is_empty() => ("NEEDS YOU", ATTENTION),
        _ if view.paused => ("PAUSED", PAUSED),
        (_, None) => ("IDLE", QUIET),
        (_, Some(Phase::Running)) => ("RUNNING", RUNNING),
        (_, Some(Phase::Waiting)) => ("WAITING IN THE TERMINAL", ATTENTION),
        (_, Some(Phase::Done | Phase::Interrupted)) if was_refused => ("GATE REFUSED A CALL", DANGER),
        (_, Some(Phase::Done)) if content.is_some_and(|content| content.replied_with_question) => {
            ("ASKS YOU SOMETHING", ATTENTION)
        }
        (_, Some(Phase::Done)) => ("DONE", DONE),
        (_, Some(Phase::Interrupted)) => ("INTERRUPTED", QUIET),
        (_, Some(Phase::Failed)) => ("FAILED", DANGER),
    }
}

/// The state on one line.
pub fn summary(view: &View) -> String {
    let session = view.shown.as_ref().map(|session| format!(" {} {}", name(view, session), elapsed(view, session)));
    format!(
        "{}{}, {} running, {} held",
        state(view).0,
        session.unwrap_or_default(),
        view.running(view.now()),
        view.cards.len()
    )
}

pub fn lines(view: &View, width: u16) -> Vec<Line<'static>> {
    let mut out = Lines::new(width);
    match (&view.link, view.shown.as_ref()) {
        (Connectivity::Connecting, _) => {}
        (Connectivity::Offline(why), _) => out.add(why, QUIET),
        (Connectivity::Unpaired, _) => {
            out.add("The key expired or was rotated. Run `slopdeck install`, then press r.", QUIET);
        }
        (Connectivity::Displaced, _) => out.add("Too many decks are connected, and this was the oldest.", QUIET),
        (Connectivity::Online, None) => out.add("No session is working on anything.", QUIET),
        (Connectivity::Online, Some(session)) => {
            out.add(&name(view, session), Style::new().bold());
            out.add("", QUIET);
            if !session.standing().went_wrong() {
                out.lines.extend(large(&elapsed(view, session)).map(|row| Line::from(row).fg(state(view).1)));
            }
            if session.asked_at().is_some() {
                out.add("since it asked", QUIET);
            }
            for (text, colour) in session.content.iter().flat_map(|content| doing(content, view.now())) {
                out.add(&visible_line(&text), colour);
            }
            if let Some(quiet) = quiet_for(session, view.now()) {
                out.add(&format!("quiet for {}", theme::clock(Duration::from_millis(quiet))), QUIET);
            }
            if let Some(gauge) = &session.gauge {
                let context = gauge.context.map(|percent| format!("{percent}% of context"));
                out.add(&[gauge.model.clone(), context].into_iter().flatten().collect::<Vec<_>>().join(" · "), QUIET);
            }
        }
    }
    if view.paused {
        out.add("\nPrompts go to the terminal until you resume.", PAUSED);
    }
    out.lines
}

pub fn name(view: &View, session: &Session) -> String {
    view.name_of(session).map_or_else(|| "(unreadable)".into(), |name| visible_line(&name.to_string()))
}

/// What the session is doing or last did, how many subagents work, and why it failed.
fn doing(content: &SessionContent, now: Millis) -> impl Iterator<Item = (String, Color)> {
    let call = |activity: &Activity, [run, write, edit]: [&str; 3]| {
        let verb = match activity.verb {
            Verb::Run => run,
            Verb::Write => write,
            Verb::Edit => edit,
        };
        (format!("{verb} {}", activity.text), theme::tier(activity.tier).1)
    };
    let work = content.work.as_ref().map(|work| {
        let (text, colour) = match (&work.activity, &work.tool) {
            (Some(activity), _) => call(activity, ["running", "writing", "editing"]),
            (None, Some(tool)) => (format!("using {tool}"), QUIET),
            (None, None) => ("compacting".into(), QUIET),
        };
        (format!("{text} · {}", theme::clock(Duration::from_millis(now.saturating_sub(work.since)))), colour)
    });
    let latest = work.or_else(|| content.activity.as_ref().map(|activity| call(activity, ["ran", "wrote", "edited"])));
    let subagents = content.subagents.map(|count| format!("{count} subagent{}", if count == 1 { "" } else { "s" }));
    let failure = content.failure.as_ref().map(|failure| (failure.replace('_', " "), DANGER));
    let asked = |lead: &str, asking: &Asking| {
        (format!("{lead}: {} {}", asking.topic.word(), asking.text), theme::tier(asking.tier).1)
    };
    let asking = content.asking.as_ref().map(|asking| asked("asks", asking));
    let risk = content.asking.as_ref().and_then(|asking| {
        let (tier, colour) = theme::tier(asking.tier);
        Some((format!("{tier}: {}", asking.reason.as_ref()?), colour))
    });
    let refusal =
        content.refusals.as_ref().map(|refusals| asked(&format!("refused ({})", refusals.count), &refusals.first));
    let background = content.background.map(|count| (format!("{count} still running in the background"), QUIET));
    [asking.or(latest), risk, subagents.map(|text| (text, QUIET)), background, refusal, failure].into_iter().flatten()
}

/// For how long nothing has been heard from a turn that runs no call, if that is worth saying.
fn quiet_for(session: &Session, now: Millis) -> Option<Millis> {
    let has_work = session.content.as_ref().is_some_and(|content| content.work.is_some());
    let span = now.saturating_sub(session.moved_at?);
    if span >= policy::QUIET && !has_work { Some(span) } else { None }
}

fn elapsed(view: &View, session: &Session) -> String {
    view.elapsed(session).map_or_else(|| "-:--".into(), theme::clock)
}

fn large(time: &str) -> [String; 3] {
    let glyphs: Vec<_> = time.chars().filter_map(|character| GLYPHS.get("0123456789:-".find(character)?)).collect();
    [0, 1, 2].map(|row| glyphs.iter().map(|glyph| glyph[row]).collect::<Vec<_>>().join(" "))
}
