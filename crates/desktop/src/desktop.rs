//! Carries out one request, and guards those that cannot be undone.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::clipboard::Clipboard;
use crate::failure::{Failure, Kind};
use crate::menus::{self, Menus};
use crate::names::{Name, Names};
use crate::request::Request;
use crate::view::Status;
use crate::watch::{find, press, until};
use crate::{keys, scroll};

const LONG_PRESS_MS: u64 = 1500;
/// A second fork or archive this soon is a bounce, and would act on whichever session took the first one's place.
const BOUNCE: Duration = Duration::from_millis(1500);

#[derive(Default, Serialize)]
pub struct Done {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
}

pub struct Desktop {
    names_file: PathBuf,
    menus: Menus,
    clipboard: Clipboard,
    last_session_action: Option<Instant>,
}

impl Desktop {
    pub fn new(names_file: PathBuf) -> Self {
        Self { names_file, menus: Menus::default(), clipboard: Clipboard::default(), last_session_action: None }
    }

    /// `asked` is when the request arrived, which may be well before its turn.
    pub fn run(&mut self, request: &Request, asked: Instant) -> Result<Done, Failure> {
        // Read each time, so that a corrected name works at the next press.
        let names = &Names::load(&self.names_file)?;
        let valued = |value| Done { value: Some(value), status: None };
        match request {
            Request::Status => return status(names).map(|status| Done { value: None, status: Some(status) }),
            Request::Turn { control, ticks } => return self.menus.turn(names, *control, *ticks).map(valued),
            Request::Pick { control, value } => return self.menus.pick(names, *control, value.as_deref()).map(valued),
            Request::Cycle { steps } => return self.menus.cycle(names, *steps).map(valued),
            Request::Microphone { on } => {
                return microphone(names, *on).map(|status| Done { value: None, status: Some(status) });
            }
            Request::Scroll { ticks: 0 } | Request::Session { ticks: 0 } => {}
            Request::Scroll { ticks } => find(names, |view| scroll::by(view, *ticks))?,
            Request::Session { ticks } => keys::step_sessions(names, *ticks)?,
            Request::Fork => self.session_action(names, Name::Fork, asked)?,
            Request::Archive { held_ms } if *held_ms < LONG_PRESS_MS => {
                return Err(Failure::refused("HOLD", "Hold the key for a second and a half to archive the session."));
            }
            Request::Archive { .. } => self.session_action(names, Name::Archive, asked)?,
            Request::Draft { text } => keys::draft(names, &mut self.clipboard, text)?,
            Request::Send { text } => {
                if let Some(text) = text {
                    if find(names, |view| Ok(!view.draft()?.is_empty()))? {
                        return Err(Failure::refused("HAS DRAFT", "The composer holds a draft, which would go too."));
                    }
                    keys::draft(names, &mut self.clipboard, text)?;
                }
                keys::send(names)?;
            }
            Request::Stop => stop(names)?,
            Request::TerminalKey { key } => keys::press_in_terminal(names, key)?,
        }
        Ok(Done::default())
    }

    fn session_action(&mut self, names: &Names, action: Name, asked: Instant) -> Result<(), Failure> {
        if self.last_session_action.is_some_and(|last| asked < last + BOUNCE) {
            return Err(Failure::refused("TOO SOON", "A session was forked or archived a moment ago."));
        }
        let outcome = menus::session_action(names, action);
        // After a failure the item may have been pressed all the same.
        if outcome.as_ref().err().is_none_or(|failure| failure.error == Kind::Failed) {
            self.last_session_action = Some(Instant::now());
        }
        outcome
    }
}

fn status(names: &Names) -> Result<Status, Failure> {
    find(names, |view| match view.status() {
        nothing if nothing == Status::default() => Err(view.missing("field", Name::Composer)),
        status => Ok(status),
    })
}

fn stop(names: &Names) -> Result<(), Failure> {
    press(&find(names, |view| Ok(view.button(Name::Stop)?.element.clone()))?)
}

/// Turns the microphone on or off, or to whichever it is not. It can stop by itself, so its state is always read.
fn microphone(names: &Names, wanted: Option<bool>) -> Result<Status, Failure> {
    let (button, on) = find(names, |view| view.microphone().map(|(button, on)| (button.element.clone(), on)))?;
    let wanted = wanted.unwrap_or(!on);
    if on != wanted {
        press(&button)?;
    }
    until(names, "switch its microphone", |view| Some(view.status()).filter(|now| now.microphone == Some(wanted)))
}
