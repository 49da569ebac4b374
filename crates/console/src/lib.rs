//! `slopdeck console`: the deck in a terminal.

mod app;
mod card;
mod draw;
mod keyboard;
mod lines;
mod plan;
mod status;
mod tally;
#[cfg(test)]
mod tests;
mod theme;

use std::{
    io::{self, IsTerminal, Write},
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use ratatui::{
    DefaultTerminal,
    crossterm::{
        event::{DisableBracketedPaste, EnableBracketedPaste},
        execute,
    },
};
use slopdeck_client::{Config, Folders, Workspace, say, visible_line};
use slopdeck_core::wire::{Answer, CardId};
use slopdeck_remote::deck::{self, Controls, Deck, Session, Undelivered, View};
use slopdeck_steer::{Action, Steer};

use self::{
    app::{App, Effect},
    keyboard::Typed,
};

const REDRAW: Duration = Duration::from_millis(250);

enum Input {
    Terminal(io::Result<Typed>),
    Deck(deck::Event),
    Notice(String),
    /// What became of an answer.
    Finished(CardId, Result<(), Undelivered>),
}

/// Runs the console until it is quit. With no terminal, prints the state once instead.
///
/// # Errors
/// If the terminal fails, or with no terminal, if the gateway does.
pub fn run(folders: &Folders, workspace: &Workspace) -> io::Result<()> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        say!("{}", status::summary(&deck::glance(workspace).map_err(io::Error::other)?));
        return Ok(());
    }
    let mut terminal = ratatui::try_init()?;
    // A terminal that can mark pasted text then does. For the others, `keyboard` goes by the pace of the keys.
    _ = execute!(io::stdout(), EnableBracketedPaste);
    let outcome = interact(&mut terminal, folders, workspace);
    _ = execute!(io::stdout(), DisableBracketedPaste);
    ratatui::try_restore().and(outcome)
}

fn interact(terminal: &mut DefaultTerminal, folders: &Folders, workspace: &Workspace) -> io::Result<()> {
    let (sender, inputs) = mpsc::channel();
    let keys = sender.clone();
    thread::spawn(move || {
        let Err(error) = keyboard::listen(|typed| _ = keys.send(Input::Terminal(Ok(typed))));
        _ = keys.send(Input::Terminal(Err(error)));
    });
    let mut deck = connect(workspace, &sender);
    let steer = Steer::new(&folders.data);
    let mut app = App::default();

    loop {
        app.target = steer.target().ok();
        app.tick(Instant::now());
        terminal.draw(|frame| draw::screen(frame, &mut app, Instant::now()))?;
        if let Some(card) = app.take_extension() {
            let controls = deck.controls().clone();
            // If this fails, the countdown goes on showing the truth.
            thread::spawn(move || controls.extend(&card));
        }
        let input = match inputs.recv_timeout(REDRAW) {
            Ok(input) => input,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        let controls = deck.controls().clone();
        match react(&mut app, input)? {
            None => {}
            Some(Effect::Quit) => return Ok(()),
            Some(Effect::Go(session)) => go(&sender, controls, &app.view, &session),
            Some(Effect::Answer(card, answer)) => {
                if answer == Answer::Ask
                    && let Some(session) = app.view.destination(Some(&card))
                {
                    go(&sender, controls.clone(), &app.view, session);
                }
                let sender = sender.clone();
                let now = app.view.now();
                thread::spawn(move || {
                    let outcome = controls.deliver(now, &card, answer);
                    _ = sender.send(Input::Finished(card.id, outcome));
                });
            }
            Some(Effect::Pause(paused)) => {
                later(&sender, move || controls.pause(paused).err().map(|error| error.to_string()));
            }
            Some(Effect::Stop(session)) => {
                let name = status::name(&app.view, &session);
                later(&sender, move || {
                    Some(match controls.stop(&session) {
                        Ok(()) => format!("Asked {name} to stop."),
                        Err(error) => format!("Could not stop {name}: {error}"),
                    })
                });
            }
            Some(Effect::Interrupt) => {
                let steer = steer.clone();
                let named = app.target.as_ref().map(|session| session.id.clone());
                later(&sender, move || {
                    let stopped = named.map_or_else(|| steer.act(Action::Stop), |id| steer.act_on(&id, Action::Stop));
                    Some(
                        stopped
                            .map_or_else(|error| error.to_string(), |session| format!("Stopped {}.", session.label())),
                    )
                });
            }
            Some(Effect::Reconnect) => match Config::load(folders) {
                Ok(config) => deck = connect(&config.workspace, &sender),
                Err(error) => app.notify(error.to_string(), Instant::now()),
            },
        }
    }
}

fn react(app: &mut App, input: Input) -> io::Result<Option<Effect>> {
    let now = Instant::now();
    match input {
        Input::Terminal(typed) => match typed? {
            Typed::Key(key, pace) => return Ok(app.press(key, pace, now)),
            Typed::Paste(text) => app.paste(&text, now),
            Typed::Resize => {}
        },
        Input::Deck(deck::Event::View(view)) => app.show(*view, now),
        Input::Deck(deck::Event::Alert(_)) => ring()?,
        Input::Deck(deck::Event::Ended { session, alert, alarm }) => {
            app.take_end(*session, alert);
            if alert || alarm {
                ring()?;
            }
        }
        Input::Deck(deck::Event::Left(departure)) => app.depart(&departure, now),
        Input::Deck(deck::Event::Handshake(_)) => app.notify("Your workstation is connected.".into(), now),
        Input::Deck(deck::Event::Greeting(_)) => {}
        Input::Finished(card, outcome) => app.finish(&card, &outcome, now),
        Input::Notice(text) => app.notify(text, now),
    }
    Ok(None)
}

fn go(sender: &Sender<Input>, controls: Controls, view: &View, session: &Session) {
    let name = status::name(view, session);
    let session = session.clone();
    later(sender, move || match controls.go(&session) {
        Ok(()) => Some(format!("Went to {name}.")),
        Err(unreached) => Some(visible_line(&unreached.sentence(&name))),
    });
}

fn ring() -> io::Result<()> {
    io::stdout().write_all(b"\x07")
}

fn connect(workspace: &Workspace, sender: &Sender<Input>) -> Deck {
    let sender = sender.clone();
    Deck::connect(workspace, move |event| _ = sender.send(Input::Deck(event)))
}

/// Runs a call that blocks, and shows what it has to say.
fn later(sender: &Sender<Input>, call: impl FnOnce() -> Option<String> + Send + 'static) {
    let sender = sender.clone();
    thread::spawn(move || call().map(|text| sender.send(Input::Notice(text)).is_ok()));
}
