//! Lays out the screen: the state above, a card or the clock in the middle, the keys below.

use std::time::{Duration, Instant};

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Color, Style, Stylize},
    text::{Line, Span},
    widgets::{Block, BorderType, Padding, Paragraph},
};
use slopdeck_client::{marked_line, visible_line};
use slopdeck_core::{
    policy::{self, Bar, marking::Marking},
    wire::{Answer, Body, Terminal},
};
use slopdeck_remote::deck::{Card, Connectivity};

use crate::{
    app::{App, Mode},
    card,
    lines::{Lines, Run},
    status,
    theme::{self, ATTENTION, DANGER, INK, QUIET},
};

const LEAST_FOR_CRABS: u16 = 14;

pub fn screen(frame: &mut Frame<'_>, app: &mut App, now: Instant) {
    app.note_offer(now);
    let (word, mut colour) = status::state(&app.view);
    let card = app.card().cloned();
    if card.as_ref().and_then(|card| card.content.as_ref()).is_some_and(policy::is_high_risk) {
        colour = DANGER;
    }
    let counts = [
        (app.view.cards.len().saturating_sub(1), "more held"),
        (app.needing_a_person(), "waiting"),
        (app.view.running(app.view.now()), "running"),
    ];
    let counts =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(" {count} {what} ").fg(QUIET));
    let urgent = app.urgent().map(|left| format!(" one ends in {} s ", left.div_ceil(1000)).fg(INK).bg(DANGER).bold());
    let counts = urgent.into_iter().chain(counts);
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(colour)
        .padding(Padding::new(1, 1, u16::from(frame.area().height >= 20), 0))
        .title(format!(" {word} ").fg(INK).bg(colour).bold())
        .title(counts.collect::<Line<'_>>().right_aligned());
    let inside = block.inner(frame.area());
    frame.render_widget(block, frame.area());

    let footer = footer(app, inside.width, now);
    let crabs = crabs(app, inside);
    let heights = [rows(&crabs), Constraint::Fill(1), Constraint::Length(1), rows(&footer)];
    let [top, main, _, bottom] = Layout::vertical(heights).areas(inside);
    frame.render_widget(Paragraph::new(crabs).centered(), top);
    frame.render_widget(Paragraph::new(footer), bottom);
    if let Some(card) = card {
        show_card(frame, main, app, &card);
    } else {
        let lines = status::lines(&app.view, main.width);
        let middle = main.centered_vertically(rows(&lines));
        frame.render_widget(Paragraph::new(lines).centered(), middle);
    }
}

/// In a small window, the counts in the frame must do.
fn crabs(app: &App, area: Rect) -> Vec<Line<'static>> {
    if !app.tally.has_several() || area.height < LEAST_FOR_CRABS {
        return Vec::new();
    }
    let shown = app.card().map(|card| &card.session).or(app.view.shown.as_ref().map(|session| &session.id));
    let mut lines = app.tally.lines(shown, area.width);
    lines.push(Line::default());
    lines
}

fn rows(lines: &[Line<'_>]) -> Constraint {
    Constraint::Length(lines.len().try_into().unwrap_or(u16::MAX))
}

fn show_card(frame: &mut Frame<'_>, area: Rect, app: &mut App, card: &Card) {
    let heading = heading(app, card, area.width);
    let [top, body, more] = Layout::vertical([rows(&heading), Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    frame.render_widget(Paragraph::new(heading), top);
    let Some(content) = &card.content else { return };

    let lines = card::payload(content, &app.reading, body.width);
    let reading = &mut app.reading;
    reading.page = body.height.into();
    reading.scroll = reading.scroll.min(lines.len().saturating_sub(reading.page));
    let below = lines.len().saturating_sub(reading.scroll + reading.page);
    // In a window too narrow for the margin and one wide character, lines are clipped.
    reading.end_seen |= below == 0 && reading.page > 0 && body.width >= 8;
    frame.render_widget(
        Paragraph::new(lines.into_iter().skip(reading.scroll).take(reading.page).collect::<Vec<_>>()),
        body,
    );
    if below > 0 {
        frame.render_widget(format!("↓ {below} more: space scrolls").fg(ATTENTION), more);
    }
}

fn heading(app: &App, card: &Card, width: u16) -> Vec<Line<'static>> {
    let mut out = Lines::new(width);
    let Some(content) = &card.content else {
        out.add("\nThis card was sealed with another secret. Pair again: run `slopdeck install --join`.", DANGER);
        return out.lines;
    };
    let clock = |span| theme::clock(Duration::from_millis(span));
    let now = app.view.now();
    let time = match card.lasting {
        Some(lasting) => format!("asked {} ago", clock(now.saturating_sub(lasting.raised_at))),
        None => format!("{} left", clock(card.expires_at.saturating_sub(now))),
    };
    let session: String = content.session.chars().take(8).collect();
    out.add(
        &visible_line(&format!("{} · {}", app.view.name(&card.session, &content.project), content.tool)),
        Style::new().bold(),
    );
    out.add(&visible_line(&format!("{session} · {time}")), QUIET);
    if let Some(kind) = &content.subagent {
        let task = content.task.as_ref().map(|task| format!(": {task}")).unwrap_or_default();
        out.add_under(
            ["", "  "],
            &[Run::prose(&marked_line(&format!("Subagent {kind}{task}"), Marking::Prose), QUIET)],
        );
    }
    match content.terminal {
        Terminal::Mirrors => {}
        Terminal::Later => out.add("Not in the terminal until you send it there.", ATTENTION),
        Terminal::Never => out.add("No terminal will ask about this.", ATTENTION),
    }
    if !card.sealed {
        out.add("Unsealed: the gateway can read and answer this card.", ATTENTION);
    }
    out.add("", QUIET);
    out.lines
}

fn footer(app: &App, width: u16, now: Instant) -> Vec<Line<'static>> {
    let mut out = Lines::new(width);
    if let Some(sending) = app.sending() {
        out.add(&sending, ATTENTION);
    }
    if let Some(notice) = app.notice(now) {
        out.add(notice, ATTENTION);
    }
    let keys = match &app.reading.mode {
        _ if app.stranded.is_some() => {
            out.add("The card left before your text was sent.", ATTENTION);
            vec![("esc", "go on".into())]
        }
        Mode::Keys => keys(app),
        Mode::Confirm(answer) => {
            let question = match answer {
                Answer::Always { .. } => {
                    let grants = app.card().and_then(|card| card.content.as_ref()).map(policy::grants);
                    let place = grants.iter().flatten().position(|grant| grant.answer == *answer);
                    format!("Allow this, and add rule {} for later calls?", place.unwrap_or_default() + 1)
                }
                Answer::Learn { scope } => format!("Allow this now, and from now on {}?", scope.name().to_lowercase()),
                Answer::Approve { mode } => format!("Approve this plan into {}?", mode.name()),
                _ => "This is high risk. Allow it?".into(),
            };
            out.add(&question, Style::new().fg(DANGER).bold());
            vec![("y", "yes".into()), ("n", "no".into())]
        }
        Mode::Typing => {
            let typed = marked_line(&app.reading.text, Marking::Prose);
            out.add_under(["", ""], &[Run::prose(&format!("> {typed}▏"), Style::new())]);
            out.lines.drain(..out.lines.len().saturating_sub(3));
            vec![("enter", if app.question().is_some() { "answer" } else { "deny" }.into()), ("esc", "back".into())]
        }
    };
    let colour = if app.is_guarded(now) { QUIET } else { Color::Reset };
    let mut row = Line::default();
    for (key, what) in keys {
        let hint = [Span::raw(key).fg(colour).bold(), format!(" {what}  ").fg(QUIET)];
        if row.width() + hint.iter().map(Span::width).sum::<usize>() > usize::from(width) + 2 {
            out.lines.push(std::mem::take(&mut row));
        }
        row.spans.extend(hint);
    }
    out.lines.push(row);
    out.lines
}

/// The keys that do something now.
fn keys(app: &App) -> Vec<(&'static str, String)> {
    let mut keys = Vec::new();
    if let Some(content) = app.card().and_then(|card| card.content.as_ref()) {
        let plan = matches!(content.body, Body::Plan { .. });
        match app.question() {
            _ if Bar::of(content).is_some() => {}
            Some(question) if question.multi_select => {
                keys.extend([("1-9", "tick"), ("enter", "confirm"), ("o", "other")]);
            }
            Some(_) => keys.extend([("1-9", "choose"), ("o", "other")]),
            None => keys.push(("a", if plan { "approve" } else { "allow" })),
        }
        keys.extend((Bar::of(content).is_none() && !content.modes.is_empty()).then_some(("1-3", "into a mode")));
        if app.message().is_some() {
            keys.extend([
                ("d", if plan { "send back with your message" } else { "deny with your message" }),
                ("m", "edit it"),
            ]);
        } else {
            keys.push(("d", if plan { "send back" } else { "deny" }));
            keys.extend(app.question().is_none().then_some(("m", "with a message")));
        }
        keys.push(("s", "deny and stop"));
    }
    keys.extend(app.card().filter(|card| card.has_terminal()).map(|_| ("t", "ask in terminal")));
    if app.destination().is_some() {
        keys.push(("g", "go to terminal"));
    }
    if app.can_dismiss() {
        keys.push(("x", "dismiss"));
    }
    if app.view.cards.len() > 1 {
        keys.push(("n", "next"));
    } else if app.card().is_none() && app.tally.has_several() {
        keys.extend([("n", "next session"), ("1-8", "show")]);
    }
    match app.view.link {
        Connectivity::Online => keys.push(("p", if app.view.paused { "resume" } else { "pause" })),
        Connectivity::Unpaired | Connectivity::Displaced => keys.push(("r", "reconnect")),
        Connectivity::Connecting | Connectivity::Offline(_) => {}
    }
    let target = app.stoppable().map(|session| status::name(&app.view, session));
    let target = target.or_else(|| app.target.as_ref().map(|session| visible_line(&session.label())));
    let target = target.map(|name| format!(" {name}")).unwrap_or_default();
    let keys = keys.into_iter().map(|(key, what)| (key, what.into()));
    keys.chain([("i", format!("interrupt{target}")), ("q", "quit".into())]).collect()
}
