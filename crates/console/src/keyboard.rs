//! Reads the terminal, and tells a key that a person pressed from one of a burst.
//!
//! Windows, and some terminals elsewhere, deliver pasted text as keys. Only their pace gives them away.

use std::{convert::Infallible, io, time::Duration};

use ratatui::crossterm::event::{self, Event, KeyEvent, KeyEventKind};

/// Keys that are closer together than this are a burst.
const GAP: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// No other key came just before or just after.
    Alone,
    Burst,
}

pub enum Typed {
    Key(KeyEvent, Pace),
    /// Text that the terminal marked as pasted.
    Paste(String),
    Resize,
}

/// Passes on what is typed until the terminal fails. Each key is held back until it is known whether another follows.
pub fn listen(hear: impl Fn(Typed)) -> io::Result<Infallible> {
    let mut held = None;
    loop {
        if let Some((key, pace)) = held
            && !event::poll(GAP)?
        {
            held = None;
            hear(Typed::Key(key, pace));
        }
        match event::read()? {
            Event::Key(key) if key.kind == KeyEventKind::Press => {
                let pace = if held.is_some() { Pace::Burst } else { Pace::Alone };
                if let Some((before, _)) = held.replace((key, pace)) {
                    hear(Typed::Key(before, Pace::Burst));
                }
            }
            Event::Paste(text) => hear(Typed::Paste(text)),
            Event::Resize(..) => hear(Typed::Resize),
            _ => {}
        }
    }
}
